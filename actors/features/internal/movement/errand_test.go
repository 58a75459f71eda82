package movement_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/errand"
)

const planner = "token:planner"

// A client asks a town in which member 2 stands at 3,5.
type client struct {
	*actortest.Town
	t  *testing.T
	by string
}

func newClient(t *testing.T, opts actortest.Options) client {
	c := client{actortest.New(t, opts), t, planner}
	c.Join(1, 0, 0)
	c.Join(2, 3, 5)
	return c
}

func (c client) ask(body any) (any, error) {
	return c.Actors().Ask(c.t.Context(), c.by, actortest.Room, errand.Movement, body)
}

func answerTo[T any](c client, body any) T {
	c.t.Helper()
	answer, err := c.ask(body)
	if err != nil {
		c.t.Fatalf("%+v: %v", body, err)
	}
	c.Wait(0)
	return answer.(T)
}

func (c client) submit(mv errand.Move, key string) errand.Command {
	c.t.Helper()
	return answerTo[errand.Command](c, errand.Submit{Move: mv, Key: key})
}

func (c client) wantRefused(body any, reason string) {
	c.t.Helper()
	answer, err := c.ask(body)
	if r, ok := errors.AsType[*errand.Rejection](err); !ok || r.Reason != reason {
		c.t.Errorf("%+v: got %+v and %#v, want %s", body, answer, err, reason)
	}
}

func (c client) wantState(id string, state errand.State, endings ...events.StopReason) {
	c.t.Helper()
	got := answerTo[errand.Command](c, errand.Inspect{ID: id})
	same := func(end events.RouteStopped, want events.StopReason) bool { return end.Reason == want }
	if got.State != state || !slices.EqualFunc(got.Endings, endings, same) {
		c.t.Errorf("got %+v, want %s with %v", got, state, endings)
	}
}

func (c client) routes() int { return len(actortest.Recorded[events.RouteStarted](c.Town)) }

func walkTo(to string) errand.Move { return errand.Move{Kind: errand.Walk, Member: 2, To: to} }

func TestSubmitIsLoggedAsTheTokens(t *testing.T) {
	c := newClient(t, actortest.Options{})
	c.Obey(500 * time.Millisecond)
	cmd := c.submit(walkTo("xy:5,5"), "my-own-key")
	if cmd.State != errand.Running || cmd.By != planner {
		t.Errorf("got %+v", cmd)
	}
	c.Wait(2 * time.Second)
	c.wantState(cmd.ID, errand.Finished, events.Completed)

	var types []string
	for _, e := range c.Events() {
		if bytes.Contains(e.Data, []byte("my-own-key")) {
			t.Errorf("%s holds the key", e.Type)
		}
		if e.Correlation == cmd.ID && e.By == planner {
			types = append(types, e.Type)
		}
	}
	for _, want := range []string{"command.received", "route.started", "route.stopped"} {
		if !slices.Contains(types, want) {
			t.Errorf("the token's command caused %v, but no %s", types, want)
		}
	}
}

func TestKeys(t *testing.T) {
	c := newClient(t, actortest.Options{})
	first := c.submit(walkTo("xy:3,5"), "k")
	c.Crash()
	c.Start()
	if again := c.submit(walkTo("xy:3,5"), "k"); again.ID != first.ID || !again.Repeat || first.Repeat || c.routes() != 1 {
		t.Errorf("got %+v after %+v, and %d routes", again, first, c.routes())
	}
	c.wantRefused(errand.Submit{Move: walkTo("xy:4,5"), Key: "k"}, errand.KeyReused)
	c.wantRefused(errand.Submit{Move: walkTo("xy:4,5"), Key: strings.Repeat("k", errand.MaxKeyBytes+1)}, errand.Invalid)

	other := c
	if other.by = "token:other"; other.submit(walkTo("xy:3,5"), "k").Repeat {
		t.Error("another asker shares the key")
	}
	c.Stop()
	c.Wait(errand.KeyLifetime)
	c.Start()
	c.wantRefused(errand.Inspect{ID: first.ID}, errand.NotFound)
	if c.submit(walkTo("xy:3,5"), "k").Repeat {
		t.Error("the key outlived its lifetime")
	}
}

