package member

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/moves"
)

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
func (o Order) announcement(p plan, ours bool) feature.Text {
	goal := feature.Textf("%s", p.goal)
	if o.Location != "" {
		goal = feature.Textf("%s in %s", p.goal, o.Location)
	}
	if len(o.Via) > 0 {
		goal = feature.Textf("%s by way of %s", goal, feature.Count(len(o.Via), "%d waypoint", "%d waypoints"))
	}
	var means feature.Text
	if !ours {
		means = feature.Textf(", simulated with teleports")
	}
	text := feature.Textf("Walking %s to %s: %s%s.", o.Member, goal, steps(len(p.tiles)), means)
	if o.Leader != 0 {
		text = feature.Textf("%s follows %s for %s%s.", o.Member, o.Leader, feature.Duration(o.Limit), means)
	}
	if o.Mode == events.Teleport {
		if o.Goal.Len() > 1 {
			goal = feature.Textf("a free tile in %s", o.destination()) // which one is settled by the reservation
		}
		text = feature.Textf("Teleporting %s to %s.", o.Member, goal)
	}
	text = text.Add("%s", p.warning())
	if o.Requester == o.Member {
		text = text.Add(" Type /bot stop to stay.")
	}
	return text
}

func (p plan) warning() feature.Text {
	if p.hazard == "" {
		return feature.Text{}
	}
	return feature.Textf(" Warning: that tile is %s, so their client may step aside.", hazardText(p.hazard))
}

// notice tells the member who moves them.
func (o Order) notice(cause feature.Cause) feature.Text {
	by := feature.Caller{Member: o.Requester, By: cause.By}
	if by.Member == 0 && !by.Automated() || by.Member == o.Member {
		return feature.Textf("I am moving you. Type /bot stop to stay.")
	}
	return feature.Textf("%s is moving you. Type /bot stop to stay.", by)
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

func (r report) text() feature.Text {
	e := r.end
	if e.Reason == events.Completed {
		if leader := r.route.Leader; leader != 0 {
			return feature.Textf("Completed: the time for following %s is up. %s was last seen at %s, after %s.", leader, e.Member, e.At, steps(e.Steps))
		}
		if e.Steps == 0 {
			return feature.Textf("Done [already_satisfied]: %s is already at %s. Nothing was sent.", e.Member, e.At)
		}
		return feature.Textf("Completed: %s arrived at %s after %s.", e.Member, e.Goal, steps(e.Steps))
	}
	if e.Reason == events.Unwitnessed {
		return feature.Textf("Sent [unwitnessed]: %s moved itself to %s. No other account of mine saw it, so its arrival is not confirmed.", e.Member, e.Goal)
	}
	text := feature.Textf("Stopped [%s]: %s.", e.Reason, r.why())
	if e.Reason == events.PositionCorrected && r.hazard != "" {
		text = text.Add(" %s landed at %s, after %s.", e.Member, e.At, steps(e.Steps))
	} else {
		text = text.Add(" %s was last seen at %s, after %s.", e.Member, e.At, steps(e.Steps))
	}
	if r.route.Seen != nil {
		text = text.Add(" It has since moved itself to %s, unwitnessed.", r.route.At)
	}
	if r.route.Leader == 0 {
		text = text.Add(" The destination %s was not confirmed.", e.Goal)
	}
	if r.mayStillLand && len(r.route.Tiles) > 0 {
		if e.Reason == events.Disconnected || r.crashed {
			text = text.Add(" The step to %s may have landed while I was away.", r.route.Tiles[0])
		} else {
			text = text.Add(" The step to %s may still land.", r.route.Tiles[0])
		}
	}
	if r.mayStillLand && e.Reason == events.TimedOut && !r.route.Self {
		text = text.Add(" %s", r.likelyCause())
	}
	return text
}

func (r report) why() feature.Text {
	member := r.end.Member
	switch r.end.Reason {
	case events.Obstructed:
		if len(r.route.Tiles) == 0 {
			return feature.Textf("there is no way to %s within %d moves", r.route.Leader, MaxMoves)
		}
		return feature.Textf("the way is blocked at %s", r.route.Tiles[0])
	case events.Replaced:
		return feature.Textf("a new order took over")
	case events.Cancelled:
		if r.shutdown {
			return feature.Textf("I am shutting down")
		}
		return feature.Textf("the route was cancelled")
	case events.PositionCorrected:
		if _, placed := r.room.Tile(r.end.Member); !placed {
			return feature.Textf("%s's client no longer names a tile", member)
		} else if r.hazard != "" {
			return feature.Textf("the tile was %s", hazardText(r.hazard))
		}
		if moves.Leashed(r.room.Member(r.end.Member)) {
			return feature.Textf("%s is on a leash, which pulls them back", member)
		}
		return feature.Textf("%s is off the route", member)
	case events.TimedOut:
		if !r.mayStillLand {
			return feature.Textf("the next step could not be sent in time")
		}
		if r.route.Self {
			return feature.Textf("the witness did not see the step")
		}
		return feature.Textf("%s's client did not report the step", member)
	case events.TargetLeft:
		if r.route.Leader != 0 && r.room.Member(r.end.Member) != nil {
			return feature.Textf("%s left the room", r.route.Leader)
		}
		return feature.Textf("%s left the room", member)
	case events.MapChanged:
		return feature.Textf("the map changed")
	case events.Unauthorized:
		if !r.route.Self && r.room != nil && !r.room.IsAdmin(r.room.Self) {
			return feature.Textf("I am no longer a room admin")
		}
		return feature.Textf("%s is no longer a room admin", r.route.Requester)
	case events.Disconnected:
		return feature.Textf("I lost my connection to the room")
	default:
		return feature.Textf("I had to restart")
	}
}

func (r report) likelyCause() feature.Text {
	switch {
	case moves.Leashed(r.room.Member(r.end.Member)):
		return feature.Textf("They are on a leash, which may have pulled them back.")
	case r.room.HasMap() && r.room.Map.Mode() == grid.Hybrid:
		return feature.Textf("This is a Hybrid room, so they are probably not in map view. Only there does a client report its tile.")
	case r.hazard != "":
		return feature.Textf("The tile was %s, so they may have stepped back to where they were.", hazardText(r.hazard))
	}
	return feature.Textf("They may have another screen open, or be ignoring me.")
}

// tell whispers in the route's own lane, so that what is said before a step is
// also sent before it.
func (m *core) tell(to bc.MemberNumber, text feature.Text) {
	if to != 0 {
		m.sh.Say(runtime.Whisper{To: to, Lane: m.Member, Class: feature.Step, Text: m.sh.RenderFor(to, text), Shares: true, Then: m.retire})
	}
}

func steps(n int) feature.Text { return feature.Count(n, "%d step", "%d steps") }

// hazardText words what [hazardAt] returns.
func hazardText(hazard string) feature.Text {
	if hazard == "occupied" {
		return feature.Textf("occupied")
	}
	return feature.Textf("blocked")
}

func headingText(h grid.Headings) feature.Text {
	switch h {
	case grid.North:
		return feature.Textf("north")
	case grid.East:
		return feature.Textf("east")
	case grid.South:
		return feature.Textf("south")
	}
	return feature.Textf("west")
}
