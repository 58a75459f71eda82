// Package runtime runs cores as actors. A core is an actor's logic, with no goroutine, clock or
// I/O of its own. This is the one package that knows the protoactor library, and the one
// implementation of a turn: decide, append, then send.
//
// A core handles one message at a time, through its [Scope]. The runtime evolves
// the core's state as it records, but holds back every event and message until
// the turn is over. Messages between actors don't wait for the disk; what the
// outside world sees does, through [Scope.Do] and [Scope.AnswerDurably].
package runtime

import (
	"context"
	crand "crypto/rand"
	"encoding/binary"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/names"
)

// A Clock tells the time and runs timers.
type Clock interface {
	Now() time.Time
	AfterFunc(d time.Duration, f func()) (stop func() bool)
}

// A Runtime holds the clock, the randomness and the scheduling: all that makes one run of a town
// differ from the next. Tests replace it, so that a seed replays the same interleaving.
type Runtime struct {
	Clock  Clock
	Random func() uint64
	// RandomOf, if set, replaces Random for what the feature with that name draws.
	RandomOf func(feature string) func() uint64
	// Schedule runs a mailbox. If it is nil, each gets a goroutine.
	Schedule func(func())
	// Intercept, if set, is called after a core has handled a message. A panic
	// in it counts as the core's.
	Intercept func(stream string)
	// Drive, if set, is called before a caller from outside blocks for an answer.
	// It runs the town until done reports true.
	Drive func(done func() bool)
	// Ungrouped, if set, says when each turn is to have a commit of its own, so
	// that a crash can fall between any two.
	Ungrouped func() bool
	// Linger is how long positions that nothing waits for may stay uncommitted.
	Linger time.Duration
	// Cleanup, if set, is given what frees a town that was abandoned, not halted.
	Cleanup func(func())
	// OffByDefault names further features that are off until a room enables them.
	OffByDefault []string
}

// linger is half of the time between a walking client's reports.
const linger = 250 * time.Millisecond

type runtimeKey struct{}

// WithRuntime returns a context that makes [NewEnv] use rt.
func WithRuntime(ctx context.Context, rt Runtime) context.Context {
	return context.WithValue(ctx, runtimeKey{}, rt)
}

// An Env is what the actors of one town share. It is safe for concurrent use.
type Env struct {
	Runtime
	Logger *slog.Logger
	// Writer takes [Append] and [Load]. Set it before the first scope is spawned.
	Writer *Ref
	// Fail stops the town, for a cause that no restart would mend.
	Fail func(error)
	// Names are those that members were last seen with.
	Names *names.Book
	// Reader, if set, says how member n reads in the room with that key, or else in the room that they are in.
	Reader func(room string, n bc.MemberNumber) feature.Reader
	// Allowances bound what each guest adds to the log.
	Allowances Allowances
	// LogDown is set while the writer can't write.
	LogDown atomic.Bool
	// LogReturns counts the outages of the log that have ended.
	LogReturns atomic.Int64

	root    *actor.RootContext
	backlog atomic.Int64
	onIdle  atomic.Pointer[Reply]

	mu   sync.Mutex
	refs map[*Ref]struct{} // nil once halted
}

// NewEnv returns an environment with no actors.
func NewEnv(ctx context.Context, logger *slog.Logger) *Env {
	rt, ok := ctx.Value(runtimeKey{}).(Runtime)
	if !ok {
		rt = Runtime{Clock: wallClock{}, Random: secureRandom, Linger: linger}
	}
	e := &Env{Runtime: rt, Logger: logger, root: system().Root, refs: map[*Ref]struct{}{}}
	if rt.Cleanup != nil {
		rt.Cleanup(e.forget)
	}
	return e
}

// system is shared by all of a process's towns, since it takes megabytes to
// make. They can't reach each other through it: no actor has a name.
var system = sync.OnceValue(func() *actor.ActorSystem {
	s := actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger {
		return slog.New(slog.DiscardHandler) // it would print messages, chat included
	}))
	// Protoactor splits its table of actors into about a thousand shards of 3 KB, to suit millions of
	// actors. One shard is enough here.
	table := s.ProcessRegistry.LocalPIDs
	table.LocalPIDs = slices.Clone(table.LocalPIDs[:1])
	return s
})

// forget takes actors that will never run again out of the system.
func (e *Env) forget() {
	e.mu.Lock()
	defer e.mu.Unlock()
	for r := range e.refs {
		if r.pid != nil {
			system().ProcessRegistry.Remove(r.pid)
		}
	}
}

// WatchLog returns a function that reports whether the log has been down at any
// time since this call. Members' commands are refused while it is.
func (e *Env) WatchLog() (wasDown func() bool) {
	returns := e.LogReturns.Load()
	return func() bool { return e.LogDown.Load() || e.LogReturns.Load() != returns }
}

// Backlog returns the number of messages that are sent and not yet handled.
func (e *Env) Backlog() int { return int(e.backlog.Load()) }

// WhenIdle answers r the next time that no actor has anything left to handle.
// It replaces any earlier r, and must be called during a turn.
func (e *Env) WhenIdle(r Reply) { e.onIdle.Store(&r) }

func (e *Env) handled() {
	if e.backlog.Add(-1) == 0 {
		if r := e.onIdle.Swap(nil); r != nil {
			r.Answer(true)
		}
	}
}

// Await blocks a caller from outside until answers holds one. It returns nil if
// stopped is closed first.
func (e *Env) Await(ctx context.Context, answers chan any, stopped <-chan struct{}) (any, error) {
	if e.Drive != nil {
		e.Drive(func() bool { return len(answers) > 0 })
		if len(answers) == 0 { // nothing else runs the town, so none will come
			return nil, ctx.Err()
		}
	}
	select {
	case answer := <-answers:
		return answer, nil
	case <-stopped:
		if len(answers) > 0 { // a stop's last commit may have brought it
			return <-answers, nil
		}
		return nil, nil //nolint:nilnil // no answer is no error here
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Halt closes every actor, and any that is spawned later.
func (e *Env) Halt() {
	e.mu.Lock()
	refs := slices.Collect(maps.Keys(e.refs))
	e.refs = nil
	e.mu.Unlock()
	for _, r := range refs {
		r.Close()
	}
}

type wallClock struct{}

func (wallClock) Now() time.Time { return time.Now() }

func (wallClock) AfterFunc(d time.Duration, f func()) func() bool { return time.AfterFunc(d, f).Stop }

func secureRandom() uint64 {
	var b [8]byte
	_, _ = crand.Read(b[:]) // it never fails
	return binary.LittleEndian.Uint64(b[:])
}

// SaveNames writes the names to their file. It may block, so no actor calls it while the town runs.
func (e *Env) SaveNames() {
	if err := e.Names.Save(); err != nil {
		e.Logger.Warn("members' names could not be saved", "error", err)
	}
}
