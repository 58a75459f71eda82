package connection

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// maxQueueTime is how long an action may wait to be written. After that, the
// decision behind it is stale.
const maxQueueTime = 30 * time.Second

// logPatience is how long a safeguard waits for its request to be durable. Going by
// time also covers a log that hangs, and so is not yet known to be down.
const logPatience = 500 * time.Millisecond

// resume continues the pump behind the syncs that were in the mailbox.
type resume struct{}

// pair notes one of a ticket's Submit and Release, which come in either order.
func (c *core) pair(t *runtime.Ticket) {
	if _, ok := c.unpaired[t]; ok {
		delete(c.unpaired, t)
	} else {
		c.unpaired[t] = c.sh.Now()
	}
}

func (c *core) submit(t *runtime.Ticket) {
	c.pair(t)
	c.enqueue(t)
	c.explainWait(t)
	if t.Path.Safeguard {
		c.sh.After(logPatience, c.pump)
	}
}

// awaitsLog reports whether t is held back because its request is not yet durable.
func (c *core) awaitsLog(t *runtime.Ticket) bool {
	since, held := c.unpaired[t]
	return held && (!t.Path.Safeguard || c.sh.Now().Sub(since) < logPatience)
}

func (c *core) enqueue(t *runtime.Ticket) {
	if c.link == nil || c.room == nil && t.Class != control {
		c.fail(t, feature.Disconnected, nil)
		return
	}
	e := c.queue.push(t)
	if e == nil {
		c.fail(t, feature.QueueFull, nil)
		return
	}
	e.expiry.Set(c.sh, maxQueueTime, func() {
		c.cancel(runtime.Cancel{Ticket: t, Reason: feature.Expired, OnlyUnsent: true})
		c.pump()
	})
}

// ready reports whether t's request is durable, its target listens, and nothing
// that it excludes is awaited.
func (c *core) ready(t *runtime.Ticket) bool {
	if c.awaitsLog(t) || c.loading[t.Target] != nil {
		return false
	}
	if c.joining != "" && t.Class != control {
		return false // it might arrive in the wrong room
	}
	return t.Exclusive == "" || !slices.ContainsFunc(c.waits, func(w *wait) bool { return w.Exclusive == t.Exclusive })
}

// pump writes as many packets as the rate limiter allows. It first waits for the syncs that have
// already been read to be applied, so that each packet is built from the newest room.
func (c *core) pump() {
	switch {
	case c.yielded:
	case c.link != nil && c.queue.length > 0 && c.link.posted.Load() > c.link.folded:
		c.yielded = true
		c.sh.Send(c.sh.Self(), resume{})
	default:
		c.pumpNow()
	}
}

func (c *core) pumpNow() {
	for c.link != nil && c.queue.length > 0 {
		now := c.sh.Now()
		t, wait := c.queue.next(now, c.ready)
		if t != nil {
			wait = c.limiter.Delay(now)
		}
		if wait > 0 {
			c.pumpTimer.Set(c.sh, wait, c.pump)
		}
		if t == nil || wait > 0 {
			break
		}
		c.queue.remove(t)
		c.write(t)
	}
	c.Gauges.Queued.Store(int64(c.queue.length))
	c.continueLeaving()
}

