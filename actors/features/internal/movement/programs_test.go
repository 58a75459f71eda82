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
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/testkit/moveclient"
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

func answerTo[T any](c client, body moveclient.Call) T {
	c.t.Helper()
	answer, err := moveclient.Do[T](c.t.Context(), c.Actors(), c.by, actortest.Room, body)
	if err != nil {
		c.t.Fatalf("%+v: %v", body, err)
	}
	c.Wait(0)
	return answer
}

func (c client) submit(mv moveclient.Move, key string) moveclient.Command {
	c.t.Helper()
	return answerTo[moveclient.Command](c, moveclient.Submit(mv, key))
}

func (c client) wantRefused(body moveclient.Call, reason string) {
	c.t.Helper()
	answer, err := moveclient.Do[any](c.t.Context(), c.Actors(), c.by, actortest.Room, body)
	if r, ok := errors.AsType[*feature.Refusal](err); !ok || r.Reason != reason {
		c.t.Errorf("%+v: got %+v and %#v, want %s", body, answer, err, reason)
	}
}

func (c client) wantState(id string, state string, endings ...events.StopReason) {
	c.t.Helper()
	got := answerTo[moveclient.Command](c, moveclient.Inspect(id))
	same := func(end events.RouteStopped, want events.StopReason) bool { return end.Reason == want }
	if got.State != state || !slices.EqualFunc(got.Endings, endings, same) {
		c.t.Errorf("got %+v, want %s with %v", got, state, endings)
	}
}

func (c client) routes() int { return len(actortest.Recorded[events.RouteStarted](c.Town)) }

func walkTo(to string) moveclient.Move { return moveclient.Move{Kind: "walk", Member: 2, To: to} }

func TestSubmitIsLoggedAsTheTokens(t *testing.T) {
	c := newClient(t, actortest.Options{})
	c.Obey(500 * time.Millisecond)
	cmd := c.submit(walkTo("xy:5,5"), "my-own-key")
	if cmd.State != "running" || cmd.By != planner {
		t.Errorf("got %+v", cmd)
	}
	c.Wait(2 * time.Second)
	c.wantState(cmd.ID, "finished", events.Completed)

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
	c.wantRefused(moveclient.Submit(walkTo("xy:4,5"), "k"), "key_reused")
	c.wantRefused(moveclient.Submit(walkTo("xy:4,5"), strings.Repeat("k", 255+1)), "mistake")

	other := c
	other.by = "token:other"
	if other.submit(walkTo("xy:3,5"), "k").Repeat {
		t.Error("another asker shares the key")
	}
	c.Stop()
	c.Wait(24 * time.Hour)
	c.Start()
	c.wantRefused(moveclient.Inspect(first.ID), "not_found")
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
			c.Until(5*time.Second, func() bool { return !c.Running() })
			if c.Running() {
				c.CrashAfter(0)
				c.Crash()
			}
			c.Start()
			c.Wait(time.Second)

			for _, cmd := range []moveclient.Command{running, queued} {
				want, endings := "cancelled", []events.StopReason(nil)
				for _, e := range c.Events() {
					if e.Type == "route.stopped" && e.Correlation == cmd.ID {
						ends := actortest.Recorded[events.RouteStopped](c.Town)
						i := slices.IndexFunc(ends, func(end events.RouteStopped) bool { return bytes.Contains(e.Data, []byte(end.Route)) })
						want, endings = "finished", append(endings, ends[i].Reason)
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
			c.wantState(cmd.ID, "finished", test.reason)
		})
	}
}

func TestWithdrawLeavesTheRoute(t *testing.T) {
	c := newClient(t, actortest.Options{})
	running := c.submit(walkTo("xy:5,5"), "")
	replaced := c.submit(walkTo("xy:8,8"), "")
	queued := c.submit(walkTo("xy:9,9"), "")
	c.wantState(replaced.ID, "cancelled")
	c.wantState(queued.ID, "queued")
	c.wantRefused(moveclient.Withdraw(running.ID), "not_queued")
	c.wantRefused(moveclient.Withdraw("none"), "not_found")
	for range 2 {
		if got := answerTo[moveclient.Command](c, moveclient.Withdraw(queued.ID)); got.State != "cancelled" {
			t.Errorf("got %+v", got)
		}
	}
	c.Position(2, 4, 5)
	c.Position(2, 5, 5)
	c.wantState(running.ID, "finished", events.Completed)
}

