package rules

import (
	"cmp"
	"errors"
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
		r.report(ctx, u.Rule, feature.Textf("step %s was dropped, as I had too much to send", in.label))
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
			r.ran(ctx, u.Rule, u.note())
			r.forget(ctx, u)
		})
	})
}
