package runtime

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/veratown-bot/veratown/events"
)

// A Core decides. It has no goroutine, clock or I/O of its own.
type Core interface {
	// Receive handles one message. The first is always [Started].
	Receive(msg any)
}

// State is what a stream's events add up to, when they are applied in order ("folded"). It is a
// pointer that survives a round trip through JSON.
type State interface {
	// Evolve applies one event. Of e, it may use the ID, the type and the cause.
	Evolve(e events.Event, d events.Data)
}

// A Builder makes a core and its empty state, which may be nil. It is called
// again after every panic.
type Builder func(*Scope) (Core, State)

// Started tells a new core that its state is loaded.
type Started struct{}

// maxFailedStarts is how often in a row a core may panic while it starts.
const maxFailedStarts = 3

// maxStepBytes bounds the [weight] of what a core records in one go. A commit that
// a backend refuses for its size would be retried for ever, and stop the town.
const maxStepBytes = 1 << 20

// A Scope is a core's way to the town. It may be used only during a turn.
type Scope struct {
	Env *Env
	// GiveUp is called if the core can't be started. By default it stops the town.
	GiveUp func(error)
	// OnClose, if set, is called after the actor's last turn, whatever state its
	// core is in. It may only release what the core holds.
	OnClose func()
	// BeforeLoad, if set, delays each load of the state until it calls load.
	BeforeLoad func(load func())

	run    *runner
	stream string
	outlet *Ref
	build  Builder

	core         Core
	state        State
	loading      bool
	stash        []envelope // what came while it was loading or calling
	failedStarts int

	calls   map[*call]struct{}
	asks    []ask     // those of Call, the one under way first
	tickets []*Ticket // its open actions, oldest first
}

func (r *runner) newScope(stream string, outlet *Ref, build Builder) *Scope {
	s := &Scope{
		Env: r.env, GiveUp: r.env.Fail,
		run: r, stream: stream, outlet: outlet, build: build, loading: true, calls: map[*call]struct{}{},
	}
	r.scopes = append(r.scopes, s)
	return s
}

// Nest adds a core with a stream of its own to this actor. It shares the
// actor's turns, through [Scope.Deliver]. It restarts alone after a panic of
// its own, and is dropped after one of the root's.
func (s *Scope) Nest(stream string, build Builder) *Scope {
	nested := s.run.newScope(stream, s.outlet, build)
	s.Send(s.run.self, begin{nested})
	return nested
}

// Deliver has the core handle msg within the current turn, or as soon as it can.
// It reports false if the core panicked.
func (s *Scope) Deliver(msg any) bool {
	if s.Waiting() {
		s.stash = append(s.stash, envelope{s.run.cause, msg})
		return true
	}
	return s.core != nil && s.try(func() { s.core.Receive(msg) })
}

// DeliverOr is Deliver, and calls failed if the core panics or has been given up,
// also if msg has had to wait.
func (s *Scope) DeliverOr(msg any, failed func()) {
	if s.Waiting() {
		s.stash = append(s.stash, envelope{s.run.cause, delivery{s, msg, failed}})
	} else if !s.Deliver(msg) {
		failed()
	}
}

// A delivery is a call of DeliverOr that waits.
type delivery struct {
	scope  *Scope
	msg    any
	failed func()
}

func (d delivery) deliver(*runner) { d.scope.DeliverOr(d.msg, d.failed) }

// Waiting reports whether the core takes nothing but the answer that it waits for.
func (s *Scope) Waiting() bool { return s.loading || len(s.asks) > 0 }

func (s *Scope) load() {
	s.loading = true
	s.try(func() {
		s.core, s.state = s.build(s)
		load := func() { s.LoadInto(s.stream, s.state, s.start) }
		if s.BeforeLoad == nil {
			load()
		} else {
			s.BeforeLoad(load)
		}
	})
}

func (s *Scope) start() {
	s.run.cause = Cause{}
	s.core.Receive(Started{})
	s.loading, s.failedStarts = false, 0
}

// unstash tries each stashed message alone: after a panic, the rest wait again.
func (s *Scope) unstash() {
	for len(s.stash) > 0 && !s.Waiting() {
		e := s.stash[0]
		s.stash, s.run.cause = s.stash[1:], e.cause
		if msg, ok := e.body.(internal); ok {
			msg.deliver(s.run)
		} else {
			s.Deliver(e.body)
		}
	}
}