func TestCrashAtEveryCommitLeavesNothingOpen(t *testing.T) {
	for n := 1; n <= 10; n++ {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			c := newClient(t, actortest.Options{})
			c.Obey(500 * time.Millisecond)
			running := c.submit(walkTo("xy:9,5"), "a")
			queued := c.submit(walkTo("xy:4,7"), "b")
			c.CrashAfter(n)
			if c.Until(5*time.Second, func() bool { return !c.Running() }); c.Running() {
				c.CrashAfter(0)
				c.Crash()
			}
			c.Start()
			c.Wait(time.Second)

			for _, cmd := range []errand.Command{running, queued} {
				want, endings := errand.Withdrawn, []events.StopReason(nil)
				for _, e := range c.Events() {
					if e.Type == "route.stopped" && e.Correlation == cmd.ID {
						ends := actortest.Recorded[events.RouteStopped](c.Town)
						i := slices.IndexFunc(ends, func(end events.RouteStopped) bool { return bytes.Contains(e.Data, []byte(end.Route)) })
						want, endings = errand.Finished, append(endings, ends[i].Reason)
					}
				}
				c.wantState(cmd.ID, want, endings...)
			}
			if again := c.submit(walkTo("xy:4,7"), "b"); again.ID != queued.ID {
				t.Errorf("the repeat gave %+v", again)
			}
		})
	}
}

func TestInterruptionsCloseCommands(t *testing.T) {
	for name, test := range map[string]struct {
		interrupt func(client)
		reason    events.StopReason
	}{
		"stop":    {func(c client) { c.Stop(); c.Start() }, events.Cancelled},
		"disable": {func(c client) { c.Command(1, "feature disable movement") }, events.Cancelled},
		"member's panic": {func(c client) {
			c.Panic("member/plaza/2")
			c.Position(1, 0, 1)
		}, events.Restarted},
		"feature's panic": {func(c client) {
			c.Panic("feature/plaza/movement")
			c.Position(1, 0, 1)
		}, events.TimedOut},
	} {
		t.Run(name, func(t *testing.T) {
			c := newClient(t, actortest.Options{})
			cmd := c.submit(walkTo("xy:9,5"), "")
			test.interrupt(c)
			c.Wait(15 * time.Second)
			c.wantState(cmd.ID, errand.Finished, test.reason)
		})
	}
}

func TestWithdrawLeavesTheRoute(t *testing.T) {
	c := newClient(t, actortest.Options{})
	running := c.submit(walkTo("xy:5,5"), "")
	replaced := c.submit(walkTo("xy:8,8"), "")
	queued := c.submit(walkTo("xy:9,9"), "")
	c.wantState(replaced.ID, errand.Withdrawn)
	c.wantState(queued.ID, errand.Queued)
	c.wantRefused(errand.Withdraw{ID: running.ID}, errand.NotQueued)
	c.wantRefused(errand.Withdraw{ID: "none"}, errand.NotFound)
	for range 2 {
		if got := answerTo[errand.Command](c, errand.Withdraw{ID: queued.ID}); got.State != errand.Withdrawn {
			t.Errorf("got %+v", got)
		}
	}
	c.Position(2, 4, 5)
	c.Position(2, 5, 5)
	c.wantState(running.ID, errand.Finished, events.Completed)
}

func TestRejections(t *testing.T) {
	c := newClient(t, actortest.Options{})
	before := len(c.Events())
	for _, mv := range []errand.Move{
		{}, walkTo(""), walkTo("here"), walkTo("xy:40,0"), walkTo("dock"),
		{Kind: errand.Teleport, Member: 2, To: "xy:1,1", Via: []string{"xy:2,2"}},
		{Kind: errand.Step, Member: 2, Direction: "up"},
		{Kind: errand.Back, Member: -2},
		{Kind: errand.Follow, Member: 2, Leader: 1, Limit: 2 * time.Hour},
		{Kind: errand.Gather, Member: 2, To: "xy:1,1"},
		{Kind: errand.Gather, Members: []bc.MemberNumber{}, To: "xy:1,1"},
	} {
		c.wantRefused(errand.Submit{Move: mv, Key: "k"}, errand.Invalid)
	}
	if len(c.Events()) != before {
		t.Error("a malformed move was logged")
	}
	if got := c.submit(walkTo("key:none"), "k"); got.State != errand.Rejected || got.Rejection.Reason != errand.NotFound {
		t.Errorf("got %+v", got)
	}
	generation := answerTo[errand.Scene](c, errand.Survey{}).MapGeneration
	stale := errand.Move{Kind: errand.Exact, Member: 2, Tiles: []grid.Point{{X: 3, Y: 5}, {X: 4, Y: 5}}, MapGeneration: generation + 1}
	if r := c.submit(stale, "").Rejection; r == nil || r.ActualMap == nil || *r.ActualMap != generation {
		t.Errorf("got %+v", r)
	}

	c = newClient(t, actortest.Options{Unqualified: true})
	if r := c.submit(walkTo("xy:5,5"), "").Rejection; r == nil || r.Reason != errand.NotQualified || c.routes() != 0 {
		t.Errorf("got %+v", r)
	}
}

