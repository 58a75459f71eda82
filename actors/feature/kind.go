package feature

import (
	"cmp"
	"encoding/json"
	"iter"
	"reflect"
	"strings"

	"github.com/veratown-bot/veratown/bc/appearance"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// A Definition is something that admins build, such as a door. It is a struct that survives
// a round trip through JSON, with a string field Key, and a bool field Disabled if it can be
// disabled or can fail a check. Its arg tags, as for [Define], give "add" and "edit" their
// arguments. A stored one is shared, so never change its slices or maps.
//
// The console makes its form from the fields' tags: title, help, default, oneof, min and max; choices for
// the usual words of a type that reads others too; and form for what the Go type does not say, which is
// one of text, amount, secret, color, tile, place, room, helper, floor, object, key:KIND and fixed.
//
// It may also have these methods, which hold whichever way a change arrives. [At] places their refusals.
//
//	Expand(Definitions) (Definition, []Text, error)
//	                            its full form, if it was given in a short one, and what that leaves out
//	Tidy() Definition           the form that is saved
//	Validate() error            whether it makes sense by itself
//	Check(Definitions) error    whether it can work in the room; a disabled one need not
//	References() []Reference    the other definitions that it names
//	OnMap(Definitions) []grid.Point
//	                            its tiles, if not those of its first region or of the first location that it names
//	Meaning() Definition        the form that is compared, such as with defaults filled in
//	Seal(*events.Key) Definition, Open(*events.Key) (Definition, error)
//	                            its form in the log and in a file, if it has private parts
type Definition interface {
	// Kind returns one word, such as "door", that begins the types of its events.
	Kind() string
	// String describes it in one line, beginning with its key.
	String() string
}

// A Kind makes a type of [Definition] part of the room. The town stores those, with their
// revisions and history, and gives them a section of the world file, HTTP routes and undo.
type Kind struct {
	// Of is a zero value of the type.
	Of Definition
	// Section is its name in the world file and in HTTP paths, such as "doors".
	Section string
	// Limit is how many a room can have.
	Limit int
	// Single is for a setting, of which a room has one or none. Its type has no Key, and
	// the zero value stands for none.
	Single bool

	// Noun is what replies call it, and Word begins its commands. Both default to Of.Kind().
	Noun, Word string
	// Title heads the console's list of them, and About says there what they are for. Both are optional.
	Title, About string
	// Example is the arguments of an "add", for one who has none yet.
	Example string
	// Describe, if set, gives a reply's words for one. It gets the verb, such as "show" or "list".
	Describe func(ctx Context, verb string, d Definition) Text
	// Event, if set, may return another event than [Saved] or [Removed] for an edit. Its
	// type must be among the feature's Events, and have an Edit method as those do.
	Event func(Edit) events.Data
}

func (k Kind) noun() Text { return Listed(cmp.Or(k.Noun, k.Of.Kind())) }

// A Reference names a definition that another one uses.
type Reference struct {
	Kind, Key string
	Need      Need
}

// A Need says how much a definition depends on one that it names. In every case, a
// reply or a world file's difference warns of a reference to something that is missing.
type Need int

// The needs.
const (
	// Needed can't be missing when the definition is saved. If it is removed later, the
	// definition stops working, and exports as disabled.
	Needed Need = iota
	// Wanted may be missing.
	Wanted
	// Held is like Needed, and can't be removed while it is named.
	Held
)

// Definitions are all of one room's, at one moment, whichever features are on. They never
// change, so any goroutine may keep them, and == tells whether there are newer ones.
type Definitions interface {
	// Find returns the one with exactly that key, and its revision, or nil and 0.
	Find(kind, key string) (d Definition, revision int)
	// List yields those of a kind, ordered by key.
	List(kind string) iter.Seq[Definition]
	// Features describes the town's, whether or not they are on. Call none of their hooks or commands.
	Features() []Feature
	// Facts and Assets are the game's rules of maps and of outfits.
	Facts() *grid.Facts
	Assets() *appearance.Facts
}

// Get returns the definition with that key, enabled or not, or a refusal that is fit for
// chat. The key of a [Kind] that is Single is "".
func Get[T Definition](in Definitions, key string) (T, error) {
	var zero T
	found, err := lookUp(in, zero.Kind(), key)
	d, _ := found.(T)
	return d, err
}

// All yields the definitions of a type, ordered by key.
func All[T Definition](in Definitions) iter.Seq[T] {
	var zero T
	return func(yield func(T) bool) {
		for d := range in.List(zero.Kind()) {
			if !yield(d.(T)) {
				return
			}
		}
	}
}

func lookUp(in Definitions, kind, key string) (Definition, error) {
	if d, _ := in.Find(kind, key); d != nil {
		return d, nil
	}
	var hint Text
	if game := SeenBy(in); game != "" {
		hint = Textf(" Game %s knows only its own, and those that its inputs name.", game)
	}
	for d := range in.List(kind) {
		if other := keyOf(d); strings.EqualFold(other, key) {
			hint = Textf(" Keys match exactly: did you mean %s?", other)
		}
	}
	return nil, Refuse("unknown_"+kind, "Not found: no %s has the key %s.%s", Listed(kind), Quote(key), hint)
}

func keyOf(d Definition) string {
	if v := reflect.ValueOf(d); v.Kind() == reflect.Struct && v.FieldByName("Key").IsValid() {
		return v.FieldByName("Key").String()
	}
	return ""
}

// An Edit saves one definition, or removes one.
type Edit struct {
	Kind, Key string
	// Definition is nil for a removal.
	Definition Definition
	// Seen, if set, is the revision that the edit is meant for, or 0 for none. If there is
	// another by now, the edit is refused.
	Seen *int
	// InPart lets it change a part of a game, which is otherwise refused. The game's next change
	// puts the part back as the game has it, but for the members of a group.
	InPart bool
}

// Save returns the edit that saves d, in place of any with its key.
func Save(d Definition) Edit { return Edit{Kind: d.Kind(), Key: keyOf(d), Definition: d} }

// Remove returns the edit that removes d.
func Remove(d Definition) Edit { return Edit{Kind: d.Kind(), Key: keyOf(d)} }

// Saved records a definition that is new or changed, whole. It is in the stream of the
// feature that has the kind, whose State sees it.
type Saved struct{ Definition Definition }

// Removed records that a definition is gone.
type Removed struct {
	Kind string `json:"-"`
	Key  string `json:"key"`
}

func (e Saved) EventType() string   { return e.Definition.Kind() + ".saved" }
func (e Removed) EventType() string { return e.Kind + ".removed" }
func (e Saved) Describe() string {
	return "Saved " + e.Definition.Kind() + " " + e.Definition.String() + "."
}
func (e Removed) Describe() string { return "Removed " + e.Kind + " " + e.Key + "." }

// Edit returns the edit that e records.
func (e Saved) Edit() Edit { return Save(e.Definition) }

// Edit returns the edit that e records.
func (e Removed) Edit() Edit { return Edit{Kind: e.Kind, Key: e.Key} }

// MarshalJSON returns the definition's JSON.
func (e Saved) MarshalJSON() ([]byte, error) { return json.Marshal(e.Definition) }

// UnmarshalJSON reads a definition of the type that e has already.
func (e *Saved) UnmarshalJSON(data []byte) error {
	d := reflect.New(reflect.TypeOf(e.Definition))
	err := json.Unmarshal(data, d.Interface())
	e.Definition = d.Elem().Interface().(Definition)
	return err
}
