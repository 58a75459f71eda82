package games_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/script"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/events"
)

// A slowEngine lets something happen during its next call, which fails if that returns an error.
type slowEngine struct{ meanwhile func() error }

func (e *slowEngine) Call(ctx context.Context, p *script.Program, c script.Caller) (string, error) {
	if meanwhile := e.meanwhile; meanwhile != nil {
		e.meanwhile = nil
		if err := meanwhile(); err != nil {
			return "", err
		}
	}
	return script.InProcess{}.Call(ctx, p, c)
}

const bell = `export default {
	commands: {
		ring: { run(g) { g.say("ring for " + g.members.length); } },
		wind: { run(g) { g.after(30, "alarm"); } },
		oops: { run() { throw new Error("oops"); } },
	},
	on: { start(g) { g.say("start"); }, stop(g) { g.say("stop"); } },
	timers: { alarm(g) { g.say("alarm"); } },
}`

// bellTown has the admin 1, the guest 2, and a bell that has started.
func bellTown(t *testing.T) (town, *slowEngine) {
	engine := &slowEngine{}
	tn := town{actortest.New(t, actortest.Options{Configure: func(cfg *actors.Config) { cfg.Scripts = engine }}), t}
	tn.Join(1, 0, 0)
	tn.Join(2, 1, 0)
	tn.add(gameOf(bell))
	return tn, engine
}

// roomHears waits, and checks all that the room has heard after the first start.
func (tn town) roomHears(wait time.Duration, want string) {
	tn.t.Helper()
	tn.Wait(wait)
	if got := strings.Join(strings.Split(strings.TrimSpace(tn.Said()), "\n")[1:], "|"); got != want {
		tn.t.Errorf("the room heard %q, want %q", got, want)
	}
}

// failLog takes the log down, and has the town notice.
func (tn town) failLog() error {
	tn.LogDown(true)
	tn.Command(1, "status")
	tn.Wait(3 * time.Second)
	return nil
}

func TestATimerGoesOffAlthoughTheClockIsSetBack(t *testing.T) {
	tn, _ := bellTown(t)
	tn.JumpClock(24 * time.Hour)
	tn.Command(2, "wind")
	tn.JumpClock(-24 * time.Hour)
	tn.roomHears(31*time.Second, "alarm")
}

func TestACallsCommandsWaitForTheLog(t *testing.T) {
	tn, engine := bellTown(t)
	engine.meanwhile = tn.failLog
	tn.Command(2, "ring")
	tn.roomHears(5*time.Second, "")
	tn.LogDown(false)
	tn.roomHears(5*time.Second, "ring for 2")
}

func TestACallWaitsForTheRoom(t *testing.T) {
	tn, _ := bellTown(t)
	tn.Pause(true)
	tn.Command(2, "ring")
	tn.Drop()
	tn.Pause(false)
	if _, err := tn.do("game reset toy", nil); err == nil || !strings.Contains(err.Error(), "on.stop") {
		t.Errorf("a reset outside the room gives %v", err)
	}
	tn.roomHears(30*time.Second, "ring for 2")
}

func TestAGameStopsHoweverSoonItIsEnabledAgain(t *testing.T) {
	tn, engine := bellTown(t)
	tn.Command(2, "wind")
	engine.meanwhile = func() error {
		tn.Expect(1, "game disable toy", "disabled")
		tn.Expect(1, "game enable toy", "enabled")
		return nil
	}
	tn.Command(2, "ring")
	tn.roomHears(time.Minute, "stop|start")
	for _, e := range tn.Events() {
		if gjson.GetBytes(e.Data, "call").Str == "on.stop" && e.By != "member:1" {
			t.Errorf("the admin stopped it, and the log says %s", e.By)
		}
	}
}

func TestAGameThatCouldNotBeDisabledGoesOn(t *testing.T) {
	tn, engine := bellTown(t)
	tn.Command(2, "oops")
	tn.Command(2, "oops")
	engine.meanwhile = tn.failLog
	tn.Command(2, "oops")
	tn.LogDown(false)
	tn.Wait(5 * time.Second)
	if got := tn.Expect(1, "game list"); strings.Contains(got, "disabled") {
		t.Errorf("the admin was told: %s", got)
	}
	tn.Expect(2, "oops", "changed nothing")
	tn.Hears(1, "I have disabled")
}

func TestALoadOutlastsItsEngine(t *testing.T) {
	tn, engine := bellTown(t)
	tn.Expect(1, "game disable toy", "disabled")
	engine.meanwhile = func() error { return &script.Error{Reason: script.Died, Message: "it was killed"} }
	tn.Expect(1, "game enable toy", "enabled")
	tn.roomHears(time.Second, "stop|start")
}

func TestAPatchAndItsCompactionEachGetACommit(t *testing.T) {
	tn := newTown(t)
	tn.add(command("g.state.big = text.repeat(405000); g.tell(member, 'Stored.')"))
	for _, letter := range "abcdefghi" {
		tn.Expect(2, "go "+string(letter), "Stored.")
	}
	if !slices.ContainsFunc(tn.Events(), func(e events.Event) bool { return e.Type == "game.compacted" }) {
		t.Error("the patches were not replaced")
	}
}

func TestAnUndoBringsBackTheDataOfAllThatOneChangeRemoved(t *testing.T) {
	tn := newTown(t)
	var all []world.Game
	for i := range 21 {
		g := gameOf(`export default { state: { starts: 0 }, on: { start(g) { g.state.starts++; } } }`)
		g.Key = fmt.Sprint("toy", i)
		all = append(all, g)
	}
	for _, games := range [][]world.Game{all, {}} {
		if _, err := tn.do("world apply", map[string]any{"world": map[string]any{"games": games}}); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := tn.do("undo", nil); err != nil {
		t.Fatal(err)
	}
	for _, g := range all {
		if result, err := tn.do("game state "+g.Key, nil); err != nil || !strings.Contains(string(result.Value), `{"starts":2}`) {
			t.Errorf("%s has %s (%v)", g.Key, result.Value, err)
		}
	}
}
