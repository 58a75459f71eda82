// Package store keeps a room's definitions: their revisions and history, the checks
// that every change must pass, and their form in a world file. It is pure.
package store

import (
	"bytes"
	"encoding/json"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/appearance"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// A Kind is a kind of definition, and the name of the feature that has it.
type Kind struct {
	feature.Kind
	Feature string
}

// Name returns the kind's one word, such as "door".
func (k Kind) Name() string { return k.Of.Kind() }

// Decode reads a definition of this kind.
func (k Kind) Decode(data json.RawMessage) (feature.Definition, error) {
	saved := feature.Saved{Definition: k.Of}
	err := saved.UnmarshalJSON(data)
	return saved.Definition, err
}

// Read is Decode for what a person has written. It refuses a field that the kind lacks,
// since a misspelt one would be lost unnoticed.
func (k Kind) Read(data json.RawMessage) (feature.Definition, error) {
	d, decoder := reflect.New(reflect.TypeOf(k.Of)), json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(d.Interface())
	return d.Elem().Interface().(feature.Definition), err
}

// EventOf returns the event that records an edit.
func (k Kind) EventOf(e feature.Edit) events.Data {
	if k.Event != nil {
		if d := k.Event(e); d != nil {
			return d
		}
	}
	if e.Definition == nil {
		return feature.Removed{Kind: e.Kind, Key: e.Key}
	}
	return feature.Saved{Definition: e.Definition}
}

// Events returns a value of each event type that records an edit of this kind.
func (k Kind) Events() []events.Data {
	return []events.Data{k.EventOf(feature.Save(k.Of)), k.EventOf(feature.Remove(k.Of))}
}

// An Editor is an event that records an edit.
type Editor interface{ Edit() feature.Edit }

// Rules are what the definitions of a town's rooms are held to.
type Rules struct {
	Features []feature.Feature
	Kinds    []Kind
	Facts    *grid.Facts
	Assets   *appearance.Facts
	// Key, which may be nil, seals and opens the private parts of definitions.
	Key *events.Key
}

// NewRules returns the rules of a town with these features, with the built-in facts and no key.
func NewRules(features []feature.Feature) *Rules {
	r := &Rules{Features: features}
	for _, f := range features {
		for _, k := range f.Kinds {
			r.Kinds = append(r.Kinds, Kind{k, f.Name})
		}
	}
	return r
}

// Kind returns the kind with that name or section.
func (r *Rules) Kind(name string) (Kind, bool) {
	i := slices.IndexFunc(r.Kinds, func(k Kind) bool { return k.Name() == name || k.Section == name })
	if i < 0 {
		return Kind{}, false
	}
	return r.Kinds[i], true
}

// An entry is the last revision of one key. It stays after a removal, so that a key and a
// revision never stand for two definitions.
type entry struct {
	Key      string `json:"key"`
	Revision int    `json:"revision"`
	// Data is nil once it is removed.
	Data json.RawMessage `json:"data,omitempty"`
	// value is nil also if this build lacks the kind.
	value feature.Definition
}

// Definitions implements [feature.Definitions].
type Definitions struct {
	Rules *Rules
	// kinds holds each kind's entries, ordered by key.
	kinds map[string][]*entry
	bytes int
	// sealed keeps private parts from being opened.
	sealed bool
	// sought, if set, hears of each key that Find is asked for.
	sought func(kind, key string, found bool)
}

func (d *Definitions) search(kind, key string) (int, bool) {
	return slices.BinarySearchFunc(d.kinds[kind], key, func(e *entry, key string) int { return strings.Compare(e.Key, key) })
}

// entry returns the zero entry for a key that was never used.
func (d *Definitions) entry(kind, key string) *entry {
	if i, found := d.search(kind, key); found {
		return d.kinds[kind][i]
	}
	return &entry{}
}

func (d *Definitions) Find(kind, key string) (feature.Definition, int) {
	e := d.entry(kind, key)
	if d.sought != nil {
		d.sought(kind, key, e.value != nil)
	}
	if e.value == nil {
		return nil, 0
	}
	return e.value, e.Revision
}

// Had reports whether there is a definition with that key, or ever was one.
func (d *Definitions) Had(kind, key string) bool { return d.entry(kind, key).Revision > 0 }

func (d *Definitions) List(kind string) iter.Seq[feature.Definition] {
	return func(yield func(feature.Definition) bool) {
		for _, e := range d.kinds[kind] {
			if e.value != nil && !yield(e.value) {
				return
			}
		}
	}
}

// Keys returns the keys of a kind, in order.
func (d *Definitions) Keys(kind string) (keys []string) {
	for _, e := range d.kinds[kind] {
		if e.value != nil {
			keys = append(keys, e.Key)
		}
	}
	return keys
}

func (d *Definitions) Features() []feature.Feature { return d.Rules.Features }

func (d *Definitions) Facts() *grid.Facts {
	if d.Rules.Facts == nil {
		return grid.Builtin()
	}
	return d.Rules.Facts
}

func (d *Definitions) Assets() *appearance.Facts {
	if d.Rules.Assets == nil {
		return appearance.Builtin()
	}
	return d.Rules.Assets
}

// with returns the definitions after an edit.
func (d *Definitions) with(edit feature.Edit) *Definitions {
	old := d.entry(edit.Kind, edit.Key)
	e := &entry{Key: edit.Key, Revision: old.Revision, value: edit.Definition}
	if edit.Definition != nil {
		e.Revision, e.Data = e.Revision+1, encode(edit.Definition)
	}
	next := &Definitions{Rules: d.Rules, kinds: map[string][]*entry{}, bytes: d.bytes + len(e.Data) - len(old.Data)}
	maps.Copy(next.kinds, d.kinds)
	list := slices.Clone(d.kinds[edit.Kind])
	if i, found := d.search(edit.Kind, edit.Key); found {
		list[i] = e
	} else {
		list = slices.Insert(list, i, e)
	}
	next.kinds[edit.Kind] = list
	return next
}

// MarshalJSON returns the entries of each kind.
func (d *Definitions) MarshalJSON() ([]byte, error) {
	if d.kinds == nil {
		return []byte("{}"), nil // null would be read back as a nil pointer
	}
	return json.Marshal(d.kinds)
}

// UnmarshalJSON keeps the entries of a kind that this build lacks, unread.
func (d *Definitions) UnmarshalJSON(data []byte) (err error) {
	if err := json.Unmarshal(data, &d.kinds); err != nil {
		return err
	}
	for name, list := range d.kinds {
		kind, known := d.Rules.Kind(name)
		for _, e := range list {
			d.bytes += len(e.Data)
			if !known || e.Data == nil {
				continue
			}
			if e.value, err = kind.Decode(e.Data); err != nil {
				return err
			}
		}
	}
	return nil
}

func encode(v any) json.RawMessage {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err) // a definition must survive a round trip through JSON
	}
	return data
}

// field returns the field of d with that name, or the zero Value.
func field(d feature.Definition, name string) reflect.Value {
	if v := reflect.ValueOf(d); v.Kind() == reflect.Struct {
		return v.FieldByName(name)
	}
	return reflect.Value{}
}

// withField returns d with a field set, or d itself if it has none of that name.
func withField(d feature.Definition, name string, value any) feature.Definition {
	if !field(d, name).IsValid() {
		return d
	}
	changed := reflect.New(reflect.TypeOf(d)).Elem()
	changed.Set(reflect.ValueOf(d))
	changed.FieldByName(name).Set(reflect.ValueOf(value))
	return changed.Interface().(feature.Definition)
}

func isDisabled(d feature.Definition) bool {
	flag := field(d, "Disabled")
	return flag.IsValid() && flag.Bool()
}
