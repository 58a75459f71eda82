package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

const (
	// maxRuns bounds a room's open runs, and maxQueued those that wait behind one member's run of one rule.
	maxRuns, maxQueued = 5000, 20
	// A member can start so many runs at once, and then so many a second.
	runBurst, runRate = 100, 10
	// maxSaid is how many characters of a member's words a rule gets.
	maxSaid = 2000
)

// An occasion is one trigger, on its way to the rules that it may set off.
type occasion struct {
	member bc.MemberNumber
	text   string
	since  time.Time
	chain  []string
	// answer is set if the member has asked, and so should hear why nothing happens.
	answer bool
	// queued is set if the occasion has waited its turn.
	queued *Origin
}

// A subject is one rule and one member. It has one run at a time.
type subject struct {
	rule   string
	member bc.MemberNumber
}

// hear takes another feature's firing.
func (r *rules) hear(ctx feature.Context, f feature.Firing) {
	if f.Trigger == onStay {
		r.noteStay(ctx, f)
		return
	}
	o := occasion{member: f.Member, text: f.Text, chain: r.chainOf(ctx.Cause()), answer: f.Trigger == onCommand}
	candidates := r.byTrigger[[2]string{f.Trigger, ""}]
	if f.Key != "" {
		candidates = slices.Concat(r.byTrigger[[2]string{f.Trigger, f.Key}], candidates)
	}
	var due []*program
	for _, p := range candidates {
		switch {
		case p.trigger.matches != nil && !p.trigger.matches(f):
		case f.Void != "":
			r.miss(ctx, p.Key, f.Member, "%s", feature.Listed(f.Void))
		default:
			due = append(due, p)
		}
	}
	if due != nil {
		r.inOrder(ctx, func() { r.consider(ctx, due, o) })
	}
	if f.Trigger == "var" {
		r.judgeAll(ctx)
	}
}

// consider judges all the rules of one occasion before any has had an effect, and starts
// them in the order of their keys. A rule that does not fire leaves no event, since that
// would tell a fact about the member.
func (r *rules) consider(ctx feature.Context, due []*program, o occasion) {
	if len(due) == 0 {
		return
	}
	credits := o.member != 0 && slices.ContainsFunc(due, func(p *program) bool { return p.If.NeedsCredits() })
	world.Examine(ctx, o.member, credits, func(s world.Subject) {
		var starts []func()
		refusal := feature.Textf("Nothing happens.")
		for _, p := range due {
			if r.programs[p.Key] != p {
				continue // it has changed meanwhile
			}
			if why := r.obstacle(ctx, p, o.member); !why.IsZero() {
				r.miss(ctx, p.Key, o.member, "%s", why)
				if left := r.cooldownLeft(ctx, p.Key, o.member); left > 0 {
					refusal = feature.Textf("Try again in %s.", left)
				}
				continue
			}
			if o.queued == nil && len(r.runsOf[subject{p.Key, o.member}]) > 0 {
				if r.again(ctx, p, o) {
					refusal = feature.Text{}
				}
				continue
			}
			failed := failedCondition(p.If, s)
			if !failed.IsZero() {
				r.miss(ctx, p.Key, o.member, "%s", failed)
			}
			if failed.IsZero() || p.Else != nil {
				starts = append(starts, func() { r.start(ctx, p, o, !failed.IsZero()) })
			}
		}
		for _, start := range starts {
			start()
		}
		if starts == nil && o.answer && !refusal.IsZero() {
			ctx.Tell(o.member, "%s", refusal)
		}
		if o.queued != nil {
			r.drop(ctx, o.queued.Run, skipped)
		}
	})
}

// obstacle says what keeps a rule from firing, apart from its conditions, if anything does.
func (r *rules) obstacle(ctx feature.Context, p *program, n bc.MemberNumber) feature.Text {
	switch left := r.cooldownLeft(ctx, p.Key, n); {
	case p.Disabled:
		return feature.Textf("the rule is disabled")
	case left > 0:
		return feature.Textf("%s of its cooldown is left", left)
	case !p.hasSteps() && p.trigger.name == onEnter && ctx.Room().Member(n) == nil:
		return feature.Textf("they have left")
	}
	return feature.Text{}
}

