package patrol

import (
	"maps"
	"slices"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/world/internal/keyed"
)

// Saved records a patrol that is new or changed, whole. One that runs goes on running.
type Saved struct{ Patrol }

// Removed records that a patrol is gone.
type Removed struct {
	Key string `json:"key"`
}

// ExitSaved records an exit that is new or changed, whole.
type ExitSaved struct{ Exit }

// ExitRemoved records that an exit is gone.
type ExitRemoved struct {
	Key string `json:"key"`
}

func (Saved) EventType() string       { return "patrol.saved" }
func (Removed) EventType() string     { return "patrol.removed" }
func (ExitSaved) EventType() string   { return "exit.saved" }
func (ExitRemoved) EventType() string { return "exit.removed" }

func (e Saved) Describe() string       { return "Saved patrol " + e.Line() + "." }
func (e Removed) Describe() string     { return "Removed patrol " + e.Key + "." }
func (e ExitSaved) Describe() string   { return "Saved exit " + e.Line() + "." }
func (e ExitRemoved) Describe() string { return "Removed exit " + e.Key + "." }

// A Book is a room's patrols and exits. What it holds is replaced, never changed in place.
type Book struct {
	Patrols map[string]Patrol `json:"patrols,omitempty"`
	Exits   map[string]Exit   `json:"exits,omitempty"`
}

// Evolve implements [feature.State].
func (b *Book) Evolve(d events.Data) {
	switch d := d.(type) {
	case Saved:
		if b.Patrols == nil {
			b.Patrols = map[string]Patrol{}
		}
		b.Patrols[d.Key] = d.Patrol
	case Removed:
		delete(b.Patrols, d.Key)
	case ExitSaved:
		if b.Exits == nil {
			b.Exits = map[string]Exit{}
		}
		b.Exits[d.Key] = d.Exit
	case ExitRemoved:
		delete(b.Exits, d.Key)
	}
}

// All returns the patrols, ordered by key.
func (b *Book) All() []Patrol { return keyed.Sorted(b.Patrols) }

// AllExits returns the exits, ordered by key.
func (b *Book) AllExits() []Exit { return keyed.Sorted(b.Exits) }

// ByKey returns the patrol with that key, or else with that key in another case.
func (b *Book) ByKey(key string) (Patrol, error) { return find(b.Patrols, "patrol", key) }

// ExitByKey is [Book.ByKey] for an exit.
func (b *Book) ExitByKey(key string) (Exit, error) { return find(b.Exits, "exit", key) }

func find[T any](all map[string]T, noun, key string) (T, error) {
	v, ok := all[key]
	if ok {
		return v, nil
	}
	for _, other := range slices.Sorted(maps.Keys(all)) {
		if typing.Alike(other, key) {
			return all[other], nil
		}
	}
	return v, feature.Refuse("unknown_"+noun, "Not found: this room has no %s %s. !%[1]s list shows them.", noun, typing.Quote(key))
}
