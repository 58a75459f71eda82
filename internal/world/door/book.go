package door

import (
	"cmp"
	"slices"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/world/internal/keyed"
)

// Saved records a door that is new or changed, whole. Its codes stay.
type Saved struct{ Door }

// Removed records that a door is gone, and its codes with it.
type Removed struct {
	Key string `json:"key"`
}

// CodeSet records a door's code, in place of any with the same name.
type CodeSet struct {
	Door string `json:"door"`
	Code
}

// CodeRemoved records that a code is gone.
type CodeRemoved struct {
	Door string `json:"door"`
	Name string `json:"name"`
	// Spent is set if it was for one use, and has been used.
	Spent bool `json:"spent,omitempty"`
}

func (Saved) EventType() string       { return "door.saved" }
func (Removed) EventType() string     { return "door.removed" }
func (CodeSet) EventType() string     { return "door.code_set" }
func (CodeRemoved) EventType() string { return "door.code_removed" }

func (e Saved) Describe() string   { return "Saved door " + e.Line() + "." }
func (e Removed) Describe() string { return "Removed door " + e.Key + "." }
func (e CodeSet) Describe() string { return "Set code " + e.Name + " of door " + e.Door + "." }

func (e CodeRemoved) Describe() string {
	if e.Spent {
		return "Spent code " + e.Name + " of door " + e.Door + "."
	}
	return "Removed code " + e.Name + " of door " + e.Door + "."
}

// A Book is a room's doors and their codes. A nil Book has none.
type Book struct {
	Doors map[string]Door `json:"doors,omitempty"`
	// Codes are by the door's key, oldest first.
	Codes map[string][]Code `json:"codes,omitempty"`
}

// Evolve implements [feature.State].
func (b *Book) Evolve(d events.Data) {
	switch d := d.(type) {
	case Saved:
		if b.Doors == nil {
			b.Doors = map[string]Door{}
		}
		b.Doors[d.Key] = d.Door
	case Removed:
		delete(b.Doors, d.Key)
		delete(b.Codes, d.Key)
	case CodeSet:
		if b.Codes == nil {
			b.Codes = map[string][]Code{}
		}
		b.Codes[d.Door] = append(b.without(d.Door, d.Name), d.Code)
	case CodeRemoved:
		if rest := b.without(d.Door, d.Name); len(rest) > 0 {
			b.Codes[d.Door] = rest
		} else {
			delete(b.Codes, d.Door)
		}
	}
}

func (b *Book) without(key, name string) []Code {
	return slices.DeleteFunc(slices.Clone(b.Codes[key]), func(c Code) bool { return c.Name == name })
}

// All returns the doors, ordered by key.
func (b *Book) All() []Door { return keyed.Sorted(cmp.Or(b, &Book{}).Doors) }

// ByKey returns the door with exactly that key, enabled or not.
func (b *Book) ByKey(key string) (Door, error) {
	return keyed.Exact(cmp.Or(b, &Book{}).Doors, key, "unknown_door", "door")
}

// Code returns the code of that name, of the door with that key.
func (b *Book) Code(key, name string) (Code, bool) {
	if b != nil {
		if i := slices.IndexFunc(b.Codes[key], func(c Code) bool { return c.Name == name }); i >= 0 {
			return b.Codes[key][i], true
		}
	}
	return Code{}, false
}
