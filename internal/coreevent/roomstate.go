package coreevent

import (
	"slices"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// EvolveRoom applies one event of a room's stream to s, and ignores any other.
func EvolveRoom(s *events.RoomState, d events.Data) {
	switch d := d.(type) {
	case RoomEntered:
		s.Epoch, s.Name, s.Self, s.Members = d.Epoch, d.Name, d.Self, nil
	case RoomExited:
		s.Epoch, s.Members = 0, nil
	case SettingsChanged:
		s.Settings = d.Settings
	case AdminsChanged:
		s.Admins = d.Admins
	case RoomAdopted:
		s.Admins = slices.Clone(s.Admins)
		for _, n := range d.Admins {
			if !slices.Contains(s.Admins, n) {
				s.Admins = append(s.Admins, n)
			}
		}
	case MapSet:
		s.Map = d.Map
	case CellsChanged:
		if m, err := grid.ParseMapData(s.Map); err == nil {
			s.Map = m.With(d.Cells...).MapData()
		}
	case MemberJoined:
		place(s, d.Member, nil)
	case MemberMoved:
		place(s, d.Member, d.At)
	case MemberLeft:
		delete(s.Members, d.Member)
	}
}

func place(s *events.RoomState, n bc.MemberNumber, at *grid.Point) {
	if s.Members == nil {
		s.Members = map[bc.MemberNumber]*grid.Point{}
	}
	s.Members[n] = at
}
