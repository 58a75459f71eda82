// Package appearance knows what BC's characters can wear, and who may change it.
//
// [Facts.Plan] checks one [Change] against a room and builds the packet for it.
// The game's server checks almost nothing, and a wearer's client only part of
// the rules, so the rest bind us here. The package does no I/O.
package appearance

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"

	"github.com/veratown-bot/veratown/bc/internal/assettable"
	"github.com/veratown-bot/veratown/internal/phrase"
)

// A Kind is a class of groups.
type Kind string

// The kinds of group.
const (
	KindClothing Kind = "clothing"
	KindBody     Kind = "body"
	KindItem     Kind = "item"   // cuffs, collars and the like
	KindScript   Kind = "script" // never changed by this package
)

// A Group is a slot that holds one item.
type Group struct {
	Name     string `json:"name"`
	Kind     Kind   `json:"kind"`
	Required bool   `json:"required,omitempty"` // it can't be empty
	Cosplay  bool   `json:"cosplay,omitempty"`
}

// An Asset is something that can be worn, in the game's spelling.
type Asset struct {
	Group, Name string
	// Colors is how many parts can be coloured separately.
	Colors int
}

// rules are what an asset or an option does. An option's nil list says
// nothing, while its empty one overrides the asset's.
type rules struct {
	Needs      []string `json:"needs"`
	Effects    []string `json:"effects"`
	Blocks     []string `json:"blocks"`
	Exposes    []string `json:"exposes"`
	Attrs      []string `json:"attrs"`
	SetPose    []string `json:"setPose"`
	AllowPose  []string `json:"allowPose"`
	Difficulty int      `json:"difficulty"`
}

type asset struct {
	Group       string      `json:"group"`
	Name        string      `json:"name"` // empty for the one asset of some body groups
	Flags       []string    `json:"flags"`
	ColorSlots  int         `json:"colorSlots"`
	Categories  []string    `json:"categories"`
	AlsoRemoves []dependent `json:"alsoRemoves"`
	Variant     variant     `json:"variant"`
	Unsupported string      `json:"unsupported"`
	rules
}

func (a *asset) is(flag string) bool { return slices.Contains(a.Flags, flag) }

// A dependent comes off with the item that it hangs on.
type dependent struct {
	Group string         `json:"group"`
	Name  string         `json:"name"` // empty for any
	Types map[string]int `json:"types"`
}

type variant struct {
	Kind     string         `json:"kind"`
	Scripted bool           `json:"scripted"`
	TextMax  map[string]int `json:"textMax"`
	Keys     []module       `json:"keys"`
}

// A module is one key of an item's TypeRecord, whose value indexes Options.
type module struct {
	Key     string   `json:"key"`
	Name    string   `json:"name"`
	Options []option `json:"options"`
}

type option struct {
	Name            string `json:"name"`
	Lockable        bool   `json:"lockable"`
	FixedWhenLocked bool   `json:"fixedWhenLocked"`
	rules
}

type slot struct{ group, name string }

// Facts are the groups and assets of one release of BC. They are immutable.
// A nil *Facts stands for [Builtin].
type Facts struct {
	tables func() *tables
}

type tables struct {
	Release string  `json:"release"`
	Groups  []Group `json:"groups"`
	Assets  []asset `json:"assets"`
	Poses   []struct {
		Name     string `json:"name"`
		Category string `json:"category"`
	} `json:"poses"`

	groups map[string]Group
	assets map[slot]*asset
	poses  map[string]string // name to category
}

var builtin = &Facts{sync.OnceValue(func() *tables {
	r, err := gzip.NewReader(bytes.NewReader(assettable.Gzip))
	if err != nil {
		panic(err)
	}
	t, err := readTables(r)
	if err != nil {
		panic(err)
	}
	return t
})}

// Builtin returns the facts that ship with this package. They cost nothing
// until the first of their methods is called.
func Builtin() *Facts { return builtin }

// ParseFacts reads the "assets" part of a file that veratown-catalog wrote.
// Unknown fields and flags are errors, since each might be a rule.
func ParseFacts(data []byte) (*Facts, error) {
	t, err := readTables(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("asset facts: %w", err)
	}
	return &Facts{func() *tables { return t }}, nil
}

func (f *Facts) load() *tables {
	if f == nil || f.tables == nil {
		f = builtin
	}
	return f.tables()
}

func readTables(r io.Reader) (*tables, error) {
	t := &tables{groups: map[string]Group{}, assets: map[slot]*asset{}, poses: map[string]string{}}
	dec := json.NewDecoder(r)
	dec.DisallowUnknownFields()
	if err := dec.Decode(t); err != nil {
		return nil, err
	}
	if _, err := dec.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text follows the table")
	}
	if t.Release == "" || len(t.Groups) == 0 || len(t.Assets) == 0 {
		return nil, errors.New(`"release", "groups" and "assets" are all required`)
	}
	for i, g := range t.Groups {
		if _, twice := t.groups[g.Name]; twice || g.Name == "" {
			return nil, fmt.Errorf("group %d: the name %q is empty or listed twice", i+1, g.Name)
		}
		if !slices.Contains([]Kind{KindClothing, KindBody, KindItem, KindScript}, g.Kind) {
			return nil, fmt.Errorf("group %q: unknown kind %q", g.Name, g.Kind)
		}
		t.groups[g.Name] = g
	}
	t.shrink()
	for i := range t.Assets {
		a := &t.Assets[i]
		if err := t.admit(a); err != nil {
			return nil, fmt.Errorf("asset %q in %q: %w", a.Name, a.Group, err)
		}
	}
	for _, p := range t.Poses {
		t.poses[p.Name] = p.Category
	}
	return t, nil
}

