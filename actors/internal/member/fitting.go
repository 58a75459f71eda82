package member

import (
	"errors"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// A fitting is a change that waits, is in flight, or is being watched.
type fitting struct {
	*Change
	cause   runtime.Cause
	action  *feature.Action
	ticket  *runtime.Ticket
	outcome feature.Outcome
	// gone is set while the member's outfit lacks a change that is being watched.
	gone bool
}

// fittings are the changes to a member's outfit that have not ended.
type fittings struct {
	waiting []*fitting
	current *fitting
	// watched holds one job's changes that have landed. They are judged when watch
	// ends, which is watchTime after the last.
	watched      []*fitting
	watch, pause runtime.Timer
	// disputed is set if an objection may have crossed a later write. The syncs can
	// then be behind the client, so nothing more is written until the watch ends.
	disputed bool
}

func (o *fittings) busy() bool { return o.current != nil || len(o.waiting)+len(o.watched) > 0 }

// mayBegin reports whether f need not wait for the watch to end.
func (o *fittings) mayBegin(f *fitting) bool {
	return !slices.ContainsFunc(o.watched, func(w *fitting) bool { return o.disputed || w.Job != f.Job || w.Group == f.Group })
}

func (m *core) change(c *Change) {
	f := &fitting{Change: c, cause: m.sh.Cause(), outcome: feature.Outcome{Status: events.Failed, Reason: feature.Cancelled}}
	switch {
	case m.closed:
		m.unwatched(f)
	case len(m.fittings.waiting) >= maxChanges:
		f.outcome.Reason = feature.QueueFull
		m.unwatched(f)
	default:
		m.fittings.waiting = append(m.fittings.waiting, f)
		m.fitNext()
	}
}

// fitNext begins the first change that may begin.
func (m *core) fitNext() {
	o := &m.fittings
	i := slices.IndexFunc(o.waiting, o.mayBegin)
	if i < 0 || o.current != nil || o.pause.Pending() {
		return
	}
	f := o.waiting[i]
	o.current, o.waiting = f, slices.Delete(o.waiting, i, i+1)
	defer m.sh.SetCause(m.sh.Cause())
	m.sh.SetCause(f.cause)
	if f.action != nil {
		m.write(f)
		return
	}
	m.sh.Answer(f.Turn, m.sh.Expect(turnTime, func(answer any) {
		if o.current != f {
			return // a shutdown has ended it
		}
		if action, ok := answer.(feature.Action); ok {
			f.action = &action
			m.write(f)
			return
		}
		f.outcome.Err, _ = answer.(error)
		m.landed(f, f.outcome)
	}))
}

var errObjection = feature.Refuse("objection", "Their client has objected to an earlier piece.")

// write sends f's action, unless an objection has come by the time that it would leave.
func (m *core) write(f *fitting) {
	action, earlier, n := *f.action, slices.Clone(m.fittings.watched), m.Member
	prepare := action.Prepare
	action.Prepare = func(room *bc.Room) (bc.Request, error) {
		if who := room.Member(n); who != nil && slices.ContainsFunc(earlier, func(w *fitting) bool { return !w.Shows(who.Character) }) {
			return nil, errObjection
		}
		return prepare(room)
	}
	f.ticket = m.do(f.Helper, action, runtime.Reply{}, func(o feature.Outcome) { m.landed(f, o) })
}

func (m *core) landed(f *fitting, outcome feature.Outcome) {
	o := &m.fittings
	o.current = nil
	switch {
	case errors.Is(outcome.Err, errObjection) && !m.closed: // nothing was sent, so it can wait
		o.waiting, o.disputed = slices.Insert(o.waiting, 0, f), len(o.watched) > 0
	case outcome.Status == events.Observed && !m.closed:
		o.watch.Set(m.sh, watchTime, m.thenNext(m.endWatch))
		o.pause.Set(m.sh, max(0, pieceTime-outcome.Waited), m.thenNext(func() {}))
		fallthrough
	case outcome.Status == events.AlreadySatisfied && len(o.watched) > 0: // it may hold only through an earlier piece
		f.outcome, o.watched = outcome, append(o.watched, f)
		m.sh.Answer(f.Next, true)
	default:
		f.outcome = outcome
		m.unwatched(f)
	}
	m.watchOutfit()
	m.fitNext()
	m.retire()
}

// thenNext returns a timer's function that goes on to the next change.
func (m *core) thenNext(first func()) func() {
	return func() {
		first()
		m.fitNext()
		m.retire()
	}
}

// watchOutfit looks for a correction of the changes that are being watched.
func (m *core) watchOutfit() {
	o := &m.fittings
	if len(o.watched) == 0 {
		return
	}
	defer m.fitNext()
	who := m.room.Member(m.Member)
	if who == nil {
		m.endWatch()
		return
	}
	for _, f := range o.watched {
		f.gone = !f.Shows(who.Character)
	}
	switch first, last := slices.IndexFunc(o.watched, func(f *fitting) bool { return f.gone }), len(o.watched)-1; {
	case first < 0:
	case first < last || o.disputed || o.current != nil && o.current.action != nil:
		o.disputed = true
	case last == 0:
		m.endWatch()
	default: // the objection is to the newest write, so it has crossed none
		m.fitted(o.watched[last])
		o.watched = o.watched[:last]
	}
}

// endWatch ends the watched changes, each as the outfit last showed it.
func (m *core) endWatch() {
	o := &m.fittings
	o.watch.Stop()
	for _, f := range o.watched {
		m.fitted(f)
	}
	o.watched, o.disputed = nil, false
}

func (m *core) fitted(f *fitting) {
	if f.gone {
		defer m.sh.SetCause(m.sh.Cause())
		m.sh.SetCause(runtime.Cause{Correlation: f.cause.Correlation, Causation: f.ticket.ID, By: f.cause.By})
		m.sh.Record(OutfitCorrected{Member: m.Member, Action: f.ticket.ID, Group: f.Group})
	}
	m.sh.Answer(f.Reply, Changed{f.outcome, f.gone})
}

// unwatched ends a change that is not watched.
func (m *core) unwatched(f *fitting) {
	m.fitted(f)
	m.sh.Answer(f.Next, true)
}

func (m *core) recall(c *Change) {
	o := &m.fittings
	if i := slices.IndexFunc(o.waiting, func(f *fitting) bool { return f.Change == c }); i >= 0 {
		m.unwatched(o.waiting[i])
		o.waiting = slices.Delete(o.waiting, i, i+1)
	} else if f := o.current; f != nil && f.Change == c && f.action != nil {
		m.sh.Withdraw(f.ticket)
	}
}

// dropChanges ends every change, for a shutdown.
func (m *core) dropChanges() {
	o := &m.fittings
	o.pause.Stop()
	m.endWatch()
	for _, f := range o.waiting {
		m.unwatched(f)
	}
	o.waiting = nil
	switch f := o.current; {
	case f == nil:
	case f.action == nil:
		o.current = nil
		m.unwatched(f)
	default:
		m.sh.Cancel(f.ticket)
	}
}
