package shell

import "time"

// A call is a continuation that waits for an answer or a time. It runs at most
// once, under the cause that it was made with, and never after a restart.
type call struct {
	shell *Shell
	cause Cause
	then  func(answer any)
	stop  func() bool
}

// A Reply is the way back to whoever asked. The zero Reply discards its answer.
type Reply struct{ answer func(any) }

// ReplyTo returns a Reply that calls f, for askers that are not actors.
func ReplyTo(f func(answer any)) Reply { return Reply{f} }

// Answer answers at once, from any goroutine. Cores use [Shell.Answer].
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
	if c := a.call; c.drop() {
		r.cause = c.cause
		c.shell.try(func() { c.then(a.answer) })
	}
}

// drop reports whether c was still waiting.
func (c *call) drop() bool {
	_, waiting := c.shell.calls[c]
	delete(c.shell.calls, c)
	if c.stop != nil {
		c.stop()
	}
	return waiting
}

func (s *Shell) newCall(then func(any)) (*call, Reply) {
	c := &call{shell: s, cause: s.run.cause, then: then}
	s.calls[c] = struct{}{}
	return c, Reply{func(v any) { s.run.self.Tell(answered{c, v}) }}
}

// Expect returns a Reply whose first answer is handed to then. If timeout is
// not zero and passes first, then gets nil.
func (s *Shell) Expect(timeout time.Duration, then func(answer any)) Reply {
	c, reply := s.newCall(then)
	if timeout > 0 {
		c.stop = s.Env.Clock.AfterFunc(timeout, func() { reply.Answer(nil) })
	}
	return reply
}

// After calls f in a turn of its own once d has passed.
func (s *Shell) After(d time.Duration, f func()) (cancel func()) {
	c, reply := s.newCall(func(any) { f() })
	c.stop = s.Env.Clock.AfterFunc(d, func() { reply.Answer(nil) })
	return func() { c.drop() }
}

// Answer answers r when the turn ends.
func (s *Shell) Answer(r Reply, v any) {
	s.run.posts = append(s.run.posts, post{reply: r, envelope: envelope{body: v}})
}

// AnswerDurably answers r once all that was recorded so far is durable.
func (s *Shell) AnswerDurably(r Reply, v any) {
	s.run.out.Then = append(s.run.out.Then, func() { r.Answer(v) })
}

// DropCalls drops every timer, and every wait for an answer.
func (s *Shell) DropCalls() {
	for c := range s.calls {
		c.drop()
	}
}

// A Timer holds at most one pending call. The zero Timer holds none.
type Timer struct{ cancel func() }

// Set replaces the pending call with one to f after d.
func (t *Timer) Set(s *Shell, d time.Duration, f func()) {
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