func (c *core) write(t *runtime.Ticket) {
	if c.misplaced(t) {
		c.fail(t, feature.Disconnected, nil)
		return
	}
	if c.repeats(t) {
		c.finish(t, feature.Outcome{Status: events.AlreadySatisfied}, nil)
		return
	}
	whole, riders := c.share(t)
	request, packet, err := c.prepare(whole)
	var refusal *feature.Refusal
	switch {
	case errors.Is(err, feature.ErrAlreadySatisfied):
		c.finish(t, feature.Outcome{Status: events.AlreadySatisfied}, nil)
		return
	case errors.As(err, &refusal):
		c.fail(t, refusal.Reason, err)
		return
	case err != nil:
		c.fail(t, feature.Unsendable, err)
		return
	}

	// The mark is taken first: an answer may be read before Send returns.
	mark, watch := c.link.read.Load(), c.summon(t)
	if err := c.link.conn.Send(packet); err != nil {
		watch.End()
		c.fail(t, sendFailure(err), err)
		return
	}
	t.Path.Written.Answer(true)
	now := c.sh.Now()
	c.limiter.Sent(now)
	c.noteTold(t)
	c.queue.served(t, now)
	pinged := c.pings.wrote(request)
	if next := c.room.Wrote(request); next != c.room {
		if _, moves := request.(bc.ChatRoomCharacterMapDataUpdate); moves && t.Path.Witnessed {
			c.chosen = nil // a route has taken over
		}
		c.friends = next.Friends
		c.publish(nil, next)
	}

	sent := coreevent.ActionDispatched{Action: t.ID, Packet: packet.Event, Epoch: c.epoch, Seq: mark}
	if t.Path.Via != nil {
		sent.Writer = c.self
	}
	if watch != nil {
		sent.Witness, sent.Epoch, sent.Seq = watch.Witness, watch.Epoch, watch.Seq
	}
	switch {
	case t.Match == nil:
		c.finish(t, feature.Outcome{Status: events.DispatchedUnconfirmed, Sent: true}, nil, sent)
	case t.Path.Witnessed && watch == nil:
		c.finish(t, feature.Outcome{Status: events.DispatchedUnconfirmed, Reason: noWitness, Sent: true}, nil, sent)
	default:
		runtime.Report{Ticket: t, Events: []events.Data{sent}}.Send(c.Room)
		c.await(&wait{Ticket: t, mark: mark, watch: watch, pinged: pinged, written: now})
	}
	c.finishRiders(riders, sent)
}

func (c *core) prepare(t *runtime.Ticket) (request bc.Request, packet bc.Packet, err error) {
	defer c.contain(t, &err)
	if request, err = t.Prepare(c.room); err == nil {
		packet, err = bc.Encode(request)
	}
	return request, packet, err
}

// contain turns a panic in an owner's function into an error of its action alone.
func (c *core) contain(t *runtime.Ticket, err *error) {
	if failure := recover(); failure != nil {
		c.logger.Error("an action panicked", "kind", t.Kind, "panic", failure, "stack", string(debug.Stack()))
		*err = fmt.Errorf("panic: %v", failure)
	}
}

func (c *core) fail(t *runtime.Ticket, reason string, err error) {
	c.finish(t, feature.Outcome{Status: events.Failed, Reason: reason, Err: err}, nil)
}

// finish gives t its outcome, after any earlier stages.
func (c *core) finish(t *runtime.Ticket, o feature.Outcome, proof *events.Evidence, earlier ...events.Data) {
	end := coreevent.ActionFinished{Action: t.ID, Status: o.Status, Reason: o.Reason, Evidence: proof}
	runtime.Report{Ticket: t, Events: append(earlier, end), Outcome: &o}.Send(c.Room)
}

func (c *core) cancel(msg runtime.Cancel) {
	if c.queue.remove(msg.Ticket) {
		c.fail(msg.Ticket, msg.Reason, nil)
		return
	}
	i := slices.IndexFunc(c.waits, func(w *wait) bool { return w.Ticket == msg.Ticket })
	if i >= 0 && !msg.OnlyUnsent && !c.waits[i].over {
		c.giveUp(c.waits[i], msg.Reason)
	}
}

// endAll ends every action, queued or awaited.
func (c *core) endAll(reason string) {
	for _, w := range slices.Clone(c.waits) {
		if !w.over {
			c.giveUp(w, reason)
		}
		c.forget(w)
	}
	for _, t := range c.queue.all() {
		c.queue.remove(t)
		c.fail(t, reason, nil)
	}
	c.pings = pings{}
	c.pumpTimer.Stop()
	c.Gauges.Queued.Store(0)
}
