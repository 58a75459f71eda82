package rules

import (
	"cmp"
	"maps"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
)

// track takes up a run that the log has.
func (r *rules) track(id int, p *program, cause feature.Cause) *run {
	u := r.live[id]
	if u == nil {
		u = &run{}
		r.live[id] = u
		who := subject{r.state.Runs[id].Rule, r.state.Runs[id].Member}
		r.runsOf[who] = append(r.runsOf[who], u)
	}
	u.Fired, u.program, u.cause = r.state.Runs[id].Fired, p, cause
	return u
}

// drop ends a run if it is still queued.
func (r *rules) drop(ctx feature.Context, id int, reason string) {
	if u := r.live[id]; u != nil && u.program == nil {
		ctx.Under(u.cause, func() { ctx.Record(Ended{Rule: u.Rule, Run: id, Reason: reason}) })
		r.forget(ctx, u)
	}
}

// forget lets go of a run that has ended, and gives the next in its queue its turn.
func (r *rules) forget(ctx feature.Context, u *run) {
	who := u.subject()
	wasFirst := r.runsOf[who][0] == u
	delete(r.live, u.Run)
	r.runsOf[who] = slices.DeleteFunc(r.runsOf[who], func(other *run) bool { return other == u })
	if len(r.runsOf[who]) == 0 {
		delete(r.runsOf, who)
	} else if wasFirst {
		r.dequeue(ctx, r.runsOf[who][0])
	}
}

// dequeue judges a queued trigger afresh, by the rule as it is now.
func (r *rules) dequeue(ctx feature.Context, u *run) {
	ctx.Under(u.cause, func() {
		r.whenReady(ctx, func() {
			r.inOrder(ctx, func() {
				if p := r.programs[u.Rule]; p == nil || !p.hasSteps() {
					r.drop(ctx, u.Run, ruleGone)
				} else if r.live[u.Run] == u {
					r.consider(ctx, []*program{p}, occasion{member: u.Member, queued: &u.Origin})
				}
			})
		})
	})
}

// cut ends a run early. A step that is under way gets its result first, and "finally" still runs.
func (r *rules) cut(ctx feature.Context, u *run, reason string) {
	if u.program == nil {
		r.drop(ctx, u.Run, reason)
		return
	}
	u.cutBy = cmp.Or(u.cutBy, reason)
	if wake := u.wake; wake != nil {
		u.wake = nil
		wake()
	}
}

// cutAll cuts a subject's run and its queue. Chain holds the rules that have led to that, if any.
func (r *rules) cutAll(ctx feature.Context, who subject, reason string, chain []string) {
	for _, u := range slices.Backward(slices.Clone(r.runsOf[who])) {
		u.Chain = chain
		r.cut(ctx, u, reason)
	}
}

// resume takes up the runs that the last life of the feature left open. A step that had
// begun is never repeated. Nobody knows how it went, so it counts as failed.
func (r *rules) resume(ctx feature.Context) {
	programs := map[string]*program{}
	for version, def := range r.state.Versions {
		programs[version], _ = compile(ctx.Definitions(), def) // it is nil if this build lacks one of its commands
	}
	for _, id := range slices.Sorted(maps.Keys(r.state.Runs)) {
		was := *r.state.Runs[id]
		u := r.track(id, nil, was.Cause)
		if was.Revision == 0 {
			if now := r.programs[u.Rule]; now != nil && now.While != nil && !now.Disabled {
				r.holding[u.subject()] = true
			}
			if r.runsOf[u.subject()][0] == u {
				r.dequeue(ctx, u)
			}
			continue
		}
		p := programs[was.version()]
		if p == nil {
			r.drop(ctx, id, ruleGone)
			continue
		}
		u.program, u.at = p, was.Position
		if now := r.programs[u.Rule]; now == nil || now.Disabled || (now.While == nil) != (p.While == nil) {
			u.cutBy = ruleGone
		} else if p.While != nil && partOf(was.Step) != partFinally {
			r.holding[u.subject()] = true
		}
		switch i := p.index[was.Step]; {
		case was.Step == held:
			r.hold(ctx, u)
		case was.Step == "" && was.Else:
			r.advance(ctx, u, p.index[partElse])
		case was.Step == "":
			r.advance(ctx, u, p.index[partDo])
		case p.code[i].op == opWait:
			r.wait(ctx, u, i)
		default:
			r.fail(ctx, u, i, feature.Refuse(unknownOutcome, "I restarted during it, and don't know how it went."))
		}
	}
}
