package api

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
)

// named returns the section and the key that a request's query names.
func (s *server) named(r *request) (one section, key string, err error) {
	var name string
	asIs := func(text string) (string, error) { return text, nil }
	if err := cmp.Or(param(r, "section", &name, asIs), param(r, "key", &key, asIs)); err != nil {
		return one, "", err
	}
	all := s.sections()
	switch i := slices.IndexFunc(all, func(one section) bool { return one.kind.Section == name && !one.hiddenFrom(r) }); {
	case i < 0:
		return one, "", badParameter("section", "there is none called %.40q. %s/kinds lists them.", name, prefix)
	case all[i].kind.Single != (key == ""):
		return one, "", badParameter("key", "a setting has none, and any other definition needs one.")
	default:
		return all[i], key, nil
	}
}

type dependent struct {
	definitionID
	Summary string `json:"summary"`
}

type removal struct {
	Items    []dependent    `json:"items" help:"The definitions that use it, or one of its parts."`
	Parts    []definitionID `json:"parts" help:"Those that would go with it."`
	Warnings []string       `json:"warnings" help:"What removing it would warn of."`
	Refusal  string         `json:"refusal,omitempty" help:"Why it can't be removed."`
}

func (s *server) listDependents(r *request) (any, error) {
	one, key, err := s.named(r)
	if err != nil {
		return nil, err
	}
	now, self := s.Town.Snapshot(r.room.Key), definitionID{one.kind.Section, key}
	d, _ := now.Definitions().Find(one.kind.Of.Kind(), key)
	if d == nil {
		return nil, notFound("No %s has the key %.60q.", one.noun(), key)
	}
	edits, warnings, refusal := now.Try(feature.Remove(d))
	out, gone := removal{Items: []dependent{}, Parts: []definitionID{}, Warnings: each(warnings, feature.Text.String)}, map[definitionID]bool{self: true}
	if refusal != nil {
		out.Refusal = refusal.Error()
	}
	for _, edit := range edits {
		if part := (definitionID{s.sectionOf(edit.Kind), edit.Key}); !gone[part] {
			out.Parts, gone[part] = append(out.Parts, part), true
		}
	}
	for _, other := range s.survey(r, now) {
		if !gone[other.definitionID] && slices.ContainsFunc(other.Uses, func(used definitionID) bool { return gone[used] }) {
			out.Items = append(out.Items, dependent{other.definitionID, other.Summary})
		}
	}
	return out, nil
}

// A pastEdit is one line of a definition's history.
type pastEdit struct {
	world.Change
	ID         string          `json:"change" help:"The ID of the command that made it, which /undo takes."`
	By         string          `json:"by"`
	Time       time.Time       `json:"time"`
	Revision   int             `json:"revision"`
	Definition json.RawMessage `json:"definition,omitempty" help:"As the change left it, with private details sealed."`
	Undo       bool            `json:"undo" help:"It took another change back."`
	Undone     bool            `json:"undone" help:"It has been taken back."`
	Others     int             `json:"others" help:"How many other edits that change made."`
}

func (s *server) listHistory(r *request) (any, error) {
	one, key, err := s.named(r)
	if err != nil {
		return nil, err
	}
	type told struct {
		pastEdit
		Command string    `json:"command"`
		At      time.Time `json:"at"`
	}
	args := object{"kind": one.kind.Section}
	if key != "" {
		args["key"] = key
	}
	past, err := call[page[told]](s, r, actors.Request{Command: "history", Args: args})
	return page[pastEdit]{Items: each(past.Items[:min(len(past.Items), r.limit)], func(t told) pastEdit {
		t.ID, t.Time = t.Command, t.At
		return t.pastEdit
	})}, err
}

type undoing struct {
	Change string `json:"change" help:"As a history lists it, or the ID of a command that has changed definitions."`
}

// A difference is what a change of several definitions does.
type difference struct {
	Changes     []world.Change `json:"changes"`
	Warnings    []string       `json:"warnings"`
	Change      string         `json:"change,omitempty" help:"Once it is made: its ID, which /undo takes."`
	Fingerprint string         `json:"fingerprint,omitempty" help:"Of a preview: what applying it needs."`
}

// change gives a command whose result is a difference.
func (s *server) change(r *request, command string, args object) (d difference, err error) {
	result, err := s.do(r, actors.Request{Command: command, Args: args, Wait: patience})
	if err != nil {
		return d, err
	} else if !result.Done {
		return d, context.DeadlineExceeded
	}
	err = json.Unmarshal(result.Value, &d)
	if d.Fingerprint == "" && len(d.Changes) > 0 {
		d.Change = result.ID
	}
	d.Changes, d.Warnings = list(d.Changes), list(d.Warnings)
	return d, err
}

func (s *server) undo(r *request) (any, error) {
	var body undoing
	if _, err := r.decode(&body); err != nil {
		return nil, err
	} else if strings.TrimSpace(body.Change) == "" {
		return nil, badField("change", "it is missing.")
	}
	return s.change(r, "undo", object{"change": body.Change})
}
