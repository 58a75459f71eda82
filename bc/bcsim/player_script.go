package bcsim

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// answerTimeout bounds each step of a script, since the server's refusals are often silent.
const answerTimeout = time.Minute

// Errors that a [Call] may wrap.
var (
	ErrOffline    = errors.New("not logged in")
	ErrNoRoom     = errors.New("not in a room")
	ErrNotAdmin   = errors.New("not a room admin")
	ErrOutOfRange = errors.New("too far away to whisper")
	ErrNoAnswer   = errors.New("no answer from the server")
	ErrPending    = errors.New("not finished yet")
)

// A RefusedError is the server's own word for a refusal, such as "RoomFull".
type RefusedError string

func (e RefusedError) Error() string { return "the server answered " + string(e) }

// A Call is one step of a player's script.
type Call struct {
	what string
	step
	started  bool
	deadline timer
	done     chan struct{}
	err      error
}

// A step's functions run with the player's lock held. An error ends it.
type step struct {
	start func() error
	// hear, if set, is shown each packet once the player has acted on it.
	hear func(event string, v value) error
	// until, if set, must hold for the step to end. Its packets must have left in any case.
	until func() bool
	// then, if set, is told how the step ended.
	then func(error)
	// joins marks a request to enter a room.
	joins bool
}

// Wait blocks until the step has ended, and returns its error. If ctx ends
// first, the step stays in the script.
func (c *Call) Wait(ctx context.Context) error {
	select {
	case <-c.done:
		return c.err
	case <-ctx.Done():
		return fmt.Errorf("%s: %w", c.what, context.Cause(ctx))
	}
}

// Err returns the step's error without blocking. It wraps [ErrPending] until the step ends.
func (c *Call) Err() error {
	select {
	case <-c.done:
		return c.err
	default:
		return fmt.Errorf("%s: %w", c.what, ErrPending)
	}
}

func (p *Player) do(what string, s step) *Call {
	p.mu.Lock()
	defer p.unlock()
	return p.enqueue(what, s)
}

// inRoom is do for a step that needs a room, and only sends.
func (p *Player) inRoom(what string, start func(*scene) error) *Call {
	return p.do(what, step{start: p.needRoom(start)})
}

func (p *Player) needRoom(start func(*scene) error) func() error {
	return func() error {
		if p.scene == nil {
			return ErrNoRoom
		}
		return start(p.scene)
	}
}

func (p *Player) enqueue(what string, s step) *Call {
	c := &Call{what: p.cfg.Name + ": " + what, step: s, done: make(chan struct{})}
	p.script = append(p.script, c)
	return c
}

// current returns the step that is under way, or nil.
func (p *Player) current() *Call {
	if len(p.script) > 0 && p.script[0].started {
		return p.script[0]
	}
	return nil
}

func (p *Player) advance() {
	for len(p.script) > 0 {
		c := p.script[0]
		switch {
		case p.closed:
			c.started = true
			p.finish(ErrOffline)
		case !c.started:
			c.started = true
			if err := c.start(); err != nil {
				p.finish(err)
			}
		case (p.line == nil || len(p.line.outbox) == 0) && (c.until == nil || c.until()):
			p.finish(nil)
		default:
			if !c.deadline.running() {
				p.arm(&c.deadline, answerTimeout, func() { p.finish(ErrNoAnswer) })
			}
			return
		}
	}
}

// finish ends the step that is under way, if any.
func (p *Player) finish(err error) {
	c := p.current()
	if c == nil {
		return
	}
	p.script = p.script[1:]
	c.deadline.stop()
	if err != nil {
		c.err = fmt.Errorf("%s: %w", c.what, err)
	}
	close(c.done)
	if c.then != nil {
		c.then(err)
	}
}

// Pause holds up the rest of the script for d, which must be under a minute.
func (p *Player) Pause(d time.Duration) *Call {
	var t timer
	return p.do("pause", step{
		start: func() error { p.arm(&t, d, func() {}); return nil },
		until: func() bool { return !t.running() },
		then:  func(error) { t.stop() },
	})
}
