package host

import (
	"cmp"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/member"
	"github.com/veratown-bot/veratown/actors/internal/room"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/moves"
)

var errMoveAway = feature.Refuse(string(events.Disconnected), "I am not in the room.")

// mayMove refuses while movement is off too, since nobody could then say !stop.
func (in *instance) mayMove() error {
	switch {
	case !in.host.Qualified.Load():
		return feature.Refuse("not_qualified", "%s", moves.NotQualified)
	case !in.Enabled(moves.Feature):
		return feature.Refuse("movement_off", "Nobody can be moved while movement is disabled in this room.")
	case in.Room() == nil:
		return errMoveAway
	}
	return nil
}

func (in *instance) orderOf(o feature.Order) member.Order {
	o.Tiles, o.Via = slices.Clone(o.Tiles), slices.Clone(o.Via) // another goroutine reads them
	return member.Order{Order: o, Avoid: world.Marked(in.Definitions(), world.Avoid)}
}

func (in *instance) Move(o feature.Order, then func(events.RouteStopped, error)) {
	if then == nil {
		then = func(events.RouteStopped, error) {}
	}
	if err := cmp.Or(o.Validate(), in.mayMove()); err != nil {
		in.sh.Answer(member.Expect(in.sh, then), err)
		return
	}
	member.Give(in.sh, in.host.Room, in.orderOf(o), then)
}

func (in *instance) PreviewMove(o feature.Order, then func(feature.Way, error)) {
	in.askRoom(member.Expect(in.sh, then), errMoveAway, func(r runtime.Reply) any { return member.Preview{Order: in.orderOf(o), Reply: r} })
}

func (in *instance) StopMove(n, by bc.MemberNumber, then func(bool, error)) {
	var reply runtime.Reply
	if then != nil {
		reply = member.Expect(in.sh, then)
	}
	in.askRoom(reply, false, func(r runtime.Reply) any { return member.Halt{Member: n, By: by, Reply: r} })
}

func (in *instance) Routes(then func([]feature.Route, error)) {
	reply := member.Expect(in.sh, func(all []member.Progress, err error) {
		var routes []feature.Route
		for _, p := range all {
			r := p.Route
			routes = append(routes, feature.Route{
				RouteStarted: r.RouteStarted, Cause: r.Cause, Generation: p.Generation,
				At: r.At, Steps: r.Steps, Tiles: slices.Clone(r.Tiles), InFlight: p.InFlight,
			})
		}
		then(routes, err)
	})
	in.askRoom(reply, []member.Progress{}, func(r runtime.Reply) any { return room.ListRoutes{Reply: r} })
}

// askRoom sends the room's actor a message. While the bot is out of the room there are no routes,
// so reply gets the value away at once.
func (in *instance) askRoom(reply runtime.Reply, away any, message func(runtime.Reply) any) {
	if in.Room() == nil {
		in.sh.Answer(reply, away)
	} else {
		in.sh.Send(in.host.Room, message(reply))
	}
}

func (in *instance) WithdrawMove(n bc.MemberNumber, ref string, then func(bool, error)) {
	in.sh.Send(in.host.Room, member.Withdraw{Member: n, Ref: ref, Reply: member.Expect(in.sh, then)})
}

func (in *instance) AwaitMove(n bc.MemberNumber, ref string, then func(events.RouteStopped)) {
	member.AwaitEnd(in.sh, in.host.Room, n, ref, then)
}

func (in *instance) LastRoute(n bc.MemberNumber, then func(*events.RouteStopped, error)) {
	in.sh.Send(in.host.Room, member.Query{Member: n, Reply: member.Expect(in.sh, func(p member.Progress, err error) {
		if p.Last != nil {
			p.Last = new(*p.Last) // the member's state keeps its own
		}
		then(p.Last, err)
	})})
}

func (in *instance) Claim(n bc.MemberNumber, then func(error), lost func(events.StopReason)) feature.Claim {
	return member.Stake(in.sh, in.host.Room, n, then, lost)
}

func (in *instance) ChangeKeys(n bc.MemberNumber, grant, take grid.Keys) {
	in.sh.Send(in.host.Room, member.KeyChange{Member: n, Grant: grant, Take: take})
}

// keysTime bounds the wait for a change of keys, whose outcome only a panic can lose.
const keysTime = 2 * time.Minute

func (in *instance) ChangeKeysThen(n bc.MemberNumber, grant, take grid.Keys, then func(feature.Outcome)) {
	reply := in.sh.Expect(keysTime, func(answer any) {
		o, ok := answer.(feature.Outcome)
		if !ok {
			o = feature.Outcome{Status: events.TimedOutUnobserved, Reason: feature.Restarted, Sent: true}
		}
		then(o)
	})
	in.sh.Send(in.host.Room, member.KeyChange{Member: n, Grant: grant, Take: take, Reply: reply})
}

func (in *instance) Steered(n bc.MemberNumber, tile grid.Point) (feature.Cause, bool) {
	return in.steeredBy, in.steered == directory.Steered{Member: n, Tile: tile}
}
