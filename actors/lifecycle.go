package actors

import (
	"errors"
	"sync"
	"time"

	"github.com/veratown-bot/veratown/actors/internal/builtin"
	"github.com/veratown-bot/veratown/actors/internal/connection"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/helper"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/member"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/actors/internal/writer"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// The stages of a stop have these limits, which add up to less than 4.5 s.
const (
	settleTime = 250 * time.Millisecond // twice: for the actors to fall quiet
	leaveTime  = 2700 * time.Millisecond
	flushTime  = 1200 * time.Millisecond
)

var (
	errUnflushed = errors.New("the log did not take the last events in time; the next start closes what they left open")
	errRestarted = errors.New("the request met an internal error, and may not have been recorded")
)

// Messages for the lifecycle.
type (
	record struct {
		by, stream string
		data       events.Data
		reply      runtime.Reply
	}
	// retire stops one room or helper, while the town goes on.
	retire struct{ account *directory.Account }
	// A fenced shutdown sends and logs nothing more: another process owns the town.
	shutdown struct{ fenced bool }
)

// The lifecycle is the actor that owns the town's stream, and stops the others in order.
type lifecycle struct {
	*Town
	*duties
	sh    *runtime.Scope
	state builtin.TownState
	halt  func()
}

// duties are what must outlive a panic of the lifecycle.
type duties struct {
	stopping, fenced bool
	// askers wait for an answer, oldest first.
	askers []runtime.Reply
}

func (t *Town) newLifecycle() runtime.Builder {
	d := &duties{}
	halt := sync.OnceFunc(func() {
		t.env.Halt()
		t.env.SaveNames()
		t.abandonWrites()
		t.releaseLinks()
		close(t.done)
	})
	return func(sh *runtime.Scope) (runtime.Core, runtime.State) {
		s := &lifecycle{Town: t, duties: d, sh: sh, halt: halt}
		return s, &s.state
	}
}

func (s *lifecycle) Receive(msg any) {
	switch msg := msg.(type) {
	case runtime.Started:
		s.qualified.Store(s.state.Qualified[builtin.ServerKey(s.cfg.Server)])
		for len(s.askers) > 0 {
			s.answer(errRestarted)
		}
		if s.stopping {
			s.shutDown()
		}
		for a := range s.directory.Accounts {
			if a.Parked() != nil {
				s.Receive(retire{a})
			}
		}
	case record:
		s.askers = append(s.askers, msg.reply)
		s.sh.SetCause(runtime.Cause{By: msg.by})
		s.sh.RecordIn(msg.stream, msg.data)
		s.qualified.Store(s.state.Qualified[builtin.ServerKey(s.cfg.Server)])
		s.sh.AnswerDurably(s.sh.Expect(0, s.answer), true)
	case retire:
		if !s.stopping {
			s.dismiss(msg.account)
			s.sh.After(settleTime, func() { s.sh.Send(msg.account.Connection, connection.Leave{}) })
		}
	case shutdown:
		if !s.stopping || msg.fenced && !s.fenced {
			s.stopping, s.fenced = true, msg.fenced
			s.shutDown()
		}
	}
}

// answer answers the oldest asker at once, so that no panic takes it back.
func (s *lifecycle) answer(v any) {
	s.askers[0].Answer(v)
	s.askers = s.askers[1:]
}

func (s *lifecycle) shutDown() {
	if s.fenced {
		s.sh.DropCalls() // those of an orderly stop
		s.leave(true, s.halt)
		return
	}
	// Helpers go first, so that they take the end of their routes for no failure.
	for _, a := range s.directory.Helpers() {
		s.dismiss(a)
	}
	for _, r := range s.directory.Rooms() {
		s.dismiss(r.Bot)
	}
	for _, h := range s.offline.Range {
		s.sh.Send(h.(*runtime.Ref), host.Shutdown{})
	}
	s.settle(func() {
		s.leave(false, func() { s.settle(s.flush) })
	})
}

// dismiss ends the work of a helper, or of a bot's room.
func (s *lifecycle) dismiss(a *directory.Account) {
	if a.Helper != nil {
		s.sh.Send(a.Helper, helper.Shutdown{})
		return
	}
	r := s.directory.Room(a.Key)
	s.sh.Send(r.Host, host.Shutdown{})
	s.sh.Send(r.Actor, member.Shutdown{})
}

// settle calls then once no actor has anything left to do.
func (s *lifecycle) settle(then func()) {
	s.env.WhenIdle(s.sh.Expect(settleTime, func(any) { then() }))
}

// leave calls then once every connection has closed its socket.
func (s *lifecycle) leave(now bool, then func()) {
	open := len(s.directory.Rooms()) + len(s.directory.Helpers())
	if open == 0 {
		then()
	}
	for a := range s.directory.Accounts {
		s.sh.Send(a.Connection, connection.Leave{Now: now, Reply: s.sh.Expect(leaveTime, func(any) {
			if open--; open == 0 {
				then()
			}
		})})
	}
}

func (s *lifecycle) flush() {
	flushed := false
	over := s.sh.Expect(flushTime, func(any) {
		if !flushed {
			s.fail(errUnflushed)
		}
		s.halt()
	})
	s.sh.Send(s.env.Writer, writer.Release{Event: coreevent.TownReleased{Owner: s.cfg.Owner}, Reply: s.sh.Expect(0, func(any) {
		flushed = true
		s.sh.Send(s.env.Writer, writer.Snapshot{Reply: over})
	})})
}
