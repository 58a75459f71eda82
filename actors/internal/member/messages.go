package member

import (
	"time"

	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/errand"
)

// A Message is for one member's actor. Send it to the room, which starts that
// actor if need be.
type Message interface{ For() bc.MemberNumber }

// The limits of an order.
const (
	// MaxMoves is the longest way that is planned: a walk, a leg, or a plan to follow.
	MaxMoves = errand.MaxMoves
	// MaxTiles is the longest exact route, its first tile included.
	MaxTiles = 256
	// MaxVia is the most waypoints.
	MaxVia = 8
	// DefaultFollow and MaxFollow bound the time for which a leader is followed.
	DefaultFollow = 5 * time.Minute
	MaxFollow     = time.Hour
	// MinPace is the time that BC's client takes for a tile. DefaultPace is that of
	// a member who is walked with teleports.
	MinPace     = 200 * time.Millisecond
	DefaultPace = 500 * time.Millisecond
)

// An Order moves a member. It names one of Goal, Exact, Heading, Back and Leader.
//
// Its Reply gets the ID of the route, once that is durable, or else an error in
// which [errors.As] finds both an [*errand.Rejection] and a [*feature.Refusal].
// A rejected order changes nothing. A good one that finds a step in flight waits
// for it, and is then checked again; only the newest order waits.
//
// One of the town's own accounts moves itself, which needs no rights of the bot.
// If no other of them saw it arrive, its route ends as [events.Unwitnessed].
type Order struct {
	Member bc.MemberNumber
	// Requester must stay an admin throughout, and is told how it goes. It is 0
	// for an order from outside the game.
	Requester bc.MemberNumber
	// Mode matters only with Goal. The other orders walk, except for Back.
	Mode events.RouteMode

	// Goal holds the tiles that will do.
	Goal grid.Region
	// Location is the key of the place that Goal is, if it is one.
	Location string
	// Via holds the places that a walk to Goal passes through, in order.
	Via []grid.Region
	// Exact is a route that someone else has planned. It is never planned again.
	Exact *Exact
	// Heading asks for one step, in one direction.
	Heading grid.Headings
	// Back returns the member to where their last route began, in that route's mode.
	Back bool
	// Leader is kept up with until Limit, or [DefaultFollow], has passed. The route
	// then ends as completed. It replans whatever Replan says.
	Leader bc.MemberNumber
	Limit  time.Duration

	// Replan has a walk wait or plan again, a bounded number of times, when its way
	// is blocked or the map changes. Members who are walking are then no walls, and
	// nor are those who stand in the only way. An exact route or a step only waits.
	Replan bool
	// Avoid holds tiles that a planned way goes round if it can.
	Avoid grid.Region
	// Pace is the least time between two steps of one of the town's own accounts.
	// It is [DefaultPace] if 0, and never less than [MinPace].
	Pace time.Duration
	// Post says that an admin chose the destination. One of the town's own accounts
	// that gets there returns to that tile after a reconnect or a restart.
	Post bool
	// Quiet says nothing to Requester. The member still gets their notice.
	Quiet bool
	// Hushed spares the member that notice, for one who has just had it.
	Hushed bool

	// Claim is set for an order that the member gives themselves, through a feature
	// that does all the talking. It needs no Requester, and is refused once the
	// claim is lost. Its teleport is sent only to a tile that they can stay on.
	Claim *Claim
	// Ref, if set, is a name that no other order of this member has, for an [Await]
	// or a [Withdraw].
	Ref string
	// Queued gets true, before Reply gets anything, if the order has to wait.
	Queued runtime.Reply
	// Written gets true once the socket has taken a step.
	Written runtime.Reply
	// Ended gets the route's [events.RouteStopped], once that is durable. It gets
	// nothing if no route began, or if the member's actor panics: [Progress.Last]
	// has the end then.
	Ended runtime.Reply
	Reply runtime.Reply
}

// An Exact route has 1 to [MaxTiles] unique tiles, each next to the one before.
// The first is the member's confirmed tile, or that of their step in flight.
type Exact struct {
	Tiles []grid.Point
	// MapGeneration is the [grid.Map.Generation] that it was planned on.
	MapGeneration uint64
}

// A Preview works an order out, and neither sends nor logs anything. Its Reply
// gets an [errand.Plan], or the error that the order would get.
type Preview struct {
	// Order's own replies are not used.
	Order Order
	Reply runtime.Reply
}

// A Withdraw drops the order called Ref if it still waits, and leaves the route
// alone. Its Reply gets whether it did; the order is then refused as "cancelled".
type Withdraw struct {
	Member bc.MemberNumber
	Ref    string
	Reply  runtime.Reply
}

// A Halt cancels a member's route and [Claim], and any order that waits. Its
// Reply gets whether there was one. By is told when it has ended.
type Halt struct {
	Member, By bc.MemberNumber
	// Ref, if set, spares every order but the one of that name.
	Ref   string
	Reply runtime.Reply
}

// A Query asks for a member's [Progress].
type Query struct {
	Member bc.MemberNumber
	Reply  runtime.Reply
}

func (m Order) For() bc.MemberNumber    { return m.Member }
func (m Preview) For() bc.MemberNumber  { return m.Order.Member }
func (m Withdraw) For() bc.MemberNumber { return m.Member }
func (m Halt) For() bc.MemberNumber     { return m.Member }
func (m Query) For() bc.MemberNumber    { return m.Member }

// Progress is what a member's actor is doing.
type Progress struct {
	Member bc.MemberNumber
	// Route is the route under way and Last the one before; either may be nil.
	Route *Route
	Last  *events.RouteStopped
	// Generation is that of the member's latest plan.
	Generation uint64
	// InFlight is set while the step to the first of the route's tiles is unconfirmed.
	InFlight bool
}

// Shutdown ends a member's route at once, and refuses any more.
type Shutdown struct{}

// Messages from a member's actor to the room.
type (
	// Reserve asks for a tile, in place of any that the member holds. Its Reply
	// gets a [Grant].
	Reserve struct {
		Member bc.MemberNumber
		Tile   grid.Point
		Reply  runtime.Reply
	}
	// Release gives the tile back. Sent says that the member may still land on it.
	Release struct {
		Member bc.MemberNumber
		Sent   bool
	}
	// Idle says that the member has gone, and that their actor has nothing left to
	// do after Handled messages from the room.
	Idle struct {
		Member  bc.MemberNumber
		Handled int
	}
	// Dormant says that after Handled messages from the room, the actor has no use
	// for newer rooms until its next order, or until its member leaves.
	Dormant struct {
		Member  bc.MemberNumber
		Handled int
	}
)

// A Grant answers [Reserve].
type Grant struct {
	OK bool
	// Reserved holds the tiles that others hold.
	Reserved grid.Region
}

// Mail is a message from the room, with its number and the newest room value.
type Mail struct {
	Number  int
	Room    *bc.Room
	Traffic Traffic
	// Held holds the tiles that others have reserved.
	Held grid.Region
	// Body is nil if only those have changed.
	Body any
}
