package store

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
)

// A whole is a definition that brings others, as a game does. Its parts are definitions of the
// room like any other, whose keys begin with its own and a dot. They change only with it.
type whole interface {
	PartKinds() []string
	Parts(feature.Definitions) ([]world.Part, error)
}

// An id names one definition.
type id struct{ kind, key string }

// wholeFor returns the whole that would have a part with that kind and key, whether or not it exists.
func (r *Rules) wholeFor(kind, key string) (_ id, ok bool) {
	if prefix, _, dotted := strings.Cut(key, "."); dotted {
		for _, k := range r.Kinds {
			if w, isWhole := k.Of.(whole); isWhole && slices.Contains(w.PartKinds(), kind) {
				return id{k.Name(), prefix}, true
			}
		}
	}
	return id{}, false
}

func (d *Definitions) has(of id) bool { return d.entry(of.kind, of.key).value != nil }

// ownKeys is [Definitions.Keys] without those of parts.
func (d *Definitions) ownKeys(kind string) []string {
	return slices.DeleteFunc(d.Keys(kind), func(key string) bool {
		of, ok := d.Rules.wholeFor(kind, key)
		return ok && d.has(of)
	})
}

// under returns the definitions that have the keys of a whole's parts.
func (d *Definitions) under(w whole, key string) (all []id) {
	for _, kind := range w.PartKinds() {
		for _, other := range d.Keys(kind) {
			if strings.HasPrefix(other, key+".") {
				all = append(all, id{kind, other})
			}
		}
	}
	return all
}

// An item is one edit of a change, once the edits of wholes have brought those of their parts.
type item struct {
	feature.Edit
	// index is that of the edit that was asked for.
	index int
	// path, for a part that is saved, is its place in its whole, such as "rules/2".
	path string
}

// problem returns the problem that err is for the edit that was asked for.
func (it item) problem(r *Rules, err error) Problem {
	if it.path == "" {
		return Problem{it.index, err}
	}
	reason := "bad_part"
	if refusal, ok := errors.AsType[*feature.Refusal](err); ok {
		reason = refusal.Reason
	}
	kind, _ := r.Kind(it.Kind)
	placed := feature.Refuse(reason, "%s: %v", kind.label(it.Key), err)
	placed.(*feature.Refusal).Details = map[string]any{"path": path.Join(it.path, Problem{Err: err}.within())} //nolint:errorlint // it was made just above
	return Problem{it.index, placed}
}

// expand puts the edits of each whole's parts after its own, and refuses any other edit of a part.
func (d *Definitions) expand(edits []feature.Edit) (items []item, problems []Problem) {
	edited := map[id]bool{}
	for _, edit := range edits {
		edited[id{edit.Kind, edit.Key}] = true
	}
	// An undo has the earlier form of each part too. The whole keeps of that what it would keep of the present one.
	earlier := d
	for i, edit := range edits {
		switch of, dotted := d.Rules.wholeFor(edit.Kind, edit.Key); {
		case !dotted || !d.has(of) && !edited[of]:
			items = append(items, item{Edit: edit, index: i})
		case edit.InPart && edited[of]:
			earlier = earlier.with(edit)
		case edit.InPart && edit.Definition != nil && d.has(id{edit.Kind, edit.Key}):
			items = append(items, item{Edit: edit, index: i})
		default:
			problems = append(problems, Problem{i, d.notAlone(edit, of)})
		}
	}
	var all []item
	for _, it := range items {
		parts, err := d.partsAfter(it, earlier)
		if err != nil {
			problems = append(problems, Problem{it.index, err})
		}
		all = append(append(all, it), parts...)
	}
	return all, problems
}

func (d *Definitions) notAlone(edit feature.Edit, of id) error {
	kind, _ := d.Rules.Kind(edit.Kind)
	if d.has(of) && d.has(id{edit.Kind, edit.Key}) {
		return feature.Refuse("part_of_"+of.kind, "The %s is a part of %s %s, and changes only with it.", kind.label(edit.Key), feature.Listed(of.kind), of.key)
	}
	return feature.Refuse("part_of_"+of.kind, "The keys that begin with %q are those of %s %s, so the room's own %s needs another.",
		of.key+".", feature.Listed(of.kind), of.key, feature.Listed(kind.noun()))
}

// partsAfter returns the edits that bring the parts into line with an edit of their whole.
func (d *Definitions) partsAfter(it item, earlier *Definitions) (items []item, err error) {
	kind, _ := d.Rules.Kind(it.Kind)
	zero, isWhole := kind.Of.(whole)
	if !isWhole {
		return nil, nil
	}
	if _, same, err := d.prepare(it.Edit); same || err != nil {
		return nil, nil //nolint:nilerr // the edit is yet to be judged
	}
	present := d.under(zero, it.Key)
	if !d.has(id{it.Kind, it.Key}) {
		if err := d.admits(it.Edit, present); err != nil {
			return nil, err
		}
	}
	var parts []world.Part
	if it.Definition != nil {
		if parts, err = tidy(it.Definition).(whole).Parts(earlier); err != nil {
			return nil, err
		}
	}
	for _, p := range parts {
		edit := feature.Save(p.Definition)
		items = append(items, item{edit, it.index, p.Path})
		present = slices.DeleteFunc(present, func(other id) bool { return other == id{edit.Kind, edit.Key} })
	}
	for _, gone := range present {
		items = append(items, item{Edit: feature.Edit{Kind: gone.kind, Key: gone.key}, index: it.index})
	}
	return items, nil
}

// admits refuses a new whole whose parts would be mixed up with the room's own definitions.
func (d *Definitions) admits(edit feature.Edit, inTheWay []id) error {
	if len(inTheWay) > 0 {
		kind, _ := d.Rules.Kind(inTheWay[0].kind)
		return feature.Refuse("key_taken", "The room has its own %s, and the keys that begin with %q would be those of %s %s. Give it another key first.",
			kind.label(inTheWay[0].key), edit.Key+".", feature.Listed(edit.Kind), edit.Key)
	}
	if checked, ok := edit.Definition.(interface {
		CheckNew(feature.Definitions) error
	}); ok {
		return checked.CheckNew(d)
	}
	return nil
}