func (r *rules) cooldownLeft(ctx feature.Context, key string, n bc.MemberNumber) feature.Duration {
	return feature.Duration((r.state.Cooldowns.Left(key, n, ctx.Now()) + time.Second - 1).Truncate(time.Second))
}

// failedCondition describes the first that does not hold, if there is one.
func failedCondition(all world.Conditions, s world.Subject) feature.Text {
	for _, c := range all {
		switch c.Decide(s) {
		case world.No:
			return feature.Textf("the condition %s does not hold", c.String())
		case world.Unknown:
			return feature.Textf("the condition %s can't be decided", c.String())
		}
	}
	return feature.Text{}
}

// again handles a trigger during the member's run, and reports whether it will lead to another.
func (r *rules) again(ctx feature.Context, p *program, o occasion) bool {
	who := subject{p.Key, o.member}
	switch {
	case p.Again == "" && p.While == nil:
		r.miss(ctx, p.Key, o.member, "their last run had not ended")
		return false
	case len(r.runsOf[who]) > maxQueued:
		r.overLimit(ctx, p.Key, o.member, feature.Textf("%d runs were queued already", maxQueued))
		return false
	case !r.admit(ctx, p, o):
		return false
	}
	before := slices.Clone(r.runsOf[who])
	e := Queued{Rule: p.Key, Member: o.member, Origin: r.originOf(ctx, p, o)}
	r.track(e.Run, nil, ctx.Record(e))
	if p.Again == "restart" {
		for _, u := range slices.Backward(before) {
			r.cut(ctx, u, replaced)
		}
	}
	return true
}

// admit holds a new run to the limits.
func (r *rules) admit(ctx feature.Context, p *program, o occasion) bool {
	switch {
	case r.isRunaway(ctx, p.Key, o.chain):
	case len(r.live) >= maxRuns:
		r.overLimit(ctx, p.Key, o.member, feature.Textf("the room had %d open runs", maxRuns))
	case o.member != 0 && !r.limiterOf(ctx, o.member).AllowN(ctx.Now(), 1):
		r.overLimit(ctx, p.Key, o.member, feature.Textf("the member had started over %d runs a second", runRate))
	default:
		return true
	}
	return false
}

func (r *rules) limiterOf(ctx feature.Context, n bc.MemberNumber) *rate.Limiter {
	if r.limiters[n] == nil {
		maps.DeleteFunc(r.limiters, func(_ bc.MemberNumber, l *rate.Limiter) bool { return l.TokensAt(ctx.Now()) >= runBurst })
		r.limiters[n] = rate.NewLimiter(runRate, runBurst)
	}
	return r.limiters[n]
}

func (r *rules) originOf(ctx feature.Context, p *program, o occasion) Origin {
	if o.queued != nil {
		return *o.queued
	}
	origin := Origin{Run: r.state.LastRun + 1, Chain: o.chain, Absent: o.member != 0 && ctx.Room().Member(o.member) == nil}
	if p.usesText && o.text != "" {
		origin.Text = ctx.Seal(fmt.Appendf(nil, "%.*s", maxSaid, o.text))
	}
	return origin
}

// start fires a rule. With declined, a condition has failed, and only its "else" runs.
func (r *rules) start(ctx feature.Context, p *program, o occasion, declined bool) {
	e := Fired{Rule: p.Key, Member: o.member, At: ctx.Now().UTC(), Revision: p.revision, Trigger: cmp.Or(p.trigger.name, "while"), Else: declined, Since: o.since}
	if p.hasSteps() {
		if o.queued == nil && !r.admit(ctx, p, o) {
			return
		}
		e.Origin = r.originOf(ctx, p, o)
	}
	cause := ctx.Record(e)
	ctx.Under(cause, func() {
		if !declined {
			r.applyShortForm(ctx, p.rule, o.member)
		}
		if e.Run == 0 {
			return
		}
		u := r.track(e.Run, p, cause)
		if declined {
			u.at.Reason = conditionFailed
			r.advance(ctx, u, p.index[partElse])
		} else {
			r.advance(ctx, u, p.index[partDo])
		}
	})
}
