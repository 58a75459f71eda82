package appearance

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/bc"
)

// A worn is an item with what the facts know of it. Its methods read the long
// form of Property, and derive what the minimised form leaves out.
type worn struct {
	bc.Item
	asset *asset // nil if the facts don't list it
}

type outfit []worn

func (t *tables) see(item bc.Item) worn { return worn{item, t.assets[slot{item.Group, item.Name}]} }

func (t *tables) outfit(items []bc.Item) outfit {
	o := make(outfit, len(items))
	for i, item := range items {
		o[i] = t.see(item)
	}
	return o
}

func (o outfit) in(group string) (worn, bool) {
	if i := slices.IndexFunc(o, func(w worn) bool { return w.Group == group }); i >= 0 {
		return o[i], true
	}
	return worn{}, false
}

func (o outfit) without(group string) outfit {
	return slices.DeleteFunc(slices.Clone(o), func(w worn) bool { return w.Group == group })
}

func (w worn) get(key string) gjson.Result { return gjson.GetBytes(w.Property, gjson.Escape(key)) }

func (w worn) lock() string { return w.get("LockedBy").Str }

func (w worn) lockedBy() bc.MemberNumber { return bc.MemberNumber(w.get("LockMemberNumber").Int()) }

func (w worn) typeOf(key string) int { return int(w.get("TypeRecord").Get(gjson.Escape(key)).Int()) }

// index returns the chosen option of m. As in a client, a bad one is the first.
func (w worn) index(m module) int {
	if i := w.typeOf(m.Key); i >= 0 && i < len(m.Options) {
		return i
	}
	return 0
}

func (w worn) options() []option {
	var chosen []option
	for _, m := range w.asset.Variant.Keys {
		chosen = append(chosen, m.Options[w.index(m)])
	}
	return chosen
}

// A list is one kind of rule, with its key in Property.
type list struct {
	key string
	of  func(*rules) []string
}

var (
	effects   = list{"Effect", func(r *rules) []string { return r.Effects }}
	blocks    = list{"Block", func(r *rules) []string { return r.Blocks }}
	exposes   = list{"Expose", func(r *rules) []string { return r.Exposes }}
	attrs     = list{"Attribute", func(r *rules) []string { return r.Attrs }}
	setPose   = list{"SetPose", func(r *rules) []string { return r.SetPose }}
	allowPose = list{"AllowActivePose", func(r *rules) []string { return r.AllowPose }}
	needs     = list{"Prerequisite", func(r *rules) []string { return r.Needs }}
)

// own returns the item's list: its Property's, else its options', else its asset's.
func (w worn) own(l list) []string {
	if given := texts(w.get(l.key)); given != nil || w.asset == nil {
		return given
	}
	var merged []string
	var overridden bool
	for _, o := range w.options() {
		merged, overridden = append(merged, l.of(&o.rules)...), overridden || l.of(&o.rules) != nil
	}
	// Modules add to their asset's lists, poses aside.
	if !overridden || w.asset.Variant.Kind == "modular" && l.key != setPose.key && l.key != allowPose.key {
		merged = append(merged, l.of(&w.asset.rules)...)
	}
	return merged
}

// every returns the entries of the asset, its options and its Property together.
func (w worn) every(l list) []string {
	entries := texts(w.get(l.key))
	if w.asset != nil {
		entries = append(entries, l.of(&w.asset.rules)...)
		for _, o := range w.options() {
			entries = append(entries, l.of(&o.rules)...)
		}
	}
	return entries
}

func (w worn) lockable() bool {
	lockable := func(o option) bool { return o.Lockable }
	for _, m := range w.asset.Variant.Keys {
		if slices.ContainsFunc(m.Options, lockable) {
			return slices.ContainsFunc(w.options(), lockable)
		}
	}
	return w.asset.is("lockable")
}

// texts returns the strings of a JSON array, or nil if r is none.
func texts(r gjson.Result) []string {
	if !r.IsArray() {
		return nil
	}
	return namesOf(r.Array(), gjson.Result.String)
}

// object returns the members of a JSON object, or nil if data is none.
func object(data json.RawMessage) map[string]json.RawMessage {
	var members map[string]json.RawMessage
	if json.Unmarshal(data, &members) != nil {
		return nil
	}
	return members
}

// withProperty returns item with some keys of its Property dropped, then some set.
func withProperty(item bc.Item, set map[string]any, drop ...string) bc.Item {
	members := map[string]any{}
	for k, v := range object(item.Property) {
		if !slices.Contains(drop, k) {
			members[k] = v
		}
	}
	maps.Copy(members, set)
	item.Property = nil
	if len(members) > 0 {
		item.Property, _ = json.Marshal(members) // all are plain values or valid JSON
	}
	return item
}

func colorsOf(item bc.Item) []string {
	color := gjson.ParseBytes(item.Color)
	if color.Type == gjson.String {
		return []string{color.Str}
	}
	return texts(color)
}

// sameColors compares the first n parts. A lone colour stands for every part,
// and a missing one is the default.
func sameColors(a, b []string, n int) bool {
	part := func(colors []string, i int) string {
		if len(colors) == 1 {
			i = 0
		}
		if i >= len(colors) || colors[i] == "" {
			return defaultColor
		}
		return colors[i]
	}
	for i := range max(n, 1) {
		if !strings.EqualFold(part(a, i), part(b, i)) {
			return false
		}
	}
	return true
}
