package store

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
)

// LastChange returns by's newest change that is neither an undo nor undone, or "".
func (s *State) LastChange(by string) string {
	skip := map[string]bool{}
	for _, r := range s.History {
		if r.Undoes != "" {
			skip[r.Change], skip[r.Undoes] = true, true
		}
	}
	for _, r := range slices.Backward(s.History) {
		if r.By == by && !skip[r.Change] {
			return r.Change
		}
	}
	return ""
}

// editsOf returns the records of one change's edits, newest first.
func (s *State) editsOf(change string) (records []Record) {
	for _, r := range slices.Backward(s.History) {
		if r.Change == change && r.Undoes == "" {
			records = append(records, r)
		}
	}
	return records
}

// A Tally is what the history says of one change.
type Tally struct {
	Edits int
	// Undo is set if it took another back, and Undone if it was taken back and has stayed so.
	Undo, Undone bool
}

// Tallies returns that of each change in the history.
func (s *State) Tallies() map[string]Tally {
	all := map[string]Tally{}
	for _, r := range slices.Backward(s.History) {
		t := all[r.Change]
		if r.Undoes == "" {
			t.Edits++
		} else if t.Undo = true; !t.Undone {
			all[r.Undoes] = Tally{Undone: true}
		}
		all[r.Change] = t
	}
	return all
}

// An Undo is what takes back one change.
type Undo struct {
	Verdict
	Change string
}

// Undo returns the edits that take back a change. If the definitions of that change
// are no longer as it left them, it returns the record of the edit that is in the way.
func (s *State) Undo(change string) (u Undo, conflict *Record, err error) {
	records, d := s.editsOf(change), s.Definitions
	if change == "" {
		return u, nil, feature.Refuse("nothing_to_undo", "You have made no change that I can take back.")
	} else if records == nil {
		return u, nil, feature.Refuse("not_found", "The history has no such change, so I took nothing back.")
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

// sealedValue matches the JSON of an [events.Sealed].
var sealedValue = regexp.MustCompile(`\{"sealed_with":"[^"]*","box":"[^"]*"\}`)

// Explain says what a record's edit did. Of private parts it shows only where they are.
func (s *State) Explain(r Record) world.Change {
	rules := s.Definitions.Rules
	before, _ := rules.editOf(Draft{r.Kind, r.Key, r.Before}) // the records of a known kind can be read
	after, _ := rules.editOf(Draft{r.Kind, r.Key, r.After})
	change := (&Definitions{Rules: rules}).with(before).Sealed().Describe([]feature.Edit{after})[0]
	for i, line := range change.Details {
		change.Details[i] = sealedValue.ReplaceAllString(line, "(private)")
	}
	return change
}
