package host_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/events"
)

type none struct{}

// newKitchen has a command that takes a minute, one that panics, one that runs another, and an alarm.
func newKitchen() feature.Feature {
	return feature.Feature{
		Name:  "x-kitchen",
		Alarm: func(ctx feature.Context, name string) { ctx.Tell(1, "The %s is done.", name) },
		Commands: []feature.Command{
			feature.DefineLater("boil", "", func(ctx feature.Context, _ feature.Caller, _ none, done func(feature.Text, error)) error {
				ctx.After(time.Minute, func() { done(feature.Textf("Boiled."), nil) })
				return nil
			}),
			feature.Define("burn", "", func(feature.Context, feature.Caller, none) (feature.Text, error) { panic("on purpose") }),
			feature.Define("bake", "", func(ctx feature.Context, _ feature.Caller, args struct {
				What string           `arg:"what"`
				For  feature.Duration `arg:"for"`
			}) (feature.Text, error) {
				ctx.SetAlarm(args.What, ctx.Now().Add(time.Duration(args.For)))
				return feature.Textf("Baking."), nil
			}),
			feature.DefineLater("jot", "", func(ctx feature.Context, _ feature.Caller, _ none, done func(feature.Text, error)) error {
				ctx.Run("note add", map[string]any{"key": "list", "text": "eggs"}, func(result json.RawMessage, err error) {
					done(feature.Textf("%s", result), err)
				})
				return nil
			}),
			{Name: "hum", Run: func(_ feature.Context, call feature.Call) error {
				call.Reply("Hm " + call.Text)
				return nil
			}},
		},
	}
}

func TestACallerCanWaitOrAskLater(t *testing.T) {
	s := newStudy(t, newKitchen)
	s.shell("boil", "")
	s.shell("!hum a tune", "Hm a tune")
	first, _ := s.ask(actors.Request{By: "token:a", Command: "boil", Wait: time.Second})
	if first.Done || first.ID == "" {
		t.Fatalf("after a second: %+v", first)
	}
	if _, reason := s.ask(actors.Request{By: "token:b", ID: first.ID}); reason != "not_found" {
		t.Errorf("another caller's command: %q", reason)
	}
	if last, _ := s.ask(actors.Request{By: "token:a", ID: first.ID, Wait: time.Hour}); !last.Done || last.Text != "Boiled." {
		t.Errorf("in the end: %+v", last)
	}
}

func TestACommandThatIsCutShortStillEnds(t *testing.T) {
	for _, cut := range []string{"burn", "feature disable x-kitchen"} {
		s := newStudy(t, newKitchen)
		s.AllowPanics()
		first, _ := s.ask(actors.Request{Command: "boil"})
		s.ask(actors.Request{Command: cut})
		if result, reason := s.ask(actors.Request{ID: first.ID, Wait: time.Hour}); reason != feature.Restarted {
			t.Errorf("after %s: %q, %+v", cut, reason, result)
		}
	}
}

func TestAKeyIsGoodForOneRunAlsoAfterACrash(t *testing.T) {
	s := newStudy(t)
	grant := actors.Request{By: "token:a", Command: "credits grant @3 5", Key: "k", Wait: time.Minute}
	first, _ := s.ask(grant)
	s.Crash()
	s.Start()
	again, _ := s.ask(grant)
	if !again.Repeated || again.ID != first.ID || string(again.Value) != string(first.Value) || !again.Done {
		t.Errorf("first %+v, then %+v", first, again)
	}
	s.Expect(3, "credits", "5 credits")
	grant.Command = "credits grant @3 6"
	if _, reason := s.ask(grant); reason == "" {
		t.Error("the key was taken for another command")
	}
	grant.By = "token:b"
	s.ask(grant)
	s.Expect(3, "credits", "11 credits")
}

func TestRequestsThatAreTurnedAway(t *testing.T) {
	s := newStudy(t, newKitchen)
	logged := len(s.Events())
	for want, r := range map[string]actors.Request{
		"":                {Command: "note list", ReadOnly: true},
		"read_only":       {Command: "hum", ReadOnly: true},
		"unknown_command": {Command: "nonsense", ReadOnly: true},
		"members_only":    {Command: "credits give @2 1"},
		feature.Mistake:   {Command: "hum", Args: map[string]any{"tune": 1}},
	} {
		if result, reason := s.ask(r); reason != want {
			t.Errorf("%s: %q, want %q: %s", r.Command, reason, want, result.Text)
		}
	}
	if n := len(s.Events()) - logged; n != 0 {
		t.Errorf("they logged %d events", n)
	}
}

