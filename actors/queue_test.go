package actors_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// A puppet is a feature that does whatever a test hands it.
type puppet struct {
	todo     func(feature.Context)
	outcomes map[string]feature.Outcome
	count    *puppetCount
}

type counted struct {
	Pad string `json:"pad,omitempty"`
}

func (counted) EventType() string { return "x-puppet.counted" }
func (counted) Describe() string  { return "Counted one." }

type puppetCount struct{ N int }

func (s *puppetCount) Evolve(events.Data) { s.N++ }

func (p *puppet) features() []func() feature.Feature {
	p.outcomes = map[string]feature.Outcome{}
	return []func() feature.Feature{func() feature.Feature {
		state := &puppetCount{}
		return feature.Feature{
			Name: "x-puppet", Events: []events.Data{counted{}}, State: state,
			Start: func(feature.Context) error {
				p.count = state
				return nil
			},
			Observe: func(ctx feature.Context, _ bc.Observation) {
				if todo := p.todo; todo != nil {
					p.todo = nil
					todo(ctx)
				}
			},
		}
	}}
}

// newPuppetTown returns a town whose packet limit is unused.
func newPuppetTown(t *testing.T, opts actortest.Options) (*actortest.Town, *puppet) {
	p := &puppet{}
	opts.Features = p.features()
	tn := actortest.New(t, opts)
	tn.Wait(2 * time.Second)
	return tn, p
}

// run has the feature call f, and lets no time pass. It leaves the town paused.
func (p *puppet) run(tn *actortest.Town, f func(feature.Context)) {
	p.todo = f
	tn.Pause(true)
	tn.Sync("ServerMessage", "go on")
	tn.Wait(0)
}

// do starts an action, and keeps its outcome under its summary.
func (p *puppet) do(ctx feature.Context, a feature.Action) (cancel func()) {
	return ctx.Do(a, func(o feature.Outcome) {
		if _, twice := p.outcomes[a.Summary]; twice {
			panic("a second outcome for " + a.Summary)
		}
		p.outcomes[a.Summary] = o
	})
}

// fill queues n notes, named prefix0 and so on.
func (p *puppet) fill(ctx feature.Context, prefix string, class feature.Class, lane bc.MemberNumber, n int) {
	for i := range n {
		p.do(ctx, noteAction(fmt.Sprint(prefix, i), class, lane))
	}
}

func (p *puppet) want(t *testing.T, name string, status events.Status, reason string, sent bool) {
	t.Helper()
	if o := p.outcomes[name]; o.Status != status || o.Reason != reason || o.Sent != sent {
		t.Errorf("%s ended %q %q, sent: %v; want %q %q, sent: %v", name, o.Status, o.Reason, o.Sent, status, reason, sent)
	}
}

// noteAction returns an action whose packet holds its name.
func noteAction(name string, class feature.Class, lane bc.MemberNumber) feature.Action {
	return feature.Action{Kind: "note", Summary: name, Class: class, Target: lane, Prepare: func(*bc.Room) (bc.Request, error) {
		return bc.ChatRoomChat{Type: bc.Status, Content: name}, nil
	}}
}

// awaitedNote is a note that the chat line "done" confirms.
func awaitedNote(name string) feature.Action {
	a := noteAction(name, feature.Prompt, 0)
	a.Match = func(o bc.Observation) feature.Verdict {
		if m, ok := o.Sync.(bc.ChatRoomMessage); ok && m.Content == "done" {
			return feature.Verdict{Status: events.Observed}
		}
		return feature.Verdict{}
	}
	return a
}

// notesSent returns the names of the notes that were written, in order.
func notesSent(tn *actortest.Town) []string {
	var names []string
	for _, s := range tn.Sent() {
		if gjson.GetBytes(s.Payload, "Type").Str == string(bc.Status) {
			names = append(names, gjson.GetBytes(s.Payload, "Content").Str)
		}
	}
	return names
}

