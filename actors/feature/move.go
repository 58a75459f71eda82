package feature

import (
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/moves"
)

// A Mover is the part of a [Context] that moves members. Each continuation is called once, in a
// later turn, unless the feature has stopped by then. To move a crowd, run the command "map gather".
type Mover interface {
	// Move gives an order, and hands then the end of its route, which is in the log by then.
	// If no route began, it hands then a [*Refusal]. A refused order changes nothing. One that
	// finds a step in flight waits for it, and then replaces the member's route.
	Move(o Order, then func(events.RouteStopped, error))
	// PreviewMove hands then the way that an order would take now, or its refusal. Nothing is sent.
	PreviewMove(o Order, then func(Way, error))
	// StopMove cancels member n's route, their claim and any order that waits, and hands then, which
	// may be nil, whether there was one. The member by, if not 0, is told when it has ended.
	StopMove(n, by bc.MemberNumber, then func(moving bool, err error))
	// WithdrawMove drops the order called ref if it still waits, and leaves the route alone.
	WithdrawMove(n bc.MemberNumber, ref string, then func(dropped bool, err error))
	// AwaitMove hands then the end of the order called ref, after a restart too, if it is among
	// the member's last five with a Ref. The Reason is empty if no route began.
	AwaitMove(n bc.MemberNumber, ref string, then func(events.RouteStopped))

	// Routes hands then those under way, ordered by member.
	Routes(then func([]Route, error))
	// LastRoute hands then the end of member n's latest route that is over, or nil.
	LastRoute(n bc.MemberNumber, then func(*events.RouteStopped, error))
	// Steered reports whether the current observation shows that one of the town's own steps has put
	// member n on tile. It also returns that step's cause.
	Steered(n bc.MemberNumber, tile grid.Point) (Cause, bool)

	// Claim announces a series of orders for member n, and hands then an error if they are being
	// moved. Any other order, claim or stop ends it, even between its orders, and lost is told why.
	Claim(n bc.MemberNumber, then func(error), lost func(events.StopReason)) Claim
	// ChangeKeys gives member n some map keys and takes others. Later orders count on the change.
	ChangeKeys(n bc.MemberNumber, grant, take grid.Keys)
	// ChangeKeysThen also hands then the outcome, once the member's client has reported its keys.
	// If its last report shows them as asked already, that is as soon as the change is sent.
	ChangeKeysThen(n bc.MemberNumber, grant, take grid.Keys, then func(Outcome))
}

// An Order moves a member. It has one of Goal, Tiles, Heading, Back and Leader.
type Order struct {
	Member bc.MemberNumber
	// Requester, if not 0, must stay an admin throughout, and is told how it goes.
	Requester bc.MemberNumber

	// Goal holds the tiles that will do, and Location is the key of that place, if it is one.
	Goal     grid.Region
	Location string
	// Mode says how to get to Goal. The default is to walk.
	Mode events.RouteMode
	// Via holds the places that a walk to Goal passes through, in order.
	Via []grid.Region
	// Tiles are an exact route, planned on the map of MapGeneration. The first is the member's
	// confirmed tile, or that of their step in flight, and each is next to the one before.
	Tiles         []grid.Point
	MapGeneration uint64
	// Heading asks for one step.
	Heading grid.Headings
	// Back returns the member to where their last route began, in that route's mode.
	Back bool
	// Leader is kept up with until Limit has passed, or else for 5 minutes.
	Leader bc.MemberNumber
	Limit  time.Duration

	// Replan has a walk wait or plan again, a bounded number of times, when its way is blocked or
	// the map changes. An exact route or a step only waits.
	Replan bool
	// Post has one of the town's own accounts return to the goal after a reconnect or a restart.
	Post bool
	// Quiet says nothing to Requester. Hushed spares the member the notice that they are moved.
	Quiet, Hushed bool
	// Claim makes it one of a series, whose feature does the talking. It is refused once the claim
	// has ended. Its teleport is sent only to a tile that the member can stay on.
	Claim Claim
	// Ref, if set, is a name that no other order of this member has.
	Ref string
	// Progress, if set, hears of each stage that the order reaches. From [RouteBegun] on, it
	// gets the route's ID.
	Progress func(stage Stage, route string)
}

// Validate returns a mistake unless o makes sense by itself.
func (o Order) Validate() error {
	destinations, hasGoal := 0, o.Goal != grid.Region{}
	for _, named := range []bool{hasGoal, len(o.Tiles) > 0, o.Heading != 0, o.Back, o.Leader != 0} {
		if named {
			destinations++
		}
	}
	switch {
	case o.Member <= 0 || o.Leader < 0:
		return Mistakef("A member's number is above 0.")
	case destinations != 1:
		return Mistakef("An order needs exactly one destination.")
	case o.Mode != "" && o.Mode != events.Walk && o.Mode != events.Teleport:
		return Mistakef("An order's mode is walk or teleport.")
	case len(o.Via) > 0 && (!hasGoal || o.Mode == events.Teleport):
		return Mistakef("Only a walk can have waypoints.")
	case len(o.Via) > moves.MaxVia:
		return Mistakef("A walk has at most %d waypoints.", moves.MaxVia)
	case o.Limit < 0 || o.Limit > moves.MaxFollow:
		return Mistakef("The time limit must be above 0, and at most %.0f minutes.", moves.MaxFollow.Minutes())
	}
	return nil
}

// A Stage is how far an [Order] has come.
type Stage int

// The stages, in their order. Not every order reaches each.
const (
	OrderQueued Stage = iota // it waits for a step in flight
	RouteBegun               // its route is in the log
	StepSent                 // the socket has taken its first step
)

// A Claim is a feature's hold on a member: see [Mover.Claim].
type Claim interface {
	// Announce tells the member that they are being moved, ahead of any step that is ordered
	// later. It says nothing to one who was told so, and has been moved until a moment ago.
	Announce(Text)
	// Release ends the claim, and halts its route. Call it even if the claim has failed.
	Release()
}

// A Way is what an order would do now.
type Way struct {
	From grid.Point
	// Tiles are those after From.
	Tiles         []grid.Point
	Time          time.Duration
	MapGeneration uint64
	// Warning is set if a client would not stay on a teleport's goal. It is worded to follow a sentence.
	Warning Text
}

// A Route is one under way.
type Route struct {
	events.RouteStarted
	// Cause stamps the route's events. Its Causation is the route's ID.
	Cause Cause
	// Generation counts the member's plans.
	Generation uint64
	// At is the last confirmed tile, Steps how many were confirmed, and Tiles those that are left.
	At    grid.Point
	Steps int
	Tiles []grid.Point
	// InFlight is set while the step to the first of Tiles is sent and unconfirmed.
	InFlight bool
}
