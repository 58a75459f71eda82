package host_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

// A note is the tests' own kind of definition.
type note struct {
	Key      string `json:"key" arg:"key"`
	At       string `json:"at,omitempty" arg:"at,option"`
	Text     string `json:"text" arg:"text"`
	Disabled bool   `json:"disabled,omitempty"`
}

func (note) Kind() string     { return "x-note" }
func (n note) String() string { return n.Key + " " + feature.Quote(n.Text) }

func (n note) References() []feature.Reference {
	if n.At == "" {
		return nil
	}
	return []feature.Reference{{Kind: "location", Key: n.At}}
}

func newNotes() feature.Feature {
	kind := feature.Kind{Of: note{}, Section: "x-notes", Word: "note", Noun: "note", Limit: 300}
	return feature.Feature{Name: "x-notes", Kinds: []feature.Kind{kind}, Commands: kind.Commands()}
}

// A study is a town with notes, in which members 1 and 2 are admins.
type study struct {
	*actortest.Town
	t *testing.T
}

func newStudy(t *testing.T, more ...func() feature.Feature) study {
	t.Helper()
	tn := actortest.New(t, actortest.Options{Features: append(more, newNotes), Admins: []bc.MemberNumber{actortest.Bot, 1, 2}})
	for n := range 3 {
		tn.Join(bc.MemberNumber(n+1), n, 0)
	}
	return study{tn, t}
}

// ask makes a request, and returns its result and the reason of its refusal.
func (s study) ask(r actors.Request) (actors.Result, string) {
	s.t.Helper()
	r.Room = actortest.Room
	result, err := s.Actors().Do(s.t.Context(), r)
	if refusal, ok := errors.AsType[*feature.Refusal](err); ok {
		return actors.Result{Text: refusal.Text}, refusal.Reason
	} else if err != nil {
		s.t.Fatal(err)
	}
	return result, ""
}

// shell gives a line from the shell, and expects want in its result or its refusal.
func (s study) shell(line, want string) {
	s.t.Helper()
	if result, _ := s.ask(actors.Request{Command: line, Wait: time.Minute}); !strings.Contains(result.Text, want) {
		s.t.Errorf("%.80s: got %q, want %q", line, result.Text, want)
	}
}

func applying(world string) actors.Request {
	return actors.Request{Room: actortest.Room, Command: "world apply", Args: map[string]any{"world": json.RawMessage(world)}, Wait: time.Minute}
}

// notes returns the room's, as "key=text".
func (s study) notes() string {
	var all []string
	for n := range feature.All[note](s.Actors().Definitions(actortest.Room)) {
		all = append(all, n.Key+"="+n.Text)
	}
	return strings.Join(all, " ")
}

func (s study) wantNotes(want string) {
	s.t.Helper()
	if got := s.notes(); got != want {
		s.t.Errorf("the notes are %.200q, want %.200q", got, want)
	}
}