func TestSurveyAndPreviewLeaveNoTrace(t *testing.T) {
	c := newClient(t, actortest.Options{})
	cmd := c.submit(walkTo("xy:6,5"), "")
	logged, sent := len(c.Events()), len(c.Sent())
	scene := answerTo[errand.Scene](c, errand.Survey{})
	if r := scene.Routes; len(r) != 1 || r[0].Command != cmd.ID || r[0].By != planner || !r[0].InFlight || len(r[0].Tiles) != 3 {
		t.Errorf("got %+v", r)
	}
	plan := answerTo[errand.Plan](c, errand.Preview{Move: errand.Move{Kind: errand.Walk, Member: 1, To: "rect:4,0,6,2"}})
	if len(plan.Tiles) != 4 || plan.MapGeneration != scene.MapGeneration {
		t.Errorf("got %+v", plan)
	}
	if len(c.Events()) != logged || len(c.Sent()) != sent {
		t.Error("something was logged or sent")
	}
}

func TestResyncLetsRoutesGoOn(t *testing.T) {
	c := newClient(t, actortest.Options{})
	c.submit(walkTo("xy:6,5"), "")
	sent := len(c.Sent())
	scene := answerTo[errand.Scene](c, errand.Resync{})
	if packets := c.Sent()[sent:]; len(scene.Routes) != 1 || len(packets) != 1 || packets[0].Event != "AccountQuery" {
		t.Errorf("got %+v, having sent %v", scene, packets)
	}
}

func TestOnlyHaltChangesAnythingWhileTheLogIsDown(t *testing.T) {
	c := newClient(t, actortest.Options{})
	cmd := c.submit(walkTo("xy:9,5"), "")
	c.LogDown(true)
	began := c.Now()
	first := errand.Submit{Move: errand.Move{Kind: errand.Step, Member: 1, Direction: "east"}, Key: "k"}
	c.wantRefused(first, errand.LogDown) // its own append is the one that fails
	c.wantRefused(errand.Submit{Move: walkTo("xy:1,1")}, errand.LogDown)
	c.wantRefused(errand.Inspect{ID: cmd.ID}, errand.LogDown)
	c.wantRefused(errand.Resync{}, errand.LogDown)
	if !answerTo[bool](c, errand.Halt{Member: 2}) || answerTo[errand.Scene](c, errand.Survey{}).Room == nil {
		t.Error("found no route, or no room")
	}
	if took := c.Now().Sub(began); took > 2*time.Second {
		t.Errorf("that took %v", took)
	}
	c.Wait(2 * time.Second)
	c.LogDown(false)
	c.Wait(2 * time.Second)
	c.wantState(cmd.ID, errand.Finished, events.Cancelled)
	if !answerTo[errand.Command](c, first).Repeat {
		t.Error("the key of the interrupted request was lost")
	}
}

func TestOnlyReadsWorkWhileOff(t *testing.T) {
	c := newClient(t, actortest.Options{})
	c.Command(1, "feature disable movement")
	c.wantRefused(errand.Submit{Move: walkTo("xy:5,5")}, errand.Off)
	c.wantRefused(errand.Preview{Move: walkTo("xy:5,5")}, errand.Off)
	if answerTo[errand.Scene](c, errand.Survey{}).Room.Member(2) == nil {
		t.Error("the survey lacks member 2")
	}
}

func TestSubmittedGatherFinishes(t *testing.T) {
	c := newClient(t, actortest.Options{})
	c.Obey(500 * time.Millisecond)
	cmd := c.submit(errand.Move{Kind: errand.Gather, Members: []bc.MemberNumber{2, 2}, To: "rect:5,5,6,6"}, "")
	c.Wait(10 * time.Second)
	c.wantState(cmd.ID, errand.Finished, events.Completed)
}

func TestAnOrderThatNeverBeginsLeavesAGatherAlone(t *testing.T) {
	for name, then := range map[string]func(client, string){
		"withdrawn": func(c client, id string) { answerTo[errand.Command](c, errand.Withdraw{ID: id}) },
		"rejected":  func(c client, _ string) { c.Position(1, 4, 4) },
	} {
		t.Run(name, func(t *testing.T) {
			c := newClient(t, actortest.Options{})
			c.Obey(time.Second)
			g := c.submit(errand.Move{Kind: errand.Gather, Members: []bc.MemberNumber{2}, To: "xy:9,5"}, "")
			c.Wait(500 * time.Millisecond)
			other := c.submit(errand.Move{Kind: errand.Walk, Member: 2, To: "xy:4,4"}, "")
			c.wantState(other.ID, errand.Queued)
			then(c, other.ID)
			c.Wait(20 * time.Second)
			c.wantState(g.ID, errand.Finished, events.Completed)
		})
	}
}
