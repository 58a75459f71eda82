package member

import (
	"fmt"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// Steps returns "1 step" or "n steps".
func Steps(n int) string {
	if n == 1 {
		return "1 step"
	}
	return fmt.Sprintf("%d steps", n)
}

// destination names where o leads, before a tile is chosen.
func (o Order) destination() string {
	if o.Location != "" {
		return o.Location
	}
	if tile, single := onlyTile(o.Goal); single {
		return tile.String()
	}
	return o.Goal.String()
}

// announcement is the requester's reply before the first step.
func (o Order) announcement(p plan, ours bool) string {
	goal := p.goal.String()
	if o.Location != "" {
		goal += " in " + o.Location
	}
	switch n := len(o.Via); {
	case n == 1:
		goal += " by way of 1 waypoint"
	case n > 1:
		goal += fmt.Sprintf(" by way of %d waypoints", n)
	}
	means := ", simulated with teleports"
	if ours {
		means = ""
	}
	text := fmt.Sprintf("Walking %s to %s: %s%s.", o.Member, goal, Steps(len(p.tiles)), means)
	if o.Leader != 0 {
		text = fmt.Sprintf("%s follows %s for %s%s.", o.Member, o.Leader, span(o.Limit), means)
	}
	if o.Mode == events.Teleport {
		if o.Goal.Len() > 1 {
			goal = "a free tile in " + o.destination() // which one is settled by the reservation
		}
		text = fmt.Sprintf("Teleporting %s to %s.", o.Member, goal)
	}
	if p.hazard != "" {
		text += fmt.Sprintf(" Warning: that tile is %s, so their client may step aside.", p.hazard)
	}
	if o.Requester == o.Member {
		text += " Type /bot stop to stay."
	}
	return text
}

// span returns d without the units that are zero at its end, as in "5m".
func span(d time.Duration) string {
	text := d.String()
	for _, zero := range []string{"m0s", "h0m"} {
		if strings.HasSuffix(text, zero) {
			text = text[:len(text)-2]
		}
	}
	return text
}

// notice tells the member who moves them.
func (o Order) notice() string {
	if o.Requester == 0 || o.Requester == o.Member {
		return "I am moving you. Type /bot stop to stay."
	}
	return o.Requester.String() + " is moving you. Type /bot stop to stay."
}

// A report is the last reply about a route. It claims only what BC showed.
type report struct {
	end          events.RouteStopped
	route        Route
	room         *bc.Room
	hazard       string
	mayStillLand bool
	shutdown     bool
	crashed      bool
}

func (r report) String() string {
	e := r.end
	if e.Reason == events.Completed {
		if leader := r.route.Leader; leader != 0 {
			return fmt.Sprintf("Completed: the time for following %s is up. %s was last seen at %s, after %s.", leader, e.Member, e.At, Steps(e.Steps))
		}
		if e.Steps == 0 {
			return fmt.Sprintf("Done [already_satisfied]: %s is already at %s. Nothing was sent.", e.Member, e.At)
		}
		return fmt.Sprintf("Completed: %s arrived at %s after %s.", e.Member, e.Goal, Steps(e.Steps))
	}
	if e.Reason == events.Unwitnessed {
		return fmt.Sprintf("Sent [unwitnessed]: %s moved itself to %s. No other account of mine saw it, so its arrival is not confirmed.", e.Member, e.Goal)
	}
	var b strings.Builder
	seen := "was last seen"
	if e.Reason == events.PositionCorrected && r.hazard != "" {
		seen = "landed"
	}
	fmt.Fprintf(&b, "Stopped [%s]: %s. %s %s at %s, after %s.", e.Reason, r.why(), e.Member, seen, e.At, Steps(e.Steps))
	if r.route.Seen != nil {
		fmt.Fprintf(&b, " It has since moved itself to %s, unwitnessed.", r.route.At)
	}
	if r.route.Leader == 0 {
		fmt.Fprintf(&b, " The destination %s was not confirmed.", e.Goal)
	}
	if r.mayStillLand && len(r.route.Tiles) > 0 {
		fate := "may still land"
		if e.Reason == events.Disconnected || r.crashed {
			fate = "may have landed while I was away"
		}
		fmt.Fprintf(&b, " The step to %s %s.", r.route.Tiles[0], fate)
	}
	if r.mayStillLand && e.Reason == events.TimedOut && !r.route.Self {
		b.WriteString(" " + r.likelyCause())
	}
	return b.String()
}

func (r report) why() string {
	member := r.end.Member.String()
	switch r.end.Reason {
	case events.Obstructed:
		if len(r.route.Tiles) == 0 {
			return fmt.Sprintf("there is no way to %s within %d moves", r.route.Leader, MaxMoves)
		}
		return "the way is blocked at " + r.route.Tiles[0].String()
	case events.Replaced:
		return "a new order took over"
	case events.Cancelled:
		if r.shutdown {
			return "I am shutting down"
		}
		return "the route was cancelled"
	case events.PositionCorrected:
		if _, placed := r.room.Tile(r.end.Member); !placed {
			return member + "'s client no longer names a tile"
		} else if r.hazard != "" {
			return "the tile was " + r.hazard
		}
		if Leashed(r.room.Member(r.end.Member)) {
			return member + " is on a leash, which pulls them back"
		}
		return member + " is off the route"
	case events.TimedOut:
		if !r.mayStillLand {
			return "the next step could not be sent in time"
		}
		if r.route.Self {
			return "the witness did not see the step"
		}
		return member + "'s client did not report the step"
	case events.TargetLeft:
		if r.route.Leader != 0 && r.room.Member(r.end.Member) != nil {
			return r.route.Leader.String() + " left the room"
		}
		return member + " left the room"
	case events.MapChanged:
		return "the map changed"
	case events.Unauthorized:
		if !r.route.Self && r.room != nil && !r.room.IsAdmin(r.room.Self) {
			return "I am no longer a room admin"
		}
		return r.route.Requester.String() + " is no longer a room admin"
	case events.Disconnected:
		return "I lost my connection to the room"
	default:
		return "I had to restart"
	}
}

func (r report) likelyCause() string {
	switch {
	case Leashed(r.room.Member(r.end.Member)):
		return "They are on a leash, which may have pulled them back."
	case r.room.HasMap() && r.room.Map.Mode() == grid.Hybrid:
		return "This is a Hybrid room, so they are probably not in map view. Only there does a client report its tile."
	case r.hazard != "":
		return "The tile was " + r.hazard + ", so they may have stepped back to where they were."
	}
	return "They may have another screen open, or be ignoring me."
}

// tell whispers in the route's own lane, so that what is said before a step is
// also sent before it.
func (m *core) tell(to bc.MemberNumber, text string) {
	if to != 0 {
		m.sh.Say(runtime.Whisper{To: to, Lane: m.Member, Class: feature.Step, Text: text, Then: m.retire})
	}
}
