package games

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/script"
	"github.com/veratown-bot/veratown/bc"
)

// unknownOutcome is the reason that a script gets for a command which a crash has cut short.
const unknownOutcome = "unknown"

// logDown is the reason for a command that was not begun, since the log can't be written.
const logDown = "log_down"

// reasonOf returns why a command has failed, or "".
func reasonOf(err error) string {
	if refusal, refused := errors.AsType[*feature.Refusal](err); refused {
		return refusal.Reason
	} else if err != nil {
		return "failed"
	}
	return ""
}

// An outbox holds a game's commands, oldest first, from their call's commit to their end.
type outbox struct{ orders []*order }

type order struct {
	Order
	arguments
	cause feature.Cause
	// running is set while it is given, and tries counts how often it has been.
	running bool
	tries   int
}

// arguments are the part of an order that is sealed.
type arguments struct {
	Values map[string]any `json:"values"`
	// Member, unless 0, is the one whom it is about, and whose other commands it waits for.
	Member bc.MemberNumber `json:"member,omitempty"`
	// Secret keeps whom it tells out of the log.
	Secret bool `json:"secret,omitempty"`
	// Urgent is set for one such as "map cancel", which would be useless behind the command that it is to end.
	Urgent bool `json:"urgent,omitempty"`
}

// earlier sums up the commands that come before one in the outbox.
type earlier struct {
	lanes map[bc.MemberNumber]bool
	// tell and say are set if there is such a message, and waitingSay if that has not been given.
	tell, say, waitingSay bool
}

func (e *earlier) add(o *order) {
	if e.lanes == nil {
		e.lanes = map[bc.MemberNumber]bool{}
	}
	e.lanes[o.lane()] = true
	e.tell = e.tell || o.Command == "tell"
	e.say = e.say || o.Command == "say"
	e.waitingSay = e.waitingSay || o.Command == "say" && o.Waits
}

// holdUp reports whether o has to wait. A "say" is for every member, so it takes turns with each
// "tell". Those that have been given keep their order in the send queue.
func (e *earlier) holdUp(o *order) bool {
	if o.Command == "say" {
		return e.tell || e.waitingSay
	}
	return o.Command == "tell" && e.say || o.Member != 0 && !o.Urgent && (e.lanes[o.lane()] || e.lanes[sealedLane])
}

// plan says which of a call's commands have to wait, and returns them as they are logged.
func (r *runner) plan(t *turn) (logged []Order) {
	var before earlier
	if t.call != onStop {
		for _, o := range r.orders {
			before.add(o)
		}
	}
	size := evenSize(t.orders)
	for _, o := range t.orders {
		o.Waits = before.holdUp(o) || r.ctx.Room() == nil
		before.add(o)
		if o.Waits || o.Repeatable || o.Watched {
			o.Args = r.seal(encode(o.arguments), size)
		}
		logged = append(logged, o.Order)
	}
	return logged
}

// take gives the commands of a call that has just been committed.
func (r *runner) take(t *turn, cause feature.Cause) {
	if t.call == onStop {
		r.dropOrders()
	}
	for _, o := range t.orders {
		o.cause = cause
		r.orders = append(r.orders, o)
	}
	r.work()
}

// dropOrders forgets the commands of a game that has stopped, and their results.
func (r *runner) dropOrders() {
	r.orders, r.mail = nil, slices.DeleteFunc(r.mail, func(o occasion) bool { return o.done != 0 })
}

// resume takes up what the last run has left in the outbox.
func (r *runner) resume() {
	r.ctx.Under(r.own(), func() {
		for _, e := range slices.Clone(r.record().Outbox) {
			o := &order{Order: e.Order, cause: r.own()}
			text, err := r.ctx.Open(e.Args)
			readable := err == nil && json.Unmarshal(text, &o.arguments) == nil
			switch {
			case e.Ended:
				r.mail = append(r.mail, r.resultOf(o, e.Reason))
			case (e.Waits || e.Repeatable) && readable:
				r.orders = append(r.orders, o)
			default:
				r.finish(o, unknownOutcome)
			}
		}
	})
}

// give begins each command that no earlier one holds up.
func (r *runner) give() {
	var before earlier
	for _, o := range r.orders {
		if !o.running && (!o.Waits || !before.holdUp(o)) {
			r.begin(o)
		}
		before.add(o)
	}
}

func (r *runner) begin(o *order) {
	cause := o.cause
	if o.Waits || cause.Causation == "" { // after a restart, only this event leads back to its call
		r.ctx.Under(cause, func() { cause = r.ctx.Record(Gave{r.key, o.ID}) })
	}
	o.Waits, o.running, o.tries = false, true, o.tries+1
	cause.By, cause.Sealed = r.own().By, o.Secret
	r.ctx.Under(cause, func() {
		r.ctx.Run(o.Command, o.Values, func(_ json.RawMessage, err error) {
			r.ended(o, err)
			r.work()
		})
	})
}

func (r *runner) ended(o *order, err error) {
	const maxTries = 5
	reason := reasonOf(err)
	o.running = false
	cutOff := reason == feature.Disconnected || reason == feature.Restarted
	if (reason == logDown || cutOff && o.Repeatable) && o.tries < maxTries {
		return
	}
	r.orders = slices.DeleteFunc(r.orders, func(other *order) bool { return other == o })
	if err != nil {
		r.keepLine(script.CommandFailed, o.Command, err.Error())
	}
	if reason == feature.QueueFull || reason == feature.Expired {
		r.report("One of its commands, %s, was dropped, as I had too much to send.", o.Command)
	}
	r.finish(o, reason)
}

// finish records a command's end if the log has it as open, and lets the script know if it wants to.
func (r *runner) finish(o *order, reason string) {
	if r.record().find(o.ID) < 0 {
		return
	}
	cause := r.ctx.Record(Finished{r.key, o.ID, reason})
	if o.Watched {
		r.ctx.Under(cause, func() { r.mail = append(r.mail, r.resultOf(o, reason)) })
	}
}

func (r *runner) resultOf(o *order, reason string) occasion {
	event := map[string]any{"id": o.ID, "command": o.Command, "member": nil, "ok": reason == "", "reason": nil}
	if o.Member != 0 {
		event["member"] = o.Member
	}
	if reason != "" {
		event["reason"] = reason
	}
	result := occasion{call: onDone, event: event, done: o.ID, cause: r.ctx.Cause(), at: r.ctx.Now()}
	if r.rounds.add(result.cause, 0, result.at) > maxResults {
		result.fault = faultf(runaway, "on.done keeps giving commands, over %d from one cause", maxResults)
	}
	return result
}
