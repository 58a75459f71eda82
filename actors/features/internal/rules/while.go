package rules

import (
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

// whilePoll is how often all "while" rules are judged, for what no sync announces, such as the time of day.
const whilePoll = time.Second

func (r *rules) poll(ctx feature.Context) {
	r.polling = len(r.standing) > 0
	if r.polling {
		ctx.Under(feature.Cause{}, func() {
			r.judgeAll(ctx)
			ctx.After(whilePoll, func() { r.poll(ctx) })
		})
	}
}

// observe judges the "while" rules for each member whom a sync has changed.
func (r *rules) observe(ctx feature.Context, o bc.Observation) {
	r.release(ctx)
	if len(r.standing) == 0 || o.Room == nil || o.Room == o.Before {
		return
	}
	if o.Before == nil || len(o.Before.Members) != len(o.Room.Members) {
		r.judgeAll(ctx)
		return
	}
	for _, m := range o.Changed() {
		if o.Before.Member(m.Number) == nil {
			continue
		}
		cause, steered := ctx.Steered(m.Number, m.Tile)
		if !steered {
			cause = ctx.Cause()
		}
		chain := r.chainOf(cause)
		switch o.Sync.(type) {
		case bc.ChatRoomSyncItem, bc.ChatRoomSyncSingle, bc.ChatRoomSyncCharacter:
			chain = r.dresserOf(m.Number)
		}
		ctx.Under(cause, func() { r.judge(ctx, m.Number, chain) })
	}
}

// dresserOf returns the chain of a run that is changing a member's outfit. A sync doesn't say what caused it.
func (r *rules) dresserOf(n bc.MemberNumber) []string {
	var oldest *run
	for _, u := range r.live {
		if u.dressing == n && (oldest == nil || u.Run < oldest.Run) {
			oldest = u
		}
	}
	if oldest == nil {
		return nil
	}
	return oldest.rounds()
}

// judgeAll judges the room, everyone in it, and everyone who still has a run.
func (r *rules) judgeAll(ctx feature.Context) {
	if len(r.standing) == 0 || ctx.Room() == nil {
		return
	}
	all := []bc.MemberNumber{0}
	for _, m := range ctx.Room().Members {
		all = append(all, m.Number)
	}
	for who := range r.holding {
		all = append(all, who.member)
	}
	slices.Sort(all)
	for _, n := range slices.Compact(all) {
		r.judge(ctx, n, r.chainOf(ctx.Cause()))
	}
}

// judge starts the "while" rules whose conditions have come to hold for member n, or with 0
// for the room, and ends those whose conditions have stopped.
func (r *rules) judge(ctx feature.Context, n bc.MemberNumber, chain []string) {
	if len(r.standing) == 0 || n != 0 && ctx.Ours(n) {
		return
	}
	// One judgement waits for each member. It sees the newest values, so it gets the longest chain.
	earlier, waiting := r.unjudged[n]
	if !waiting || len(chain) > len(earlier) {
		r.unjudged[n] = chain
	}
	if waiting {
		return
	}
	r.inOrder(ctx, func() {
		chain := r.unjudged[n]
		delete(r.unjudged, n)
		world.Examine(ctx, n, r.standingNeedCredits && n != 0, func(s world.Subject) {
			if s.Room == nil {
				return
			}
			var due []*program
			for _, p := range r.standing {
				if p.hasMember != (n != 0) {
					continue
				}
				who, answer := subject{p.Key, n}, world.Conditions(p.While).Decide(s)
				switch held := r.holding[who]; {
				case answer == world.Yes && !held:
					r.holding[who] = true
					due = append(due, p)
				case held && (answer == world.No || n != 0 && s.Room.Member(n) == nil || r.hasSinceConsented(ctx, who)):
					delete(r.holding, who)
					r.cutAll(ctx, who, stopped, chain)
				}
			}
			r.consider(ctx, due, occasion{member: n, chain: chain})
		})
	})
}

// hasSinceConsented reports whether a subject's run failed for lack of a consent that they have
// now given. That run is then ended, so that the rule begins again, and does what it could not.
func (r *rules) hasSinceConsented(ctx feature.Context, who subject) bool {
	runs := r.runsOf[who]
	if len(runs) != 1 || !runs[0].lackedConsent || runs[0].at.Step != held {
		return false
	}
	allows, _ := ctx.Consent(who.member)
	return allows
}
