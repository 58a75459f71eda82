package runtime

import (
	"context"
	"fmt"
	"time"
)

// A call is a continuation that waits for an answer or a time. It runs at most
// once, under the cause that it was made with, and never after a restart.
type call struct {
	scope *Scope
	cause Cause
	then  func(answer any)
	stop  func() bool
	// awaited marks the call of [Scope.Call], for which all else waits.
	awaited bool
	// busy marks the wait of a reply for the log.
	busy bool
}

// A Reply is the way back to whoever asked. The zero Reply discards its answer.
type Reply struct{ answer func(any) }

// ReplyTo returns a Reply that calls f, for askers that are not actors.
func ReplyTo(f func(answer any)) Reply { return Reply{f} }

// Answer answers at once, from any goroutine. Cores use [Scope.Answer].
func (r Reply) Answer(v any) {
	if r.answer != nil {
		r.answer(v)
	}
}

type answered struct {
	call   *call
	answer any
}

func (a answered) deliver(r *runner) {
	c, s := a.call, a.call.scope
	if len(s.asks) > 0 && !c.awaited {
		s.stash = append(s.stash, envelope{body: a})
		return
	}
	if !c.drop() {
		return
	}
	r.cause = c.cause
	waited := s.Waiting()
	if s.try(func() { c.then(a.answer) }) && waited {
		s.unstash()
	}
}

// drop reports whether c was still waiting.
func (c *call) drop() bool {
	_, waiting := c.scope.calls[c]
	delete(c.scope.calls, c)
	if c.stop != nil {
		c.stop()
	}
	return waiting
}

func (s *Scope) newCall(then func(any)) (*call, Reply) {
	c := &call{scope: s, cause: s.run.cause, then: then}
	s.calls[c] = struct{}{}
	return c, Reply{func(v any) { s.run.self.Tell(answered{c, v}) }}
}

// Expect returns a Reply whose first answer is handed to then. If timeout is
// not zero and passes first, then gets nil.
func (s *Scope) Expect(timeout time.Duration, then func(answer any)) Reply {
	c, reply := s.newCall(then)
	if timeout > 0 {
		c.stop = s.Env.Clock.AfterFunc(timeout, func() { reply.Answer(nil) })
	}
	return reply
}

// An ask is one use of [Scope.Call].
type ask struct {
	to      *Ref
	message func(Reply) any
	then    func(answer any)
	cause   Cause
}

// Call sends a message, and hands then its answer before the core gets anything
// else: to the core, it is as if the answer had come at once. The actor doesn't
// block, and its other cores go on. Use it only on an actor that always answers.
func (s *Scope) Call(to *Ref, message func(Reply) any, then func(answer any)) {
	if s.asks = append(s.asks, ask{to, message, then, s.run.cause}); len(s.asks) == 1 {
		s.sendAsk()
	}
}

func (s *Scope) sendAsk() {
	a := s.asks[0]
	s.run.cause = a.cause
	c, reply := s.newCall(func(answer any) {
		a.then(answer)
		if len(s.asks) == 0 {
			return // then has dropped them
		}
		if s.asks = s.asks[1:]; len(s.asks) > 0 {
			s.sendAsk()
		}
	})
	c.awaited = true
	s.Send(a.to, a.message(reply))
}

// Go runs work off the actor, once all that was recorded so far is durable, and
// hands then its result. If it panics or takes too long, that is an error.
func (s *Scope) Go(timeout time.Duration, work func(context.Context) any, then func(result any)) {
	reply := s.Expect(timeout, func(result any) {
		if result == nil {
			result = context.DeadlineExceeded
		}
		then(result)
	})
	job := func() {
		ctx, cancel := context.WithTimeout(context.Background(), timeout)
		defer cancel()
		defer func() {
			if failure := recover(); failure != nil {
				reply.Answer(fmt.Errorf("panic: %v", failure))
			}
		}()
		reply.Answer(work(ctx))
	}
	s.run.out.Then = append(s.run.out.Then, func() { s.Env.start(job) })
}

// Beside runs work off the actor when the turn ends, without waiting for the log, and then calls
// then. The work's context is done after timeout, or once the core no longer waits for it.
// A panic in it counts as the core's.
func (s *Scope) Beside(timeout time.Duration, work func(context.Context), then func()) {
	c, reply := s.newCall(func(failure any) {
		if failure != nil {
			panic(failure)
		}
		then()
	})
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	c.stop = func() bool { cancel(); return true }
	s.Answer(ReplyTo(func(any) {
		s.Env.start(func() {
			defer func() { reply.Answer(recover()) }()
			work(ctx)
		})
	}), nil)
}

// start runs a job off every actor.
func (e *Env) start(job func()) {
	if e.Schedule != nil {
		e.Schedule(job)
	} else {
		go job()
	}
}

// After calls f in a turn of its own once d has passed.
func (s *Scope) After(d time.Duration, f func()) (cancel func()) {
	c, reply := s.newCall(func(any) { f() })
	c.stop = s.Env.Clock.AfterFunc(d, func() { reply.Answer(nil) })
	return func() { c.drop() }
}

// Answer answers r when the turn ends.
func (s *Scope) Answer(r Reply, v any) {
	s.run.posts = append(s.run.posts, post{reply: r, envelope: envelope{body: v}})
}

// AnswerDurably answers r once all that was recorded so far is durable.
func (s *Scope) AnswerDurably(r Reply, v any) {
	s.run.out.Then = append(s.run.out.Then, func() { r.Answer(v) })
}

// DropCalls drops every timer, and every wait for an answer.
func (s *Scope) DropCalls() {
	s.asks = nil
	for c := range s.calls {
		c.drop()
	}
}

// A Timer holds at most one pending call. The zero Timer holds none.
type Timer struct{ cancel func() }

// Set replaces the pending call with one to f after d.
func (t *Timer) Set(s *Scope, d time.Duration, f func()) {
	t.Stop()
	t.cancel = s.After(d, func() {
		t.cancel = nil
		f()
	})
}

// Pending reports whether a call is waiting.
func (t *Timer) Pending() bool { return t.cancel != nil }

// Stop drops the pending call.
func (t *Timer) Stop() {
	if t.cancel != nil {
		t.cancel()
		t.cancel = nil
	}
}