func TestRejections(t *testing.T) {
	c := newClient(t, actortest.Options{})
	before := len(c.Events())
	for _, mv := range []moveclient.Move{
		{}, walkTo(""), walkTo("here"), walkTo("xy:40,0"), walkTo("dock"),
		{Kind: "teleport", Member: 2, To: "xy:1,1", Via: []string{"xy:2,2"}},
		{Kind: "step", Member: 2, Direction: "up"},
		{Kind: "back", Member: -2},
		{Kind: "follow", Member: 2, Leader: 1, LimitSeconds: 7200},
		{Kind: "gather", Member: 2, To: "xy:1,1"},
		{Kind: "gather", Members: []bc.MemberNumber{}, To: "xy:1,1"},
	} {
		c.wantRefused(moveclient.Submit(mv, "k"), "mistake")
	}
	for _, e := range c.Events()[before:] {
		if e.Type != "command.received" && e.Type != "command.refused" {
			t.Errorf("a malformed move led to %s", e.Type)
		}
	}
	if got := c.submit(walkTo("key:none"), "k"); got.State != "rejected" || got.Rejection.Reason != "not_found" {
		t.Errorf("got %+v", got)
	}
	generation := answerTo[moveclient.Scene](c, moveclient.Call{Name: "move survey"}).MapGeneration
	stale := moveclient.Move{Kind: "route", Member: 2, Tiles: []grid.Point{{X: 3, Y: 5}, {X: 4, Y: 5}}, MapGeneration: generation + 1}
	if r := c.submit(stale, "").Rejection; r == nil || r.ActualMap == nil || *r.ActualMap != generation {
		t.Errorf("got %+v", r)
	}

	c = newClient(t, actortest.Options{Unqualified: true})
	if r := c.submit(walkTo("xy:5,5"), "").Rejection; r == nil || r.Reason != "not_qualified" || c.routes() != 0 {
		t.Errorf("got %+v", r)
	}
}

func TestSurveyAndPreviewLeaveNoTrace(t *testing.T) {
	c := newClient(t, actortest.Options{})
	cmd := c.submit(walkTo("xy:6,5"), "")
	logged, sent := len(c.Events()), len(c.Sent())
	scene := answerTo[moveclient.Scene](c, moveclient.Call{Name: "move survey"})
	if r := scene.Routes; len(r) != 1 || r[0].Command != cmd.ID || r[0].By != planner || !r[0].InFlight || len(r[0].Tiles) != 3 {
		t.Errorf("got %+v", r)
	}
	plan := answerTo[moveclient.Plan](c, moveclient.Preview(moveclient.Move{Kind: "walk", Member: 1, To: "rect:4,0,6,2"}))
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
	scene := answerTo[moveclient.Scene](c, moveclient.Call{Name: "move resync"})
	if packets := c.Sent()[sent:]; len(scene.Routes) != 1 || len(packets) != 1 || packets[0].Event != "AccountQuery" {
		t.Errorf("got %+v, having sent %v", scene, packets)
	}
}

func TestOnlyHaltChangesAnythingWhileTheLogIsDown(t *testing.T) {
	c := newClient(t, actortest.Options{})
	cmd := c.submit(walkTo("xy:9,5"), "")
	c.LogDown(true)
	began := c.Now()
	first := moveclient.Submit(moveclient.Move{Kind: "step", Member: 1, Direction: "east"}, "k")
	c.wantRefused(first, "log_down") // its own append is the one that fails
	c.wantRefused(moveclient.Submit(walkTo("xy:1,1"), ""), "log_down")
	c.wantRefused(moveclient.Inspect(cmd.ID), "log_down")
	c.wantRefused(moveclient.Call{Name: "move resync"}, "log_down")
	if !answerTo[struct{ Moving bool }](c, moveclient.Call{Name: "move halt @2"}).Moving || answerTo[moveclient.Scene](c, moveclient.Call{Name: "move survey"}).MapGeneration == 0 {
		t.Error("found no route, or no room")
	}
	if took := c.Now().Sub(began); took > 2*time.Second {
		t.Errorf("that took %v", took)
	}
	c.Wait(2 * time.Second)
	c.LogDown(false)
	c.Wait(2 * time.Second)
	c.wantState(cmd.ID, "finished", events.Cancelled)
	if !answerTo[moveclient.Command](c, first).Repeat {
		t.Error("the key of the interrupted request was lost")
	}
}

func TestOnlyReadsWorkWhileOff(t *testing.T) {
	c := newClient(t, actortest.Options{})
	c.Command(1, "feature disable movement")
	c.wantRefused(moveclient.Submit(walkTo("xy:5,5"), ""), "feature_off")
	c.wantRefused(moveclient.Preview(walkTo("xy:5,5")), "feature_off")
	if answerTo[moveclient.Scene](c, moveclient.Call{Name: "move survey"}).MapGeneration == 0 {
		t.Error("the survey lacks the map")
	}
}

func TestSubmittedGatherFinishes(t *testing.T) {
	c := newClient(t, actortest.Options{})
	c.Obey(500 * time.Millisecond)
	cmd := c.submit(moveclient.Move{Kind: "gather", Members: []bc.MemberNumber{2, 2}, To: "rect:5,5,6,6"}, "")
	c.Wait(10 * time.Second)
	c.wantState(cmd.ID, "finished", events.Completed)
}

func TestAnOrderThatNeverBeginsLeavesAGatherAlone(t *testing.T) {
	for name, then := range map[string]func(client, string){
		"withdrawn": func(c client, id string) { answerTo[moveclient.Command](c, moveclient.Withdraw(id)) },
		"rejected":  func(c client, _ string) { c.Position(1, 4, 4) },
	} {
		t.Run(name, func(t *testing.T) {
			c := newClient(t, actortest.Options{})
			c.Obey(time.Second)
			g := c.submit(moveclient.Move{Kind: "gather", Members: []bc.MemberNumber{2}, To: "xy:9,5"}, "")
			c.Wait(500 * time.Millisecond)
			other := c.submit(moveclient.Move{Kind: "walk", Member: 2, To: "xy:4,4"}, "")
			c.wantState(other.ID, "queued")
			then(c, other.ID)
			c.Wait(20 * time.Second)
			c.wantState(g.ID, "finished", events.Completed)
		})
	}
}
