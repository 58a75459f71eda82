package member

import (
	"sync/atomic"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

const (
	// haltGrace is how long a halted route waits for its step in flight, so that
	// the last reply can name the tile on which the member really stays.
	haltGrace = time.Second
	// grantTime bounds the wait for a reservation, which only a panic can lose.
	grantTime = 5 * time.Second
)

// A trip is what a route needs besides its durable state.
type trip struct {
	order    Order // its Via holds only the places not yet reached
	planned  *bc.Room
	seen     grid.Point // the last observed tile
	hazard   string
	sent     bool              // a step is known to have been written
	warned   bool              // the member has been told that they are moved
	early    bool              // its next step waits for the member's rest to end
	watchers []bc.MemberNumber // who is told of its end
	halting  *halting
	grace    runtime.Timer
	steering
	pursuit
}

type halting struct {
	reason events.StopReason
	cause  runtime.Cause
	room   *bc.Room // the value that showed the reason
}

// inFlight reports whether a step has been written and has not resolved.
func (m *core) inFlight() bool { return m.open != nil && m.last.begun.Load() }

func (m *core) setTiles(tiles []grid.Point) {
	m.trip.aside = 0
	if tiles == nil {
		tiles = []grid.Point{} // logged as a list
	}
	m.sh.Record(coreevent.RouteChanged{Route: m.state.Route.ID(), Generation: m.state.Generation + 1, Tiles: tiles})
}

func (m *core) step(to grid.Point) step {
	r := m.state.Route
	s := step{
		member: m.Member, requester: r.Requester, mode: r.Mode, from: r.At, to: to, planned: m.trip.planned, facts: m.Facts,
		ahead: r.Tiles, edits: m.Edits, own: m.trip.order.Claim != nil, rekeying: m.rekeying,
	}
	if r.Self {
		s.account, s.home, s.stride = m.Directory.Member(m.Member), m.Directory.Room(m.Key), m.trip.order.stride()
	}
	return s
}

// advance reserves the route's next tile, and then sends the step.
func (m *core) advance() {
	t := m.trip
	m.sh.SetCause(m.state.Route.Cause)
	if t.early = m.resting.Pending() && m.state.Route.Mode == events.Walk; t.early {
		m.publish()
		return
	}
	free := !t.order.Replan || m.steer()
	m.publish()
	if !free {
		return
	}
	s := m.step(m.state.Route.Tiles[0])
	m.sh.Send(m.Room, Reserve{Member: m.Member, Tile: s.to, Reply: m.sh.Expect(grantTime, func(answer any) {
		switch grant, answered := answer.(Grant); {
		case m.trip != t: // it has ended meanwhile
		case !answered:
			m.stop(events.Restarted, m.sh.Cause(), false)
		case t.order.Replan && (!grant.OK || m.room.Terrain(m.Member, m.Facts).Taken(s.to)):
			// Another walker was quicker.
			m.held = grant.Reserved
			m.sh.Send(m.Room, Release{Member: m.Member})
			m.advance()
		case grant.OK:
			t.queue.Stop()
			s.begun = new(atomic.Bool)
			m.last = s
			if m.state.following() && m.state.Followed.Delivery == events.Unsent {
				m.sh.Record(RouteAttempted{Route: m.state.Route.ID()})
			}
			m.open = m.do(s.account, s.action(m.StepTimeout), t.order.written, func(o feature.Outcome) { m.resolved(s, o) })
		default:
			m.denied(s, grant.Reserved)
		}
	})})
}

// denied ends the route, unless it is a teleport with another tile to choose.
func (m *core) denied(s step, reserved grid.Region) {
	if s.mode == events.Teleport {
		if p, err := m.planner(m.trip.order).make(reserved); err == nil && len(p.tiles) > 0 && p.goal != s.to {
			m.setTiles(p.tiles)
			m.advance()
			return
		}
	}
	m.obstructed(s)
	m.stop(events.Obstructed, m.sh.Cause(), false)
}

func (m *core) obstructed(s step) {
	m.sh.Record(coreevent.RouteObstructed{Route: m.state.Route.ID(), At: s.from, Tile: s.to, Direction: s.direction()})
}

// resolved takes the open step's outcome. Then the waiting order, if it is
// still good, or else the route goes on.
func (m *core) resolved(s step, o feature.Outcome) {
	m.open = nil
	m.sh.Send(m.Room, Release{Member: m.Member, Sent: o.Sent})
	if o.Sent && o.Status == events.TimedOutUnobserved {
		m.prompt.Stop() // the step may still land, and a prompt would undo it
	}
	if o.Sent && s.account != nil {
		m.trod = m.sh.Now().Add(-o.Waited)
		m.rest(s.stride)
	}
	if o.Status == events.DispatchedUnconfirmed {
		m.Edits.Landed(s.member, s.to)
	}
	if m.trip != nil {
		m.trip.sent = m.trip.sent || o.Sent
		m.account(s, o)
	}
	running := m.trip
	if next := m.next; next != nil {
		m.next = nil
		m.sh.SetCause(next.cause)
		m.order(next.order, &s)
	}
	if running != nil && m.trip == running && !running.pause.Pending() {
		m.advance()
	}
	m.answerAwaits()
	m.retire()
}

// account applies a step's outcome to its route, and ends the route if it must.
func (m *core) account(s step, o feature.Outcome) {
	r, halted := m.state.Route, m.trip.halting
	if o.Status == events.Observed {
		m.sh.Record(coreevent.RouteStepped{Route: r.ID(), At: s.to})
		m.trip.seen = s.to // a room that restarts passes its observations on late
		m.trip.reached(s.to)
		m.pace = (m.pace + o.Waited) / 2
	}
	// The server takes every position update, so a route needs no witness to go on.
	unseen := o.Status == events.DispatchedUnconfirmed
	if unseen {
		m.sh.Record(coreevent.RouteStepped{Route: r.ID(), At: s.to, Unseen: true})
		m.trip.reached(s.to)
	}
	unresolved := o.Status == events.TimedOutUnobserved
	switch reason := s.stopReason(o); {
	case len(r.Tiles) == 0 && r.Leader == 0 && unseen:
		m.stop(events.Unwitnessed, r.Cause, false)
	case len(r.Tiles) == 0 && r.Leader == 0:
		m.stop(events.Completed, r.Cause, false)
	case halted != nil:
		m.stop(halted.reason, halted.cause, unresolved)
	case o.Status == events.Observed, unseen:
	case reason == events.Cancelled && !o.Sent: // withdrawn for the waiting order
	case m.trip.order.Replan && !o.Sent && (reason == events.Obstructed || reason == events.MapChanged) && m.retry(s):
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
func (m *core) stop(reason events.StopReason, by runtime.Cause, mayStillLand bool) {
	t, r, resume := m.trip, *m.state.Route, m.sh.Cause()
	m.trip = nil
	if t.warned {
		m.warned = m.sh.Now()
	}
	for _, timer := range []*runtime.Timer{&t.grace, &t.patience, &t.queue, &t.pause, &t.limit} {
		timer.Stop()
	}
	if reason != events.Replaced { // the next route speaks for itself
		m.told = Intent{Member: m.Member}
		m.sh.Send(m.Room, m.told)
	}
	end := r.stopped(reason, t.seen)
	if reason == events.Completed && r.Leader != 0 {
		end.Goal = end.At // following has no goal but its time
	}
	end.Delivery = m.delivery(t)
	m.sh.SetCause(runtime.Cause{Correlation: r.Cause.Correlation, Causation: by.Causation, By: by.By})
	m.sh.Begin(end)
	if r.Self && t.order.Post && (reason == events.Completed || reason == events.Unwitnessed) {
		m.sh.Send(m.Directory.Member(m.Member).Connection, directory.Post{Room: m.Key, At: end.Goal})
	}
	if r.Ref != "" {
		end.Delivery = m.state.Followed.Delivery // after a panic, only the log knows it
	}
	m.sh.AnswerDurably(m.promised.end, end)
	m.answerAwaits()
	if m.open == nil {
		m.sh.Send(m.Room, Release{Member: m.Member, Sent: mayStillLand})
	}
	last := report{end: end, route: r, room: m.room, hazard: t.hazard, shutdown: m.closed}
	last.mayStillLand = mayStillLand && (m.room == nil || m.room.Member(m.Member) != nil)
	if t.halting != nil {
		last.room = t.halting.room
	}
	m.announce(t, last)
	m.sh.SetCause(resume)
}
