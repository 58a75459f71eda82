package member

import (
	"fmt"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

const (
	// watchTime is how long a member's client gets to object to a change. The next
	// change waits as long: it carries the whole outfit, and would undo an
	// objection that it crossed.
	watchTime = 2 * time.Second
	// turnTime bounds the wait for a change's action, whose asker may be gone. It
	// leaves room for one question to the server.
	turnTime = 40 * time.Second
	// maxChanges bounds the changes that wait for one member.
	maxChanges = 16
)

// A Change is one action on a member's outfit. A member's changes are made one
// at a time, in order. Its Reply gets a [Changed].
type Change struct {
	Member bc.MemberNumber
	Group  string
	// Helper, if set, writes the action in place of the room's bot.
	Helper *directory.Account
	// Turn gets a [runtime.Reply] once the earlier changes are over, so that the asker
	// can log what must precede this one. Answer it with the [feature.Action], or
	// with an error to give up.
	Turn runtime.Reply
	// Shows reports whether a character shows the change. It is called only once
	// the action has been observed.
	Shows func(*bc.Character) bool
	Reply runtime.Reply
}

// A Recall ends a [Change] that is not yet written.
type Recall struct{ Change *Change }

func (m *Change) For() bc.MemberNumber { return m.Member }
func (m Recall) For() bc.MemberNumber  { return m.Change.Member }

// Changed is how a [Change] ended.
type Changed struct {
	feature.Outcome
	// Corrected is set if it was observed, and then taken back.
	Corrected bool
}

// OutfitCorrected records that an observed change was taken back at once.
type OutfitCorrected struct {
	Member bc.MemberNumber `json:"member"`
	Action string          `json:"action"`
	Group  string          `json:"group"`
}

func (OutfitCorrected) EventType() string { return "outfit.corrected" }

func (e OutfitCorrected) Describe() string {
	return fmt.Sprintf("The change to %s of %s was taken back.", e.Group, e.Member)
}

// A fitting is a change that waits, is in flight, or is being watched.
type fitting struct {
	*Change
	cause   runtime.Cause
	ticket  *runtime.Ticket
	outcome feature.Outcome
	watch   runtime.Timer
}

func (m *core) change(c *Change) {
	switch {
	case m.closed:
		m.unsent(c, feature.Cancelled)
	case len(m.fittings) >= maxChanges:
		m.unsent(c, feature.QueueFull)
	default:
		f := &fitting{Change: c, cause: m.sh.Cause(), outcome: feature.Outcome{Status: events.Failed, Reason: feature.Cancelled}}
		if m.fittings = append(m.fittings, f); len(m.fittings) == 1 {
			m.fit(f)
		}
	}
}

func (m *core) unsent(c *Change, reason string) {
	m.sh.Answer(c.Reply, Changed{Outcome: feature.Outcome{Status: events.Failed, Reason: reason}})
}

func (m *core) fit(f *fitting) {
	resume := m.sh.Cause()
	m.sh.SetCause(f.cause)
	m.sh.Answer(f.Turn, m.sh.Expect(turnTime, func(answer any) {
		if !slices.Contains(m.fittings, f) {
			return // a shutdown has ended it
		}
		if action, ok := answer.(feature.Action); ok {
			f.ticket = m.do(f.Helper, action, runtime.Reply{}, func(o feature.Outcome) { m.landed(f, o) })
			return
		}
		f.outcome.Err, _ = answer.(error)
		m.fitted(false)
		m.retire()
	}))
	m.sh.SetCause(resume)
}

func (m *core) landed(f *fitting, o feature.Outcome) {
	f.outcome = o
	if o.Status != events.Observed || m.closed {
		m.fitted(false)
	} else {
		f.watch.Set(m.sh, watchTime, func() {
			m.fitted(false)
			m.retire()
		})
		m.watchOutfit()
	}
	m.retire()
}

// watchOutfit looks for a correction of the change that was last observed.
func (m *core) watchOutfit() {
	if len(m.fittings) == 0 || !m.fittings[0].watch.Pending() {
		return
	}
	if who := m.room.Member(m.Member); who == nil {
		m.fitted(false)
	} else if !m.fittings[0].Shows(who.Character) {
		m.fitted(true)
	}
}

// fitted ends the first change, and starts the next.
func (m *core) fitted(corrected bool) {
	f, resume := m.fittings[0], m.sh.Cause()
	m.fittings = m.fittings[1:]
	f.watch.Stop()
	if corrected {
		m.sh.SetCause(runtime.Cause{Correlation: f.cause.Correlation, Causation: f.ticket.ID, By: f.cause.By})
		m.sh.Record(OutfitCorrected{Member: m.Member, Action: f.ticket.ID, Group: f.Group})
	}
	m.sh.Answer(f.Reply, Changed{f.outcome, corrected})
	m.sh.SetCause(resume)
	if len(m.fittings) > 0 {
		m.fit(m.fittings[0])
	}
}

func (m *core) recall(c *Change) {
	switch i := slices.IndexFunc(m.fittings, func(f *fitting) bool { return f.Change == c }); {
	case i > 0:
		m.fittings = slices.Delete(m.fittings, i, i+1)
		m.unsent(c, feature.Cancelled)
	case i == 0 && m.fittings[0].ticket != nil && !m.fittings[0].watch.Pending():
		m.sh.Withdraw(m.fittings[0].ticket)
	}
}

// dropChanges ends every change, for a shutdown.
func (m *core) dropChanges() {
	for len(m.fittings) > 1 {
		m.recall(m.fittings[1].Change)
	}
	if len(m.fittings) == 0 {
		return
	}
	if f := m.fittings[0]; f.ticket == nil || f.watch.Pending() {
		m.fitted(false)
	} else {
		m.sh.Cancel(f.ticket)
	}
}
