package patrols

import (
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/helper"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/internal/world/condition"
	"github.com/veratown-bot/veratown/internal/world/patrol"
	"github.com/veratown-bot/veratown/internal/world/place"
)

const (
	// callTime is how long an interrupt is worth setting out for.
	callTime = 2 * time.Minute
	// speechRest is the stay after speaking.
	speechRest = 3 * time.Second
)

// A call is an interrupt that a member has set off.
type call struct {
	patrol.Interrupt
	round   *round
	expires time.Time
	// arrived is set once the helper is there, and spoken once it has said its text.
	arrived, spoken bool
}

// crossed tells each room that watches a location of a member's arrival in it.
func (p *patrols) crossed(ctx feature.Context, c place.Crossing) {
	if !c.Arrival() || p.Directory.Ours(c.Member) {
		return
	}
	at := patrol.Waypoint{Room: p.Key, Location: c.Location}
	for _, r := range p.Directory.Rooms() {
		if site := r.Site.Load(); site != nil && slices.ContainsFunc(site.Watched, at.SamePlace) {
			p.tell(ctx, r.Key, arrival{at, c.Member}, runtime.Reply{})
		}
	}
}

func (p *patrols) arrived(ctx feature.Context, a arrival) {
	for _, def := range p.state.All() {
		i := slices.IndexFunc(def.Interrupts, func(in patrol.Interrupt) bool { return p.absolute(in.Waypoint()).SamePlace(a.at) })
		w, err := p.walker(def.Helper)
		if i < 0 || err != nil {
			continue
		}
		in := def.Interrupts[i]
		p.Subject(ctx, a.member, in.If.NeedsCredits(), func(here condition.Subject) {
			m := p.moment(ctx, a.at.Room)
			there := p.subject(m.Site, m.Room, a.member)
			if there.Credits = here.Credits; in.If.Decide(there) == condition.Yes {
				w.summon(ctx, def.Key, in, a)
			}
		})
	}
}

func (w *walker) summon(ctx feature.Context, key string, in patrol.Interrupt, a arrival) {
	r, place := w.rounds[key], in.Waypoint().Place()
	last, called := w.state.Standings[key].Called[place]
	waiting := slices.ContainsFunc(w.calls, func(c *call) bool { return c.round == r && c.SamePlace(in) })
	if r == nil || !w.walkable(r) || waiting || called && ctx.Now().Sub(last).Abs() < time.Duration(in.Rest()) {
		return
	}
	ctx.Record(Interrupted{Ref{key}, place, a.member, ctx.Now().UTC()})
	w.calls = append(w.calls, &call{Interrupt: in, round: r, expires: ctx.Now().Add(callTime)})
	w.tend(ctx)
}

// answer takes the next stage of a call: go there, speak, and let the round resume.
func (w *walker) answer(ctx feature.Context, at patrol.Spot, s patrol.Survey) {
	c := w.aim.call
	drop := func() { w.calls = slices.DeleteFunc(w.calls, func(o *call) bool { return o == c }) }
	switch {
	case c.spoken:
		drop()
	case c.arrived:
		w.assign(ctx, helper.Work{Kind: helper.Say, Room: s.RoomOf(c.Waypoint()), Text: c.Say}, func(helper.Outcome, bool) {
			c.spoken = true // whatever came of it: nothing is said twice
			w.rest(ctx, speechRest)
		})
	default:
		w.head(ctx, at, c.Waypoint(), s, func(arrived bool) {
			if c.arrived = arrived; arrived {
				c.expires = ctx.Now().Add(callTime)
			} else {
				drop()
			}
		})
	}
}
