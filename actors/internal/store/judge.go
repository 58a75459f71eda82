package store

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"sync"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/typing"
)

// MaxBytes bounds all of a room's definitions together, as JSON.
const MaxBytes = 16 << 20

// Stale is the reason for refusing an edit that was meant for another revision.
const Stale = "stale_revision"

type sealable interface {
	Seal(*events.Key) feature.Definition
	Open(*events.Key) (feature.Definition, error)
}

// A Problem is a reason against a change.
type Problem struct {
	// Index is that of the edit at fault, or -1 if it is the change as a whole.
	Index int
	Err   error
}

// within returns the path of the part at fault in its definition, such as "do/1", or "".
func (p Problem) within() (path string) {
	if refusal, ok := errors.AsType[*feature.Refusal](p.Err); ok {
		path, _ = refusal.Details["path"].(string)
	}
	return path
}

// A Verdict is what [Definitions.Judge] makes of a change. If it has problems, nothing may be recorded.
type Verdict struct {
	// Edits are those that change something, in the form in which they are saved. Those of parts are among them.
	Edits    []feature.Edit
	Problems []Problem
	// Warnings name the definitions that the change leaves without something that they use, or unable to work.
	Warnings []feature.Text
}

// Err returns the first problem, or nil.
func (v Verdict) Err() error {
	if len(v.Problems) == 0 {
		return nil
	}
	return v.Problems[0].Err
}

// Judge holds a change to the rules. Every change passes through here, whichever way it arrives.
func (d *Definitions) Judge(edits []feature.Edit) (v Verdict) {
	if edits = d.spellOut(edits, &v); v.Problems != nil {
		return Verdict{Problems: v.Problems}
	}
	var items []item
	items, v.Problems = d.expand(edits)
	after, changed := d, make([]bool, len(items))
	for i, it := range items {
		edit, same, err := d.prepare(it.Edit)
		if err != nil {
			v.Problems = append(v.Problems, it.problem(d.Rules, err))
		} else if !same {
			v.Edits, after, changed[i] = append(v.Edits, edit), after.with(edit), true
		}
	}
	if err := d.allowsGrowthTo(after); err != nil {
		v.Problems = append(v.Problems, Problem{-1, err})
	}
	if v.Problems != nil {
		return Verdict{Problems: v.Problems}
	}
	users := sync.OnceValue(after.users) // only a removal needs them
	for i, it := range items {
		var err error
		if now, _ := after.Find(it.Kind, it.Key); now == nil && changed[i] {
			err = v.removed(d.Rules, it.Edit, users())
		} else if now != nil && (changed[i] || len(v.Edits) > 0 && d.fault(now) == nil) {
			err = after.explainedFault(now) // what was wrong before, and is left as it was, may stay
			v.saved(it.Edit, after)
		}
		if err != nil {
			v.Problems = append(v.Problems, it.problem(d.Rules, err))
		}
	}
	if v.Problems != nil {
		return Verdict{Problems: v.Problems}
	}
	v.Warnings = append(v.Warnings, d.broken(after, v.Edits)...)
	return v
}

// maxDefinitionBytes lets every edit fit a commit.
const maxDefinitionBytes = 512 << 10

// prepare checks an edit by itself, and returns it in the form in which it is saved.
func (d *Definitions) prepare(edit feature.Edit) (_ feature.Edit, same bool, err error) {
	kind, _ := d.Rules.Kind(edit.Kind)
	old, revision := d.Find(edit.Kind, edit.Key)
	if edit.Seen != nil && *edit.Seen != revision {
		return edit, false, stale(kind, edit, revision)
	}
	if kind.Single && edit.Definition != nil && reflect.ValueOf(edit.Definition).IsZero() {
		edit.Definition = nil
	}
	if edit.Definition == nil {
		return edit, old == nil, nil
	}
	def := tidy(edit.Definition)
	if !kind.Single && !typing.IsKey(edit.Key) {
		return edit, false, feature.At("key",
			feature.Mistakef("%s is no key. A key is one word of up to 40 letters, digits, dots, dashes and underscores.", typing.Quote(edit.Key)))
	}
	if err := validate(def); err != nil {
		return edit, false, err
	}
	if private, ok := def.(sealable); ok && d.Rules.Key != nil {
		// New details join those that are sealed, and the limits hold for all together.
		if whole, err := private.Open(d.Rules.Key); err == nil && !reflect.DeepEqual(whole, def) {
			if err := validate(whole); err != nil {
				return edit, false, err
			}
		}
		def = private.Seal(d.Rules.Key)
	}
	if len(encode(def)) > maxDefinitionBytes {
		return edit, false, feature.Refuse("too_large", "One definition can take %d KiB.", maxDefinitionBytes>>10)
	}
	edit.Definition = withField(def, "Revision", d.entry(edit.Kind, edit.Key).Revision+1)
	return edit, old != nil && d.differences(old, def) == nil, nil
}

