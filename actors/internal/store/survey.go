package store

import (
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
)

// Survey checks every definition, and returns them by kind and key.
func (d *Definitions) Survey() (all []world.Standing) {
	for _, k := range d.Rules.Kinds {
		for _, e := range d.kinds[k.Name()] {
			if e.value != nil {
				all = append(all, d.standing(e))
			}
		}
	}
	return all
}

// standing counts as used all that a definition's check looks up, since References leaves out what steps name.
func (d *Definitions) standing(e *entry) world.Standing {
	s, self := world.Standing{Definition: e.value, Key: e.Key, Revision: e.Revision}, id{e.value.Kind(), e.Key}
	of, dotted := d.Rules.wholeFor(self.kind, self.key)
	if dotted && d.has(of) {
		s.Whole = of.key
	}
	use := func(kind, key string, found bool) {
		named, r := id{kind, key}, feature.Reference{Kind: kind, Key: key}
		if found && key != "" && named != self && named != of && !slices.Contains(s.Uses, r) {
			s.Uses = append(s.Uses, r)
		}
	}
	for _, r := range references(e.value) {
		use(r.Kind, r.Key, true)
	}
	watched := *d
	watched.sought = use
	if isDisabled(e.value) {
		_ = watched.fault(withField(e.value, "Disabled", false)) // only to learn what it names
	} else {
		s.Fault = watched.fault(e.value)
	}
	return s
}
