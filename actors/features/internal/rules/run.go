package rules

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

// held is the position of a "while" rule's run, between its steps and its "finally".
const held = "held"

// Why a run ends early, besides the reasons of its steps.
const (
	conditionFailed = "condition_failed"
	unknownOutcome  = "unknown"
	ruleGone        = "rule_disabled"
	replaced        = "restarted_by_trigger"
	stopped         = "conditions_stopped"
	skipped         = "skipped"
)

// A run is an open one. The log has all that it takes to go on from a wait.
type run struct {
	Fired
	// program is nil while it is queued.
	*program
	cause feature.Cause
	at    Position
	// failure explains at.Reason. It may quote a member, so it is never logged.
	failure feature.Text
	// cutBy, if set, is why it must not begin another step but those of "finally".
	cutBy string
	// wake, if set, ends its wait at once.
	wake func()
	// charges names the reservations of its charges since the last wait.
	charges []string
	// beforeEach is how many of them were made before the "each" that it is in.
	beforeEach int
	// dressing is the member whose outfit its step is changing.
	dressing bc.MemberNumber
	// lackedConsent is set if a step has failed because the run's own member had not consented.
	lackedConsent bool
}

func (u *run) subject() subject { return subject{u.Rule, u.Member} }

// member returns whom its steps are about just now.
func (u *run) member() bc.MemberNumber { return cmp.Or(u.at.For, u.Member) }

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

// advance goes on from instruction i, until a step has to be awaited or the run has ended.
func (r *rules) advance(ctx feature.Context, u *run, i int) {
	for {
		switch in := u.code[i]; in.op {
		case opJump:
			i = in.targets[ctx.Random(len(in.targets))]
		case opEach:
			r.whenReady(ctx, func() {
				u.at.Others, u.beforeEach = membersIn(ctx, in.text), len(u.charges)
				r.nextMember(ctx, u, in.targets[0])
			})
			return
		case opNext:
			r.settleFrom(ctx, u, u.beforeEach, true, nil, func() { r.nextMember(ctx, u, i) })
			return
		case opEnd:
			r.endPart(ctx, u, in.label)
			return
		default:
			r.whenReady(ctx, func() { ctx.Under(u.cause, func() { r.step(ctx, u, i) }) })
			return
		}
	}
}

func membersIn(ctx feature.Context, key string) (found []bc.MemberNumber) {
	l, err := feature.Get[world.Location](ctx.Definitions(), key)
	if err != nil || l.Disabled || ctx.Room() == nil {
		return nil
	}
	for _, m := range ctx.Room().Members {
		if m.Placed && l.Region.Contains(m.Tile) && !ctx.Ours(m.Number) {
			found = append(found, m.Number)
		}
	}
	return found
}

// nextMember gives the next member of an "each" their turn. One member's failure costs
// the others nothing, and fails the run once all have had theirs.
func (r *rules) nextMember(ctx feature.Context, u *run, i int) {
	in := u.code[i]
	switch {
	case len(u.at.Others) > 0:
		u.at.For, u.at.Others = u.at.Others[0], u.at.Others[1:]
		r.advance(ctx, u, in.targets[0])
	case u.at.Reason != "" && partOf(in.label) == partDo:
		u.at.For = 0
		r.settle(ctx, u, false, nil, func() { r.advance(ctx, u, u.index[partElse]) })
	default:
		u.at.For = 0
		r.advance(ctx, u, i+1)
	}
}

func partOf(label string) string {
	part, _, _ := strings.Cut(label, ".")
	return part
}

// stepped returns the event that puts a run at a step.
func (r *rules) stepped(u *run, label string, until time.Time) Stepped {
	u.at.Step, u.at.Until = label, until
	e := Stepped{Rule: u.Rule, Run: u.Run, Position: u.at}
	if r.state.Runs[u.Run].Step == "" {
		e.Cause = u.cause
	}
	return e
}