func validate(d feature.Definition) error {
	if v, ok := d.(interface{ Validate() error }); ok {
		return v.Validate()
	}
	return nil
}

func tidy(d feature.Definition) feature.Definition {
	if t, ok := d.(interface{ Tidy() feature.Definition }); ok {
		return t.Tidy()
	}
	return d
}

func stale(kind Kind, edit feature.Edit, revision int) error {
	err := feature.Refuse(Stale, "The %s has changed since revision %d, so I did nothing. It is at revision %d.", kind.label(edit.Key), *edit.Seen, revision)
	if revision == 0 {
		err = feature.Refuse(Stale, "The %s has been removed since revision %d, so I did nothing.", kind.label(edit.Key), *edit.Seen)
	} else if *edit.Seen == 0 {
		err = feature.Refuse(Stale, "The %s exists already, so I did nothing.", kind.label(edit.Key))
	}
	err.(*feature.Refusal).Details = map[string]any{"revision": revision} //nolint:errorlint // it was made just above
	if *edit.Seen == 0 && !kind.Single {
		return feature.At("key", err)
	}
	return err
}

func (k Kind) noun() string { return cmp.Or(k.Noun, k.Name()) }

// label returns such as "door vault".
func (k Kind) label(key string) feature.Text {
	if k.Single {
		return feature.Listed(k.noun())
	}
	return feature.Listed(k.noun()).Add(" %s", key)
}

// name is label in English.
func (k Kind) name(key string) string { return k.label(key).String() }

// Label names a definition for a member, as in "door vault".
func (r *Rules) Label(kind, key string) feature.Text {
	k, _ := r.Kind(kind)
	return k.label(key)
}

func (d *Definitions) allowsGrowthTo(after *Definitions) error {
	for _, k := range d.Rules.Kinds {
		if n := len(after.Keys(k.Name())); !k.Single && n > k.Limit && n > len(d.Keys(k.Name())) {
			return feature.Refuse("too_many", "A room can have %d %ss. Remove one first.", k.Limit, feature.Listed(k.noun()))
		}
	}
	if after.bytes > MaxBytes && after.bytes > d.bytes {
		return feature.Refuse("too_large", "A room's definitions can take %d MiB in all.", MaxBytes>>20)
	}
	return nil
}

func references(d feature.Definition) []feature.Reference {
	if named, ok := d.(interface{ References() []feature.Reference }); ok {
		return named.References()
	}
	return nil
}

// A user is a definition that names another.
type user struct {
	kind, key string
	need      feature.Need
}

// users returns who names each kind and key.
func (d *Definitions) users() map[[2]string][]user {
	all := map[[2]string][]user{}
	for _, k := range d.Rules.Kinds {
		for _, e := range d.kinds[k.Name()] {
			for _, r := range references(e.value) {
				of, u := [2]string{r.Kind, r.Key}, user{k.Name(), e.Key, r.Need}
				if !slices.Contains(all[of], u) {
					all[of] = append(all[of], u)
				}
			}
		}
	}
	return all
}

func (v *Verdict) saved(edit feature.Edit, after *Definitions) {
	for _, r := range references(edit.Definition) {
		if found, _ := after.Find(r.Kind, r.Key); found == nil && !isDisabled(edit.Definition) {
			v.Warnings = append(v.Warnings, feature.Textf("Warning: %s %s uses %s %s, which does not exist.",
				feature.Listed(edit.Kind), edit.Key, feature.Listed(r.Kind), r.Key))
		}
	}
}

// maxWarnings bounds the users that one removal names.
const maxWarnings = 10

func (v *Verdict) removed(rules *Rules, edit feature.Edit, users map[[2]string][]user) error {
	for i, u := range users[[2]string{edit.Kind, edit.Key}] {
		if u.need == feature.Held {
			return feature.Refuse("in_use", "The %s uses %s %s. Change that first.", rules.Label(u.kind, u.key), feature.Listed(edit.Kind), edit.Key)
		}
		if i < maxWarnings {
			v.Warnings = append(v.Warnings, feature.Textf("Warning: %s uses %s %s, and misses it now.", rules.Label(u.kind, u.key), feature.Listed(edit.Kind), edit.Key))
		}
	}
	return nil
}
