package patrols

import (
	"cmp"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

const (
	// callTime is how long an interrupt is worth setting out for.
	callTime = 2 * time.Minute
	// speechRest is the stay after speaking.
	speechRest = 3 * time.Second
)

// A call is an interrupt that a member has set off.
type call struct {
	Interrupt
	round   *round
	expires time.Time
	// arrived is set once the helper is there, and spoken once it has said its text.
	arrived, spoken bool
}

// A sighting is a member's arrival in a location of any room.
type sighting struct {
	Room     string          `arg:"room" help:"The room's key."`
	Location string          `arg:"location" help:"The location's key."`
	Member   bc.MemberNumber `arg:"member"`
}

// sets returns the interrupt of def, a patrol of the room home, that s may set off.
func (s sighting) sets(def Patrol, home string) (Interrupt, bool) {
	for _, in := range def.Interrupts {
		if cmp.Or(in.Room, home) == s.Room && in.Location == s.Location {
			return in, true
		}
	}
	return Interrupt{}, false
}

// entered tells each room that watches a location of a member's arrival in it.
func (p *patrols) entered(ctx feature.Context, e world.Entered) {
	if !e.Arrival() || ctx.Ours(e.Member) {
		return
	}
	seen := sighting{p.home, e.Location, e.Member}
	p.arrived(ctx, seen)
	for _, site := range ctx.Sites() {
		watches := func(def Patrol) bool { _, ok := seen.sets(def, site.Key); return ok }
		if site.Key != p.home && site.Enabled && slices.ContainsFunc(enabled(site.Definitions), watches) {
			ctx.RunIn(site.Key, "patrol sighting", map[string]any{"room": seen.Room, "location": seen.Location, "member": seen.Member}, nil)
		}
	}
}

func (p *patrols) sighted(ctx feature.Context, _ feature.Caller, seen sighting) (feature.Text, error) {
	p.arrived(ctx, seen)
	return feature.Textf("Noted."), nil
}

func (p *patrols) arrived(ctx feature.Context, seen sighting) {
	for _, def := range enabled(ctx.Definitions()) {
		in, watched := seen.sets(def, p.home)
		w := p.walker(def.Helper)
		if !watched || w == nil {
			continue
		}
		p.readVariables(ctx, seen.Room, variablesOf(in.If), func(abroad readings) {
			world.Examine(ctx, seen.Member, in.If.NeedsCredits(), func(here world.Subject) {
				there := newSurvey(ctx, 0).subject(seen.Room, abroad)
				there.Member, there.Credits = seen.Member, here.Credits
				if in.If.Decide(there) == world.Yes {
					w.summon(ctx, def.Key, in, seen.Member)
				}
			})
		})
	}
}

func (w *walker) summon(ctx feature.Context, key string, in Interrupt, by bc.MemberNumber) {
	r, place := w.rounds[key], in.Waypoint().Place()
	waiting := slices.ContainsFunc(w.calls, func(c *call) bool { return c.round == r && c.SamePlace(in) })
	if r == nil || !w.walkable(r) || waiting || w.state.Cooldowns.Left(cooldownKey(key, place), 0, ctx.Now()) > 0 {
		return
	}
	ctx.Record(Interrupted{Ref{key}, place, by, ctx.Now().UTC()})
	w.calls = append(w.calls, &call{Interrupt: in, round: r, expires: ctx.Now().Add(callTime)})
	w.tend(ctx)
}

// answer takes the next stage of a call: go there, speak, and let the round resume.
func (w *walker) answer(ctx feature.Context, at spot, s survey) {
	c := w.aim.call
	drop := func() { w.calls = slices.DeleteFunc(w.calls, func(o *call) bool { return o == c }) }
	switch {
	case c.spoken:
		drop()
	case c.arrived:
		w.assign(ctx, feature.Work{Kind: feature.SayWork, Room: s.RoomOf(c.Waypoint()), Text: c.Say}, func(feature.Task, bool) {
			c.spoken = true // whatever came of it: nothing is said twice
			w.rest(ctx, speechRest)
		})
	default:
		w.head(ctx, at, c.Waypoint(), s, func(arrived bool) {
			c.arrived = arrived
			if arrived {
				c.expires = ctx.Now().Add(callTime)
			} else {
				drop()
			}
		})
	}
}
