package gather

import (
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// A Cause says why a member was left out. It is one of those below, or the
// [events.StopReason] of their walk.
type Cause string

// The causes that are no route's.
const (
	Unplaced  Cause = "position_unknown"
	NoRoute   Cause = "no_route"
	TooLong   Cause = "too_long"
	Blocked   Cause = "blocked"
	Full      Cause = "full"
	OutOfTime Cause = "out_of_time"
)

// A LeftOut is a member who is not in the region.
type LeftOut struct {
	Member bc.MemberNumber `json:"member"`
	Cause  Cause           `json:"reason"`
	// why is the cause in words, which fit one member or several.
	why feature.Text
}

// An Outcome is where a crowd stands.
type Outcome struct {
	// Inside are those who have a tile of the region to themselves.
	Inside  []bc.MemberNumber `json:"inside"`
	LeftOut []LeftOut         `json:"left_out"`
}

// Outcome returns who is in the region, and why each of the others is not. Those
// who still have a walk to make are in neither list, unless [Crowd.Close] was called.
func (c *Crowd) Outcome(room *bc.Room) Outcome {
	o := Outcome{Inside: []bc.MemberNumber{}, LeftOut: []LeftOut{}}
	for _, n := range c.members {
		at, placed := room.Tile(n)
		cause, why := c.dropped[n], feature.Text{}
		switch {
		case c.cfg.settled(room, c.members, n):
			o.Inside = append(o.Inside, n)
			continue
		case c.walkOf(n) != nil:
			continue
		case cause != "":
		case room.Member(n) == nil:
			cause = Cause(events.TargetLeft)
		case !placed:
			cause = Unplaced
		default:
			cause, why = c.obstacle(room, n, at)
		}
		if why.IsZero() {
			why = c.words(cause)
		}
		o.LeftOut = append(o.LeftOut, LeftOut{n, cause, why})
	}
	return o
}

// Abandoned returns the outcome of a gather whose link was lost, which leaves nobody known to be inside.
func (c *Crowd) Abandoned() Outcome {
	o := Outcome{Inside: []bc.MemberNumber{}}
	for _, n := range c.members {
		o.LeftOut = append(o.LeftOut, LeftOut{Member: n, Cause: Cause(events.Disconnected)})
	}
	return o
}

// Close gives up the walks that are left.
func (c *Crowd) Close() { c.walks = nil }

// obstacle finds what keeps n out, and has words for it if that is a member.
func (c *Crowd) obstacle(room *bc.Room, n bc.MemberNumber, from grid.Point) (_ Cause, why feature.Text) {
	empty := ground{Config: &c.cfg, room: room}.terrain(n)
	way, err := empty.Plan(from, c.cfg.Region)
	if err != nil {
		return NoRoute, why
	}
	if len(way) > c.cfg.MaxMoves {
		return TooLong, why
	}
	// What will be left once the walks are made.
	vacant := c.cfg.Region
	for _, m := range room.Members {
		if m.Placed && c.walkOf(m.Number) == nil {
			vacant.Remove(m.Tile)
		}
	}
	for _, w := range c.walks {
		vacant.Remove(w.goal())
	}
	if way, err = empty.Plan(from, vacant); err != nil {
		return Full, why
	}
	// The crowd makes way for its own, so only others can block.
	movable := c.movable(room)
	detour, err := c.cfg.groundOf(room, movable...).terrain(n).Plan(from, vacant)
	if err == nil && len(detour) > c.cfg.MaxMoves {
		return TooLong, why
	}
	if err != nil {
		for _, p := range way {
			i := slices.IndexFunc(room.Members, func(m *bc.Member) bool {
				return m.Placed && m.Tile == p && !slices.Contains(movable, m.Number)
			})
			if i >= 0 && room.Members[i].Number == room.Self {
				return Blocked, feature.Textf("I am in the way, at %s", p)
			} else if i >= 0 {
				return Blocked, feature.Textf("%s is in the way, at %s", room.Members[i].Number, p)
			}
		}
	}
	return Blocked, why
}

func (c *Crowd) words(cause Cause) feature.Text {
	switch cause {
	case Unplaced:
		return feature.Textf("not seen on the map")
	case NoRoute:
		return feature.Textf("there is no way there")
	case TooLong:
		return feature.Textf("the way is over the limit of %d moves", c.cfg.MaxMoves)
	case Blocked, Cause(events.Obstructed):
		return feature.Textf("the way was blocked")
	case Full:
		return feature.Textf("no tile is left")
	case OutOfTime:
		return feature.Textf("the limit of %.0f minutes ran out", Limit.Minutes())
	case Cause(events.Cancelled):
		return feature.Textf("stopped on request")
	case Cause(events.Replaced):
		return feature.Textf("a new order took over")
	case Cause(events.TargetLeft):
		return feature.Textf("not in the room")
	case Cause(events.TimedOut):
		return feature.Textf("a step was not confirmed")
	case Cause(events.PositionCorrected):
		return feature.Textf("went off the route")
	case Cause(events.MapChanged):
		return feature.Textf("the map changed")
	case Cause(events.Unauthorized):
		return feature.Textf("admin rights were lost")
	case Cause(events.Disconnected):
		return feature.Textf("I lost my connection to the room")
	}
	return feature.Textf("I had to restart")
}

// Excuses returns a line for each reason for which members are left out, each
// after a line break.
func (o Outcome) Excuses() (text feature.Text) {
	for rest := slices.Clone(o.LeftOut); len(rest) > 0; {
		first, members := rest[0], []bc.MemberNumber{}
		rest = slices.DeleteFunc(rest, func(l LeftOut) bool {
			same := l.Cause == first.Cause && l.why.String() == first.why.String()
			if same {
				members = append(members, l.Member)
			}
			return same
		})
		text = text.Add("\nLeft out [%s]: %s: %s.", first.Cause, members, first.why)
	}
	return text
}