// queueBehindFullWindow runs f once the limit is used up, and returns the order
// in which its notes are then written.
func queueBehindFullWindow(t *testing.T, f func(*puppet, feature.Context)) []string {
	tn, p := newPuppetTown(t, actortest.Options{})
	p.run(tn, func(ctx feature.Context) { p.fill(ctx, "first", feature.Prompt, 0, 14) })
	p.run(tn, func(ctx feature.Context) { f(p, ctx) })
	tn.Wait(20 * time.Second)
	return notesSent(tn)[14:]
}

func TestQueueServesClassesInOrder(t *testing.T) {
	got := queueBehindFullWindow(t, func(p *puppet, ctx feature.Context) {
		p.fill(ctx, "bulk", feature.Bulk, 2, 2)
		p.fill(ctx, "step", feature.Step, 2, 2)
		p.fill(ctx, "reply", feature.Prompt, 2, 2)
	})
	if want := "reply0 reply1 step0 step1 bulk0 bulk1"; strings.Join(got, " ") != want {
		t.Errorf("sent %v, want %s", got, want)
	}
}

func TestQueueStarvesNoClass(t *testing.T) {
	got := queueBehindFullWindow(t, func(p *puppet, ctx feature.Context) {
		p.fill(ctx, "reply", feature.Prompt, 0, 60)
		p.fill(ctx, "step", feature.Step, 0, 60)
		p.fill(ctx, "bulk", feature.Bulk, 0, 60)
	})
	for i := range 50 {
		for _, class := range []string{"reply", "step", "bulk"} {
			if window := got[i : i+10]; !strings.Contains(strings.Join(window, " "), class) {
				t.Fatalf("no %s among %v", class, window)
			}
		}
	}
}

func TestQueueHasMembersTakeTurns(t *testing.T) {
	got := queueBehindFullWindow(t, func(p *puppet, ctx feature.Context) {
		p.fill(ctx, "a", feature.Step, 2, 3)
		p.fill(ctx, "b", feature.Step, 3, 1)
		p.fill(ctx, "c", feature.Step, 4, 2)
	})
	if want := "a0 b0 c0 a1 c1 a2"; strings.Join(got, " ") != want {
		t.Errorf("sent %v, want %s", got, want)
	}
}

func TestAnUpdateOfTheRoomWaitsForNoBacklogOfChat(t *testing.T) {
	tn, p := newPuppetTown(t, actortest.Options{})
	var status events.Status
	p.run(tn, func(ctx feature.Context) {
		p.fill(ctx, "chat", feature.Prompt, 0, 400)
		if _, err := ctx.SetObject(grid.Point{X: 3, Y: 3}, "4012", func(o feature.Outcome) { status = o.Status }); err != nil {
			t.Error(err)
		}
	})
	tn.Wait(3 * time.Second)
	if !slices.ContainsFunc(tn.Sent(), func(s actortest.Sent) bool { return s.Event == "ChatRoomAdmin" }) {
		t.Errorf("the update has not been written, and has the status %q", status)
	}
}

func TestFlooderDelaysNobody(t *testing.T) {
	tn := actortest.New(t, actortest.Options{})
	tn.Join(1, 1, 1)
	tn.Join(2, 2, 2)
	tn.Wait(2 * time.Second)
	tn.Pause(true)
	for round := range 20 {
		for range 15 {
			tn.Command(2, "map status")
			tn.Wait(30 * time.Millisecond)
		}
		tn.Command(1, "map status")
		tn.Wait(0)
		if len(tn.Replies(1)) != 1 {
			t.Fatalf("in round %d the admin had to wait", round)
		}
	}
}

