package room

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// maxCells is the most changed cells that are smaller to log than a whole map.
const maxCells = 100

// maxLogged bounds the settings, and the map, as the log would hold them. Only
// junk in unknown fields comes near it.
const maxLogged = 256 << 10

// State is the room's stream, folded.
type State struct{ events.RoomState }

// Evolve implements [runtime.State].
func (s *State) Evolve(_ events.Event, d events.Data) { coreevent.EvolveRoom(&s.RoomState, d) }

// Unfinished ends a visit that a crash cut short.
func (s *State) Unfinished(finish func(string, runtime.Cause, events.Data)) {
	if s.Epoch != 0 {
		finish("", runtime.Cause{}, coreevent.RoomExited{})
	}
}

// A diary logs the difference between the room that the log holds and the live
// one. So a gap, after a panic or while the log was down, closes by itself.
type diary struct {
	sh    *runtime.Scope
	host  *runtime.Ref
	name  string
	state *State
	tiles reservations
	// settings are the raw ones that were last compared, to skip that on a move.
	settings []byte
	// missed is the newest room that came while the log was down.
	missed *bc.Room
	// expulsion is what the last packet announced, if it was a kick or a ban.
	expulsion coreevent.MemberLeft
}

func (d *diary) write(room *bc.Room) {
	if d.sh.Env.LogDown.Load() {
		d.missed = cmp.Or(room, d.missed)
		return
	}
	missed := d.missed
	d.missed = nil
	if missed != nil && room == nil {
		d.write(missed) // a ban or a demotion in it holds when the bot makes the room again
	}
	if d.state.Epoch != 0 && (room == nil || room.Epoch != d.state.Epoch) {
		d.sh.Record(coreevent.RoomExited{})
	}
	if room == nil {
		return
	}
	if d.state.Epoch == 0 {
		d.sh.Begin(coreevent.RoomEntered{Name: d.name, Self: room.Self, Epoch: room.Epoch})
		d.settings = nil // an adoption may have changed the admins since the last visit
	}
	if room.Kept == nil && !bytes.Equal(d.settings, room.Settings.Raw) {
		d.settings = room.Settings.Raw
		d.writeSettings(room.Settings)
		d.writeMap(room.Map)
	}
	d.writeRoster(room)
}

func (d *diary) writeSettings(s bc.Settings) {
	plain, err := s.Plain()
	if err == nil {
		plain, err = json.Marshal(plain) // the form in which the log returns it
	}
	if err == nil && len(plain) <= maxLogged && !bytes.Equal(plain, d.state.Settings) {
		d.sh.Record(coreevent.SettingsChanged{Settings: plain})
	}
	if !slices.Equal(s.Admin, d.state.Admins) {
		d.sh.Record(coreevent.AdminsChanged{Admins: s.Admin})
	}
}

func (d *diary) writeMap(live *grid.Map) {
	if data, err := json.Marshal(live.MapData()); err != nil || len(data) > maxLogged {
		live = nil
	}
	logged, _ := grid.ParseMapData(d.state.Map) // nil if there is none
	switch cells, other := grid.Diff(logged, live); {
	case live == nil && logged == nil:
	case live == nil:
		d.sh.Record(coreevent.MapSet{})
	case logged == nil || other || len(cells) > maxCells:
		d.sh.Record(coreevent.MapSet{Map: live.MapData()})
	case len(cells) > 0:
		d.sh.Record(coreevent.CellsChanged{Cells: cells})
	}
}

func (d *diary) writeRoster(room *bc.Room) {
	for _, m := range room.Members {
		was, known := d.state.Members[m.Number]
		if !known {
			d.sh.Record(coreevent.MemberJoined{Member: m.Number})
		}
		if m.Placed != (was != nil) || m.Placed && m.Tile != *was {
			d.writeMove(m, was == nil)
		}
	}
	if len(d.state.Members) == len(room.Members) {
		return
	}
	for _, n := range slices.Sorted(maps.Keys(d.state.Members)) {
		if n == d.expulsion.Member && room.Member(n) == nil {
			d.sh.Record(d.expulsion)
		} else if room.Member(n) == nil {
			d.sh.Record(coreevent.MemberLeft{Member: n})
		}
	}
}

func (d *diary) writeMove(m *bc.Member, first bool) {
	resume := d.sh.Cause()
	moved := coreevent.MemberMoved{Member: m.Number, Source: coreevent.SourceClient}
	if first {
		moved.Source = coreevent.SourceUnknown
	}
	if m.Placed {
		moved.At = new(m.Tile)
		if cause, ours := d.tiles.moved(m.Number, m.Tile); ours {
			moved.Source = coreevent.SourceCommand
			d.sh.SetCause(cause)
			d.sh.Send(d.host, directory.Steered{Member: m.Number, Tile: m.Tile})
		}
	}
	d.sh.Record(moved)
	d.sh.SetCause(resume)
}
