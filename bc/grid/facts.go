package grid

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"sync"
)

// A Rule says who may step onto a tile or an object.
type Rule string

// The entry rules. An object's rule decides before its tile's, which is how a
// door opens a wall; where both inherit, anyone may enter.
const (
	EntryInherit   Rule = "" // no rule of its own
	EntryAlways    Rule = "always"
	EntryNever     Rule = "never"
	EntryAdmin     Rule = "admin"     // room admins
	EntryKey       Rule = "key"       // holders of Kind.Key
	EntryDirection Rule = "direction" // steps that head one of Kind.Moving
	EntryTitle     Rule = "title"     // walkers with Kind.Title
)

// A Kind is what one tile id or object id means: one row of [Facts].
// Type and Style are BC's names. They are not unique, and say nothing reliable
// about who may enter.
type Kind struct {
	ID    uint16 `json:"id"`
	Type  string `json:"type,omitempty"`
	Style string `json:"style,omitempty"`

	Entry  Rule     `json:"entry,omitempty"`
	Key    Keys     `json:"key,omitempty"`
	Moving Headings `json:"moving,omitempty"`
	Title  string   `json:"title,omitempty"`
	// DeniedBy names the effects of worn items that also deny entry.
	// The planner assumes that a walker has none.
	DeniedBy []string `json:"denied_by,omitempty"`

	// What a player's own step sets off. A teleport sets off none of them.
	Grants     Keys     `json:"grants,omitempty"`
	Push       Headings `json:"push,omitempty"` // a conveyor's flow
	Teleporter bool     `json:"teleporter,omitempty"`

	Spawn bool `json:"spawn,omitempty"` // members arrive here
	Exit  bool `json:"exit,omitempty"`  // members may leave the room from here
}

// carries reports whether stepping here moves the walker on.
func (k *Kind) carries() bool { return k.Push != 0 || k.Teleporter }

func (k *Kind) clone() Kind {
	c := *k
	c.DeniedBy = slices.Clone(k.DeniedBy)
	return c
}

func (k *Kind) validate() error {
	switch k.Entry {
	case EntryInherit, EntryAlways, EntryNever, EntryAdmin, EntryKey, EntryDirection, EntryTitle:
	default:
		return fmt.Errorf("unknown entry rule %s", quote(string(k.Entry)))
	}
	switch {
	case k.ID == 0:
		return errors.New(`"id" is missing`)
	case (k.Entry == EntryKey) != (k.Key != 0):
		return errors.New(`entry "key" and the field "key" need each other`)
	case (k.Entry == EntryDirection) != (k.Moving != 0):
		return errors.New(`entry "direction" and the field "moving" need each other`)
	case (k.Entry == EntryTitle) != (k.Title != ""):
		return errors.New(`entry "title" and the field "title" need each other`)
	}
	return nil
}

// Facts are the tiles and objects of one release of BC. They are immutable.
// Wherever this package takes Facts, nil stands for [Builtin].
type Facts struct {
	release        string
	tiles, objects catalog
}

//go:embed facts.json
var builtinJSON []byte

var builtin = sync.OnceValue(func() *Facts {
	f, err := ParseFacts(builtinJSON)
	if err != nil {
		panic(err)
	}
	return f
})

// Builtin returns the facts that ship with this package.
//
// They follow R133 but for object 2000, the blank obstacle, which blocks as it
// does in R131: going around it is safe with a client of either release.
func Builtin() *Facts { return builtin() }

func orBuiltin(f *Facts) *Facts {
	if f == nil {
		return Builtin()
	}
	return f
}

// ParseFacts reads a table whose rows are the JSON form of [Kind]:
//
//	{"release": "R133", "tiles": [{"id": 1000, "entry": "never"}], "objects": [{"id": 100}]}
//
// Unknown fields, repeated ids and rules that lack their field are errors, so
// that a slip of the hand cannot open a wall.
func ParseFacts(data []byte) (*Facts, error) {
	var table struct {
		Release string `json:"release"`
		Tiles   []Kind `json:"tiles"`
		Objects []Kind `json:"objects"`
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.DisallowUnknownFields()
	if err := dec.Decode(&table); err != nil {
		return nil, fmt.Errorf("map facts: %w", err)
	}
	if _, err := dec.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("map facts: text follows the table")
	}
	if table.Release == "" || len(table.Tiles) == 0 || len(table.Objects) == 0 {
		return nil, errors.New(`map facts: "release", "tiles" and "objects" are all required`)
	}
	tiles, err := newCatalog(table.Tiles)
	if err != nil {
		return nil, fmt.Errorf("map facts: tiles: %w", err)
	}
	objects, err := newCatalog(table.Objects)
	if err != nil {
		return nil, fmt.Errorf("map facts: objects: %w", err)
	}
	return &Facts{release: table.Release, tiles: tiles, objects: objects}, nil
}

// Release names the release of BC that f describes, such as "R133".
func (f *Facts) Release() string { return f.release }

// Tile returns the tile with that id, and whether f knows one.
func (f *Facts) Tile(id uint16) (Kind, bool) { return f.tiles.lookup(id) }

// Object returns the object with that id, and whether f knows one.
func (f *Facts) Object(id uint16) (Kind, bool) { return f.objects.lookup(id) }

// Tiles yields every tile, by id.
func (f *Facts) Tiles() iter.Seq[Kind] { return f.tiles.all }

// Objects yields every object, by id.
func (f *Facts) Objects() iter.Seq[Kind] { return f.objects.all }

// A catalog is indexed by id, and nil where an id is unknown. Ids are small,
// and the planner looks up thousands for one route.
type catalog []*Kind

func newCatalog(kinds []Kind) (catalog, error) {
	var highest uint16
	for i := range kinds {
		highest = max(highest, kinds[i].ID)
	}
	c := make(catalog, int(highest)+1)
	for i := range kinds {
		k := &kinds[i]
		if err := k.validate(); err != nil {
			return nil, fmt.Errorf("row %d, id %d: %w", i+1, k.ID, err)
		}
		if c[k.ID] != nil {
			return nil, fmt.Errorf("row %d: id %d is listed twice", i+1, k.ID)
		}
		c[k.ID] = k
	}
	return c, nil
}

func (c catalog) get(id uint16) *Kind {
	if int(id) >= len(c) {
		return nil
	}
	return c[id]
}

func (c catalog) lookup(id uint16) (Kind, bool) {
	if k := c.get(id); k != nil {
		return k.clone(), true
	}
	return Kind{}, false
}

func (c catalog) all(yield func(Kind) bool) {
	for _, k := range c {
		if k != nil && !yield(k.clone()) {
			return
		}
	}
}