func TestQueueIsBoundedInLengthAndTime(t *testing.T) {
	tn, p := newPuppetTown(t, actortest.Options{})
	p.run(tn, func(ctx feature.Context) {
		p.fill(ctx, "own", feature.Step, 2, 100)
		p.fill(ctx, "bulk", feature.Bulk, 0, 400)
	})
	p.want(t, "own99", events.Failed, feature.QueueFull, false)
	tn.Wait(30 * time.Second)
	p.want(t, "bulk0", events.DispatchedUnconfirmed, "", true)
	p.want(t, "bulk399", events.Failed, feature.Expired, false)
	if len(p.outcomes) != 500 {
		t.Errorf("%d of 500 actions have an outcome", len(p.outcomes))
	}
}

func TestCancelBeforeAndAfterTheWrite(t *testing.T) {
	tn, p := newPuppetTown(t, actortest.Options{})
	var early, late func()
	p.run(tn, func(ctx feature.Context) {
		late = p.do(ctx, awaitedNote("late"))
		p.fill(ctx, "filler", feature.Prompt, 0, 13)
		early = p.do(ctx, awaitedNote("early"))
	})
	p.run(tn, func(feature.Context) { early(); late(); late() })
	tn.Say(2, bc.Chat, "done")
	tn.Wait(10 * time.Second)
	p.want(t, "early", events.Failed, feature.Cancelled, false)
	p.want(t, "late", events.TimedOutUnobserved, feature.Cancelled, true)
	if slices.Contains(notesSent(tn), "early") {
		t.Error("a cancelled action was sent")
	}
}

func TestTimeOutRunsFromTheWrite(t *testing.T) {
	tn, p := newPuppetTown(t, actortest.Options{})
	p.run(tn, func(ctx feature.Context) {
		p.fill(ctx, "filler", feature.Prompt, 0, 84)
		p.do(ctx, awaitedNote("last"))
	})
	tn.Say(2, bc.Chat, "done") // long before the write
	tn.Wait(15 * time.Second)
	p.want(t, "last", events.TimedOutUnobserved, feature.TimedOut, true)
	if waited := p.outcomes["last"].Waited; waited != 5*time.Second {
		t.Errorf("waited %v", waited)
	}
}

func TestSyncReadBeforeTheWriteIsNoEvidence(t *testing.T) {
	tn, p := newPuppetTown(t, actortest.Options{})
	a := awaitedNote("note")
	prepare := a.Prepare
	a.Prepare = func(room *bc.Room) (bc.Request, error) {
		tn.Say(2, bc.Chat, "done") // read now, and folded only after the write
		return prepare(room)
	}
	p.run(tn, func(ctx feature.Context) { p.do(ctx, a) })
	tn.Wait(time.Second)
	if len(p.outcomes) > 0 {
		t.Fatalf("a stale sync decided: %v", p.outcomes)
	}
	tn.Say(2, bc.Chat, "done")
	tn.Wait(0)
	p.want(t, "note", events.Observed, "", true)
}

func TestExclusiveActionsWaitForEachOther(t *testing.T) {
	tn, p := newPuppetTown(t, actortest.Options{})
	p.run(tn, func(ctx feature.Context) {
		for _, name := range []string{"one", "two"} {
			a := awaitedNote(name)
			a.Exclusive = "done"
			p.do(ctx, a)
		}
	})
	tn.Say(2, bc.Chat, "done")
	tn.Wait(6 * time.Second)
	p.want(t, "one", events.Observed, "", true)
	p.want(t, "two", events.TimedOutUnobserved, feature.TimedOut, true)
}

func TestPanicInPrepareOrMatchEndsThatActionAlone(t *testing.T) {
	tn, p := newPuppetTown(t, actortest.Options{})
	tn.AllowPanics()
	badPrepare, badMatch := awaitedNote("prepare"), awaitedNote("match")
	badPrepare.Prepare = func(*bc.Room) (bc.Request, error) { panic("no packet") }
	badMatch.Match = func(bc.Observation) feature.Verdict { panic("no verdict") }
	p.run(tn, func(ctx feature.Context) {
		p.do(ctx, badPrepare)
		p.do(ctx, badMatch)
		p.do(ctx, awaitedNote("good"))
	})
	tn.Say(2, bc.Chat, "done")
	tn.Wait(0)
	p.want(t, "prepare", events.Failed, feature.Unsendable, false)
	p.want(t, "match", events.TimedOutUnobserved, feature.Restarted, true)
	p.want(t, "good", events.Observed, "", true)
	wantLosses(t, tn)
}

