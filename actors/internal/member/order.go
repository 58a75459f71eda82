package member

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

const (
	// usualPace is the time of a step until the member's own has been measured.
	usualPace = 500 * time.Millisecond
	// bestPace is the least that the packet limit allows over a long way.
	bestPace = 1200 * time.Millisecond / 14
)

// A waiting order takes over once the open step has resolved.
type waiting struct {
	order Order
	cause runtime.Cause
}

// invalid is the reason for refusing an order that makes no sense for its member.
const invalid = "invalid"

// details tell a program more about a refusal. Their keys are part of the HTTP API.
type details = map[string]any

// reject returns a refusal with details.
func reject(d details, reason, format string, args ...any) error {
	refusal, _ := errors.AsType[*feature.Refusal](feature.Refuse(reason, format, args...))
	refusal.Details = d
	return refusal
}

// check returns o with its defaults filled in, and its plan. It changes nothing.
func (m *core) check(o Order, waited *step) (Order, plan, error) {
	if m.closed {
		return o, plan{}, errClosed
	}
	if err := cmp.Or(o.Validate(), mayMove(m.room, o.Requester, m.Member, m.ours())); err != nil {
		return o, plan{}, err
	}
	switch origin := m.state.Origin; {
	case o.Leader == o.Member:
		return o, plan{}, feature.Refuse(invalid, "%s can't follow themselves.", o.Member)
	case o.Back && origin == nil:
		return o, plan{}, feature.Refuse("no_origin", "I have not moved %s, so there is nowhere to go back to.", m.Member)
	case o.Back:
		o.Back, o.Goal, o.Mode = false, grid.RegionOf(origin.At), origin.Mode
	case o.Leader != 0:
		o.Mode, o.Replan, o.Limit = events.Walk, true, cmp.Or(o.Limit, DefaultFollow)
	case len(o.Tiles) > 0 || o.Heading != 0 || o.Mode == "":
		o.Mode = events.Walk
	}
	o.Replan = o.Replan && o.Mode == events.Walk
	planner := m.planner(o)
	planner.waited = waited
	p, err := planner.make(grid.Region{})
	if err == nil && o.Claim != nil && o.Claim != m.claim {
		err = errClaimLost
	}
	return o, p, err
}

func (m *core) preview(ask Preview) {
	_, p, err := m.check(ask.Order, nil)
	if err != nil {
		m.sh.Answer(ask.Reply, err)
		return
	}
	pace := max(m.pace, bestPace)
	if m.ours() {
		pace = ask.Order.stride()
	}
	m.sh.Answer(ask.Reply, feature.Way{
		From: p.from, Tiles: p.tiles, MapGeneration: m.room.Map.Generation(),
		Time: time.Duration(len(p.tiles)) * pace, Warning: p.warning(),
	})
}

// order validates o first: a bad order leaves everything as it was. If o has had
// to wait, waited is the step that it waited for.
func (m *core) order(o Order, waited *step) {
	o, p, err := m.check(o, waited)
	if err != nil {
		m.sh.Answer(o.Reply, err)
		return
	}
	// An order that waits may yet be withdrawn or refused, so a claim gives way to
	// it only if both want the one place for waiting.
	if o.Claim == nil && m.open == nil || m.next != nil && m.next.order.Claim != o.Claim {
		m.loseClaim(events.Replaced)
		if o.Claim != nil {
			m.sh.Answer(o.Reply, errClaimLost)
			return
		}
	}
	if m.open != nil {
		m.dropNext(refuse(events.Replaced, "The order for %s was replaced by a newer one before it began.", m.Member))
		m.next = &waiting{o, m.sh.Cause()}
		m.promise(&m.promised.verdict, o.Reply)
		m.sh.Answer(o.queued, true)
		m.sh.Withdraw(m.open)
		return
	}
	if m.trip != nil {
		m.stop(events.Replaced, m.sh.Cause(), false)
	}
	m.begin(o, p)
}

func (m *core) begin(o Order, p plan) {
	id := m.sh.Begin(events.RouteStarted{
		Member: m.Member, Requester: o.Requester, Mode: o.Mode, From: p.from, Goal: p.goal, Location: o.Location, Leader: o.Leader, Ref: o.Ref,
		Self: m.ours(), NotifyRequester: o.Requester != 0 && !o.Quiet,
		// The feature that holds a claim accounts for its own teleports.
		NotifyMember: !m.ours() && !o.Hushed && (o.Claim == nil || o.Mode == events.Walk),
	})
	m.sh.AnswerDurably(o.Reply, id)
	m.promise(&m.promised.verdict, runtime.Reply{})
	m.promise(&m.promised.end, o.ended)
	m.trip = &trip{order: o, planned: m.room, seen: p.from, hazard: p.hazard}
	m.trip.reached(p.from)
	m.rest(o.stride())
	if !o.Quiet {
		m.trip.watchers = append(m.trip.watchers, o.Requester)
	}
	if len(p.tiles) > 0 || len(o.Tiles) > 0 || o.Leader != 0 {
		m.setTiles(p.tiles)
	}
	if o.Leader != 0 {
		m.pursue()
	} else if len(p.tiles) == 0 && m.unseenAt(p.goal) {
		m.trip.seen = m.state.Last.At
		m.stop(events.Unwitnessed, m.sh.Cause(), false)
		return
	} else if len(p.tiles) == 0 {
		m.sh.Satisfied(m.step(p.goal).action(0))
		m.stop(events.Completed, m.sh.Cause(), false)
		return
	}
	if !o.Quiet {
		m.tell(o.Requester, o.announcement(p, m.ours()))
	}
	if (o.Requester != m.Member || o.Quiet) && o.Claim == nil && !o.Hushed && !m.ours() {
		m.warn(o.notice(m.sh.Cause()))
	}
	m.trip.warned = m.isWarned()
	m.advance()
}

func (m *core) dropNext(why error) {
	if m.next != nil {
		m.sh.Answer(m.next.order.Reply, why)
		m.next = nil
	}
}

func (m *core) calledOff() error {
	return refuse(events.Cancelled, "The order for %s was cancelled before it began.", m.Member)
}

func (m *core) withdraw(w Withdraw) {
	waits := m.next != nil && w.Ref != "" && m.next.order.Ref == w.Ref
	if waits {
		m.dropNext(m.calledOff())
	}
	m.sh.Answer(w.Reply, waits)
}

func (m *core) cancel(h Halt) {
	runs := m.trip != nil && (h.Ref == "" || h.Ref == m.trip.order.Ref)
	waits := m.next != nil && (h.Ref == "" || h.Ref == m.next.order.Ref)
	claimed := m.claim != nil && h.Ref == ""
	m.sh.Answer(h.Reply, runs || waits || claimed)
	if h.By == m.Member {
		m.forgetWarning()
	}
	if !runs && (claimed || waits && m.next.order.Requester != h.By) {
		m.tell(h.By, feature.Textf("%s", m.calledOff())) // no route's end will answer them
	}
	if claimed {
		m.loseClaim(events.Cancelled)
	}
	if waits {
		m.dropNext(m.calledOff())
	}
	if runs {
		if !slices.Contains(m.trip.watchers, h.By) {
			m.trip.watchers = append(m.trip.watchers, h.By)
		}
		m.halt(events.Cancelled)
	}
}
