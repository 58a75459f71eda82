package operate

import (
	"context"
	"maps"
	"slices"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/backstage"
	"github.com/veratown-bot/veratown/internal/world"
)

// Worlds are the definitions of a log's rooms, as they were when it was read. A
// room that the log has not seen has none. The zero Worlds is an empty log's.
type Worlds struct {
	// Rooms holds the keys of those that it has seen, in order.
	Rooms []string
	// Facts are those that plans go by. Nil stands for the built-in ones.
	Facts *grid.Facts
	// Key, which may be nil, opens the details of item sets.
	Key *events.Key

	states map[string][]feature.State
	past   world.Past
}

// ReadWorlds reads the definitions in log. It writes nothing.
func ReadWorlds(ctx context.Context, log events.Reader, extra ...func() feature.Feature) (Worlds, error) {
	w := Worlds{states: map[string][]feature.State{}}
	states, err := actors.States(ctx, log, extra...)
	for _, stream := range slices.Sorted(maps.Keys(states)) {
		key := events.StreamRoom(stream)
		if key != "" && !slices.Contains(w.Rooms, key) {
			w.Rooms = append(w.Rooms, key)
		}
		switch state := states[stream].(type) {
		case *world.Past:
			w.past = *state
		case feature.State:
			w.states[key] = append(w.states[key], state)
		}
	}
	slices.Sort(w.Rooms)
	return w, err
}

func (w Worlds) books(room string) world.Books {
	key := w.Key
	if key == nil { // a plan records nothing, so any key can seal for it
		key, _ = events.ParseKey(events.NewKeyText()) // it reads its own form
	}
	return world.BooksOf(w.states[room], w.Facts, key)
}

// Export returns every section of a room's world. Details that the key can't open stay sealed.
func (w Worlds) Export(room string) world.World { return w.books(room).Export() }

// Readable returns an error if [Worlds.Export] would leave anything sealed.
func (w Worlds) Readable(room string) error { return w.books(room).Readable() }

// Plan returns what [ApplyWorld] would.
func (w Worlds) Plan(room string, want world.World) world.Diff {
	diff, _ := w.books(room).Plan(want)
	return diff
}

// ApplyWorld makes each section that want has the room's, on behalf of by, in one
// commit, and returns once that is durable. If the result has problems, nothing
// has changed. The features need not be on, nor the room one that the town runs.
func ApplyWorld(ctx context.Context, town *actors.Town, by, room string, want world.World) (world.Diff, error) {
	return rework[world.Diff](ctx, backstage.Of(town), by, room, func(b world.Books) backstage.Decision {
		diff, list := b.Plan(want)
		return backstage.Decision{Events: list, Result: diff}
	})
}

func rework[T any](ctx context.Context, t *backstage.Stage, by, room string, decide func(world.Books) backstage.Decision) (result T, err error) {
	answer, err := t.Rework(ctx, by, room, func(states []feature.State) backstage.Decision {
		return decide(world.BooksOf(states, t.Facts, t.Key))
	})
	result, _ = answer.(T)
	return result, err
}