// step begins a command or a wait.
func (r *rules) step(ctx feature.Context, u *run, i int) {
	in := u.code[i]
	// A member can cut their own run. One that holds a charge goes on to its next wait,
	// so that they neither keep the goods with a refund nor pay for half of them.
	owes := len(u.charges) > 0 && (u.cutBy != ruleGone || in.op == opWait)
	switch {
	case u.cutBy != "" && !owes && partOf(in.label) != partFinally:
		if u.cutBy != stopped {
			u.at.Reason = cmp.Or(u.at.Reason, u.cutBy)
		}
		r.settle(ctx, u, false, nil, func() { r.finish(ctx, u) })
	case in.op == opWait:
		r.settle(ctx, u, true, r.stepped(u, in.label, ctx.Now().Add(in.wait).UTC()), func() { r.wait(ctx, u, i) })
	default:
		cause := ctx.Record(r.stepped(u, in.label, time.Time{}))
		cause.By = "rule:" + u.Rule
		r.noteChain(ctx, cause, u.rounds())
		ctx.Under(cause, func() {
			r.command(ctx, u, in, func(err error) {
				r.judge(ctx, u.member(), u.rounds())
				if err != nil {
					r.fail(ctx, u, i, err)
				} else {
					r.advance(ctx, u, i+1)
				}
			})
		})
	}
}

// wait goes on after instruction i once the run's time has come, or it is cut short.
func (r *rules) wait(ctx feature.Context, u *run, i int) {
	// A wait that ends further ahead than it lasts was begun by a wrong clock.
	until := slices.MinFunc([]time.Time{u.at.Until, ctx.Now().Add(u.code[i].wait)}, time.Time.Compare)
	cancel := at(ctx, until, func() {
		u.wake = nil
		r.advance(ctx, u, i+1)
	})
	if partOf(u.at.Step) == partFinally {
		return
	}
	u.wake = func() {
		cancel()
		r.advance(ctx, u, i) // the step finds that the run is cut
	}
	if u.cutBy != "" {
		r.cut(ctx, u, u.cutBy)
	}
}

// fail refunds the run's charges, and goes on with whatever follows a failure at instruction i.
func (r *rules) fail(ctx feature.Context, u *run, i int, err error) {
	in, reason := u.code[i], "failed"
	if refusal, ok := errors.AsType[*feature.Refusal](err); ok {
		reason = refusal.Reason
	}
	if reason == feature.NoConsent {
		r.askConsent(ctx, u.member())
		allows, _ := ctx.Consent(u.Member)
		u.lackedConsent = !allows
	}
	if u.at.Reason == "" || u.at.Reason == conditionFailed {
		u.at.Reason, u.failure = reason, feature.Textf("step %s, %s, failed: %v", in.label, feature.Quote(in.text), err)
	}
	if reason == feature.QueueFull || reason == feature.Expired {
		r.report(ctx, u.Rule, "step "+in.label+" was dropped, as I had too much to send")
	}
	if in.loop != 0 {
		r.settleFrom(ctx, u, u.beforeEach, false, nil, func() { r.advance(ctx, u, in.loop) })
		return
	}
	r.settle(ctx, u, false, nil, func() {
		if part := partOf(in.label); part == partDo {
			r.advance(ctx, u, u.index[partElse])
		} else {
			r.endPart(ctx, u, part)
		}
	})
}

// endPart follows the last step of "do", "else" or "finally".
func (r *rules) endPart(ctx feature.Context, u *run, part string) {
	switch {
	case part != partFinally && u.While != nil && u.cutBy == "":
		r.settle(ctx, u, true, r.stepped(u, held, time.Time{}), func() { r.hold(ctx, u) })
	case part != partFinally && u.Finally != nil && !u.Else:
		r.settle(ctx, u, true, nil, func() { r.finish(ctx, u) })
	default:
		r.end(ctx, u)
	}
}

// hold leaves the run of a "while" rule open until it is cut.
func (r *rules) hold(ctx feature.Context, u *run) {
	u.wake = func() { r.finish(ctx, u) }
	if u.cutBy != "" {
		r.cut(ctx, u, u.cutBy)
	}
}

// finish runs "finally", unless the rule's conditions kept "do" from beginning.
func (r *rules) finish(ctx feature.Context, u *run) {
	u.at.For, u.at.Others = 0, nil
	if u.Else {
		r.end(ctx, u)
	} else {
		r.advance(ctx, u, u.index[partFinally])
	}
}

func (r *rules) end(ctx feature.Context, u *run) {
	ctx.Under(u.cause, func() {
		r.settle(ctx, u, true, Ended{Rule: u.Rule, Run: u.Run, Reason: u.at.Reason}, func() {
			r.ran(ctx, u.Rule, u.Member, u.outcome())
			r.forget(ctx, u)
		})
	})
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
