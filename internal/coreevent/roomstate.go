package coreevent

import (
	"encoding/json"
	"slices"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// RoomState is a room's stream, folded: the room as the log last saw it.
// The zero value is a room that was never seen.
type RoomState struct {
	// Epoch is that of the visit under way, or 0 between visits.
	Epoch    uint64            `json:"epoch,omitempty"`
	Name     string            `json:"name,omitempty"`
	Self     bc.MemberNumber   `json:"self,omitempty"`
	Settings json.RawMessage   `json:"settings,omitempty"`
	Admins   []bc.MemberNumber `json:"admins,omitempty"`
	// Map is BC's MapData, for [grid.ParseMapData].
	Map json.RawMessage `json:"map,omitempty"`
	// Members is the roster, with nil for a member whose tile is unknown.
	Members map[bc.MemberNumber]*grid.Point `json:"members,omitempty"`
}

// Evolve applies one event of the room's stream, and ignores any other.
func (s *RoomState) Evolve(d events.Data) {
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
		s.place(d.Member, nil)
	case MemberMoved:
		s.place(d.Member, d.At)
	case MemberLeft:
		delete(s.Members, d.Member)
	}
}

func (s *RoomState) place(n bc.MemberNumber, at *grid.Point) {
	if s.Members == nil {
		s.Members = map[bc.MemberNumber]*grid.Point{}
	}
	s.Members[n] = at
}
