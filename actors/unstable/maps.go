package unstable

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/builtin"
	"github.com/veratown-bot/veratown/actors/internal/features/maps"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/scribe"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// ImportMap stores m as a revision of a room's map, and returns its name, which
// is made up if name is empty. With apply it also gives the map to the room, and
// waits for the sync that shows it; if that fails, the revision stays.
func ImportMap(ctx context.Context, town *actors.Town, by, room, name string, m *grid.Map, apply bool) (string, error) {
	result, err := town.Ask(ctx, by, room, maps.Name, maps.Import{Name: name, Map: m, Apply: apply})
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
	schema, err := builtin.Schema(nil)
	if err != nil {
		return nil, err
	}
	states, err := scribe.States(ctx, log, schema, func(stream string) bool {
		key := events.StreamRoom(stream)
		return stream == events.RoomStream(key) || stream == events.FeatureStream(key, maps.Name)
	})
	if err != nil {
		return nil, err
	}
	all := map[string]Maps{}
	for stream, data := range states {
		key := events.StreamRoom(stream)
		found := all[key]
		if stream == events.RoomStream(key) {
			var state events.RoomState
			err = json.Unmarshal(data, &state)
			found.Last, _ = grid.ParseMapData(state.Map) // an unreadable map is no map
		} else {
			var shelf maps.Shelf
			err = json.Unmarshal(data, host.StateOf(feature.Feature{State: &shelf}))
			found.Revisions = map[string]*grid.Map{}
			for _, r := range shelf.Revisions {
				found.Revisions[r.Name], _ = grid.ParseMapData(r.Map) // it was written from a map
			}
		}
		if err != nil {
			return nil, fmt.Errorf("state of %s: %w", stream, err)
		}
		all[key] = found
	}
	return all, nil
}
