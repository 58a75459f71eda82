// Package writer is a town's only writer. It numbers and chains events, commits
// them in groups, and keeps the state of every stream.
package writer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

const (
	// groupBytes bounds a group of several turns, well short of the 1 MiB that a
	// backend may take.
	groupBytes = 256 << 10
	// maxWaitingBytes bounds what is held for a log that is down.
	maxWaitingBytes = 64 << 20
	// envelopeBytes is about what an event takes besides its data.
	envelopeBytes = 300
	// foldBytes is how much of the newest events the book's states may lack. Folding them
	// together is several times cheaper than one by one, and keeps the work away from replies.
	foldBytes = 32 << 10
	// snapshotEvery bounds the events that a start has to read.
	snapshotEvery = 10_000
	writeTimeout  = 10 * time.Second
	retryAfter    = time.Second
	// followUp is how long an event that nothing waits for is held back. A command
	// or a confirmed step leads to a request a few turns later, which would otherwise
	// find the disk busy, and wait for two commits.
	followUp = 5 * time.Millisecond
)

// Config is what a writer needs.
type Config struct {
	Log    events.Log
	Schema Schema
	// OnCommit is called after each commit, and OnHealth when the log goes down
	// or comes back. Neither may block.
	OnCommit func()
	OnHealth func(up bool)
}

// Release closes whatever is still open, and ends the log of this run with Event.
// Later appends are dropped. It is answered once that is durable.
type Release struct {
	Event coreevent.TownReleased
	Reply runtime.Reply
}

// Snapshot asks for a snapshot now. It is answered when that is over.
type Snapshot struct{ Reply runtime.Reply }

// A Writer is the actor.
//
// Its book runs ahead of the log by the groups that wait. That is safe because a
// group is never given up: it is repeated until it is durable or the town stops.
type Writer struct {
	Config
	env  *runtime.Env
	self *runtime.Ref
	book *book
	// pending are the events that the book's head has passed and its states have not.
	pending      []events.Event
	pendingBytes int

	groups     []*group
	waiting    int  // the bytes in groups
	flushing   bool // a flush is in the mailbox or on a timer
	fenced     bool // it writes no more, and the town is stopping
	released   bool
	snapshotAt uint64
	// due, unless zero, is when a timer will end the wait of the events that linger.
	due time.Time
}

// A group is the turns that share one commit.
type group struct {
	events []events.Event
	then   []func()
	bytes  int
	tried  bool // it may be in the log already, so it must not change
}

type (
	flush    struct{}
	lingered struct{ due time.Time }
)

// Recover folds the log, then commits claim and the final event of all that the
// last run left open.
func Recover(ctx context.Context, env *runtime.Env, cfg Config, claim coreevent.TownClaimed) (*Writer, error) {
	b, err := fold(ctx, cfg.Log, cfg.Schema, env.Logger)
	if err != nil {
		return nil, err
	}
	s := &Writer{Config: cfg, env: env, book: b}
	s.acceptOwn(claim)
	s.closeAll()
	for len(s.groups) > 0 {
		if err := s.commit(ctx); err != nil {
			return nil, fmt.Errorf("claim the town: %w", err)
		}
	}
	return s, nil
}

// State fills state from a stream. It may be called only before [Writer.Serve].
func (s *Writer) State(stream string, state runtime.State) error {
	data, err := s.folded().state(stream)
	if err != nil || data == nil {
		return err
	}
	return json.Unmarshal(data, state)
}

