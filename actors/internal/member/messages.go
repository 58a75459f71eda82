package member

import (
	"github.com/veratown-bot/veratown/actors/internal/shell"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// A Message is for one member's actor. Send it to the room, which starts that
// actor if need be.
type Message interface{ For() bc.MemberNumber }

// An Order moves a member. Its Reply gets an error if it is refused, and
// otherwise the ID of the route.
type Order struct {
	Member bc.MemberNumber
	// Requester must stay an admin throughout, and is told how it goes.
	Requester bc.MemberNumber
	Mode      events.RouteMode
	// Goal holds the tiles that will do.
	Goal grid.Region
	// Location is the key of the place that Goal is, if it is one.
	Location string
	// Claim is set for an order that the member gives themselves, through a feature
	// that does all the talking. It needs no Requester, and is refused once the
	// claim is lost. Its teleport is sent only to a tile that they can stay on.
	Claim *Claim
	// Ref, if set, is a name that no other order has, for an [Await].
	Ref string
	// Written gets true as each step is handed to the socket. Should that refuse it,
	// the [Ending] has the last word.
	Written shell.Reply
	Reply   shell.Reply
}

// A Halt cancels a member's route and [Claim], and any order that waits. Its
// Reply gets whether there was one. By is told when it has ended.
type Halt struct {
	Member, By bc.MemberNumber
	Reply      shell.Reply
}

// A Query asks for a member's [Progress].
type Query struct {
	Member bc.MemberNumber
	Reply  shell.Reply
}

func (m Order) For() bc.MemberNumber { return m.Member }
func (m Halt) For() bc.MemberNumber  { return m.Member }
func (m Query) For() bc.MemberNumber { return m.Member }

// Progress is what a member's actor is doing.
type Progress struct {
	Member bc.MemberNumber
	// Route is the route under way and Last the one before; either may be nil.
	Route *Route
	Last  *events.RouteStopped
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
		Reply  shell.Reply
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
)

// A Grant answers [Reserve].
type Grant struct {
	OK bool
	// Reserved holds the tiles that others hold.
	Reserved grid.Region
}

// Mail is a message from the room, with its number and the newest room value.
type Mail struct {
	Number int
	Room   *bc.Room
	// Body is nil if only the room has changed.
	Body any
}
