package store

import (
	"bytes"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
)

// lastChange returns the edits of by's newest change that is neither an undo nor undone.
func (s *State) lastChange(by string) (records []Record) {
	skip := map[string]bool{}
	for _, r := range s.History {
		if r.Undoes != "" {
			skip[r.Change], skip[r.Undoes] = true, true
		}
	}
	for _, r := range slices.Backward(s.History) {
		if records == nil && r.By == by && !skip[r.Change] || records != nil && r.Change == records[0].Change {
			records = append(records, r)
		}
	}
	return records
}

// An Undo is what takes back one change.
type Undo struct {
	Verdict
	Change string
}

// Undo returns the edits that take back by's last change. If the definitions of that change
// are no longer as it left them, it returns the record of the edit that is in the way.
func (s *State) Undo(by string) (u Undo, conflict *Record, err error) {
	records, d := s.lastChange(by), s.Definitions
	if records == nil {
		return u, nil, feature.Refuse("nothing_to_undo", "You have made no change that I can take back.")
	}
	var edits []feature.Edit
	for _, r := range records {
		edit, err := d.Rules.editOf(Draft{r.Kind, r.Key, r.Before})
		if err != nil {
			return u, nil, err
		}
		edit.InPart = true
		// The records are newest first, so the last of a key has its oldest content.
		if i := slices.IndexFunc(edits, func(e feature.Edit) bool { return e.Kind == r.Kind && e.Key == r.Key }); i >= 0 {
			edits[i] = edit
			continue
		}
		if !d.holds(r) && !d.followsWhole(r, records) {
			past := s.Past(r.Kind, r.Key)
			return u, &past[len(past)-1], nil
		}
		edits = append(edits, edit)
	}
	u = Undo{d.Judge(edits), records[0].Change}
	if u.Problems == nil {
		return u, nil, nil
	}
	// What could not work comes back disabled, as in an export.
	var warnings []feature.Text
	for _, p := range u.Problems {
		if p.Index >= 0 && edits[p.Index].Definition != nil {
			edit := &edits[p.Index]
			edit.Definition = withField(edit.Definition, "Disabled", true)
			warnings = append(warnings, feature.Textf("Warning: %s %s is back, but disabled. %v", feature.Listed(edit.Kind), edit.Key, p.Err))
		}
	}
	u.Verdict = d.Judge(edits)
	u.Warnings = append(warnings, u.Warnings...)
	return u, nil, u.Err()
}

// followsWhole reports whether r is about a part whose whole is in the same change.
func (d *Definitions) followsWhole(r Record, change []Record) bool {
	of, ok := d.Rules.wholeFor(r.Kind, r.Key)
	return ok && slices.ContainsFunc(change, func(other Record) bool { return id{other.Kind, other.Key} == of })
}

// holds reports whether r's definition is as r left it.
func (d *Definitions) holds(r Record) bool {
	now := d.entry(r.Kind, r.Key)
	if now.Data == nil || r.After == nil || bytes.Equal(now.Data, r.After) {
		return bytes.Equal(now.Data, r.After)
	}
	then, err := d.Rules.editOf(Draft{r.Kind, r.Key, r.After})
	return err == nil && d.differences(then.Definition, now.value) == nil
}

// Past returns the records of one definition, oldest first.
func (s *State) Past(kind, key string) []Record {
	return slices.DeleteFunc(slices.Clone(s.History), func(r Record) bool { return r.Kind != kind || r.Key != key })
}

// Explain says what a record's edit did. It leaves private parts sealed.
func (s *State) Explain(r Record) world.Change {
	rules := *s.Definitions.Rules
	rules.Key = nil
	before, _ := rules.editOf(Draft{r.Kind, r.Key, r.Before}) // the records of a known kind can be read
	after, _ := rules.editOf(Draft{r.Kind, r.Key, r.After})
	return (&Definitions{Rules: &rules}).with(before).Describe([]feature.Edit{after})[0]
}