func TestOutcomeNeverOvertakesItsSync(t *testing.T) {
	for seed := range uint64(8) {
		tn, p := newPuppetTown(t, actortest.Options{Seed: seed})
		sawJoin := false
		p.run(tn, func(ctx feature.Context) {
			ctx.Do(awaitedNote("note"), func(feature.Outcome) { sawJoin = ctx.Room().Member(2) != nil })
		})
		tn.Panic("room/")
		tn.Sync("ServerMessage", "this one is lost")
		tn.Enter(2)
		tn.Say(2, bc.Chat, "done")
		tn.Wait(0)
		if !sawJoin {
			t.Fatalf("seed %d: the outcome came before an earlier sync", seed)
		}
	}
}

func TestDropTakesTheQueueWithIt(t *testing.T) {
	tn, p := newPuppetTown(t, actortest.Options{})
	p.run(tn, func(ctx feature.Context) {
		p.do(ctx, awaitedNote("awaited"))
		p.fill(ctx, "note", feature.Prompt, 0, 43)
	})
	before := len(tn.Sent())
	tn.Drop()
	tn.Wait(15 * time.Second)
	p.want(t, "awaited", events.TimedOutUnobserved, feature.Disconnected, true)
	p.want(t, "note42", events.Failed, feature.Disconnected, false)
	if after := tn.Sent()[before:]; len(notesSent(tn)) != 14 || after[0].Event != "AccountLogin" || after[1].Event != "ChatRoomJoin" {
		t.Errorf("after the drop came %v", after)
	}
}

func TestQueuedUpdateKeepsAnAdminsBan(t *testing.T) {
	p := &puppet{}
	w := newWorld(t, worldPlan{town: actortest.Options{Features: p.features()}})
	admin, guest := w.visitor("Ann"), w.visitor("Bea")
	p.todo = func(ctx feature.Context) {
		p.fill(ctx, "reply", feature.Prompt, 0, 60)
		p.do(ctx, feature.Action{Kind: "update", Summary: "update", Prepare: func(room *bc.Room) (bc.Request, error) {
			s := room.Settings
			s.Description = "new"
			return bc.ChatRoomAdmin{Action: "Update", Room: &s}, nil
		}})
	}
	w.do(admin.Type("hello"))
	w.do(admin.Ban(guest.Number()))
	if _, sent := p.outcomes["update"]; sent || p.todo != nil {
		t.Fatal("the update is not waiting")
	}
	w.Wait(10 * time.Second)
	if room := w.room(actortest.Room); !slices.Contains(room.Ban, guest.Number()) || gjson.GetBytes(room.Properties, "Description").Str != "new" {
		t.Errorf("the room is %.300s", room.Properties)
	}
}

func TestStallUnderFullLoadNeverDisconnects(t *testing.T) {
	p := &puppet{}
	w := newWorld(t, worldPlan{town: actortest.Options{Features: p.features()}})
	admin := w.visitor("Ann")
	for round := range 15 {
		p.todo = func(ctx feature.Context) { p.fill(ctx, fmt.Sprint(round, "-"), feature.Prompt, 0, 45) }
		w.do(admin.Type("go"))
		w.Wait(time.Duration(round) * 160 * time.Millisecond)
		w.server.Stall(simBot, 600*time.Millisecond)
		w.Wait(4*time.Second - time.Duration(round)*160*time.Millisecond)
	}
	w.Wait(5 * time.Second)
	if n := len(notesSent(w.Town)); n != 15*45 || w.server.RateLimited() > 0 {
		t.Errorf("sent %d packets, and was disconnected %d times", n, w.server.RateLimited())
	}
}
