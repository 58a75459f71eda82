package runtime

import (
	"cmp"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// A Ticket is an action on its way between its owner, who logs each stage, and
// the connection, which decides each. Its exported fields never change.
type Ticket struct {
	feature.Action
	// ID is empty for a later part of a sealed message, which has no events.
	ID string
	// Lane is the member whose turn in the queue it takes.
	Lane bc.MemberNumber
	Path Path

	// Only the owner's actor touches these.
	owner  *Scope
	cause  Cause // of the action's own events
	resume Cause // of its continuation
	then   func(feature.Outcome)
}

// A Path says which connection writes an action, and how its news comes back.
type Path struct {
	Connection *Ref
	// Via, if set, passes the reports on. It is the actor that passes observations to
	// the action's owner, if those come from another connection.
	Via *Ref
	// Room, if set, is the key of the only room in which the action may be written.
	Room string
	// Witnessed gives Match the observations of another of the town's connections in
	// Room, in place of the writer's. With none, or once it has left, the action ends
	// dispatched_unconfirmed.
	Witnessed bool
	// Written gets true once the socket has taken the packet, ahead of any report.
	Written Reply
	// Safeguard is for an action that only makes the room safe again, such as locking
	// a door. It waits just briefly for the log, and is otherwise logged after its write.
	Safeguard bool
	// Line, if set, is all the text of a whisper that may share a packet with others like it.
	Line string
}

// Messages for the connection. A ticket is queued at once, so that it can be
// cancelled while the log is down, and may be written only after its Release,
// unless it is a safeguard.
type (
	// Submit queues a ticket.
	Submit struct{ Ticket *Ticket }
	// Release says that a ticket's request is durable. It may overtake the Submit.
	Release struct{ Ticket *Ticket }
	// Cancel ends a ticket, or with OnlyUnsent one that is not yet written.
	Cancel struct {
		Ticket     *Ticket
		Reason     string
		OnlyUnsent bool
	}
)

// Do starts an action, and later calls then, which may be nil, with its outcome.
func (s *Scope) Do(a feature.Action, then func(feature.Outcome)) *Ticket {
	if a.ForRoom {
		return s.DoIn(0, a, then)
	}
	return s.DoIn(a.Target, a, then)
}

// DoIn is [Scope.Do] in another member's lane. A lane keeps its order within a class.
func (s *Scope) DoIn(lane bc.MemberNumber, a feature.Action, then func(feature.Outcome)) *Ticket {
	return s.do(Path{Connection: s.outlet}, lane, a, then)
}

// DoThrough is [Scope.Do] on any of the town's connections. With none, p has the usual one.
func (s *Scope) DoThrough(p Path, a feature.Action, then func(feature.Outcome)) *Ticket {
	p.Connection = cmp.Or(p.Connection, s.outlet)
	return s.do(p, a.Target, a, then)
}

func (s *Scope) do(p Path, lane bc.MemberNumber, a feature.Action, then func(feature.Outcome)) *Ticket {
	t := &Ticket{Action: a, Lane: lane, Path: p, owner: s, resume: s.run.cause, then: then}
	if a.Part <= 1 || !s.run.cause.Sealed {
		e := s.request(a)
		t.ID, t.cause = e.ID, CausedBy(e)
	}
	s.tickets = append(s.tickets, t)
	s.Send(p.Connection, Submit{t})
	s.run.out.Then = append(s.run.out.Then, func() { p.Connection.Tell(Release{t}) })
	return t
}

// Satisfied logs an action for which nothing needs sending.
func (s *Scope) Satisfied(a feature.Action) {
	e := s.request(a)
	s.record(s.stream, CausedBy(e), coreevent.ActionFinished{Action: e.ID, Status: events.AlreadySatisfied})
}

func (s *Scope) request(a feature.Action) events.Event {
	if a.Part > 0 && s.run.cause.Sealed {
		a.Target, a.Summary = 0, coreevent.SealedMessage
	}
	return s.record(s.stream, s.run.cause, coreevent.ActionRequested{
		Kind: a.Kind, Target: a.Target, Summary: a.Summary, Awaits: a.Match != nil,
	})
}

// Cancel ends t: unsent if it is still queued, and otherwise unobserved.
func (s *Scope) Cancel(t *Ticket) {
	s.Send(t.Path.Connection, Cancel{Ticket: t, Reason: feature.Cancelled})
}

// Withdraw ends t if it is still queued, and otherwise lets it run.
func (s *Scope) Withdraw(t *Ticket) {
	s.Send(t.Path.Connection, Cancel{Ticket: t, Reason: feature.Cancelled, OnlyUnsent: true})
}

// Busy reports whether any of the core's actions is open, or a reply waits for the log.
func (s *Scope) Busy() bool {
	for c := range s.calls {
		if c.busy {
			return true
		}
	}
	return len(s.tickets) > 0
}

// abandonTickets ends the actions of a core that is gone. Their outcomes are
// still logged.
func (s *Scope) abandonTickets() {
	for _, t := range s.tickets {
		t.then = nil
		s.Send(t.Path.Connection, Cancel{Ticket: t, Reason: feature.Restarted})
	}
}

func (s *Scope) forget(t *Ticket) {
	s.tickets = slices.DeleteFunc(s.tickets, func(open *Ticket) bool { return open == t })
}

// A Report is the connection's news of a ticket: the stages to log, and the
// outcome if it has ended.
type Report struct {
	Ticket  *Ticket
	Events  []events.Data
	Outcome *feature.Outcome
}

// Send sends the report to the ticket's owner at once. It travels by way of the
// actor that passes observations on, so that an owner always has the
// observation that decided an action before it has the outcome.
func (r Report) Send(via *Ref) {
	if r.Ticket.owner != nil {
		cmp.Or(r.Ticket.Path.Via, via).Tell(r)
	}
}

func (r Report) deliver(run *runner) {
	t, s := r.Ticket, r.Ticket.owner
	if s.run != run {
		if via := run.scopes[0]; via.loading {
			via.Deliver(r) // it waits behind the observations that came before it
			return
		}
		run.posts = append(run.posts, post{to: s.run.self, envelope: envelope{body: r}})
		return
	}
	if t.ID != "" {
		for _, d := range r.Events {
			// No state folds an action's stages, so a panic can't come of this.
			run.out.Events = append(run.out.Events, s.Env.NewEvent(s.stream, t.cause, d))
		}
	}
	if r.Outcome == nil {
		return
	}
	s.forget(t)
	if then := t.then; then != nil {
		run.cause = t.resume
		c, _ := s.newCall(func(any) { then(*r.Outcome) })
		answered{call: c}.deliver(run)
	}
}

// Whispers returns the actions that tell one member text.
func Whispers(to bc.MemberNumber, text string) []feature.Action { return whispers(to, text, false) }

// whispers sends a sealed text even to a member who has left, and the server drops it.
// A failure would show the log whom it was for.
func whispers(to bc.MemberNumber, text string, sealed bool) []feature.Action {
	var actions []feature.Action
	for i, part := range bc.ChatParts(text, bc.MaxChatUnits-1) {
		actions = append(actions, feature.Action{
			Kind: "reply", Target: to, Summary: "whisper to " + to.String(), Part: i + 1,
			Prepare: func(room *bc.Room) (bc.Request, error) {
				if !sealed && room.Member(to) == nil {
					return nil, feature.Refuse(feature.TargetLeft, "%s is not in the room.", to)
				}
				return room.Carry(bc.ChatRoomChat{Type: bc.Whisper, Content: part, Target: to}), nil
			},
		})
	}
	return actions
}

// Whisper tells one member text.
func (s *Scope) Whisper(to bc.MemberNumber, text string) {
	for _, a := range whispers(to, text, s.run.cause.Sealed) {
		s.Do(a, nil)
	}
}

// Render returns text in English, with its members' names.
func (s *Scope) Render(text feature.Text) string {
	return text.For(feature.Reader{Name: s.Env.Names.Label})
}

// Reader returns how member n reads, or for 0 the core's room.
func (s *Scope) Reader(n bc.MemberNumber) feature.Reader {
	var r feature.Reader
	if s.Env.Reader != nil {
		r = s.Env.Reader(coreevent.StreamRoom(s.stream), n)
	}
	r.Name = s.Env.Names.Label
	return r
}

// RenderFor returns text as member n reads it.
func (s *Scope) RenderFor(n bc.MemberNumber, text feature.Text) string { return text.For(s.Reader(n)) }

// Tell is [Scope.Whisper] for a text that is made as by [feature.Textf].
func (s *Scope) Tell(to bc.MemberNumber, format string, args ...any) {
	s.Whisper(to, s.RenderFor(to, feature.Textf(format, args...)))
}
