package member

import (
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/moves"
)

// A Message is for one member's actor. Send it to the room, which starts that
// actor if need be.
type Message interface{ For() bc.MemberNumber }

// The limits of an order.
const (
	// MaxMoves is the longest way that is planned: a walk, a leg, or a plan to follow.
	MaxMoves = moves.MaxSteps
	// MaxTiles is the longest exact route, its first tile included.
	MaxTiles = 256
	// DefaultFollow is the time for which a leader is followed, unless the order gives one.
	DefaultFollow = 5 * time.Minute
	// MinPace is the time that BC's client takes for a tile. DefaultPace is that of
	// a member who is walked with teleports.
	MinPace     = 200 * time.Millisecond
	DefaultPace = 500 * time.Millisecond
)

// An Order moves a member. [Give] sends one, and follows it to its end.
//
// A refused order changes nothing. A good one that finds a step in flight waits
// for it, and is then checked again; only the newest order waits.
//
// One of the town's own accounts moves itself, which needs no rights of the bot.
// If no other of them saw it arrive, its route ends as [events.Unwitnessed].
type Order struct {
	feature.Order
	// Avoid holds tiles that a planned way goes round if it can.
	Avoid grid.Region
	// Pace is the least time between two steps of one of the town's own accounts.
	// It is [DefaultPace] if 0, and never less than [MinPace].
	Pace time.Duration
	// Reply gets the ID of the route, once that is durable, or else a [*feature.Refusal].
	Reply runtime.Reply

	// These are set by Give. Queued and written get true, and ended gets the
	// route's [events.RouteStopped] once that is durable.
	queued, written, ended runtime.Reply
}

// A Preview works an order out, and neither sends nor logs anything. Its Reply
// gets a [feature.Way], or the error that the order would get.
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
