package actors_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

func townWith(t *testing.T, features ...func() feature.Feature) *actortest.Town {
	tn := actortest.New(t, actortest.Options{Features: features})
	tn.Join(1, 0, 0)
	tn.Join(2, 3, 5)
	return tn
}

func heardBy(tn *actortest.Town, n bc.MemberNumber) string { return strings.Join(tn.Replies(n), "\n") }

func TestSwitchesTakeEffectInOrder(t *testing.T) {
	for seed := range uint64(8) {
		tn := actortest.New(t, actortest.Options{Seed: seed, Features: []func() feature.Feature{tally("durable"), tally("volatile")}})
		tn.Join(1, 0, 0)
		tn.Join(2, 3, 5)
		tn.Pause(true)
		for _, name := range []string{"durable", "volatile"} {
			tn.Command(2, name)
			for _, verb := range []string{"disable", "enable", "disable", "enable"} {
				tn.Command(1, "feature "+verb+" x-"+name)
			}
			tn.Command(2, name)
		}
		tn.Pause(false)
		tn.Wait(5 * time.Second)
		got := tn.Replies(2)
		slices.Sort(got)
		if !slices.Equal(got, []string{"count 1", "count 1", "count 1", "count 2"}) {
			t.Errorf("seed %d: the replies are %q, want only the durable count kept", seed, got)
		}
		tn.Crash()
		tn.Start()
		tn.Expect(2, "durable", "count 3")
	}
}

func TestSwitchedOffFeatureLeavesNothingBehind(t *testing.T) {
	var calls []string
	note := func(s string) { calls = append(calls, s) }
	tn := townWith(t, func() feature.Feature {
		return feature.Feature{
			Name: "x-game", OffByDefault: true,
			Idle: func(feature.Context) { note("idle") },
			Stop: func(feature.Context) { note("stop") },
			Start: func(ctx feature.Context) error {
				note("start")
				ctx.After(time.Minute, func() { note("timer") })
				ctx.Pay(feature.Operation{Moves: []feature.Move{feature.Grant(2, 9, 0), feature.Reserve("stake", 2, 9)}}, nil)
				return nil
			},
		}
	})
	tn.Command(1, "feature enable x-game")
	tn.Command(1, "feature disable x-game")
	tn.Wait(2 * time.Minute)
	if want := []string{"idle", "start", "stop"}; !slices.Equal(calls, want) {
		t.Errorf("the calls are %q, want %q", calls, want)
	}
	if l, err := tn.Actors().Ledger(t.Context()); err != nil || l.Members[2] != (events.Balance{Available: 9}) {
		t.Errorf("the balance is %+v (%v), want the stake back", l.Members[2], err)
	}
}

func TestSwitchIsRefusedIfTheStartFails(t *testing.T) {
	for _, panics := range []bool{false, true} {
		broken := true
		tn := townWith(t, func() feature.Feature {
			return feature.Feature{Name: "x-game", OffByDefault: true, Start: func(feature.Context) error {
				if broken && panics {
					panic("no table")
				} else if broken {
					return errors.New("no table")
				}
				return nil
			}}
		})
		tn.AllowPanics()
		tn.Expect(1, "feature enable x-game", "could not start")
		tn.Crash()
		tn.Start()
		tn.Expect(1, "feature enable x-game", "could not start")
		broken = false
		tn.Expect(1, "feature enable x-game", "is on.")
	}
}

