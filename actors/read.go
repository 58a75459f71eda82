package actors

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/builtin"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/room"
	"github.com/veratown-bot/veratown/actors/internal/store"
	"github.com/veratown-bot/veratown/actors/internal/writer"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// EventTypes returns a value of each event type that a town with these extra
// features records, for [events.NewCatalog].
func EventTypes(extra ...func() feature.Feature) []events.Data { return builtin.EventTypes(extra...) }

// States reads log as a start with these extra features would, and returns each
// stream's state. It writes nothing, so a town may be running on the log.
//
// An [events.FeatureStream] has a value of the type of that feature's State, and an
// [events.RoomStream] an [*events.RoomState]. The other states are of internal types.
func States(ctx context.Context, log events.Reader, extra ...func() feature.Feature) (map[string]any, error) {
	schema, err := builtin.Schema(extra)
	if err != nil {
		return nil, err
	}
	folded, err := writer.States(ctx, log, schema)
	if err != nil {
		return nil, err
	}
	states := make(map[string]any, len(folded))
	for stream, s := range folded {
		if r, ok := s.(*room.State); ok {
			states[stream] = &r.RoomState
		} else if own := host.FeatureState(s); own != nil {
			states[stream] = own
		} else {
			states[stream] = s
		}
	}
	return states, nil
}

// BasePart names the part of an [events.Base] from which a town starts.
const BasePart = writer.Part

// Fold reads log as a start with these extra features would, and returns the
// [BasePart] of a base that ends where log does. It writes nothing.
//
// The part keeps all that features which are not among them have recorded, unless
// log is an [events.Snapshots]. To prune, pass a reader that is not.
func Fold(ctx context.Context, log events.Reader, extra ...func() feature.Feature) (json.RawMessage, error) {
	schema, err := builtin.Schema(extra)
	if err != nil {
		return nil, err
	}
	return writer.Fold(ctx, log, schema, slog.New(slog.DiscardHandler))
}

// Features returns the built-in features and these extra ones, to be read and not run: they
// have every command and every kind.
func Features(extra ...func() feature.Feature) []feature.Feature {
	return host.Describe(builtin.Features(extra))
}

// Worlds are the definitions of a log's rooms. A room that the log has not seen has none.
type Worlds struct {
	// Rooms holds the keys of those that it has seen, in order.
	Rooms []string

	rules *store.Rules
	byKey map[string]*store.Definitions
}

// ReadWorlds reads the definitions in log, which may be nil, and writes nothing. Of cfg it
// uses Features, Facts, Assets and Key, which opens the private parts of definitions.
func ReadWorlds(ctx context.Context, log events.Reader, cfg Config) (w Worlds, err error) {
	w.rules, w.byKey = builtin.Rules(cfg.Features), map[string]*store.Definitions{}
	w.rules.Facts, w.rules.Assets, w.rules.Key = cfg.Facts, cfg.Assets, cfg.Key
	if log == nil {
		return w, nil
	}
	states, err := States(ctx, log, cfg.Features...)
	for stream, state := range states {
		key := coreevent.StreamRoom(stream)
		if key != "" && !slices.Contains(w.Rooms, key) {
			w.Rooms = append(w.Rooms, key)
		}
		if s, ok := state.(*store.State); ok {
			s.Definitions.Rules, w.byKey[key] = w.rules, s.Definitions
		}
	}
	slices.Sort(w.Rooms)
	return w, err
}

func (w Worlds) of(room string) *store.Definitions {
	return cmp.Or(w.byKey[room], &store.Definitions{Rules: w.rules})
}

// Export returns the named sections of a room's world file, or else all. It fails if the key
// can't open a part.
func (w Worlds) Export(room string, sections ...string) (world.File, error) {
	return w.of(room).Export(sections...)
}

// ItemSet returns one of a room's, or of its games', with its private parts in the clear.
func (w Worlds) ItemSet(room, key string) (world.ItemSet, error) {
	set, err := feature.Get[world.ItemSet](w.of(room), key)
	if err != nil {
		return set, err
	}
	opened, err := set.Open(w.rules.Key)
	set, _ = opened.(world.ItemSet) // there is none after an error
	return set, err
}

// Plan returns what the command "world apply" would do. With add, it removes nothing.
func (w Worlds) Plan(room string, file world.File, add bool) world.Diff {
	diff, _ := w.of(room).Plan(file, add)
	return diff
}
