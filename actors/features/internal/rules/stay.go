package rules

import (
	"maps"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

// A visit is one member in one location.
type visit struct {
	location string
	member   bc.MemberNumber
}

// A stay is a visit that is going on.
type stay struct {
	occasion
	cause feature.Cause
	// timers holds what cancels each rule's, by the rule's key.
	timers map[string]func()
	// done holds the rules that have had their turn.
	done map[string]bool
}

// noteStay follows a visit's start or its end. After a restart, a visit that has
// lasted is fired again, with its first start.
func (r *rules) noteStay(ctx feature.Context, f feature.Firing) {
	v := visit{f.Key, f.Member}
	if old := r.stays[v]; old != nil && old.since.Equal(f.Since) {
		r.timeStay(ctx, v)
		return
	} else if old != nil {
		for _, key := range slices.Sorted(maps.Keys(old.timers)) {
			old.timers[key]()
			if f.Since.IsZero() {
				r.miss(ctx, key, f.Member, "they did not stay long enough")
			}
		}
		delete(r.stays, v)
	}
	if !f.Since.IsZero() {
		r.stays[v] = &stay{occasion{member: f.Member, since: f.Since.UTC(), chain: r.chainOf(ctx.Cause())}, ctx.Cause(), map[string]func(){}, map[string]bool{}}
		r.timeStay(ctx, v)
	}
}

// timeStay gives a visit the timers of the rules that have yet to fire for it, in place of any that it has.
func (r *rules) timeStay(ctx feature.Context, v visit) {
	s := r.stays[v]
	for _, cancel := range s.timers {
		cancel()
	}
	clear(s.timers)
	for _, p := range r.byTrigger[[2]string{onStay, v.location}] {
		if r.state.Stays[p.Key][v.member].Equal(s.since) || s.done[p.Key] {
			continue
		}
		s.timers[p.Key] = at(ctx, s.since.Add(p.trigger.lasting), func() {
			delete(s.timers, p.Key)
			if ctx.Room().Member(v.member) == nil {
				return // if they are still there when the bot is back, the visit is fired again
			}
			s.done[p.Key] = true
			ctx.Under(s.cause, func() { r.inOrder(ctx, func() { r.consider(ctx, []*program{p}, s.occasion) }) })
		})
	}
}