func TestSecretsAreNeverRepeated(t *testing.T) {
	tn := townWith(t, func() feature.Feature {
		return feature.Feature{Name: "x-keypad", Commands: []feature.Command{{
			Name: "phrase", Secret: true, Private: true,
			Run: func(_ feature.Context, call feature.Call) error {
				call.Reply("Taken by " + string(call.Channel))
				if len(call.Args) > 1 {
					return feature.Mistakef("I did not expect %q.", call.Args[1])
				}
				return nil
			},
		}}}
	})
	for _, line := range []string{"phrase xyzzy", "phrsae xyzzy", "phrasexyzzy", "help phrase xyzzy", "alias add c phrase xyzzy"} {
		tn.Command(1, line)
	}
	tn.Say(1, bc.Whisper, "!phrase a xyzzy")
	got := heardBy(tn, 1)
	if log, _ := json.Marshal(tn.Events()); strings.Contains(got+string(log), "xyzzy") || strings.Count(got, "Taken") != 1 {
		t.Errorf("want the whisper alone taken, and the secret in neither the log nor these:\n%s", got)
	}

	for _, beep := range []map[string]any{
		{"MemberNumber": 2, "Message": "phrase 1"},
		{"MemberNumber": 2, "Message": "!phrase 1", "BeepType": "Leash"},
		{"MemberNumber": 3, "Message": "!phrase 1"},
	} {
		tn.Sync("AccountBeep", beep)
	}
	if got := heardBy(tn, 2) + heardBy(tn, 3); got != "Taken by beep" {
		t.Errorf("the beeps got %q, want one taken", got)
	}
}

func TestAliasOutlastsALaterCommand(t *testing.T) {
	var later []func() feature.Feature
	tn := actortest.New(t, actortest.Options{Configure: func(c *actors.Config) { c.Features = later }})
	tn.Join(1, 0, 0)
	tn.Expect(1, "alias add volatile stop", "now stands for")
	tn.Expect(1, "alias add safe help", "now stands for")
	tn.Stop()
	later = append(later, tally("volatile"), answering("x-safe", feature.Command{Name: "safe code", Secret: true}))
	tn.Start()
	tn.Expect(1, "alias list", "!volatile = !stop")
	tn.Command(1, "volatile")
	if got := heardBy(tn, 1); strings.Contains(got, "count") {
		t.Errorf("the later command took the alias's word: %q", got)
	}
	tn.Expect(1, "safe code 1234", "x-safe got 1234")
	tn.Expect(1, "alias remove volatile", "Removed")
	tn.Expect(1, "volatile", "count 1")
}

// answering returns a feature whose one command repeats its arguments.
func answering(name string, c feature.Command, types ...events.Data) func() feature.Feature {
	c.Run = func(_ feature.Context, call feature.Call) error {
		call.Reply(name + " got " + call.Text)
		return nil
	}
	return func() feature.Feature {
		return feature.Feature{Name: name, Events: types, Commands: []feature.Command{c}}
	}
}

func TestOutsideCommandWinsOverBuiltIns(t *testing.T) {
	tn := townWith(t, answering("x-status", feature.Command{Name: "status"}), answering("x-places", feature.Command{Name: "location"}),
		answering("x-map", feature.Command{Name: "map fly"}))
	tn.Expect(1, "status now", "x-status got now")
	tn.Expect(1, "location list", "x-places got list")
	tn.Expect(1, "map fly high", "x-map got high")
	tn.Expect(1, "help map", "!map walk")
}

func TestOutsideFeaturesKeepToTheirNames(t *testing.T) {
	wave := feature.Command{Name: "wave"}
	for want, features := range map[string][]func() feature.Feature{
		`rename "wave" to "x-wave"`: {answering("wave", wave)},
		`rename "town.claimed"`:     {answering("x-wave", wave, coreevent.TownClaimed{})},
		`can't begin with "stop"`:   {answering("x-wave", feature.Command{Name: "stop waving"})},
		"both have the command":     {answering("x-a", wave), answering("x-b", wave)},
	} {
		if _, err := actors.Start(t.Context(), actors.Config{Log: memlog.New(), Features: features}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Start returned %v, want %s", err, want)
		}
	}
	for _, d := range actors.EventTypes() {
		if strings.HasPrefix(d.EventType(), feature.Prefix) {
			t.Errorf("the built-in event %s has the prefix of outside ones", d.EventType())
		}
	}
}

