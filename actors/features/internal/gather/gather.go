// Package gather brings a crowd into a region, each member to a tile of their own.
//
// It plans all the walks at once, in an order in which none blocks a later one,
// and starts each as soon as it can't catch up with an earlier one. So members
// file through a door in the order of their tiles, the far side first, and most
// make a single walk. It has no clock and sends nothing.
package gather

import (
	"slices"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

const (
	// Limit is the time after which a gather gives up.
	Limit = 5 * time.Minute
	// Patience is how long it goes on while nobody gets any further.
	Patience = 10 * time.Second
	// Pause is the wait before anything is tried again.
	Pause = 500 * time.Millisecond

	// headway is the least number of steps between two walkers. A tile is free only
	// once the step off it is confirmed, so with 1 the second would always be blocked.
	headway = 2
)

// Config says where a crowd is to go, and how.
type Config struct {
	Region grid.Region
	// Avoid holds the tiles that walks go round if they can.
	Avoid    grid.Region
	Facts    *grid.Facts
	MaxMoves int
	// Replan allows new ways and new tiles. Without it, whoever is blocked is left out.
	Replan bool
}

// A Walk is a route to start now. Its first tile is the member's own.
type Walk struct {
	Member bc.MemberNumber
	Tiles  []grid.Point
}

type walk struct {
	member bc.MemberNumber
	// tiles are what is left, from the last one on which the member was seen.
	tiles   []grid.Point
	running bool
	// end is set once the route has ended, until the room shows as much.
	end *events.RouteStopped
	// due is when to stop waiting for that, and to try again.
	due time.Time
}

func (w *walk) goal() grid.Point { return w.tiles[len(w.tiles)-1] }

// A Crowd is one gather under way.
type Crowd struct {
	cfg     Config
	members []bc.MemberNumber
	dropped map[bc.MemberNumber]Cause
	// walks are the unfinished ones of the plan, in its order.
	walks []*walk
	// stale is set once the plan has failed. Running walks finish, and then a new one is made.
	stale          bool
	began, planned time.Time
	// stuck is when all were first found standing, if nobody has moved since.
	stuck time.Time
}

// New plans a gather of members in room, which must have a complete map.
func New(cfg Config, room *bc.Room, members []bc.MemberNumber, now time.Time) *Crowd {
	members = slices.Compact(slices.Sorted(slices.Values(members)))
	c := &Crowd{cfg: cfg, members: members, dropped: map[bc.MemberNumber]Cause{}, began: now, planned: now}
	c.walks = c.cfg.plan(room, c.movable(room))
	return c
}

// Walkers returns those who have yet to finish a walk of the present plan.
func (c *Crowd) Walkers() []bc.MemberNumber {
	var members []bc.MemberNumber
	for _, w := range c.walks {
		members = append(members, w.member)
	}
	return members
}

// Has reports whether n is one of the crowd, and has not been dropped.
func (c *Crowd) Has(n bc.MemberNumber) bool {
	return slices.Contains(c.members, n) && c.dropped[n] == ""
}

// Drop takes n out for good. The first cause given stands.
func (c *Crowd) Drop(n bc.MemberNumber, why Cause) {
	if c.Has(n) {
		c.dropped[n] = why
		c.walks = slices.DeleteFunc(c.walks, func(w *walk) bool { return w.member == n })
	}
}

// Ended takes the end of a member's [Walk].
func (c *Crowd) Ended(end events.RouteStopped, now time.Time) {
	switch {
	case end.Reason == events.Completed, end.Reason == events.Obstructed, end.Reason == events.MapChanged && c.cfg.Replan:
		if w := c.walkOf(end.Member); w != nil {
			w.end, w.due = &end, now.Add(Pause)
		}
	default:
		c.Drop(end.Member, Cause(end.Reason))
		c.stuck = time.Time{} // the others were waiting for them
	}
}

// Refused takes the news that n's [Walk] did not begin. It will be tried again.
func (c *Crowd) Refused(n bc.MemberNumber, now time.Time) {
	if w := c.walkOf(n); w != nil {
		w.running, w.due = false, now.Add(Pause)
	}
}

func (c *Crowd) walkOf(n bc.MemberNumber) *walk {
	if i := slices.IndexFunc(c.walks, func(w *walk) bool { return w.member == n }); i >= 0 {
		return c.walks[i]
	}
	return nil
}

// Advance returns the walks to start now, each of which must be answered with
// [Crowd.Ended] or [Crowd.Refused], or else reports that the gather is over. Call
// it after any news, and at least once in every [Pause].
func (c *Crowd) Advance(room *bc.Room, now time.Time) (start []Walk, over bool) {
	c.observe(room, now)
	if now.Sub(c.began) >= Limit {
		for _, n := range c.Walkers() {
			c.Drop(n, OutOfTime)
		}
		return nil, true
	}
	if !slices.ContainsFunc(c.walks, func(w *walk) bool { return w.running }) {
		if c.stuck.IsZero() {
			c.stuck = now
		} else if now.Sub(c.stuck) >= Patience {
			return nil, true
		}
		if (c.stale || len(c.walks) == 0) && !c.replan(room, now) {
			return nil, true
		}
	}
	for _, w := range slices.Clone(c.walks) {
		if !c.stale && !w.running && !now.Before(w.due) && c.mayStart(room, w) {
			w.running = true
			start = append(start, Walk{w.member, slices.Clone(w.tiles)})
		}
	}
	return start, false
}

// observe drops those who have gone, and brings the walks up to date.
func (c *Crowd) observe(room *bc.Room, now time.Time) {
	for _, n := range c.members {
		if room.Member(n) == nil {
			c.Drop(n, Cause(events.TargetLeft))
		}
	}
	c.walks = slices.DeleteFunc(c.walks, func(w *walk) bool {
		at, placed := room.Tile(w.member)
		if i := slices.Index(w.tiles, at); placed && i > 0 {
			w.tiles, c.stuck = w.tiles[i:], time.Time{}
		}
		if w.end != nil && (at == w.end.At || !now.Before(w.due)) {
			if w.end.Reason == events.Completed {
				return true
			}
			w.running, w.end = false, nil
		}
		return !w.running && (!placed || len(w.tiles) == 1)
	})
}

// replan makes a new plan if it is time to, and reports whether there is still hope.
func (c *Crowd) replan(room *bc.Room, now time.Time) bool {
	members := c.movable(room)
	outside := func(n bc.MemberNumber) bool { return !c.cfg.settled(room, members, n) }
	if !c.cfg.Replan || !slices.ContainsFunc(members, outside) {
		return false
	}
	if now.Sub(c.planned) < Pause {
		return true
	}
	c.walks, c.stale, c.planned = c.cfg.plan(room, members), false, now
	// Of all causes, only someone in the way is likely to pass.
	return len(c.walks) > 0 || slices.ContainsFunc(c.Outcome(room).LeftOut, func(l LeftOut) bool { return l.Cause == Blocked && c.Has(l.Member) })
}

func (c *Crowd) movable(room *bc.Room) []bc.MemberNumber {
	return slices.DeleteFunc(slices.Clone(c.members), func(n bc.MemberNumber) bool {
		_, placed := room.Tile(n)
		return !placed || !c.Has(n)
	})
}

// mayStart reports whether w's turn has come and its way is open. If it is not
// open, it finds another to the same tile, or else gives up on w or on the plan.
func (c *Crowd) mayStart(room *bc.Room, w *walk) bool {
	earlier := c.walks[:slices.Index(c.walks, w)]
	if slices.ContainsFunc(earlier, w.mustWaitFor) {
		return false
	}
	g := c.cfg.groundOf(room)
	for i, other := range c.walks {
		if other.running || i < len(earlier) {
			g.at[other.member] = other.goal()
		}
	}
	from, _ := room.Tile(w.member)
	if from == w.tiles[0] && open(g.terrain(w.member), w.tiles) {
		return true
	}
	if !c.cfg.Replan {
		c.Drop(w.member, Cause(events.Obstructed))
		return false
	}
	tiles := g.way(w.member, from, w.goal())
	if tiles == nil {
		c.stale = true
		return false
	}
	w.tiles = tiles
	return len(tiles) > 1 && !slices.ContainsFunc(earlier, w.mustWaitFor)
}

// mustWaitFor reports whether w, started now, could get to any tile before the
// earlier walk e has left it.
func (w *walk) mustWaitFor(e *walk) bool {
	for mine, p := range w.tiles {
		if theirs := slices.Index(e.tiles, p); theirs >= 0 && (!e.running || mine < theirs+headway) {
			return true
		}
	}
	return false
}

func open(t grid.Terrain, tiles []grid.Point) bool {
	for i, p := range tiles[1:] {
		if !t.CanStep(tiles[i], p) {
			return false
		}
	}
	return true
}
