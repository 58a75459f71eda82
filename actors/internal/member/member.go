// Package member is the actor that owns one member's route, and makes the
// changes to their outfit one at a time.
//
// A member has at most one route and at most one open step. The step may
// outlive its route; no new route starts until it has resolved.
package member

import (
	"errors"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/roomedit"
	"github.com/veratown-bot/veratown/actors/internal/shell"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

const (
	// haltGrace is how long a halted route waits for its step in flight, so that
	// the last reply can name the tile on which the member really stays.
	haltGrace = time.Second
	// grantTime bounds the wait for a reservation, which only a panic can lose.
	grantTime = 5 * time.Second
)

// Config is what a member's actor needs.
type Config struct {
	Member      bc.MemberNumber
	Room        *shell.Ref
	Facts       *grid.Facts
	StepTimeout time.Duration
	Edits       *roomedit.Queue
}

type core struct {
	Config
	sh    *shell.Shell
	state *State

	room    *bc.Room
	handled int
	closed  bool

	trip *trip         // the live side of state.Route
	open *shell.Ticket // the step that is queued or in flight
	next *waiting      // the order that takes over once it has resolved
	owed *lastWord     // what could not be said, because the link was lost

	claim  *Claim
	awaits []Await

	fittings []*fitting // the outfit changes; only the first has begun
}

// A trip is what a route needs besides its durable state.
type trip struct {
	order    Order
	planned  *bc.Room
	seen     grid.Point // the last observed tile
	hazard   string
	sent     bool              // a step is known to have been written
	watchers []bc.MemberNumber // who is told of its end
	halting  *halting
	grace    shell.Timer
}

type halting struct {
	reason events.StopReason
	cause  shell.Cause
	room   *bc.Room // the value that showed the reason
}

// A lastWord is the reply that ends a route.
type lastWord struct {
	text  string
	to    []bc.MemberNumber
	cause shell.Cause
	epoch uint64 // of the link that was lost, if it is owed
}

type waiting struct {
	order Order
	cause shell.Cause
}

// New returns the builder of a member's core.
func New(cfg Config) shell.Builder {
	return func(sh *shell.Shell) (shell.Core, shell.State) {
		m := &core{Config: cfg, sh: sh, state: &State{}}
		return m, m.state
	}
}

func (m *core) Receive(msg any) {
	switch msg := msg.(type) {
	case shell.Started:
		if r := m.state.Route; r != nil {
			m.trip = &trip{seen: r.At, watchers: []bc.MemberNumber{r.Requester}}
			m.stop(events.Restarted, r.Cause, true)
		} else {
			// A step that had outlived its route may have held a tile.
			m.sh.Send(m.Room, Release{Member: m.Member, Sent: true})
		}
	case Mail:
		m.handled = msg.Number
		m.observe(msg.Room)
		m.handle(msg.Body)
		m.answerAwaits()
		m.retire()
	}
}

func (m *core) handle(msg any) {
	switch msg := msg.(type) {
	case Order:
		m.order(msg)
	case Halt:
		m.sh.Answer(msg.Reply, m.trip != nil || m.next != nil || m.claim != nil)
		dropped := refuse(events.Cancelled, "The order for %s was cancelled before it began.", m.Member)
		if m.trip == nil && (m.claim != nil || m.next != nil && m.next.order.Requester != msg.By) {
			m.tell(msg.By, dropped.Error()) // no route's end will answer them
		}
		m.loseClaim(events.Cancelled)
		m.dropNext(dropped)
		if m.trip == nil {
			return
		}
		if !slices.Contains(m.trip.watchers, msg.By) {
			m.trip.watchers = append(m.trip.watchers, msg.By)
		}
		m.halt(events.Cancelled)
	case *Claim:
		m.stake(msg)
	case Unclaim:
		m.unclaim(msg.Claim)
	case Await:
		m.awaits = append(m.awaits, msg)
	case *Change:
		m.change(msg)
	case Recall:
		m.recall(msg.Change)
	case Query:
		p := Progress{Member: m.Member, Last: m.state.Last}
		if m.state.Route != nil {
			p.Route = new(*m.state.Route)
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

// retire offers the actor up once its member has gone and all is logged.
func (m *core) retire() {
	if m.room.Member(m.Member) == nil && m.trip == nil && m.owed == nil && len(m.fittings) == 0 && !m.sh.Busy() {
		m.sh.Send(m.Room, Idle{Member: m.Member, Handled: m.handled})
	}
}

func (m *core) observe(room *bc.Room) {
	m.room = room
	m.watchOutfit()
	if room.Member(m.Member) == nil {
		m.claim = nil
	}
	if w := m.owed; w != nil && room != nil && room.Epoch != w.epoch {
		m.owed = nil
		m.say(*w)
	}
	if m.trip == nil {
		return
	}
	if at, placed := room.Tile(m.Member); placed && room.Epoch == m.trip.planned.Epoch {
		m.trip.seen = at
	}
	if refusal, ok := errors.AsType[*feature.Refusal](m.step(grid.Point{}).stillValid(room)); ok {
		cause := m.sh.Cause()
		m.sh.SetCause(m.state.Route.Cause)
		m.halt(events.StopReason(refusal.Reason))
		m.sh.SetCause(cause)
	}
}

// order validates o first: a bad order leaves the running route untouched.
func (m *core) order(o Order) {
	p, err := makePlan(m.room, m.Facts, o, grid.Region{})
	if m.closed {
		err = errClosed
	} else if err == nil && o.Claim != nil && o.Claim != m.claim {
		err = errClaimLost
	}
	if err != nil {
		m.sh.Answer(o.Reply, err)
		return
	}
	if o.Claim == nil {
		m.loseClaim(events.Replaced)
	}
	if m.open != nil {
		m.dropNext(feature.Refuse(string(events.Replaced), "The order for %s was replaced by a newer one before it began.", m.Member))
		m.next = &waiting{o, m.sh.Cause()}
		m.sh.Withdraw(m.open)
		return
	}
	if m.trip != nil {
		m.stop(events.Replaced, m.sh.Cause(), false)
	}
	m.begin(o, p)
}

func (m *core) dropNext(why error) {
	if m.next != nil {
		m.sh.Answer(m.next.order.Reply, why)
		m.next = nil
	}
}

func (m *core) begin(o Order, p plan) {
	id := m.sh.Begin(events.RouteStarted{
		Member: m.Member, Requester: o.Requester, Mode: o.Mode, From: p.from, Goal: p.goal, Location: o.Location, Ref: o.Ref,
	})
	m.sh.AnswerDurably(o.Reply, id)
	m.trip = &trip{order: o, planned: m.room, seen: p.from, hazard: p.hazard, watchers: []bc.MemberNumber{o.Requester}}
	if len(p.tiles) == 0 {
		m.sh.Satisfied(m.step(p.goal).action(0))
		m.stop(events.Completed, m.sh.Cause(), false)
		return
	}
	m.setTiles(p.tiles)
	m.tell(o.Requester, o.announcement(p))
	if o.Requester != m.Member && o.Claim == nil {
		m.tell(m.Member, o.notice())
	}
	m.advance()
}

func (m *core) setTiles(tiles []grid.Point) {
	m.sh.Record(events.RouteChanged{Route: m.state.Route.ID(), Generation: m.state.Generation + 1, Tiles: tiles})
}

// tell whispers in the route's own lane, so that what is said before a step is
// also sent before it.
func (m *core) tell(to bc.MemberNumber, text string) {
	if to == 0 {
		return
	}
	for _, a := range shell.Whispers(to, text) {
		a.Class = feature.Step
		m.sh.DoIn(m.Member, a, func(feature.Outcome) { m.retire() })
	}
}

func (m *core) say(w lastWord) {
	resume := m.sh.Cause()
	m.sh.SetCause(w.cause)
	for _, to := range w.to {
		m.tell(to, w.text)
	}
	m.sh.SetCause(resume)
}

func (m *core) step(to grid.Point) step {
	r := m.state.Route
	return step{
		member: m.Member, requester: r.Requester, mode: r.Mode, from: r.At, to: to, planned: m.trip.planned, facts: m.Facts,
		ahead: r.Tiles, edits: m.Edits, own: m.trip.order.Claim != nil, written: m.trip.order.Written,
	}
}

// advance reserves the route's next tile, and then sends the step.
func (m *core) advance() {
	t, s := m.trip, m.step(m.state.Route.Tiles[0])
	m.sh.SetCause(m.state.Route.Cause)
	m.sh.Send(m.Room, Reserve{Member: m.Member, Tile: s.to, Reply: m.sh.Expect(grantTime, func(answer any) {
		switch grant, answered := answer.(Grant); {
		case m.trip != t: // it has ended meanwhile
		case !answered:
			m.stop(events.Restarted, m.sh.Cause(), false)
		case grant.OK:
			if m.state.following() && m.state.Followed.Delivery == events.Unsent {
				m.sh.Record(RouteAttempted{Route: m.state.Route.ID()})
			}
			m.open = m.sh.Do(s.action(m.StepTimeout), func(o feature.Outcome) { m.resolved(s, o) })
		default:
			m.denied(s, grant.Reserved)
		}
	})})
}

// denied ends the route, unless it is a teleport with another tile to choose.
func (m *core) denied(s step, reserved grid.Region) {
	if s.mode == events.Teleport {
		if p, err := makePlan(m.room, m.Facts, m.trip.order, reserved); err == nil && len(p.tiles) > 0 && p.goal != s.to {
			m.setTiles(p.tiles)
			m.advance()
			return
		}
	}
	m.obstructed(s)
	m.stop(events.Obstructed, m.sh.Cause(), false)
}

func (m *core) obstructed(s step) {
	m.sh.Record(events.RouteObstructed{Route: m.state.Route.ID(), At: s.from, Tile: s.to, Direction: s.direction()})
}

// resolved takes the open step's outcome. Then the waiting order, if it is
// still good, or else the route goes on.
func (m *core) resolved(s step, o feature.Outcome) {
	m.open = nil
	m.sh.Send(m.Room, Release{Member: m.Member, Sent: o.Sent})
	if m.trip != nil {
		m.trip.sent = m.trip.sent || o.Sent
		m.account(s, o)
	}
	running := m.trip
	if next := m.next; next != nil {
		m.next = nil
		m.sh.SetCause(next.cause)
		m.order(next.order)
	}
	if running != nil && m.trip == running {
		m.advance()
	}
	m.answerAwaits()
	m.retire()
}

// account applies a step's outcome to its route, and ends the route if it must.
func (m *core) account(s step, o feature.Outcome) {
	r, halted := m.state.Route, m.trip.halting
	if o.Status == events.Observed {
		m.sh.Record(events.RouteStepped{Route: r.ID(), At: s.to})
		m.trip.seen = s.to // a room that restarts passes its observations on late
	}
	unresolved := o.Status == events.TimedOutUnobserved
	switch reason := stopReason(o); {
	case len(r.Tiles) == 0:
		m.stop(events.Completed, r.Cause, false)
	case halted != nil:
		m.stop(halted.reason, halted.cause, unresolved)
	case o.Status == events.Observed:
	case reason == events.Cancelled && !o.Sent: // withdrawn for the waiting order
	default:
		if reason == events.Obstructed {
			m.obstructed(s)
		}
		m.stop(reason, r.Cause, unresolved)
	}
}

// halt sends no further step, and ends the route as soon as it can say where
// the member is.
func (m *core) halt(reason events.StopReason) {
	t := m.trip
	switch {
	case t == nil || t.halting != nil:
	case m.open == nil:
		m.stop(reason, m.sh.Cause(), false)
	default:
		t.halting = &halting{reason, m.sh.Cause(), m.room}
		m.sh.Withdraw(m.open)
		t.grace.Set(m.sh, haltGrace, func() { m.stop(reason, m.sh.Cause(), true) })
	}
}

// stop records the route's one final event. It stays in the route's
// correlation, and names whoever brought it about.
func (m *core) stop(reason events.StopReason, by shell.Cause, mayStillLand bool) {
	t, r, resume := m.trip, *m.state.Route, m.sh.Cause()
	m.trip = nil
	t.grace.Stop()
	end := r.stopped(reason, t.seen)
	end.Delivery = m.delivery(t)
	m.sh.SetCause(shell.Cause{Correlation: r.Cause.Correlation, Causation: by.Causation, By: by.By})
	m.sh.Begin(end)
	m.answerAwaits()
	if m.open == nil {
		m.sh.Send(m.Room, Release{Member: m.Member, Sent: mayStillLand})
	}
	last := report{end: end, route: r, room: m.room, hazard: t.hazard, shutdown: m.closed}
	last.mayStillLand = mayStillLand && (m.room == nil || m.room.Member(m.Member) != nil)
	if t.halting != nil {
		last.room = t.halting.room
	}
	w := lastWord{text: last.String(), to: t.watchers, cause: m.sh.Cause()}
	if t.planned != nil && (reason == events.Disconnected || m.room == nil) {
		w.epoch, m.owed = t.planned.Epoch, &w
	} else {
		m.say(w)
	}
	m.sh.SetCause(resume)
}
