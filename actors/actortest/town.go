// Package actortest drives a town with synthetic syncs, on fake time, with no
// socket and no goroutine: from Go, or from script files (see [RunScripts] and [PlayGame]).
//
// The town is the real one. Its mailboxes run on the test's goroutine, in an
// order that a seed fixes. Whatever a test does, the kit also holds the town to
// its rules, and fails the test if one is broken:
//
//   - no packet is written before its request is in the log, or written twice;
//   - the packet limit is kept on each connection;
//   - no member has two steps in flight;
//   - no step is observed without a fresh report of that member on that tile,
//     which for one of the town's own accounts its witness has read;
//   - every action and every route gets exactly one final event;
//   - no actor panics unless the test asks for it.
package actortest

import (
	"cmp"
	"context"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/actors/script"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/internal/testkit/fakeclock"
)

// The names that the town under test goes by.
const (
	// Bot is the bot's member number, unless [Options.Dialer] is set.
	Bot bc.MemberNumber = 1000
	// Room is the room's key and its name.
	Room     = "plaza"
	Account  = "bot"
	Password = "swordfish77"
)

// Options describe the scene. The zero value is an open floor, with the bot and
// member 1 as its admins, and nobody in it but the bot.
type Options struct {
	// Seed shuffles the order in which mailboxes run. With 0 they run in turn.
	Seed     uint64
	Features []func() feature.Feature
	Map      *grid.Map
	Admins   []bc.MemberNumber
	// Unqualified leaves movement off.
	Unqualified bool
	// Welcome turns on the feature "welcome", as it is in a real town: the bot greets first-time
	// visitors, keeps its profile, and moves to the front of the room's order.
	Welcome bool
	// Log, if set, is the log to go on from.
	Log events.Log
	// Dialer, if set, replaces the synthetic room, typically with a bcsim.Server
	// on the given clock. The methods that send syncs then can't be used.
	Dialer func(socket.Clock) socket.Dialer
	// Configure may change the town's configuration before each start.
	Configure func(*actors.Config)
}

// A Town is a town under test. Its methods return once it has fallen quiet,
// unless it is paused. Time passes only in [Town.Wait], and where packets have to
// wait for the rate limit.
type Town struct {
	stage  *stage
	t      tester
	opts   Options
	clock  *fakeclock.Clock
	random *rand.Rand
	dialer socket.Dialer
	log    events.Log
	paused bool
	// game is nil unless a script tests one.
	game *game

	process *process
	faults  faults
	// abandoned frees, when the test is over, what each crashed process held.
	abandoned []func()
	record
	rules rules
}

// A process is one life of the town, from a start to a stop or a crash.
type process struct {
	town  *actors.Town
	dead  bool
	tasks []func()
	conns []socket.Conn
}

// New starts a town, and lets it enter its room. It is stopped, and its log is
// checked, when the test ends.
func New(t testing.TB, opts Options) *Town {
	t.Helper()
	return newTown(t, opts, nil)
}

func newTown(t tester, opts Options, g *game) *Town {
	t.Helper()
	catalog, err := events.NewCatalog(actors.EventTypes(opts.Features...)...)
	if err != nil {
		t.Fatalf("actortest: %v", err)
	}
	if opts.Admins == nil {
		opts.Admins = []bc.MemberNumber{Bot, 1}
	}
	opts.Map = cmp.Or(opts.Map, openFloor())
	tn := &Town{
		t: t, opts: opts, log: opts.Log, game: g,
		clock:  fakeclock.New(time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)),
		random: rand.New(rand.NewPCG(opts.Seed, 1)),
		record: record{catalog: catalog},
		rules:  newRules(t),
	}
	if tn.log == nil {
		tn.log = memlog.New()
	}
	tn.readBack()
	if opts.Dialer != nil {
		tn.dialer = opts.Dialer(tn.clock)
	} else {
		tn.stage = newStage(tn)
		tn.dialer = tn.stage
	}
	t.Cleanup(func() {
		tn.close()
		for _, free := range tn.abandoned {
			free()
		}
	})
	tn.Start()
	if !opts.Unqualified {
		pass := events.MovementQualified{Server: server, Passed: true, Proved: events.ProvedServer}
		if err := tn.Actors().Qualify(context.Background(), events.ByCLI, pass); err != nil && tn.Running() {
			t.Fatalf("actortest: %v", err)
		}
	}
	tn.Trace()
	return tn
}

// townKey is the same at every start, so that sealed values outlive a restart.
func townKey() *events.Key {
	key, _ := events.ParseKey(strings.Repeat("5eed", 16)) // it is well-formed
	return key
}

const server = "http://actortest.invalid"

func openFloor() *grid.Map {
	m, _ := grid.ParseSketch(strings.Repeat(strings.Repeat(".", grid.Size)+"\n", grid.Size)) // it is well-formed
	return m
}