// try runs f, and on a panic undoes its output and restarts the core.
func (s *Scope) try(f func()) (ok bool) {
	mark, cause := s.run.save(), s.run.cause
	if s.run.depth++; s.run.depth == 1 {
		s.run.steps = append(s.run.steps, mark.events)
	}
	defer func() {
		s.run.cause = cause
		s.run.depth--
		if ok {
			return
		}
		failure := recover()
		s.Env.Logger.Error("actor panicked and restarts", "stream", s.stream, "panic", failure, "stack", string(debug.Stack()))
		s.run.rollBack(mark)
		s.restart(failure)
	}()
	f()
	if size := weight(s.run.out.Events[max(mark.events, s.run.steps[len(s.run.steps)-1]):]); size > maxStepBytes {
		panic(fmt.Sprintf("%d bytes of events are too many for one commit", size))
	}
	if s.Env.Intercept != nil && !s.loading {
		s.Env.Intercept(s.stream)
	}
	return true
}

func (s *Scope) restart(failure any) {
	s.DropCalls()
	s.abandonTickets()
	if s == s.run.scopes[0] {
		// The turn that was undone may have evolved the nested states too.
		for _, nested := range s.run.scopes[1:] {
			nested.DropCalls()
			nested.abandonTickets()
			nested.core = nil
		}
		s.run.scopes = s.run.scopes[:1]
	}
	if s.loading {
		s.failedStarts++
	}
	if s.failedStarts < maxFailedStarts {
		s.load()
		return
	}
	s.core, s.loading = nil, false
	s.unstash()
	s.GiveUp(fmt.Errorf("%s panics whenever it starts: %v", s.stream, failure))
}

// Self returns the actor's address.
func (s *Scope) Self() *Ref { return s.run.self }

// Now returns the time.
func (s *Scope) Now() time.Time { return s.Env.Clock.Now() }

// Cause returns the cause of what the turn does from here on.
func (s *Scope) Cause() Cause { return s.run.cause }

// SetCause changes that cause.
func (s *Scope) SetCause(c Cause) { s.run.cause = c }

// Send sends msg, with the current cause, when the turn ends.
func (s *Scope) Send(to *Ref, msg any) {
	s.run.posts = append(s.run.posts, post{to: to, envelope: envelope{s.run.cause, msg}})
}

// Stream returns the name of the core's stream.
func (s *Scope) Stream() string { return s.stream }

// OnUndo has f called if a panic undoes what the turn has done up to here.
func (s *Scope) OnUndo(f func()) { s.run.undo = append(s.run.undo, f) }

// EndCommit lets what the turn records from here on go into a later commit, so a crash
// may lose that and keep what came before.
func (s *Scope) EndCommit() { s.run.steps = append(s.run.steps, len(s.run.out.Events)) }

// Record adds d to the core's stream and evolves its state.
func (s *Scope) Record(d events.Data) events.Event { return s.record(s.stream, s.run.cause, d) }

// RecordIn adds d to another stream. Only the writer's state of it evolves.
func (s *Scope) RecordIn(stream string, d events.Data) events.Event {
	return s.record(stream, s.run.cause, d)
}

// RecordShared adds d to one of the many streams that fold into the core's state.
func (s *Scope) RecordShared(stream string, d events.Data) {
	s.state.Evolve(s.record(stream, s.run.cause, d), d)
}

// Begin records d and makes it the cause of what follows. It returns its ID.
func (s *Scope) Begin(d events.Data) string {
	s.run.cause = s.Lead(d)
	return s.run.cause.Causation
}

// Lead records d, and returns the cause of what it leads to. That is sealed if the present one is.
func (s *Scope) Lead(d events.Data) Cause {
	cause := CausedBy(s.Record(d))
	cause.Sealed = s.run.cause.Sealed
	return cause
}

func (s *Scope) record(stream string, cause Cause, d events.Data) events.Event {
	e := s.Env.NewEvent(stream, cause, d)
	s.run.out.Events = append(s.run.out.Events, e)
	if stream == s.stream && s.state != nil {
		s.state.Evolve(e, d)
	}
	return e
}

// NewEvent returns an event for the writer. It panics if d can't be encoded.
func (e *Env) NewEvent(stream string, cause Cause, d events.Data) events.Event {
	schema, data, err := events.Encode(d)
	if err != nil {
		panic(err)
	}
	now := e.Clock.Now()
	id := events.NewID(now, e.Random())
	return events.Event{
		Stream: stream, Type: d.EventType(), Schema: schema, Time: now, ID: id, Data: data,
		Correlation: cmp.Or(cause.Correlation, id), Causation: cause.Causation, By: cmp.Or(cause.By, events.BySystem),
	}
}

// CausedBy returns the cause of what e leads to.
func CausedBy(e events.Event) Cause {
	return Cause{Correlation: e.Correlation, Causation: e.ID, By: e.By}
}
