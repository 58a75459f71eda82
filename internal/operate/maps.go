package operate

import (
	"context"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/errand"
)

// ImportMap stores m as a revision of a room's map, and returns its name, which
// is made up if name is empty. With apply it also gives the map to the room, and
// waits for the sync that shows it; if that fails, the revision stays.
func ImportMap(ctx context.Context, town *actors.Town, by, room, name string, m *grid.Map, apply bool) (string, error) {
	result, err := town.Ask(ctx, by, room, errand.Maps, errand.ImportMap{Name: name, Map: m, Apply: apply})
	name, _ = result.(string)
	return name, err
}

// Maps are those that a log has of one room.
type Maps struct {
	// Last is the map that the bot last saw, or nil.
	Last      *grid.Map
	Revisions map[string]*grid.Map
}

// ReadMaps returns the maps of every room in log, by the room's key. It writes nothing.
func ReadMaps(ctx context.Context, log events.Reader) (map[string]Maps, error) {
	states, err := actors.States(ctx, log)
	if err != nil {
		return nil, err
	}
	all := map[string]Maps{}
	for stream, state := range states {
		key := events.StreamRoom(stream)
		found := all[key]
		switch state := state.(type) {
		case *events.RoomState:
			found.Last, _ = grid.ParseMapData(state.Map) // an unreadable map is no map
		case interface{ Maps() map[string]*grid.Map }:
			found.Revisions = state.Maps()
		default:
			continue
		}
		all[key] = found
	}
	return all, nil
}
