package runtime

import (
	"fmt"
	"runtime/debug"
	"sync"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/veratown-bot/veratown/actors/feature"
)

// A Ref is an actor's address. Sending never blocks, and messages from one
// sender arrive in order.
type Ref struct {
	env *Env

	mu     sync.Mutex
	pid    *actor.PID
	early  []envelope // sent before the actor was spawned
	closed bool
}

// A Cause travels with every message and timer, and is stamped on the events that they lead to.
type Cause = feature.Cause

type envelope struct {
	cause Cause
	body  any
}

// NewRef returns an address, so that actors can know each other before they
// run. What is sent to it waits for [Ref.Serve] or [Ref.Run].
func (e *Env) NewRef() *Ref { return &Ref{env: e} }

// Serve starts a bare actor, which has no stream and no turns.
func (r *Ref) Serve(receive func(msg any)) {
	r.spawn(func(e envelope) { receive(e.body) }, func() {})
}

func (r *Ref) spawn(receive func(envelope), stopped func()) {
	w, schedule := new(worker), r.env.Schedule
	if schedule == nil {
		w = startWorker()
		schedule = w.schedule
	}
	pid := r.env.root.Spawn(actor.PropsFromFunc(func(c actor.Context) {
		switch msg := c.Message().(type) {
		case envelope:
			defer r.env.handled()
			defer r.env.failOnPanic()
			receive(msg)
		case *actor.Stopped:
			w.stopped = true
			stopped()
		}
	}, actor.WithDispatcher(dispatcher(schedule))))

	r.mu.Lock()
	r.pid = pid
	for _, e := range r.early {
		r.env.root.Send(pid, e)
	}
	r.early = nil
	r.mu.Unlock()

	r.env.mu.Lock()
	halted := r.env.refs == nil
	if !halted {
		r.env.refs[r] = struct{}{}
	}
	r.env.mu.Unlock()
	if halted {
		r.Close()
	}
}

// failOnPanic stops the town after a panic that no scope caught, and so none undid.
// Protoactor would drop the message without a word, and at the eleventh the actor.
func (e *Env) failOnPanic() {
	if failure := recover(); failure != nil {
		e.Logger.Error("an actor panicked outside its core", "panic", failure, "stack", string(debug.Stack()))
		e.Fail(fmt.Errorf("an actor failed: %v", failure))
	}
}

// Tell sends msg at once, from any goroutine. Cores use [Scope.Send].
func (r *Ref) Tell(msg any) { r.post(envelope{body: msg}) }

func (r *Ref) post(e envelope) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return
	}
	r.env.backlog.Add(1)
	if r.pid == nil {
		r.early = append(r.early, e)
	} else {
		r.env.root.Send(r.pid, e)
	}
}

// Close stops the actor once it has handled what was sent before. Later
// messages are dropped here, so none becomes a dead letter.
func (r *Ref) Close() {
	r.env.mu.Lock()
	delete(r.env.refs, r)
	r.env.mu.Unlock()

	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.closed {
		r.closed = true
		r.env.root.Poison(r.pid)
	}
}

type dispatcher func(func())

func (d dispatcher) Schedule(run func()) { d(run) }
func (dispatcher) Throughput() int       { return 1 << 30 }
