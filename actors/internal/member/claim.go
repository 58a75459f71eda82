package member

import (
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// A Claim announces a series of orders. It gives way to everyone: any other claim or
// halt ends it, and so do leaving and the start of any other order.
type Claim struct {
	member bc.MemberNumber
	// reply gets true, or an error if the member is being moved. If the claim gives
	// way, lost gets [events.Replaced] or [events.Cancelled].
	reply, lost runtime.Reply
	// sh is the scope of the actor that made the claim, and only that actor may use it.
	sh   *runtime.Scope
	room *runtime.Ref
}

// An unclaim ends a [Claim], and halts its route.
type unclaim struct{ claim *Claim }

// A warning tells the member of a [Claim] that they are being moved.
type warning struct {
	member bc.MemberNumber
	text   feature.Text
}

// An Await is answered with an [Ending] once the order called Ref is over. It may
// be sent after a restart too, while it is among the last five with a Ref.
type Await struct {
	Member bc.MemberNumber
	Ref    string
	Reply  runtime.Reply
}

func (c *Claim) For() bc.MemberNumber  { return c.member }
func (m unclaim) For() bc.MemberNumber { return m.claim.member }
func (m warning) For() bc.MemberNumber { return m.member }
func (m Await) For() bc.MemberNumber   { return m.Member }

// An Ending is what became of an order with a Ref.
type Ending struct {
	Ref string `json:"ref"`
	// Reason is empty if no route began.
	Reason   events.StopReason `json:"reason,omitempty"`
	Delivery events.Delivery   `json:"delivery,omitempty"`
	// Stopped is the route's last event.
	Stopped events.RouteStopped `json:"stopped,omitzero"`
}

// RouteAttempted records that a route with a Ref has asked for its first step. It is committed with
// that request. Without it, nothing of the route was sent; after it, anything may be.
type RouteAttempted struct {
	Route string `json:"route"`
}

func (RouteAttempted) EventType() string { return "route.attempted" }
func (RouteAttempted) Describe() string  { return "Queued the route's first step." }

var errClaimLost = feature.Refuse(string(events.Cancelled), "That was called off.")

func (m *core) stake(c *Claim) {
	if m.trip != nil || m.next != nil {
		m.sh.Answer(c.reply, feature.Refuse("moving", "You are being moved. Wait for that to end, or type /bot stop."))
		return
	}
	m.loseClaim(events.Replaced)
	m.claim = c
	m.sh.Answer(c.reply, true)
}

func (m *core) loseClaim(why events.StopReason) {
	if m.claim != nil {
		m.sh.Answer(m.claim.lost, why)
		m.claim = nil
	}
}

func (m *core) unclaim(c *Claim) {
	if m.claim == c {
		m.claim = nil
	}
	if m.next != nil && m.next.order.Claim == c {
		m.dropNext(errClaimLost)
	}
	if m.trip != nil && m.trip.order.Claim == c {
		m.halt(events.Cancelled)
	}
}

// answerAwaits answers those whose order neither runs nor waits.
func (m *core) answerAwaits() {
	m.awaits = slices.DeleteFunc(m.awaits, func(a Await) bool {
		if m.state.Route != nil && m.state.Route.Ref == a.Ref || m.next != nil && m.next.order.Ref == a.Ref {
			return false
		}
		m.sh.Answer(a.Reply, m.state.ending(a.Ref))
		return true
	})
}

// delivery returns what is known of t's steps as its route ends.
func (m *core) delivery(t *trip) events.Delivery {
	switch {
	case t.order.Ref == "":
		return ""
	case t.sent:
		return events.Sent
	case m.open != nil:
		return ""
	}
	return events.Unsent
}
