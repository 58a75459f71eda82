package store

import (
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
)

// A shorthand is a definition that can be written in a form which is never saved, as an
// item set can be given as an outfit code.
type shorthand interface {
	// Expand returns the form to save, and says what that leaves out.
	Expand(feature.Definitions) (feature.Definition, []feature.Text, error)
}

// spellOut returns the edits without shorthands, and gives v what that has left out or could not read.
func (d *Definitions) spellOut(edits []feature.Edit, v *Verdict) []feature.Edit {
	edits = slices.Clone(edits)
	for i, edit := range edits {
		short, ok := edit.Definition.(shorthand)
		if !ok {
			continue
		}
		full, leftOut, err := short.Expand(d)
		if err != nil {
			v.Problems = append(v.Problems, Problem{i, err})
		}
		edits[i].Definition = full
		kind, _ := d.Rules.Kind(edit.Kind)
		for _, note := range leftOut {
			v.Warnings = append(v.Warnings, feature.Textf("Warning: %s: %s", kind.label(edit.Key), note))
		}
	}
	return edits
}