func TestNoResultIsGivenBeforeItIsDurable(t *testing.T) {
	s := newStudy(t)
	s.LogDown(true)
	_, err := s.Actors().Do(t.Context(), actors.Request{Room: actortest.Room, Command: "note add a one"})
	if refusal, ok := errors.AsType[*feature.Refusal](err); !ok || refusal.Reason != "log_down" {
		t.Errorf("while the log is down: %v", err)
	}
	s.LogDown(false)
}

func TestAFeatureRunsACommandForItsCaller(t *testing.T) {
	s := newStudy(t, newKitchen)
	s.Expect(1, "jot", `"revision":1`)
	s.Expect(1, "jot", "exists already")
	s.Expect(1, "undo", "removed note list")
}

func TestAnAlarmOutlastsACrashAndRingsOnce(t *testing.T) {
	s := newStudy(t, newKitchen)
	s.Expect(1, "bake cake 5m")
	s.Expect(1, "bake pie 5m")
	s.Expect(1, "bake pie 20m")
	var heard []string
	for range 3 {
		s.Crash()
		s.Start()
		s.Wait(10 * time.Minute)
		heard = append(heard, strings.Join(s.Replies(1), " "))
	}
	if want := []string{"The cake is done.", "The pie is done.", ""}; !slices.Equal(heard, want) {
		t.Errorf("heard %q, want %q", heard, want)
	}
}

// newWaiter has a command that waits for the wallet, and one that panics.
func newWaiter() feature.Feature {
	return feature.Feature{Name: "x-waiter", Commands: []feature.Command{
		feature.DefineLater("count", "", func(ctx feature.Context, _ feature.Caller, _ none, done func(feature.Text, error)) error {
			ctx.Balance(1, func(events.Balance) { done(feature.Text{}, nil) })
			return nil
		}),
		feature.Define("spill", "", func(feature.Context, feature.Caller, none) (feature.Text, error) { panic("on purpose") }),
	}}
}

func TestACommandThatPanicsAfterWaitingItsTurnIsAnswered(t *testing.T) {
	s := newStudy(t, newWaiter, func() feature.Feature {
		return feature.Feature{Name: "x-diner", Commands: []feature.Command{
			feature.DefineLater("dine", "", func(ctx feature.Context, _ feature.Caller, _ none, done func(feature.Text, error)) error {
				ctx.Run("count", nil, nil)
				ctx.Run("spill", nil, func(_ json.RawMessage, err error) { done(feature.Text{}, err) })
				return nil
			}),
		}}
	})
	s.AllowPanics()
	s.Expect(1, "dine", "failed inside the bot")
}

func TestARepeatIsNeverToldThatNothingWasDone(t *testing.T) {
	s := newStudy(t)
	add := actors.Request{Command: "note add a one", Key: "k", Wait: time.Minute}
	s.LogDown(true)
	for range 2 {
		if result, _ := s.ask(add); !strings.Contains(result.Text, "on hold") {
			t.Errorf("while the log is down: %q", result.Text)
		}
	}
	s.LogDown(false)
	s.Wait(time.Minute)
	s.shell("feature disable x-notes", "is off")
	if result, reason := s.ask(add); !result.Repeated || !strings.Contains(result.Text, "Added") {
		t.Errorf("while its feature is off: %q, %+v", reason, result)
	}
}

func TestALargeResultLeavesItsTextForLater(t *testing.T) {
	s := newStudy(t)
	first, _ := s.ask(actors.Request{Command: "note add", Args: map[string]any{"key": "a", "text": strings.Repeat("x", 5000)}})
	later, reason := s.ask(actors.Request{ID: first.ID})
	if len(first.Value) < 5000 || !later.Done || later.Text != first.Text || later.Value != nil {
		t.Errorf("%d bytes at first, and then %q, %+v", len(first.Value), reason, later)
	}
}
