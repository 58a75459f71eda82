package store

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/internal/jsonplace"
	"github.com/veratown-bot/veratown/internal/typing"
)

// fault returns why def can't work among d, or nil. One that is disabled has no fault.
func (d *Definitions) fault(def feature.Definition) error {
	if isDisabled(def) {
		return nil
	}
	if err := d.missingReference(def); err != nil {
		return err
	}
	if checked, ok := def.(interface {
		Check(feature.Definitions) error
	}); ok {
		return checked.Check(d)
	}
	return nil
}

func (d *Definitions) missingReference(def feature.Definition) error {
	for _, r := range references(def) {
		if found, _ := d.Find(r.Kind, r.Key); found == nil && r.Need != feature.Wanted {
			return feature.Refuse("unknown_"+r.Kind, "Not found: no %s has the key %s.", feature.Listed(r.Kind), typing.Quote(r.Key))
		}
	}
	return nil
}

// explainedFault is [Definitions.fault] for the admin who is saving def. If the fault is a
// key that nothing has, it suggests the one that was meant. Guests get no such hints.
func (d *Definitions) explainedFault(def feature.Definition) error {
	var kind, key string
	watched := *d
	watched.sought = func(ofKind, withKey string, found bool) {
		if !found {
			kind, key = ofKind, withKey
		}
	}
	err := watched.fault(def)
	refusal, ok := errors.AsType[*feature.Refusal](err)
	if !ok || !strings.HasSuffix(refusal.Text, "has the key "+typing.Quote(key)+".") {
		return err
	}
	hint, least := feature.Text{}, 3
	for _, other := range d.Keys(kind) {
		// Short keys are all alike, so at most two letters in five may differ.
		distance := levenshtein.ComputeDistance(strings.ToLower(key), strings.ToLower(other))
		if distance < least && 5*distance <= 2*min(utf8.RuneCountInString(key), utf8.RuneCountInString(other)) {
			hint, least = feature.Textf(" Did you mean %s?", other), distance
		}
	}
	err = feature.Refuse(refusal.Reason, "%v%s", refusal, hint)
	err.(*feature.Refusal).Details = refusal.Details //nolint:errorlint // it was made just above
	if refusal.Details["path"] == nil {
		return feature.At(jsonplace.OfKey(encode(def), key), err)
	}
	return err
}

// broken warns of each definition that works among d, and fails its check after the edits.
// One that has lost a reference gets its warning from [Verdict.removed].
func (d *Definitions) broken(after *Definitions, edits []feature.Edit) (warnings []feature.Text) {
	if len(edits) == 0 {
		return nil
	}
	count := 0
	for _, k := range d.Rules.Kinds {
		for _, e := range after.suspects(k.Name(), edits) {
			if e.value == nil || d.entry(k.Name(), e.Key) != e || after.missingReference(e.value) != nil {
				continue
			}
			if err := after.fault(e.value); err != nil && d.fault(e.value) == nil {
				if count++; count <= maxWarnings {
					warnings = append(warnings, feature.Textf("Warning: %s can't work now. %v", k.label(e.Key), err))
				}
			}
		}
	}
	if count > maxWarnings {
		warnings = append(warnings, feature.Textf("Warning: %d more can't work now.", count-maxWarnings))
	}
	return warnings
}

// suspects returns the entries of a kind that the edits may have broken. To check hundreds
// at every small change would hold up the room, so of so many it returns only those that
// mention an edited key.
func (d *Definitions) suspects(kind string, edits []feature.Edit) []*entry {
	const few = 100
	if len(d.kinds[kind]) <= few || len(edits) > few {
		return d.kinds[kind]
	}
	return slices.DeleteFunc(slices.Clone(d.kinds[kind]), func(e *entry) bool {
		text := strings.ToLower(typing.Fold(string(e.Data)))
		return !slices.ContainsFunc(edits, func(edit feature.Edit) bool {
			return edit.Key != "" && edit.Kind != kind && strings.Contains(text, strings.ToLower(edit.Key))
		})
	})
}
