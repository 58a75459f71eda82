// Package helper is the actor that decides what one helper account does.
//
// It does one job at a time: the first of its durable tasks or, while it has none,
// work that is assigned to it. It moves and dresses nobody itself: each step of a
// job is a request to the actor that owns the member, the door or the link.
package helper

import (
	"cmp"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/connection"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// Config is what a helper's actor needs.
type Config struct {
	Account   *directory.Account
	Directory *directory.Town
	// Key seals the text of tasks.
	Key *events.Key
}

// Shutdown ends the helper's work, before its connection leaves. Tasks that have
// not begun stay queued.
type Shutdown struct{}

// A promise is a Reply that knows whether its answer has left, since a panic takes
// back the answers of its turn.
type promise struct {
	to   runtime.Reply
	work feature.Work
	kept atomic.Bool
}

func (p *promise) keep(sh *runtime.Scope, v any) {
	sh.Answer(runtime.ReplyTo(func(v any) {
		if !p.kept.Swap(true) {
			p.to.Answer(v)
		}
	}), v)
}

// lasting is the live state that outlives a panic.
type lasting struct {
	// status is what was last published.
	status  feature.Helper
	assigns []*promise
	// awaited holds, by their numbers, the tasks whose end a rule waits for.
	awaited map[int]*promise
	// abort ends what the latest job has asked of other actors. It is harmless
	// once that is over.
	abort  func(*runtime.Scope)
	closed bool
	// reporting holds the tasks whose outcome is being whispered.
	reporting map[int]bool
}

type core struct {
	Config
	*lasting
	sh    *runtime.Scope
	state *State

	// loaded is set once the room where the helper belongs is known.
	loaded bool
	job    *job
	// next is assigned work that waits for the job that it replaces to end.
	next  *job
	alarm runtime.Timer
	// stranded is since when the helper has been logged in and in no room, or zero.
	stranded time.Time
}

// New returns the builder of a helper's core. It gets every [bc.Observation] of
// the helper's connection, which also writes its actions.
func New(cfg Config) runtime.Builder {
	l := &lasting{awaited: map[int]*promise{}, reporting: map[int]bool{}}
	return func(sh *runtime.Scope) (runtime.Core, runtime.State) {
		h := &core{Config: cfg, lasting: l, sh: sh, state: &State{}}
		return h, h.state
	}
}

func (h *core) Receive(msg any) {
	switch msg := msg.(type) {
	case runtime.Started:
		h.start()
	case bc.Observation:
		if (msg.Room == nil) == (msg.Before == nil) && h.status.Room != "" {
			return
		}
	case directory.Give:
		h.give(msg)
	case directory.Withdraw:
		h.withdraw(msg)
	case directory.Assign:
		h.assign(msg)
	case directory.CallOff:
		h.dismiss(msg.Ref, Outcome{Result: Cancelled, Words: feature.Textf("It was called off.")})
	case Shutdown:
		h.closed = true
		stopped := Outcome{Result: Interrupted, Reason: "shutdown", Words: feature.Textf("The helper was shut down in the middle of it, and I won't repeat it.")}
		h.dismiss("", stopped)
		if h.job != nil {
			h.stop(stopped)
			h.finish(*h.job.stopped)
		}
	}
	h.advance()
}

// start closes what the last core left open.
func (h *core) start() {
	interrupted := Outcome{Result: Interrupted, Reason: "restarted", Words: feature.Textf("I had to restart. Some or all of it may have happened, and I won't repeat it.")}
	if h.abort != nil {
		h.abort(h.sh)
	}
	for _, p := range h.assigns {
		p.keep(h.sh, interrupted.of(p.work))
	}
	for _, number := range slices.Sorted(maps.Keys(h.awaited)) {
		p := h.awaited[number]
		if index(h.state.Open, number) < 0 {
			p.keep(h.sh, interrupted.of(p.work))
		}
	}
	if open := h.state.Open; len(open) > 0 && open[0].Begun {
		h.end(open[0], interrupted)
	}
	clear(h.reporting)

	var link connection.State
	h.sh.LoadInto(coreevent.HelperConnectionStream(h.Account.Key), &link, func() {
		if s := link.Settled; s != nil && s.Home == h.Account.Home && h.Directory.Room(s.Room) != nil {
			h.status.Belongs = s.Room
		}
		h.loaded = true
		h.advance()
	})
}

// where returns the room that the helper is in, once that room's bot sees it there.
func (h *core) where() *directory.Room {
	key, _ := h.Account.Where()
	if r := h.Directory.Room(key); r != nil && r.Now().Member(h.Account.Number()) != nil {
		return r
	}
	return nil
}

// advance starts whatever is due. Every turn ends with it.
func (h *core) advance() {
	defer h.sh.SetCause(h.sh.Cause())
	if h.loaded && (!h.closed || h.Account.Parked() != nil) { // a parked helper's town goes on
		h.noteStranding()
		h.expire()
		if !h.closed {
			h.beginNext()
		}
		h.setAlarm()
		h.report()
	}
	h.publish()
}

// publish lets the town's features see how the helper is, once the turn stands.
func (h *core) publish() {
	in, _ := h.Account.Where()
	now := feature.Helper{Belongs: cmp.Or(in, h.status.Belongs, h.Account.Home), Tasks: shown(h.state.Open), Ended: shown(h.state.Ended)}
	if r := h.where(); r != nil && h.loaded && !h.closed {
		now.Room = r.Key
	}
	if j := cmp.Or(h.job, h.next); j != nil && j.task == 0 {
		now.Assigned = new(j.Work)
	}
	h.status = now
	h.sh.Answer(runtime.ReplyTo(func(any) { h.Account.Standing.Store(&now) }), nil)
}

func (h *core) assign(a directory.Assign) {
	p := &promise{to: a.Reply, work: a.Work}
	h.assigns = append(slices.DeleteFunc(h.assigns, func(p *promise) bool { return p.kept.Load() }), p)
	j := &job{Work: a.Work, name: a.Ref, assigner: p, cause: h.sh.Cause()}
	switch err := h.validate(a.Work); {
	case err != nil:
		h.answer(j, failure(err))
	case h.closed || !h.loaded:
		h.answer(j, errOffline)
	case len(h.state.Open) > 0:
		h.answer(j, preempted)
	default:
		h.dismiss("", Outcome{Result: Cancelled, Reason: string(events.Replaced), Words: feature.Textf("Other work took its place.")})
		h.next = j
	}
}

var (
	preempted  = Outcome{Result: Preempted, Words: feature.Textf("The helper has a task.")}
	errOffline = Outcome{Result: Failed, Reason: offline, Words: feature.Textf("The helper is in no room.")}
)

// dismiss ends the assigned work of that name, or any.
func (h *core) dismiss(name string, o Outcome) {
	if j := h.next; j != nil && (name == "" || name == j.name) {
		h.next = nil
		h.answer(j, o)
	}
	if j := h.job; j != nil && j.task == 0 && (name == "" || name == j.name) {
		h.stop(o)
	}
}

func (h *core) answer(j *job, o Outcome) {
	o.Room, _ = h.Account.Where()
	j.assigner.keep(h.sh, o.of(j.Work))
}
