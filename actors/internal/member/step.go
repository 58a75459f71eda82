package member

import (
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/roomedit"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// lateWindow is how long a step is watched after its time-out. A client with
// another screen open applies the move at once, and reports it on coming back.
const lateWindow = 10 * time.Minute

// A step is one move, with all that must still hold when it is written.
// It is a value, since the connection's goroutine reads it.
type step struct {
	member, requester bc.MemberNumber
	mode              events.RouteMode
	from, to          grid.Point
	// planned is the room value that the route was planned on.
	planned *bc.Room
	facts   *grid.Facts
	// ahead are the route's remaining tiles, from to on.
	ahead []grid.Point
	edits *roomedit.Queue
	// rekeying holds changes of keys that count as made, since a client that obeys the step has obeyed
	// them first.
	rekeying keyChanges
	// own is set if the member gave the order.
	own bool
	// account is set if the member is one of the town's accounts. It then sends the step itself, in
	// the room that home names, and waits for stride before it sends another.
	account *directory.Account
	home    *directory.Room
	stride  time.Duration
	// leaving is the member's tile at the write. Only prepare and match touch it.
	leaving *grid.Point
	// begun is set at the write.
	begun *atomic.Bool
}

func (s step) action(timeout time.Duration) feature.Action {
	kind, verb := "map.step", "step"
	if s.mode == events.Teleport {
		kind, verb = "map.teleport", "teleport"
	}
	s.leaving = new(s.from)
	return feature.Action{
		Kind: kind, Target: s.member, Summary: fmt.Sprintf("%s %s from %s to %s", verb, s.member, s.from, s.to),
		Class: feature.Step, Prepare: s.prepare, Match: s.match, Timeout: timeout, Linger: lateWindow,
	}
}

// stillValid returns the reason for which the route can't go on in room, if any.
func (s step) stillValid(room *bc.Room) error {
	if room != nil && room.Epoch != s.planned.Epoch {
		room = nil
	}
	if err := mayMove(room, s.requester, s.member, s.account != nil); err != nil {
		return err
	}
	if room.Map == s.planned.Map || room.Map.SameWays(s.planned.Map) {
		return nil
	}
	// Anyone else's change of the map ends the route. The bot's own does so only if it touches a tile
	// ahead.
	cells, ours := s.edits.OwnSince(s.planned.Map, room.Map)
	if !ours || slices.ContainsFunc(cells, func(c grid.Change) bool { return slices.Contains(s.ahead, c.At) }) {
		return refuse(events.MapChanged, "The map has changed.")
	}
	return nil
}

func (s step) prepare(writer *bc.Room) (bc.Request, error) {
	room, who := s.views(writer)
	request, err := s.request(room, who)
	if err == nil && !s.edits.Enter(room, s.member, s.to) {
		return nil, refuse(events.MapChanged, "The map is changing at %s.", s.to)
	}
	if err == nil {
		s.begun.Store(true)
	}
	return request, err
}

func (s step) request(room *bc.Room, who *bc.Member) (bc.Request, error) {
	if err := s.stillValid(room); err != nil {
		return nil, err
	}
	if who == nil {
		return nil, refuse(events.TargetLeft, "%s is not in this room.", s.member)
	}
	at, placed := who.Tile, who.Placed
	if s.mode == events.Teleport {
		if terrain := room.Terrain(s.member, s.facts); s.own && (terrain.Taken(s.to) || !terrain.Passable(s.to)) {
			return nil, refuse(events.Obstructed, "%s is blocked.", s.to)
		}
		if s.account != nil && hazardAt(room.Terrain(s.member, s.facts), s.to) != "" {
			return nil, refuse(events.Obstructed, "%s is blocked.", s.to)
		}
		// A teleport is good from anywhere, so it follows a member who has moved on.
		if placed {
			*s.leaving = at
		}
		return s.packet(who), nil
	}
	if !placed || at != s.from {
		return nil, refuse(events.PositionCorrected, "%s is off the route.", s.member)
	}
	if !s.rekeying.assume(room).Terrain(s.member, s.facts).CanStep(s.from, s.to) {
		return nil, refuse(events.Obstructed, "%s is blocked.", s.to)
	}
	return s.packet(who), nil
}

func (s step) match(o bc.Observation) feature.Verdict {
	v := s.judge(o)
	if v.Status != "" {
		s.edits.Landed(s.member, s.to)
	}
	return v
}

// judge confirms on the member's own report alone. Other syncs repeat what the
// server has stored, and a report of the tile being left was merely under way.
func (s step) judge(o bc.Observation) feature.Verdict {
	m := o.Room.Member(s.member)
	if m == nil {
		return feature.Verdict{Status: events.TimedOutUnobserved, Reason: string(events.TargetLeft), Shows: s.member.String() + " gone"}
	}
	if s.account != nil {
		return s.witnessed(o)
	}
	if m == o.Before.Member(s.member) || !m.Placed || m.Tile == *s.leaving && m.Tile != s.to {
		return feature.Verdict{}
	}
	shows := fmt.Sprintf("%s at %s", s.member, m.Tile)
	if m.Tile != s.to {
		return feature.Verdict{Status: events.Failed, Reason: string(events.PositionCorrected), Shows: shows}
	}
	if _, own := o.Sync.(bc.ChatRoomSyncMapData); own {
		return feature.Verdict{Status: events.Observed, Shows: shows}
	}
	return feature.Verdict{}
}

// stopReason returns why a route ends whose step was not confirmed.
func (s step) stopReason(o feature.Outcome) events.StopReason {
	switch o.Reason {
	case feature.Disconnected:
		if s.account != nil && s.account.Helper != nil && s.home.Now() != nil {
			return events.TargetLeft // it is the helper's link, not the bot's
		}
	case feature.Expired, feature.QueueFull, feature.Unsendable:
		return events.TimedOut
	}
	return events.StopReason(o.Reason)
}

func (s step) direction() string {
	if s.mode == events.Teleport {
		return ""
	}
	switch {
	case s.to.Y < s.from.Y:
		return "north"
	case s.to.X > s.from.X:
		return "east"
	case s.to.Y > s.from.Y:
		return "south"
	}
	return "west"
}
