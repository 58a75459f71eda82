package helpers_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/testkit/helpertest"
	"github.com/veratown-bot/veratown/internal/testkit/simtown"
)

// How tasks are queued and carried out is tested with the helper's actor.

func newScene(t *testing.T, features ...func() feature.Feature) *helpertest.Scene {
	t.Helper()
	return helpertest.New(t, simtown.Room{}, simtown.Room{}, 3, actortest.Options{Features: features})
}

func TestMistakes(t *testing.T) {
	s := newScene(t)
	for _, c := range [][2]string{
		{"task", "The helper is missing"},
		{"task cook say hi", "The helpers: guard."},
		{"task guard", "The task is missing"},
		{"task guard dance", "is no task"},
		{"task guard say", "The text is missing"},
		{"task guard say " + strings.Repeat("a", 901), "at most 900"},
		{"task guard whisper @77 hi", "not in room plaza"},
		{"task guard go", "destination is missing"},
		{"task guard go key:nowhere", "nowhere"},
		{"task guard dress none", "none"},
		{"task guard room attic", "plaza, garden"},
		{"cancel guard", "no open task"},
		{"cancel guard x", "not the number"},
	} {
		s.Say("!helper "+c[0], c[1])
		s.Wait(2 * time.Second)
	}
	s.Has(s.Command(s.Join("Guest", "plaza", 5, 5), "!helper task guard say hi"), "admin")
	s.Say("!helper show guard", "It has had no tasks.")
}

func TestMembersGoByName(t *testing.T) {
	s := newScene(t)
	guest := s.Join("Guest", "plaza", 5, 5)
	name := fmt.Sprintf("Guest #%d", guest.Number())
	s.Say("!helper task @guard whisper @guest: Good Day", "whisper to "+name+".", "task 1, whisper to "+name+": unconfirmed")
	s.Has(strings.Join(s.Replies(guest.Number()), "\n"), "Good Day")
	for _, e := range s.Events() {
		if strings.Contains(string(e.Data), name) {
			t.Errorf("%s holds a name", e.Type)
		}
	}
}

func TestTasksFromOutsideTheGame(t *testing.T) {
	s := newScene(t)
	for _, task := range []string{"room garden", "go xy:2,2", "go xy:11,11"} {
		if _, err := s.Ask("helper task", map[string]any{"helper": "guard", "task": task}); err != nil {
			t.Fatal(task, err)
		}
	}
	if got, err := s.Ask("helper cancel guard 3", nil); err != nil || string(got.Value) != `{"helper":"guard","tasks":[3]}` {
		t.Errorf("got %s, %v", got.Value, err)
	}
	s.Wait(30 * time.Second)
	var h feature.Helper
	got, err := s.Ask("helper show guard", nil)
	if err = cmp.Or(err, json.Unmarshal(got.Value, &h)); err != nil || h.Room != "garden" || *h.At != (grid.Point{X: 2, Y: 2}) || len(h.Ended) != 3 {
		t.Errorf("got %s, %v", got.Value, err)
	}
	s.Has(got.Text, "cancelled. The operator cancelled it.")
}

func TestAnyFeatureCanDirectAHelper(t *testing.T) {
	var ends []string
	s := newScene(t, func() feature.Feature {
		send := func(ctx feature.Context, _ feature.Caller, args struct {
			Helper string      `arg:"helper"`
			To     grid.Region `arg:"to"`
		}) (feature.Text, error) {
			ctx.Assign(args.Helper, feature.Work{Kind: feature.GoWork, Goal: args.To, Pace: time.Second}, func(t feature.Task) { ends = append(ends, t.Result+":"+t.Reason) })
			return feature.Textf("Sent."), nil
		}
		return feature.Feature{Name: "x-usher", Commands: []feature.Command{feature.Define("usher", "Send a helper.", send)}}
	})
	s.Say("!usher cook xy:1,1")
	s.Say("!usher guard xy:6,6")
	s.Wait(20 * time.Second)
	s.Say("!usher guard xy:6,10")
	s.Say("!helper list", "on duty, to go to 6,10")
	s.Say("!helper task guard go xy:6,6")
	s.Wait(5 * time.Second)
	s.Has(strings.Join(ends, " "), "failed:no_helper done: preempted:")
}

func TestAGameDirectsAHelperByItsOwnKeys(t *testing.T) {
	s := newScene(t)
	s.Say("!location add post xy:9,9", "Added")
	game := `{"key":"toy","version":"1","may":["helper task"],"locations":[{"key":"post","region":"xy:2,2"}],
		"rules":[{"key":"call","on":"command call","do":"helper task guard go post"}]}`
	if _, err := s.Ask("game add", map[string]any{"game": json.RawMessage(game)}); err != nil {
		t.Fatal(err)
	}
	s.Say("!call")
	s.Wait(time.Minute)
	s.Say("!helper show guard", "toy.post")
}