// SealedWith returns the IDs of the keys that features and helpers need. It may
// be called only before [Writer.Serve].
func (s *Writer) SealedWith() []string {
	var ids []string
	for name := range s.folded().Streams {
		if strings.HasPrefix(name, "feature/") || strings.HasPrefix(name, "helper/") || strings.HasPrefix(name, "world/") {
			state, _ := s.book.state(name) // its owner's load reports that
			ids = append(ids, coreevent.SealedWith(state)...)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Serve starts the actor, and makes it the environment's writer. Writes are
// abandoned when ctx ends.
func (s *Writer) Serve(ctx context.Context) {
	s.self = s.env.NewRef()
	s.env.Writer = s.self
	s.self.Serve(func(msg any) { s.receive(ctx, msg) })
}

func (s *Writer) receive(ctx context.Context, msg any) {
	// A new writer could not know what the others have been promised, so a panic
	// here stops the town, and the next start goes on from the log.
	defer func() {
		if failure := recover(); failure != nil {
			s.env.Logger.Error("the writer panicked", "panic", failure, "stack", string(debug.Stack()))
			s.fence(fmt.Errorf("the log's writer failed: %v", failure))
		}
	}()
	switch msg := msg.(type) {
	case runtime.Append:
		if s.fenced || s.released {
			return
		}
		s.accept(msg)
		if wait := s.mayLinger(msg); wait > 0 {
			s.flushLater(wait)
		} else {
			s.flushSoon()
		}
		if s.waiting > maxWaitingBytes {
			s.fence(fmt.Errorf("over %d MiB of events wait for the log: mend its disk or server, then start again", maxWaitingBytes>>20))
		}
	case flush:
		s.flushing = false
		if !s.fenced {
			s.flush(ctx)
		}
	case lingered:
		if msg.due.Equal(s.due) {
			s.due = time.Time{}
			s.flushSoon()
		}
	case runtime.Load:
		state, err := s.folded().state(msg.Stream)
		if err != nil {
			s.env.Fail(err)
		}
		msg.Reply.Answer(state)
	case Release:
		if s.fenced {
			return
		}
		if !s.released {
			s.released = true
			s.closeAll()
			s.acceptOwn(msg.Event)
		}
		s.accept(runtime.Append{Then: []func(){func() { msg.Reply.Answer(true) }}})
		s.flushSoon()
	case Snapshot:
		if !s.flushing && len(s.groups) > 0 { // events that linger
			s.flush(ctx)
		}
		s.snapshot(ctx)
		msg.Reply.Answer(true)
	}
}

// fence gives up every waiting group, and stops the town.
func (s *Writer) fence(why error) {
	s.fenced, s.groups = true, nil
	s.env.LogDown.Store(true)
	s.env.Fail(why)
}

func (s *Writer) acceptOwn(d events.Data) {
	s.accept(runtime.Append{Events: []events.Event{s.env.NewEvent(coreevent.TownStream, runtime.Cause{}, d)}})
}

func (s *Writer) closeAll() {
	for _, e := range s.folded().unfinished(s.env) {
		s.accept(runtime.Append{Events: []events.Event{e}})
	}
}

func (s *Writer) accept(a runtime.Append) {
	s.env.Allowances.Charge(a.Events)
	a.Events = s.withClock(a.Events)
	size := 0
	for _, e := range a.Events {
		size += len(e.Data) + envelopeBytes
	}
	alone := s.env.Ungrouped != nil && s.env.Ungrouped()
	if n := len(s.groups); n == 0 || alone || s.groups[n-1].tried || s.groups[n-1].bytes+size > groupBytes {
		s.groups = append(s.groups, &group{})
	}
	g := s.groups[len(s.groups)-1]
	commit := s.book.Head.Position + 1 - uint64(len(g.events))
	for _, e := range a.Events {
		s.book.stamp(&e, commit)
		s.book.advance(e)
		g.events, s.pending = append(g.events, e), append(s.pending, e)
	}
	g.bytes += size
	s.waiting += size
	g.then = append(g.then, a.Then...)
	if s.pendingBytes += size; s.pendingBytes > foldBytes {
		s.folded()
	}
}

// folded returns the book with its states brought up to its head.
func (s *Writer) folded() *book {
	for _, e := range s.pending {
		if err := s.book.evolve(e); err != nil {
			s.env.Logger.Error("skipping an event", "error", err)
		}
	}
	s.pending, s.pendingBytes = nil, 0
	return s.book
}

// flushSoon puts a flush behind the mailbox's other messages, so that every
// append that came during the last write joins the next.
func (s *Writer) flushSoon() {
	if !s.flushing && len(s.groups) > 0 {
		s.flushing = true
		s.self.Tell(flush{})
	}
}

// mayLinger returns how long a, which was just accepted, can wait for a later
// commit. Positions are most of a log, and only history: a commit for each would
// cost more than all else that a town does.
func (s *Writer) mayLinger(a runtime.Append) time.Duration {
	switch {
	case len(a.Then) > 0 || len(s.groups) > 1:
		return 0
	case slices.ContainsFunc(a.Events, func(e events.Event) bool { return e.Type != coreevent.MemberMoved{}.EventType() }):
		return min(s.env.Linger, followUp)
	}
	return s.env.Linger
}

// flushLater sees to it that a flush begins within wait.
func (s *Writer) flushLater(wait time.Duration) {
	due := s.env.Clock.Now().Add(wait)
	if !s.flushing && (s.due.IsZero() || due.Before(s.due)) {
		s.due = due
		s.env.Clock.AfterFunc(wait, func() { s.self.Tell(lingered{due}) })
	}
}

func (s *Writer) flush(ctx context.Context) {
	switch err := s.commit(ctx); {
	case err == nil:
		if s.book.Head.Position >= s.snapshotAt+snapshotEvery {
			s.snapshot(ctx)
		}
		s.flushSoon()
	case errors.Is(err, events.ErrConflict):
		s.fence(fmt.Errorf("this process no longer owns the town: %w", err))
	case ctx.Err() == nil:
		s.setHealth(err)
		s.flushing = true
		s.env.Clock.AfterFunc(retryAfter, func() { s.self.Tell(flush{}) })
	}
}

// commit writes the oldest group.
func (s *Writer) commit(ctx context.Context) error {
	g := s.groups[0]
	g.tried = true
	if len(g.events) > 0 {
		if err := guarded(ctx, func(ctx context.Context) error { return s.Log.Append(ctx, g.events) }); err != nil {
			return err
		}
	}
	s.groups[0], s.groups = nil, s.groups[1:]
	s.waiting -= g.bytes
	// Actors must not take the log for down once they hear that it has been written.
	s.setHealth(nil)
	for _, then := range g.then {
		then()
	}
	s.OnCommit()
	return nil
}

func (s *Writer) setHealth(failure error) {
	down := failure != nil
	if !down && s.env.LogDown.Load() {
		s.env.LogReturns.Add(1)
	}
	if s.env.LogDown.Swap(down) == down {
		return
	}
	if down {
		s.env.Logger.Error("the log can't be written; until it is back, the bot takes no orders and only locks open doors", "error", failure)
	} else {
		s.env.Logger.Info("the log is back")
	}
	s.OnHealth(!down)
}

// snapshot saves the book, unless it is ahead of the log.
func (s *Writer) snapshot(ctx context.Context) {
	store, ok := s.Log.(events.Snapshots)
	if !ok || s.fenced || len(s.groups) > 0 {
		return
	}
	s.snapshotAt = s.book.Head.Position
	err := guarded(ctx, func(ctx context.Context) error {
		snapshot, err := s.folded().snapshot()
		if err != nil {
			return err
		}
		return store.SaveSnapshot(ctx, snapshot)
	})
	if err != nil {
		s.env.Logger.Warn("no snapshot was saved; the next start reads more of the log", "error", err)
	}
}

// guarded runs a write under a deadline, and turns a backend's panic into an error.
func guarded(ctx context.Context, write func(context.Context) error) (err error) {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("panic: %v", failure)
		}
	}()
	return write(ctx)
}
