package travel

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// Why a journey ends early.
var (
	errLeft         = feature.Refuse(string(events.TargetLeft), "You left the room.")
	errDisconnected = feature.Refuse(string(events.Disconnected), "I lost my connection.")
	errReplaced     = feature.Refuse(string(events.Replaced), "An admin's order took over.")
	errCancelled    = feature.Refuse(string(events.Cancelled), "It was cancelled.")
	errRestarted    = feature.Refuse(string(events.Restarted), "I had to restart.")
	errChanged      = feature.Refuse("changed", "The destination has changed.")
)

var stops = map[events.StopReason]error{
	events.TargetLeft:        errLeft,
	events.Disconnected:      errDisconnected,
	events.Replaced:          errReplaced,
	events.Cancelled:         errCancelled,
	events.Obstructed:        feature.Refuse(string(events.Obstructed), "The way is blocked."),
	events.MapChanged:        feature.Refuse(string(events.MapChanged), "The map changed."),
	events.PositionCorrected: feature.Refuse(string(events.PositionCorrected), "Your client reported another tile."),
	events.TimedOut:          feature.Refuse(string(events.TimedOut), "The move was not confirmed in time."),
	events.Unauthorized:      feature.Refuse(string(events.Unauthorized), "I am no longer a room admin."),
}

func whyStopped(reason events.StopReason) error { return cmp.Or(stops[reason], errRestarted) }

func reasonOf(err error) string {
	if refusal, ok := errors.AsType[*feature.Refusal](err); ok {
		return refusal.Reason
	}
	return "failed"
}

// A journey is one member's way, from the command to its last leg. It holds a
// claim on the member throughout, and so hears of every other order and halt.
type journey struct {
	*travel
	ctx    feature.Context
	member bc.MemberNumber
	done   answer
	claim  feature.Claim
	epoch  uint64
	// legs are those that are left, the one under way first.
	legs way
	// cancelCast is set while the first leg is being cast.
	cancelCast func()
	// broken says why no further leg may begin.
	broken error
}

// An answer ends a member's command.
type answer = func(feature.Text, error)

func (t *travel) setOut(ctx feature.Context, n bc.MemberNumber, w way, done answer) {
	j := &journey{travel: t, ctx: ctx, member: n, done: done, epoch: ctx.Room().Epoch, legs: w}
	t.dropQuote(n)
	t.journeys[n] = j
	j.claim = ctx.Claim(n, func(err error) {
		if err != nil {
			j.refuse(err)
		} else {
			j.next()
		}
	}, func(reason events.StopReason) { j.interrupt(whyStopped(reason)) })
}

// finish ends the journey, and its command with a result or a refusal.
func (j *journey) finish(text feature.Text, err error) {
	j.done(text, err)
	delete(j.journeys, j.member)
	j.claim.Release()
}

// end is for a journey whose member is told in another way.
func (j *journey) end() { j.finish(feature.Text{}, nil) }

func (j *journey) refuse(err error) { j.finish(feature.Text{}, err) }

// interrupt ends a cast at once. A leg that is ordered ends by itself, as the
// member's actor has the same news.
func (j *journey) interrupt(why error) {
	j.broken = cmp.Or(j.broken, why)
	if j.cancelCast != nil {
		j.cancelCast()
		j.cancelCast = nil
		j.abandon(why)
	}
}

// next begins the first of the legs.
func (j *journey) next() {
	switch l := j.legs[0]; {
	case j.broken != nil:
		j.refuse(feature.Refuse(reasonOf(j.broken), "Your journey ends here. %v", j.broken))
	case l.teleports():
		j.view(j.ctx, j.member, j.book)
	default:
		j.ctx.Tell(j.member, "Walking you %s. Type /bot stop to stay.", steps(l.steps))
		walk := feature.Order{Mode: events.Walk, Goal: l.goal, Location: l.location, Ref: j.newRef()}
		j.order(walk, func(end events.RouteStopped, why error) {
			if end.Reason == events.Completed {
				j.arrive(l.location)
				return
			}
			if j.ctx.Room() != nil { // or else the member's actor tells them later
				j.tell(j.ctx, j.member, feature.Textf("Your journey ends here. %v", why))
			}
			j.end()
		})
	}
}

func (j *journey) arrive(where string) {
	j.legs = j.legs[1:]
	if len(j.legs) > 0 {
		j.next()
		return
	}
	j.finish(feature.Textf("You have arrived at %s.", where), nil)
}

func (j *journey) newRef() string {
	j.orders++
	return feature.OperationID(j.ctx.Now(), "travel-"+strconv.Itoa(j.orders))
}

// order has the member's actor carry out a leg, and hands then how that ended,
// and why if it was not completed.
func (j *journey) order(o feature.Order, then func(events.RouteStopped, error)) {
	o.Member, o.Claim = j.member, j.claim
	j.ctx.Move(o, func(end events.RouteStopped, refused error) {
		if refused != nil {
			then(events.RouteStopped{Delivery: events.Unsent}, cmp.Or(j.broken, refused))
		} else {
			then(end, whyStopped(end.Reason))
		}
	})
}

// tell whispers to a member if they are there to hear it. If the bot is not, it
// keeps the text for its return.
func (t *travel) tell(ctx feature.Context, n bc.MemberNumber, text feature.Text) {
	switch room := ctx.Room(); {
	case room == nil:
		ctx.Record(t.courier.Message(ctx, text, n))
	case room.Member(n) != nil:
		ctx.Tell(n, "%s", text)
	}
}
