package actors

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/crew"
	"github.com/veratown-bot/veratown/actors/internal/features/maps"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/roomedit"
	"github.com/veratown-bot/veratown/actors/internal/scribe"
	"github.com/veratown-bot/veratown/actors/internal/shell"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// Upkeep holds the settings that a room is given once in each run, when the bot
// is in it as an admin. A nil field is left alone.
type Upkeep struct {
	Description, Background, Language *string
	Limit                             *int
	Visibility, Access                []string
	// Admins and Whitelist are added, unless banned. Nobody is removed.
	Admins, Whitelist []bc.MemberNumber
}

// Ask hands body to the Serve hook of a room's feature, on behalf of by, and
// returns its answer once that is durable. Give ctx a deadline.
//
// A room that the town does not run gets its features for the purpose, with the
// state that the log has for them. They are in no room, and their actions fail.
func (t *Town) Ask(ctx context.Context, by, room, featureName string, body any) (any, error) {
	if room == "" || strings.Contains(room, "/") {
		return nil, fmt.Errorf("%q is not a room's key", room)
	}
	answer, err := t.ask(ctx, t.hostOf(room), func(r shell.Reply) any {
		return host.Ask{Feature: featureName, By: by, Body: body, Reply: r}
	})
	result, _ := answer.(host.Answer)
	return result.Result, err
}

func (t *Town) hostOf(key string) *shell.Ref {
	if i := slices.IndexFunc(t.rooms, func(a *roomActors) bool { return a.key == key }); i >= 0 {
		return t.rooms[i].host
	}
	ref, running := t.offline.LoadOrStore(key, t.env.NewRef())
	h := ref.(*shell.Ref)
	if running {
		return h
	}
	nowhere := t.env.NewRef()
	nowhere.Serve(func(msg any) {
		if s, ok := msg.(shell.Submit); ok {
			end := events.ActionFinished{Action: s.Ticket.ID, Status: events.Failed, Reason: feature.Disconnected}
			shell.Report{Ticket: s.Ticket, Events: []events.Data{end}, Outcome: &feature.Outcome{Status: end.Status, Reason: end.Reason}}.Send(h)
		}
	})
	t.runHost(Room{Key: key}, &roomActors{key: key, connection: nowhere, room: nowhere, host: h, gauges: &crew.Gauges{}, park: t.fail})
	return h
}

// ImportMap stores m as a revision of a room's map, and returns its name, which
// is made up if name is empty. With apply it also gives the map to the room, and
// waits for the sync that shows it; if that fails, the revision stays.
func (t *Town) ImportMap(ctx context.Context, by, room, name string, m *grid.Map, apply bool) (string, error) {
	result, err := t.Ask(ctx, by, room, maps.Name, maps.Import{Name: name, Map: m, Apply: apply})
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
	schema, err := newSchema(nil)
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

func (u Upkeep) wanted() *roomedit.Wanted { return (*roomedit.Wanted)(&u) }