func TestHelpIsPagedAndLimited(t *testing.T) {
	tn := townWith(t, func() feature.Feature {
		return feature.Feature{Name: "x-game", Help: strings.Repeat("A rule of the game.\n", 100) + "The last rule."}
	})
	tn.Expect(2, "help x-game", "Say !help x-game 2 for more.")
	tn.Expect(2, "help x-game 9", "The last rule.")
	for range 15 {
		tn.Command(2, "help stop")
	}
	tn.Wait(20 * time.Second)
	if got := tn.Replies(2); len(got) != 9 || !strings.Contains(got[8], "a lot of help") {
		t.Errorf("the replies are %q, want 8 and a warning", got)
	}
	tn.Expect(2, "help stop", "Stop your own route")
}

func TestStatusAndItsWarnings(t *testing.T) {
	tn := actortest.New(t, actortest.Options{Admins: []bc.MemberNumber{1}, Configure: func(c *actors.Config) {
		c.Lag = func(context.Context) (uint64, error) { return 7, nil }
	}})
	tn.Join(1, 0, 0)
	tn.Join(2, 3, 5)
	tn.Drop()
	tn.Wait(90 * time.Minute)
	tn.Expect(2, "status", "Up for 1 h 30 min.\nRoom admin: no.\nSend queue: 0 waiting.\nProjections: behind the log by 7")
	tn.SetAdmins(actortest.Bot, 1)
	tn.SetAdmins(1)
	tn.Position(2, 4, 5)
	if got := heardBy(tn, 1); strings.Count(got, "not a room admin") != 2 {
		t.Errorf("the admin heard %q, want a warning on entry and one at the loss", got)
	}
	tn.LogDown(true)
	tn.Position(2, 5, 5)
	tn.Wait(5 * time.Minute)
	tn.LogDown(false)
	tn.Wait(time.Minute)
	if got := heardBy(tn, 1) + heardBy(tn, 2); strings.Count(got, "can't write my log") != 1 {
		t.Errorf("the room heard %q, want one warning", got)
	}
}

func TestBurstFromAFullRoomIsAnswered(t *testing.T) {
	tn := actortest.New(t, actortest.Options{})
	for n := range 19 {
		tn.Join(bc.MemberNumber(n+1), 0, n)
	}
	tn.Wait(5 * time.Second)
	tn.Pause(true)
	for n := range bc.MemberNumber(19) {
		tn.Command(n+1, "map status")
	}
	tn.Wait(1500 * time.Millisecond)
	for n := range bc.MemberNumber(19) {
		if heardBy(tn, n+1) == "" {
			t.Errorf("%s has no answer after 1.5 s", n+1)
		}
	}
	for n := range 19 {
		tn.Command(1, fmt.Sprintf("map walk @%d to xy:3,%d", n+1, n))
	}
	tn.Wait(5 * time.Second)
	if got := len(actortest.Recorded[events.RouteStarted](tn)); got != 19 {
		t.Errorf("the admin's 19 orders started %d routes", got)
	}
}

func TestSteadyFloodDelaysNoReply(t *testing.T) {
	for _, line := range []string{"map status", "help", "help credits", "credits give @1 1", "credits give @3 1"} {
		tn := townWith(t)
		tn.Join(3, 7, 7)
		tn.Command(1, "credits grant @2 1000")
		tn.Wait(5 * time.Second)
		for round := range 10 {
			tn.Pause(true)
			for range 14 {
				tn.Command(2, line)
			}
			lead := time.Duration(round) * 100 * time.Millisecond
			tn.Wait(lead)
			tn.Command(1, "stop")
			tn.Wait(200 * time.Millisecond)
			if !strings.Contains(heardBy(tn, 1), "not being moved") {
				t.Errorf("%s, round %d: no answer within 200 ms", line, round)
			}
			tn.Wait(time.Second - lead)
		}
	}
}