// Start starts the town again, on the same log, after a stop or a crash.
func (tn *Town) Start() {
	tn.t.Helper()
	if tn.Running() {
		tn.t.Fatalf("actortest: the town is running already")
	}
	p := &process{}
	tn.process = p
	tn.rules.restarted()
	cfg := actors.Config{
		Log: disk{tn.log, tn, p}, Server: server, Dialer: wire{tn, p}, Features: tn.opts.Features, Owner: "actortest",
		Key:    townKey(),
		Logger: slog.New(logHandler{tn, p, nil}),
		Rooms: []actors.Room{{
			Key: Room, Account: Account, Password: func() string { return Password },
			Settings: bc.Settings{Name: Room, Admin: slices.Clone(tn.opts.Admins), MapData: tn.opts.Map.MapData()},
		}},
	}
	if tn.opts.Configure != nil {
		tn.opts.Configure(&cfg)
	}
	rt := runtime.Runtime{
		Clock:     processClock{tn.clock, p},
		Random:    tn.random.Uint64,
		Schedule:  func(task func()) { p.tasks = append(p.tasks, task) },
		Intercept: tn.faults.intercept,
		Ungrouped: func() bool { return tn.faults.crashIn > 0 },
		Cleanup:   func(free func()) { tn.abandoned = append(tn.abandoned, free) },
		Drive:     func(done func() bool) { tn.Until(time.Minute, func() bool { return done() || !tn.Running() }) },
	}
	if !tn.opts.Welcome {
		rt.OffByDefault = []string{"welcome"}
	}
	if tn.game != nil {
		rt.RandomOf, cfg.Scripts = tn.game.randomOf, tracer{cmp.Or[script.Engine](cfg.Scripts, script.InProcess{}), tn}
	}
	town, err := actors.Start(runtime.WithRuntime(context.Background(), rt), cfg)
	if err != nil && !p.dead {
		tn.t.Fatalf("actortest: start: %v", err)
	}
	p.town = town
	tn.quiet()
}

// Actors returns the town itself. A call that waits for it runs it meanwhile, for
// at most a minute of fake time. Then it fails as if the town had stopped.
func (tn *Town) Actors() *actors.Town { return tn.process.town }

// Now returns the fake time.
func (tn *Town) Now() time.Time { return tn.clock.Now() }

// Running reports whether the town has neither stopped nor crashed.
func (tn *Town) Running() bool {
	if tn.process == nil || tn.process.dead {
		return false
	}
	select {
	case <-tn.process.town.Done():
		return false
	default:
		return true
	}
}

// Stop stops the town as a signal would, and fails the test if that takes 5 s.
func (tn *Town) Stop() {
	tn.t.Helper()
	if !tn.Running() {
		return
	}
	tn.Actors().Stop()
	if !tn.Until(5*time.Second, func() bool { return !tn.Running() }) {
		tn.t.Fatalf("actortest: the town did not stop within 5 s")
	}
	tn.settle()
}

// Wait lets d pass.
func (tn *Town) Wait(d time.Duration) { tn.Until(d, func() bool { return false }) }

// Until lets time pass until done reports true, for at most limit.
func (tn *Town) Until(limit time.Duration, done func() bool) bool {
	end := tn.Now().Add(limit)
	for tn.settle(); !done(); tn.settle() {
		if !tn.clock.Step(end) {
			return false
		}
	}
	return true
}

// Pause makes inputs pile up in the mailboxes, to be run by [Town.Step] or
// [Town.Wait], until Pause(false).
func (tn *Town) Pause(paused bool) {
	tn.paused = paused
	tn.quiet()
}

// Step lets one actor empty its mailbox, and reports whether any had mail.
func (tn *Town) Step() bool {
	p := tn.process
	if p.dead || len(p.tasks) == 0 {
		return false
	}
	if tn.game != nil {
		tn.game.interrupt()
	}
	i := 0
	if tn.opts.Seed != 0 {
		i = tn.random.IntN(len(p.tasks))
	}
	task := p.tasks[i]
	p.tasks = slices.Delete(p.tasks, i, i+1)
	task()
	return true
}

func (tn *Town) settle() {
	for tn.Step() {
	}
}

// quiet runs the town until nothing is left that would happen at once, or that
// only the rate limit holds back.
func (tn *Town) quiet() {
	if tn.paused {
		return
	}
	tn.Wait(0)
	for tn.Running() && !tn.faults.logDown && tn.rules.throttled(tn.Now()) {
		tn.Wait(50 * time.Millisecond)
	}
}

func (tn *Town) close() {
	if tn.t.Failed() {
		return
	}
	tn.faults, tn.paused = faults{}, false
	tn.Stop()
	if tn.process.dead || tn.Actors().Err() != nil {
		// What such an end left open is for the next start to close.
		tn.readBack()
		tn.opts.Configure = func(cfg *actors.Config) { cfg.Rooms, cfg.Helpers = nil, nil }
		tn.Start()
		tn.Stop()
	}
	tn.rules.closed()
}
