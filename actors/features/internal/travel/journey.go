package travel

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/member"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/world/place"
)

const (
	// answerTime bounds a wait for the member's actor, which only a panic can lose.
	answerTime = 5 * time.Second
	// awaitTime is how long to wait for a route's end before asking again.
	awaitTime = 10 * time.Second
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
	ctx   feature.Context
	call  feature.Call
	claim *member.Claim
	epoch uint64
	// legs are those that are left, the one under way first.
	legs way
	// cancelCast is set while the first leg is being cast.
	cancelCast func()
	// broken says why no further leg may begin.
	broken error
}

func (t *travel) setOut(ctx feature.Context, call feature.Call, w way) {
	sh := host.Shell(ctx)
	j := &journey{travel: t, ctx: ctx, call: call, epoch: ctx.Room().Epoch, legs: w, claim: &member.Claim{Member: call.From}}
	t.dropQuote(call.From)
	t.journeys[call.From] = j
	j.claim.Lost = sh.Expect(0, func(answer any) {
		if reason, lost := answer.(events.StopReason); lost {
			j.interrupt(whyStopped(reason))
		}
	})
	j.claim.Reply = sh.Expect(answerTime, func(answer any) {
		if answer == true {
			j.next()
			return
		}
		err, _ := answer.(error)
		j.refuse(cmp.Or(err, errRestarted))
	})
	sh.Send(t.Room, j.claim)
}

func (j *journey) end() {
	sh := host.Shell(j.ctx)
	delete(j.journeys, j.call.From)
	sh.Send(j.Room, member.Unclaim{Claim: j.claim})
	sh.Answer(j.claim.Lost, nil) // or the shell would wait for it for ever
}

func (j *journey) refuse(err error) {
	j.call.Refuse(err)
	j.end()
}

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
		j.view(j.ctx, j.call.From, j.book)
	default:
		j.call.Reply(fmt.Sprintf("Walking you %s. Type /bot stop to stay.", member.Steps(l.steps)))
		walk := member.Order{Mode: events.Walk, Goal: l.goal, Location: l.location, Avoid: j.Places.Marked(place.Avoid), Ref: j.newRef()}
		j.order(walk, func(end member.Ending, why error) {
			if end.Reason == events.Completed {
				j.arrive(l.location)
				return
			}
			if j.ctx.Room() != nil { // or else the member's actor tells them later
				j.tell(j.ctx, j.call.From, fmt.Sprintf("Your journey ends here. %v", why))
			}
			j.end()
		})
	}
}

func (j *journey) arrive(where string) {
	if j.legs = j.legs[1:]; len(j.legs) > 0 {
		j.next()
		return
	}
	j.call.Reply("You have arrived at " + where + ".")
	j.end()
}

func (j *journey) newRef() string {
	j.orders++
	return feature.OperationID(j.ctx.Now(), "travel-"+strconv.Itoa(j.orders))
}

// order has the member's actor carry out a leg, and hands then how that ended,
// and why if it was not completed.
func (j *journey) order(o member.Order, then func(member.Ending, error)) {
	sh := host.Shell(j.ctx)
	var refused error
	o.Member, o.Claim = j.call.From, j.claim
	o.Reply = sh.Expect(awaitTime, func(answer any) { refused, _ = answer.(error) })
	sh.Send(j.Room, o)
	j.await(j.ctx, o.Member, o.Ref, func(end member.Ending) {
		if end.Reason == "" {
			then(end, cmp.Or(j.broken, refused, errRestarted))
		} else {
			then(end, whyStopped(end.Reason))
		}
	})
}

// await hands then what became of an order. It asks again now and then, since a
// member's actor that panics forgets the question.
func (t *travel) await(ctx feature.Context, n bc.MemberNumber, ref string, then func(member.Ending)) {
	sh := host.Shell(ctx)
	sh.Send(t.Room, member.Await{Member: n, Ref: ref, Reply: sh.Expect(awaitTime, func(answer any) {
		if end, ok := answer.(member.Ending); ok {
			then(end)
		} else {
			t.await(ctx, n, ref, then)
		}
	})})
}

// tell whispers to a member if they are there to hear it. If the bot is not, it
// keeps the text for its return.
func (t *travel) tell(ctx feature.Context, n bc.MemberNumber, text string) {
	switch room := ctx.Room(); {
	case room == nil:
		ctx.Record(t.courier.Message(ctx, text, n))
	case room.Member(n) != nil:
		ctx.Whisper(n, text)
	}
}
