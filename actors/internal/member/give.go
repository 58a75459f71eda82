package member

import (
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// This file is the other actors' side of an order. An actor that has taken an order always
// answers it, even after a panic. So a time limit is needed only for a message that is lost
// with the very turn that panics.

const (
	// askTime bounds the wait for an answer that is given at once.
	askTime = 5 * time.Second
	// awaitTime is how long to wait before asking after an order by its Ref.
	awaitTime = 10 * time.Second
	// verdictTime is when an order without a Ref counts as lost, if nothing was heard of it.
	verdictTime = 2 * time.Minute
)

var (
	errInterrupted = feature.Refuse(feature.Restarted, "The order was interrupted before it began.")
	errLost        = feature.Refuse(feature.Restarted, "I lost track of that command. !map status shows what is under way.")
)

// promises are the replies that a member's actor owes. They outlive its panics.
type promises struct {
	// verdict answers the latest order that had to wait, and end reports the end of the latest route.
	verdict, end runtime.Reply
}

func (m *core) promise(slot *runtime.Reply, r runtime.Reply) {
	was := *slot
	m.sh.OnUndo(func() { *slot = was })
	*slot = r
}

// A giving tracks an order, in the actor that gave it.
type giving struct {
	Order
	sh     *runtime.Scope
	room   *runtime.Ref
	then   func(events.RouteStopped, error)
	silent runtime.Timer // runs until the member's actor is first heard from
	route  string
	over   bool
}

// Give sends an order through the room's actor, as [feature.Mover.Move] describes.
func Give(sh *runtime.Scope, room *runtime.Ref, o Order, then func(events.RouteStopped, error)) {
	g := &giving{Order: o, sh: sh, room: room, then: then}
	g.Reply = sh.Expect(0, func(answer any) {
		switch answer := answer.(type) {
		case string:
			g.route = answer
			g.reach(feature.RouteBegun)
		case error:
			g.finish(events.RouteStopped{}, answer)
		}
	})
	g.queued = sh.Expect(0, func(any) { g.reach(feature.OrderQueued) })
	g.written = sh.Expect(0, func(any) { g.reach(feature.StepSent) })
	g.ended = sh.Expect(0, func(answer any) {
		end, _ := answer.(events.RouteStopped)
		g.finish(end, nil)
	})
	g.listen()
	sh.Send(room, g.Order)
}

func (g *giving) listen() {
	if g.Ref == "" {
		g.silent.Set(g.sh, verdictTime, func() {
			if g.sh.Env.LogDown.Load() { // the verdict waits for the log
				g.listen()
			} else {
				g.finish(events.RouteStopped{}, errLost)
			}
		})
		return
	}
	g.silent.Set(g.sh, awaitTime, func() {
		AwaitEnd(g.sh, g.room, g.Member, g.Ref, func(end events.RouteStopped) {
			if end.Reason == "" {
				g.finish(events.RouteStopped{}, errInterrupted)
			}
		})
	})
}

func (g *giving) reach(stage feature.Stage) {
	g.silent.Stop()
	if !g.over && g.Progress != nil {
		g.Progress(stage, g.route)
	}
}

func (g *giving) finish(end events.RouteStopped, err error) {
	if g.over {
		return
	}
	g.over = true
	g.silent.Stop()
	for _, r := range []runtime.Reply{g.Reply, g.queued, g.written, g.ended} {
		g.sh.Answer(r, nil) // or the runtime would wait for it for ever
	}
	g.then(end, err)
}

// AwaitEnd hands then what became of the order called ref. It asks again now and
// then, since an actor that panics forgets the question.
func AwaitEnd(sh *runtime.Scope, room *runtime.Ref, n bc.MemberNumber, ref string, then func(events.RouteStopped)) {
	sh.Send(room, Await{Member: n, Ref: ref, Reply: sh.Expect(awaitTime, func(answer any) {
		ending, answered := answer.(Ending)
		if !answered {
			AwaitEnd(sh, room, n, ref, then)
			return
		}
		end := ending.Stopped
		end.Member, end.Reason, end.Delivery = n, ending.Reason, ending.Delivery
		then(end)
	})})
}

// Expect returns the Reply for a message that is answered at once, with a T or an error.
func Expect[T any](sh *runtime.Scope, then func(T, error)) runtime.Reply {
	return sh.Expect(askTime, func(answer any) {
		result, ok := answer.(T)
		err, _ := answer.(error)
		if !ok && err == nil {
			err = errLost
		}
		then(result, err)
	})
}

// Stake makes a claim on member n, as [feature.Mover.Claim] describes.
func Stake(sh *runtime.Scope, room *runtime.Ref, n bc.MemberNumber, then func(error), lost func(events.StopReason)) *Claim {
	c := &Claim{member: n, sh: sh, room: room}
	c.reply = Expect(sh, func(_ bool, err error) { then(err) })
	c.lost = sh.Expect(0, func(answer any) {
		if why, ok := answer.(events.StopReason); ok {
			lost(why)
		}
	})
	sh.Send(room, c)
	return c
}

// Announce implements [feature.Claim].
func (c *Claim) Announce(text feature.Text) { c.sh.Send(c.room, warning{c.member, text}) }

// Release implements [feature.Claim].
func (c *Claim) Release() {
	c.sh.Send(c.room, unclaim{c})
	c.sh.Answer(c.lost, nil) // or the runtime would wait for it for ever
}
