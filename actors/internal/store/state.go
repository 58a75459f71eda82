package store

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/events"
)

// The history holds so many edits and bytes, and always the whole of the newest change.
const (
	maxRecords     = 5000
	maxRecordBytes = 4 << 20
)

// Stream returns the stream whose state is a room's definitions. The events that record
// edits fold into it too, though each is in the stream of its feature.
func Stream(room string) string { return "world/" + room }

// A Draft is an edit that is staged.
type Draft struct {
	Kind string `json:"kind"`
	Key  string `json:"key"`
	// Definition is absent for a removal.
	Definition json.RawMessage `json:"definition,omitempty"`
}

// Staged holds a part of a change of definitions that is too large for one commit. It changes nothing.
type Staged struct {
	Edits []Draft `json:"edits"`
}

// Activated makes all that its command has staged take effect at once. The usual event
// of each edit follows, at the next start if a crash comes first.
type Activated struct{}

// Undone records that a command takes back an earlier change.
type Undone struct {
	// Change is the correlation of that change.
	Change string `json:"change"`
}

func (Staged) EventType() string    { return "world.staged" }
func (Activated) EventType() string { return "world.activated" }
func (Undone) EventType() string    { return "world.undone" }

func (e Staged) Describe() string  { return fmt.Sprintf("Staged %d edits.", len(e.Edits)) }
func (Activated) Describe() string { return "Activated the staged edits." }
func (Undone) Describe() string    { return "Took back an earlier change." }

// EventTypes returns a value of each type of the stream's own events.
func EventTypes() []events.Data { return []events.Data{Staged{}, Activated{}, Undone{}} }

// A Record is one edit in the history, or with Undoes the mark of an undo.
type Record struct {
	// Change is the correlation that all edits of one command share.
	Change   string          `json:"change"`
	By       string          `json:"by"`
	At       time.Time       `json:"at"`
	Kind     string          `json:"kind,omitempty"`
	Key      string          `json:"key,omitempty"`
	Revision int             `json:"revision,omitempty"`
	Before   json.RawMessage `json:"before,omitempty"`
	After    json.RawMessage `json:"after,omitempty"`
	Undoes   string          `json:"undoes,omitempty"`
}

// State is the stream, folded. Evolve changes nothing that a copy of it shares, so a
// copy is all that it takes to undo a turn.
type State struct {
	Definitions *Definitions `json:"definitions"`
	History     []Record     `json:"history,omitempty"`
	Bytes       int          `json:"bytes,omitempty"` // of the history
	// Staged are the edits of Cause's change that are not yet active, and Unannounced
	// those that are, and still lack their own event.
	Cause       feature.Cause `json:"cause,omitzero"`
	Staged      []Draft       `json:"staged,omitempty"`
	Unannounced []Draft       `json:"unannounced,omitempty"`
}

// NewState returns the state of a room that has no definitions.
func NewState(rules *Rules) *State { return &State{Definitions: &Definitions{Rules: rules}} }

// Evolve applies one event.
func (s *State) Evolve(e events.Event, d events.Data) {
	switch d := d.(type) {
	case Staged:
		if s.Cause.Correlation != e.Correlation {
			s.Cause, s.Staged = feature.Cause{Correlation: e.Correlation, Causation: e.Causation, By: e.By}, nil
		}
		s.Staged = slices.Concat(s.Staged, d.Edits)
	case Activated:
		// The edit of a kind that this build lacks is left to its own event, which pruning keeps.
		s.Unannounced = slices.DeleteFunc(slices.Clone(s.Staged), func(d Draft) bool {
			_, known := s.Definitions.Rules.Kind(d.Kind)
			return !known
		})
		s.Staged = nil
		for _, edit := range s.Pending() {
			s.apply(e, edit)
		}
	case Undone:
		s.note(e, Record{Undoes: d.Change})
	case Editor:
		edit := d.Edit()
		if i := slices.IndexFunc(s.Unannounced, func(u Draft) bool { return u.Kind == edit.Kind && u.Key == edit.Key }); i >= 0 && e.Correlation == s.Cause.Correlation {
			s.Unannounced = s.Unannounced[i+1:]
		} else {
			s.Staged = nil // a crash cut that change short
			s.apply(e, edit)
		}
	}
}

// Pending returns the edits that are active, and still lack their own event.
func (s *State) Pending() (edits []feature.Edit) {
	for _, draft := range s.Unannounced {
		if edit, err := s.Definitions.Rules.editOf(draft); err == nil { // unless this build lacks the kind
			edits = append(edits, edit)
		}
	}
	return edits
}

func (r *Rules) editOf(d Draft) (edit feature.Edit, err error) {
	kind, known := r.Kind(d.Kind)
	if !known {
		return edit, feature.Refuse("unknown_kind", "The bot no longer has the kind %s.", d.Kind)
	}
	edit = feature.Edit{Kind: d.Kind, Key: d.Key}
	if d.Definition != nil {
		edit.Definition, err = kind.Decode(d.Definition)
	}
	return edit, err
}

// DraftOf returns an edit as it is staged.
func DraftOf(e feature.Edit) Draft {
	d := Draft{Kind: e.Kind, Key: e.Key}
	if e.Definition != nil {
		d.Definition = encode(e.Definition)
	}
	return d
}

func (s *State) apply(e events.Event, edit feature.Edit) {
	before := s.Definitions.entry(edit.Kind, edit.Key)
	s.Definitions = s.Definitions.with(edit)
	after := s.Definitions.entry(edit.Kind, edit.Key)
	s.note(e, Record{Kind: edit.Kind, Key: edit.Key, Revision: after.Revision, Before: before.Data, After: after.Data})
}

func (s *State) note(e events.Event, r Record) {
	r.Change, r.By = e.Correlation, e.By
	r.At, _ = events.IDTime(e.ID)
	s.History, s.Bytes = append(s.History, r), s.Bytes+len(r.Before)+len(r.After)
	for (len(s.History) > maxRecords || s.Bytes > maxRecordBytes) && s.History[0].Change != r.Change {
		for oldest := s.History[0].Change; s.History[0].Change == oldest; s.History = s.History[1:] {
			s.Bytes -= len(s.History[0].Before) + len(s.History[0].After)
		}
	}
}
