// Package member is the actor that owns one member's route, and makes the
// changes to their outfit one at a time.
//
// A member has at most one route and at most one open step. The step may
// outlive its route; no new route starts until it has resolved.
package member

import (
	"errors"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/roomedit"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// Config is what a member's actor needs.
type Config struct {
	Member      bc.MemberNumber
	Room        *runtime.Ref
	Facts       *grid.Facts
	StepTimeout time.Duration
	Edits       *roomedit.Queue
	// Key names the room in the Directory.
	Key       string
	Directory *directory.Town
}

type core struct {
	Config
	sh       *runtime.Scope
	state    *State
	promised *promises

	room    *bc.Room
	handled int
	closed  bool

	trip *trip           // the live side of state.Route
	open *runtime.Ticket // the step that is queued or in flight
	last step            // the latest step, which is the open one if any is
	next *waiting        // the order that takes over once it has resolved
	owed *lastWord       // what could not be said, because the link was lost

	traffic Traffic
	held    grid.Region   // the tiles that others have reserved
	told    Intent        // what the room has of this member
	pace    time.Duration // how long a step has been taking
	resting runtime.Timer // runs until one of our accounts may take its next step
	// trod is when one of our accounts last wrote a step.
	trod time.Time

	// warned is when the member was last told that they are moved, or when such a move ended.
	warned time.Time

	claim  *Claim
	awaits []Await

	rekeying keyChanges    // those that the member's client has yet to confirm
	prompt   runtime.Timer // runs until that client is made to report

	fittings fittings
}

// New returns the builder of a member's core.
func New(cfg Config) runtime.Builder {
	promised := &promises{}
	return func(sh *runtime.Scope) (runtime.Core, runtime.State) {
		m := &core{Config: cfg, sh: sh, state: &State{}, promised: promised, pace: usualPace}
		return m, m.state
	}
}

func (m *core) Receive(msg any) {
	switch msg := msg.(type) {
	case runtime.Started:
		m.sh.Answer(m.promised.verdict, errInterrupted)
		if r := m.state.Route; r != nil {
			m.trip = &trip{seen: r.lastSeen(), watchers: []bc.MemberNumber{r.Requester}}
			m.stop(events.Restarted, r.Cause, true)
		} else {
			// A step that had outlived its route may have held a tile.
			m.sh.Send(m.Room, Release{Member: m.Member, Sent: true})
		}
	case Mail:
		m.handled, m.traffic, m.held = msg.Number, msg.Traffic, msg.Held
		m.observe(msg.Room)
		m.handle(msg.Body)
		m.wake()
		m.answerAwaits()
		m.retire()
	}
}

func (m *core) handle(msg any) {
	switch msg := msg.(type) {
	case Order:
		m.order(msg, nil)
	case Preview:
		m.preview(msg)
	case Withdraw:
		m.withdraw(msg)
	case Halt:
		m.cancel(msg)
	case *Claim:
		m.stake(msg)
	case warning:
		m.warn(msg.text)
	case unclaim:
		m.unclaim(msg.claim)
	case Await:
		m.awaits = append(m.awaits, msg)
	case KeyChange:
		m.changeKeys(msg)
	case *Change:
		m.change(msg)
	case Recall:
		m.recall(msg.Change)
	case Query:
		p := Progress{Member: m.Member, Last: m.state.Last, Generation: m.state.Generation}
		if m.state.Route != nil {
			p.Route, p.InFlight = new(*m.state.Route), m.inFlight()
		}
		m.sh.Answer(msg.Reply, p)
	case Shutdown:
		m.closed = true
		m.dropChanges()
		m.dropNext(errClosed)
		if m.open != nil {
			m.sh.Cancel(m.open)
		}
		m.halt(events.Cancelled)
	}
}

var errClosed = feature.Refuse(string(events.Cancelled), "I am shutting down.")

// retire tells the room that this actor can be stopped, once its member has left and all is
// logged. If the member is still here, it asks the room to stop sending it other members' moves.
func (m *core) retire() {
	switch {
	case m.trip != nil || m.owed != nil || m.fittings.busy() || m.sh.Busy():
	case m.room.Member(m.Member) == nil:
		m.sh.Send(m.Room, Idle{Member: m.Member, Handled: m.handled})
	case m.next == nil && len(m.awaits) == 0:
		m.sh.Send(m.Room, Dormant{Member: m.Member, Handled: m.handled})
	}
}

func (m *core) observe(room *bc.Room) {
	m.room = m.rekeying.assume(room)
	m.watchOutfit()
	if room.Member(m.Member) == nil {
		m.claim = nil
		m.forgetWarning()
	}
	if w := m.owed; w != nil && room != nil && room.Epoch != w.epoch {
		m.owed = nil
		m.say(*w)
	}
	if m.trip == nil {
		return
	}
	// The bot knows its own tile only from what it sent, so that does not count as seen.
	if at, placed := room.Tile(m.Member); placed && room.Epoch == m.trip.planned.Epoch && m.Member != room.Self {
		m.trip.seen = at
	}
	if reason := m.doomed(); reason != "" {
		cause := m.sh.Cause()
		m.sh.SetCause(m.state.Route.Cause)
		m.halt(reason)
		m.sh.SetCause(cause)
	}
}

// doomed returns the reason for which the route can't go on in the newest room, or "".
func (m *core) doomed() events.StopReason {
	o := &m.trip.order
	if refusal, ok := errors.AsType[*feature.Refusal](m.step(grid.Point{}).stillValid(m.room)); ok {
		if reason := events.StopReason(refusal.Reason); reason != events.MapChanged || !o.Replan {
			return reason
		}
	}
	if o.Leader != 0 && m.room.Member(o.Leader) == nil {
		return events.TargetLeft
	}
	return ""
}