// shrink drops the room that decoding has left in the large lists, and has
// modules with the same options share them.
func (t *tables) shrink() {
	t.Assets = slices.Clone(t.Assets)
	shared := map[string][]option{}
	for _, a := range t.Assets {
		for i, m := range a.Variant.Keys {
			text, _ := json.Marshal(m.Options) // they have just been JSON
			if shared[string(text)] == nil {
				shared[string(text)] = slices.Clone(m.Options)
			}
			a.Variant.Keys[i].Options = shared[string(text)]
		}
	}
}

var assetFlags = []string{
	"lockable", "lock", "restraint", "cosplay", "ownerOnly", "loverOnly", "familyOnly",
	"removableByAnyone", "goneAtLogin", "disabled", "unwearable",
}

func (t *tables) admit(a *asset) error {
	if _, ok := t.groups[a.Group]; !ok {
		return errors.New("its group is not listed")
	}
	if t.assets[slot{a.Group, a.Name}] != nil {
		return errors.New("it is listed twice")
	}
	for _, flag := range a.Flags {
		if !slices.Contains(assetFlags, flag) {
			return fmt.Errorf("unknown flag %q", flag)
		}
	}
	for _, m := range a.Variant.Keys {
		if m.Key == "" || len(m.Options) == 0 {
			return errors.New("a module lacks its key or its options")
		}
	}
	t.assets[slot{a.Group, a.Name}] = a
	return nil
}

// Release names the release of BC that f describes, such as "R131".
func (f *Facts) Release() string { return f.load().Release }

// Groups returns every group, in the game's order.
func (f *Facts) Groups() []Group { return slices.Clone(f.load().Groups) }

// Group finds a group, whatever its case. The error suggests a near name.
func (f *Facts) Group(name string) (Group, error) { return f.load().group(name) }

// HasPose reports whether the game has a pose of that name, in any case.
func (f *Facts) HasPose(name string) bool {
	for pose := range f.load().poses {
		if strings.EqualFold(pose, name) {
			return true
		}
	}
	return false
}

// Asset finds an asset, whatever its case. The group may be empty if only one
// has an asset of that name. The error suggests a near name.
func (f *Facts) Asset(group, name string) (Asset, error) {
	a, err := f.load().asset(group, name)
	if err != nil {
		return Asset{}, err
	}
	return Asset{Group: a.Group, Name: a.Name, Colors: a.ColorSlots}, nil
}

func (t *tables) group(name string) (Group, error) {
	if g, ok := t.groups[name]; ok {
		return g, nil
	}
	names, folded := namesOf(t.Groups, func(g Group) string { return g.Name }), fold(name)
	if i := slices.IndexFunc(names, func(n string) bool { return fold(n) == folded }); i >= 0 {
		return t.Groups[i], nil
	}
	return Group{}, suggest(phrase.Errorf("there is no group %.64q", name), name, names)
}

func (t *tables) asset(group, name string) (*asset, error) {
	what := phrase.Errorf("item")
	if group != "" {
		g, err := t.group(group)
		if err != nil {
			return nil, err
		}
		group, what = g.Name, phrase.Errorf("%s item", g.Name)
	}
	if a := t.assets[slot{group, name}]; a != nil {
		return a, nil
	}
	var names []string
	var found []*asset
	folded := fold(name)
	for i := range t.Assets {
		if a := &t.Assets[i]; a.Name != "" && (group == "" || a.Group == group) {
			names = append(names, a.Name)
			if fold(a.Name) == folded {
				found = append(found, a)
			}
		}
	}
	switch {
	case len(found) == 0:
		return nil, noSuch(what, name, names)
	case len(found) > 1 && group == "":
		groups := namesOf(found, func(a *asset) string { return a.Group })
		return nil, phrase.Errorf("%s needs its group: %s", found[0].Name, strings.Join(groups, ", "))
	}
	return found[0], nil
}

func namesOf[T any](list []T, name func(T) string) []string {
	names := make([]string, len(list))
	for i, v := range list {
		names[i] = name(v)
	}
	return names
}

// fold drops the differences that people don't mean.
func fold(s string) string { return strings.ToLower(strings.Join(strings.Fields(s), "")) }

// pick returns the index of name among names.
func pick(what error, name string, names []string) (int, error) {
	folded := fold(name)
	if i := slices.IndexFunc(names, func(n string) bool { return fold(n) == folded }); i >= 0 {
		return i, nil
	}
	return 0, noSuch(what, name, names)
}

func noSuch(what error, name string, names []string) error {
	return suggest(phrase.Errorf("there is no %s %.64q", what, name), name, names)
}

// suggest adds to problem the name that was probably meant.
func suggest(problem error, name string, names []string) error {
	const fewEnoughToList, longestName = 8, 64
	folded := fold(name)
	if len(names) == 0 || len(folded) > longestName {
		return problem
	}
	distance := func(n string) int { return levenshtein.ComputeDistance(folded, fold(n)) }
	best := slices.MinFunc(names, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
	switch {
	case distance(best) <= 1+len(folded)/4:
		return phrase.Errorf("%s; did you mean %s?", problem, best)
	case len(names) <= fewEnoughToList:
		return phrase.Errorf("%s; choose from %s", problem, strings.Join(names, ", "))
	}
	return problem
}
