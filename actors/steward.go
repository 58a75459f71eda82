package actors

import (
	"errors"
	"sync"
	"time"

	"github.com/veratown-bot/veratown/actors/internal/connection"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/member"
	"github.com/veratown-bot/veratown/actors/internal/scribe"
	"github.com/veratown-bot/veratown/actors/internal/shell"
	"github.com/veratown-bot/veratown/events"
)

// The stages of a stop have these limits, which add up to less than 4.5 s.
const (
	settleTime = 250 * time.Millisecond // twice: for the actors to fall quiet
	leaveTime  = 2700 * time.Millisecond
	flushTime  = 1200 * time.Millisecond
)

var errUnflushed = errors.New("the log did not take the last events in time; the next start closes what they left open")

// townState is the town's stream, folded.
type townState struct {
	// Qualified holds the newest result for each server.
	Qualified map[string]bool `json:"qualified,omitempty"`
}

func (s *townState) Evolve(_ events.Event, d events.Data) {
	if q, ok := d.(events.MovementQualified); ok {
		if s.Qualified == nil {
			s.Qualified = map[string]bool{}
		}
		s.Qualified[serverKey(q.Server)] = q.Passed
	}
}

// Messages for the steward.
type (
	qualify struct {
		by     string
		result events.MovementQualified
		reply  shell.Reply
	}
	// A fenced shutdown sends and logs nothing more: another process owns the town.
	shutdown struct{ fenced bool }
)

// The steward is the actor that owns the town's stream, and stops the others in order.
type steward struct {
	*Town
	sh       *shell.Shell
	state    townState
	stopping *bool
	halt     func()
}

func (t *Town) newSteward() shell.Builder {
	stopping := new(bool)
	halt := sync.OnceFunc(func() {
		t.env.Halt()
		t.abandonWrites()
		close(t.done)
	})
	return func(sh *shell.Shell) (shell.Core, shell.State) {
		s := &steward{Town: t, sh: sh, stopping: stopping, halt: halt}
		return s, &s.state
	}
}

func (s *steward) Receive(msg any) {
	switch msg := msg.(type) {
	case shell.Started:
		if *s.stopping {
			s.shutDown()
		}
	case qualify:
		s.sh.SetCause(shell.Cause{By: msg.by})
		s.sh.Record(msg.result)
		s.qualified.Store(s.state.Qualified[serverKey(s.cfg.Server)])
		s.sh.AnswerDurably(msg.reply, true)
	case shutdown:
		if msg.fenced {
			s.leave(true, s.halt)
		} else if !*s.stopping {
			s.shutDown()
		}
		*s.stopping = true
	}
}

func (s *steward) shutDown() {
	for _, a := range s.rooms {
		s.sh.Send(a.host, host.Shutdown{})
		s.sh.Send(a.room, member.Shutdown{})
	}
	s.settle(func() {
		s.leave(false, func() { s.settle(s.flush) })
	})
}

// settle calls then once no actor has anything left to do.
func (s *steward) settle(then func()) {
	s.env.WhenIdle(s.sh.Expect(settleTime, func(any) { then() }))
}

// leave calls then once every connection has closed its socket.
func (s *steward) leave(now bool, then func()) {
	open := len(s.rooms)
	if open == 0 {
		then()
	}
	for _, a := range s.rooms {
		s.sh.Send(a.connection, connection.Leave{Now: now, Reply: s.sh.Expect(leaveTime, func(any) {
			if open--; open == 0 {
				then()
			}
		})})
	}
}

func (s *steward) flush() {
	flushed := false
	s.sh.Record(events.TownReleased{Owner: s.cfg.Owner})
	over := s.sh.Expect(flushTime, func(any) {
		if !flushed {
			s.fail(errUnflushed)
		}
		s.halt()
	})
	s.sh.AnswerDurably(s.sh.Expect(0, func(any) {
		flushed = true
		s.sh.Send(s.env.Scribe, scribe.Snapshot{Reply: over})
	}), true)
}
