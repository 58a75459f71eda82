package host

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/shell"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/command"
)

var validName = regexp.MustCompile(`^[a-z][a-z0-9-]*$`)

// Messages from the host to an instance.
type (
	invocation struct {
		command.Match
		from    bc.MemberNumber
		channel feature.Channel
	}
	stop struct{}
)

// An instance is one life of a feature: the core that runs it, and its Context.
type instance struct {
	feature.Feature
	host    *core
	unit    *unit
	sh      *shell.Shell
	random  *rand.Rand
	running bool
	// idle is set in an instance that was made while its feature was off.
	idle    bool
	lookups int
	// asker is the member whose command is being carried out, or 0.
	asker bc.MemberNumber

	watchers  []*watcher
	crossings crossings
}

func newInstance(h *core, u *unit, sh *shell.Shell, f feature.Feature) *instance {
	return &instance{Feature: f, host: h, unit: u, sh: sh, random: rand.New(source(sh.Env.Random))}
}

// Shell returns the shell behind a built-in feature's context, with which it
// can talk to the other actors.
func Shell(ctx feature.Context) *shell.Shell { return instanceOf(ctx).sh }

func instanceOf(ctx feature.Context) *instance { return ctx.(*instance) } // there is no other Context

// StateOf returns f's state as the scribe folds it, or nil if it has none.
func StateOf(f feature.Feature) shell.State {
	if f.State == nil {
		return nil
	}
	return &state{f.State}
}

// FeatureState is the inverse of [StateOf]. It returns nil for any other state.
func FeatureState(s shell.State) feature.State {
	if s, ok := s.(*state); ok {
		return s.Of
	}
	return nil
}

// state shows a feature's Evolve the data alone, and none of the host's events.
type state struct {
	Of feature.State `json:"of"`
}

func (s *state) Evolve(_ events.Event, d events.Data) {
	switch d.(type) {
	case events.CommandReceived, events.CommandRefused, events.ActionRequested, events.ActionFinished:
	default:
		s.Of.Evolve(d)
	}
}

func (in *instance) Receive(msg any) {
	if a, ok := msg.(Ask); ok {
		in.serve(a)
		return
	}
	switch msg := msg.(type) {
	case shell.Started:
		in.start()
	case visit:
		msg(in)
	case resume:
		in.unit.reload(msg.call)
	case invocation:
		if !in.running { // it waited for a start that failed
			in.Whisper(msg.from, offText(msg.Entry))
		}
	}
	if !in.running {
		return
	}
	switch msg := msg.(type) {
	case bc.Observation:
		in.notify(msg)
	case invocation:
		in.invoke(msg)
	case stop:
		if in.running = false; in.host.closed {
			in.sh.DropCalls()
		} else {
			in.unit.live = false
			in.sh.Dismiss()
		}
		if in.Stop != nil {
			in.Stop(in)
		}
		in.host.refund(in.sh, func() {})
	}
	in.crossings.receive(msg, in.sh.Cause())
}

// start runs the feature's Start. If that fails while the town starts, the
// features before it are stopped again, and the town with them.
func (in *instance) start() {
	if in.host.closed {
		return
	}
	if !in.unit.live {
		if in.idle = true; in.Idle != nil {
			in.Idle(in)
		}
		return
	}
	var err error
	if in.running = true; in.Start != nil {
		err = in.Start(in)
	}
	if err != nil {
		in.running = false
		in.sh.Dismiss()
		in.host.refund(in.sh, func() {})
		if in.unit.vital {
			in.host.shutDown()
			in.host.services.Park(fmt.Errorf("start feature %s in room %s: %w", in.Name, in.host.services.Key, err))
		}
	}
	in.unit.report(err)
}

func (in *instance) invoke(inv invocation) {
	admin := in.Room().IsAdmin(inv.from)
	in.sh.Begin(events.CommandReceived{Command: inv.Name, Channel: string(inv.channel), Admin: admin})
	cause := in.sh.Cause()
	call := feature.Call{From: inv.from, Channel: inv.channel, Args: inv.Args, Text: inv.Text}
	call.Reply = func(text string) { in.Whisper(inv.from, text) }
	call.Refuse = func(err error) {
		reason, text := "failed", err.Error()
		if refusal, ok := errors.AsType[*feature.Refusal](err); ok {
			reason = refusal.Reason
		}
		quotes := slices.ContainsFunc(inv.Args, func(arg string) bool { return strings.Contains(text, arg) })
		if inv.Secret && quotes && (reason == feature.Mistake || reason == "failed") {
			text = "That did not work. Check what you typed."
		}
		if reason == feature.Mistake {
			text += "\nUsage: " + inv.Synopsis()
		}
		resume := in.sh.Cause()
		in.sh.SetCause(cause)
		in.sh.Record(events.CommandRefused{Reason: reason})
		call.Reply(text)
		in.sh.SetCause(resume)
	}

	if inv.Admin && !admin {
		call.Refuse(feature.Refuse(string(events.Unauthorized), "Only a room admin can use !%s.", inv.Name))
		return
	}
	if inv.Private && !inv.channel.Private() {
		call.Refuse(feature.Refuse("not_private", "Others could read that, so I did nothing. Send !%s by whisper or beep.", inv.Name))
		return
	}
	defer in.actFor(inv.from)()
	// The registry's Run belongs to another instance.
	run := in.Commands[slices.IndexFunc(in.Commands, func(c feature.Command) bool { return c.Name == inv.Name })].Run
	if err := run(in, call); err != nil {
		call.Refuse(err)
	}
}

type source func() uint64

func (s source) Uint64() uint64 { return s() }
