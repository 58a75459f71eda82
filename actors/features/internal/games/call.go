package games

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/script"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/events"
)

const (
	// maxFailures in a row disable a game.
	maxFailures = 3
	// maxRefusals of its payments fail a call.
	maxRefusals = 3
	// engineTime is far more than an engine takes to start and to give up on a script.
	engineTime = time.Minute
	// maxPart is how much of a patch goes into one event, so that each fits a commit.
	maxPart = 400 << 10
	// seedSize is how many numbers the prelude's generator starts from.
	seedSize = 4
	// A call counts so many bytes of the log's budget, and each of its commands so many.
	callBytes, orderBytes = 400, 1500
)

// Why a call fails, besides the reasons of a [script.Error].
const (
	notAllowed = "not_allowed"
	overLimit  = "over_limit"
	runaway    = "runaway"
	unpaid     = "payment_refused"
	unreadable = "unreadable"
)

func faultf(reason, format string, args ...any) *script.Error {
	return &script.Error{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// call runs the script for an occasion, commits what it did or notes its failure, and goes on.
func (r *runner) call(o occasion) {
	r.busy = true
	r.ctx.Under(o.cause, func() { r.try(o) })
}

func (r *runner) try(o occasion) {
	err := r.open()
	t := &turn{occasion: o, game: r.game, data: r.data, seed: r.nextSeed()}
	t.revision, t.outline, t.lastOrder, t.backlog = r.revision, r.record().Outline, r.record().LastOrder, len(r.orders)
	switch {
	case err != nil:
		r.fail(t, faultf(unreadable, "%v. Bring back the key, or start afresh with !game reset %s.", err, r.key))
	case o.fault != nil:
		r.fail(t, o.fault)
	case o.call != load && (r.program == nil || !t.outline.has(o.call)):
		t.forget()
		r.commit(t) // a start, a stop or a result is noted all the same
	default:
		r.ctx.Ledger(func(ledger events.Ledger) { r.run(t, ledger) })
	}
}

func (r *runner) run(t *turn, ledger events.Ledger) {
	if t.call != load && r.ctx.Room() == nil { // the script would think that everyone has left
		r.postpone(t.occasion)
		return
	}
	t.run(r.ctx, r.engine, r.program, ledger, func(fault *script.Error) {
		r.keepLines(t)
		if t.drew || fault != nil {
			r.seed = nil
		}
		if fault != nil {
			r.fail(t, fault)
		} else {
			r.commit(t)
		}
	})
}

// postpone gives up a call that has had no effect, so that it is made again. A timer or a switch comes up by itself.
func (r *runner) postpone(o occasion) {
	if o.timer == "" && !o.isSwitch() {
		r.mail = slices.Insert(r.mail, 0, o)
	}
	r.busy = false
	r.work()
}

// nextSeed returns a seed from which no call has drawn. So in a test, calls that draw nothing
// don't change what the others draw.
func (r *runner) nextSeed() []int {
	for len(r.seed) < seedSize {
		r.seed = append(r.seed, r.ctx.Random(math.MaxInt32))
	}
	return r.seed
}

// run has the engine make the call, and hands then its fault, or nil.
func (t *turn) run(ctx feature.Context, engine script.Engine, p *script.Program, ledger events.Ledger, then func(*script.Error)) {
	t.look(ctx, ledger)
	var err error
	ctx.Go(engineTime, func(work context.Context) {
		var output string
		if output, err = engine.Call(work, p, t); err == nil {
			err = t.finish(output)
		}
	}, func() {
		fault, known := errors.AsType[*script.Error](err)
		if err != nil && !known {
			fault = faultf(script.Died, "the engine does not work: %v", err)
		}
		then(t.explain(fault))
	})
}

func (r *runner) subject(t *turn) Subject {
	s := Subject{Game: r.key, Version: t.game.Version, Revision: t.revision, Call: t.call, Member: t.member, Done: t.done}
	if t.private || t.cause.Sealed {
		s.Member = 0
	}
	return s
}

// commit records a call's effects together, and then gives its commands.
func (r *runner) commit(t *turn) {
	o := t.occasion
	switch {
	case !o.isSwitch() && (!r.wanted || r.halted()):
		r.end(o, errOff(r.key)) // it was disabled during the call
		return
	case !o.isSwitch() && o.done == 0 && t.patch.isEmpty() && t.orders == nil && t.moves == nil && r.record().Failures == 0:
		r.end(o, nil)
		return
	}
	r.stage(t.patch, func(change Change) {
		if o.call == load {
			r.ctx.Record(Loaded{r.key, t.game.Version, t.revision, t.outline, change})
			r.data.apply(t.patch)
			r.ctx.RenewOffers()
			r.end(o, nil)
			return
		}
		e := Called{Subject: r.subject(t), Change: change, Timers: t.timersSet(), Orders: r.plan(t)}
		if o.private {
			e.Caller = r.ctx.Seal(fmt.Appendf(nil, "%010d", int(o.member))) // of one size for all
		}
		if t.moves == nil {
			r.committed(t, r.ctx.Record(e))
		} else {
			r.pay(t, e)
		}
	})
}

// pay commits a call with its payments. If a balance has changed since the script saw it, the call runs again.
func (r *runner) pay(t *turn, e Called) {
	cause := r.ctx.Record(Paying{e.Subject})
	r.ctx.Under(cause, func() {
		r.ctx.Pay(feature.Operation{Moves: t.moves, Memo: "game " + r.key, Events: []events.Data{e}}, func(receipt feature.Receipt) {
			switch {
			case receipt.Err == nil:
				r.committed(t, cause)
			case r.refusals+1 < maxRefusals:
				r.refusals++
				r.postpone(t.occasion)
			default:
				r.fail(t, faultf(unpaid, "%v", receipt.Err))
			}
		})
	})
}

func (r *runner) committed(t *turn, cause feature.Cause) {
	r.data.apply(t.patch)
	r.spend(callBytes + orderBytes*len(t.orders))
	r.take(t, cause)
	r.end(t.occasion, nil)
}

// stage seals a patch. It records the start of a large one, a turn for each part, and hands then the rest.
func (r *runner) stage(p patch, then func(Change)) {
	if p.isEmpty() {
		then(Change{})
		return
	}
	c := Change{Patch: r.seal(encode(p), 0)}
	r.spend(len(c.Patch.Box))
	var next func()
	next = func() {
		if len(c.Patch.Box) <= maxPart {
			then(c)
			return
		}
		r.ctx.Record(Staged{r.key, c.Parts, c.Patch.Box[:maxPart]})
		c.Patch.Box, c.Parts = c.Patch.Box[maxPart:], c.Parts+1
		r.ctx.After(0, next)
	}
	next()
}

// spend counts bytes of the log against the game's budget.
func (r *runner) spend(bytes int) {
	now := r.ctx.Now()
	r.rested = now.Add(r.budget.ReserveN(now, min(bytes, logBurst)).DelayFrom(now))
	if r.rested.Sub(now) > time.Second {
		r.report("It writes so much that I am slowing it down.")
	}
}

// end follows every call. Once a game's patches take much more room than its data, they are replaced.
func (r *runner) end(o occasion, err error) {
	o.answer(err)
	r.refusals = 0
	goOn := func() {
		r.busy = false
		r.work()
	}
	const slack = 256 << 10
	if r.data == nil || r.record().Bytes < slack+8*r.data.bytes {
		goOn()
		return
	}
	r.ctx.Under(r.own(), func() {
		r.ctx.After(0, func() { // the call's own event may have filled this turn's commit
			r.stage(r.data.whole(), func(c Change) {
				r.ctx.Record(Compacted{r.key, c})
				goOn()
			})
		})
	})
}

// fail notes a call that has no effect. Its timer is spent all the same, so that none goes off twice.
func (r *runner) fail(t *turn, fault *script.Error) {
	o := t.occasion
	e := Failed{
		Subject: r.subject(t), Reason: fault.Reason, At: r.ctx.Now().UTC(), Private: r.ctx.Cause().Sealed,
		File: fault.File, Line: fault.Line, Message: r.seal(fmt.Appendf(nil, "%.1000s", fault.Message), 0),
	}
	if r.data != nil {
		if p := (patch{Timers: spentTimers(r.data, o)}); !p.isEmpty() {
			e.Patch = r.seal(encode(p), 0)
			r.data.apply(p)
		}
	}
	if o.call == onStop {
		r.dropOrders()
	}
	// A load would fail in the same way again, unless the engine was at fault.
	hopeless := r.record().Failures+1 >= maxFailures || o.call == load && fault.Reason != script.Died
	e.Suspends = hopeless && r.wanted && t.revision == r.revision
	cause := r.ctx.Record(e)
	r.spend(callBytes)
	r.keepLine(script.CallFailed, o.call, fault.Error())
	r.ctx.Logger().Warn("a game's call has failed, and changed nothing", "game", r.key, "call", o.call, "reason", e.Reason, "file", e.File, "line", e.Line)
	if e.Suspends {
		r.ctx.Under(cause, func() { r.disable(fault) })
	} else if fault.Reason == runaway {
		r.report("I have stopped a loop: %s.", fault.Message)
	}
	r.end(o, feature.Refuse("game_failed", "That went wrong inside %s, and changed nothing. An admin can see why with !game show %s.", r.game.Title(), r.key))
}

// spentTimers returns the timers that a call ends, whatever the script does.
func spentTimers(d *data, o occasion) map[string]*timer {
	spent := map[string]*timer{}
	for id := range d.timers {
		if o.call == onStop || id == o.timer && o.timer != "" {
			spent[id] = nil
		}
	}
	return spent
}

func (r *runner) disable(fault *script.Error) {
	r.paused = true
	cause := r.ctx.Cause()
	cause.By = r.own().By
	r.ctx.Under(cause, func() {
		update(r.ctx, r.key, nil, switchOff, func(_ world.Diff, err error) {
			switch reasonOf(err) {
			case "":
				r.ctx.Logger().Warn("a game has been disabled, since it keeps failing", "game", r.key)
				feature.TellAdmins(r.ctx, "I have disabled game %s, since it keeps failing: %.300s\nMend it, and then use !game enable %s.", r.key, fault, r.key)
			case logDown: // its next failure tries again
			default:
				r.wanted = false
				r.ctx.Logger().Error("a failing game could not be disabled", "game", r.key, "error", err)
				feature.TellAdmins(r.ctx, "I have stopped game %s, since it keeps failing: %.300s\nI could not disable it. %v", r.key, fault, err)
			}
			r.paused = false
			r.work()
		})
	})
}
