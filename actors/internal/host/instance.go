package host

import (
	"fmt"
	"math/rand/v2"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// Messages from the host to an instance, besides observations and invocations.
type (
	stop struct{}
	// A visit is a function to call with an instance, as soon as the instance is not waiting for an
	// answer.
	visit func(*instance)
	// recorded is an event that a feature has recorded. It goes through the mailbox, so
	// that nobody acts on an event whose turn is then undone.
	recorded struct{ events.Data }
	// changed says that a unit, or with nil the host, has changed the definitions.
	changed struct{ by *unit }
)

// An instance is one life of a feature: the core that runs it, and its Context.
type instance struct {
	feature.Feature
	host    *core
	unit    *unit
	sh      *runtime.Scope
	state   state
	random  *rand.Rand
	running bool
	// idle is set in an instance whose timers run although its feature is off.
	idle    bool
	lookups int
	// asker is the member whose command is being carried out, or 0.
	asker bc.MemberNumber
	// call is the command that is running, if one is.
	call *call
	// copies counts its open copies of messages to the room. The send queue's length shows them only later.
	copies int64

	watchers  []*watcher
	listeners map[string][]func(events.Data)
	alarms    map[string]func() // what cancels each one's timer
	// steered is the step of ours, if any, that the current observation shows, and steeredBy its cause.
	steered   directory.Steered
	steeredBy feature.Cause
}

func newInstance(h *core, u *unit, sh *runtime.Scope, f feature.Feature) *instance {
	random := sh.Env.Random
	if sh.Env.RandomOf != nil {
		random = sh.Env.RandomOf(f.Name)
	}
	return &instance{
		Feature: f, host: h, unit: u, sh: sh, state: state{Of: f.State}, random: rand.New(source(random)),
		listeners: map[string][]func(events.Data){}, alarms: map[string]func(){},
	}
}

// Scope returns the scope behind a feature's context.
func Scope(ctx feature.Context) *runtime.Scope { return instanceOf(ctx).sh }

func instanceOf(ctx feature.Context) *instance { return ctx.(*instance) } // there is no other Context

func (in *instance) Receive(msg any) {
	in.handle(msg)
	in.publishProblems()
}

func (in *instance) handle(msg any) {
	switch msg := msg.(type) {
	case runtime.Started:
		in.start()
	case visit:
		msg(in)
	case resume:
		in.unit.reload(msg.request)
	case invocation:
		in.invoke(msg)
	}
	if !in.running {
		return
	}
	switch msg := msg.(type) {
	case directory.Steered:
		in.steered, in.steeredBy = msg, in.sh.Cause()
	case bc.Observation:
		in.notify(msg)
		in.steered = directory.Steered{}
	case recorded:
		for _, f := range in.listeners[msg.EventType()] {
			f(msg.Data)
		}
	case changed:
		in.renewOffers()
		if in.Changed != nil && msg.by != in.unit {
			in.Changed(in)
		}
	case stop:
		in.stop()
	}
}

// start runs the feature's Start. If that fails while the town starts, the
// features before it are stopped again, and the town with them.
func (in *instance) start() {
	if in.host.closed {
		return
	}
	if !in.unit.live {
		in.idle = true
		if in.Idle != nil {
			in.Idle(in)
		}
		return
	}
	var err error
	in.running = true
	in.armAlarms()
	if in.Start != nil {
		err = in.Start(in)
	}
	if err != nil {
		in.running = false
		in.sh.Dismiss()
		in.host.refund(in.sh, func() {})
		if in.unit.vital {
			in.host.shutDown()
			in.host.Park(fmt.Errorf("start feature %s in room %s: %w", in.Name, in.host.Key, err))
		}
	}
	in.unit.offers = offers{}
	in.renewOffers()
	in.unit.report(err)
}

func (in *instance) stop() {
	in.running = false
	if in.host.closed {
		in.sh.DropCalls()
	} else {
		in.unit.live, in.idle = false, in.Idle != nil
		in.sh.Dismiss()
	}
	if in.Stop != nil {
		in.Stop(in)
	}
	in.host.abandon(in.unit)
	in.host.refund(in.sh, func() {})
}

type source func() uint64

func (s source) Uint64() uint64 { return s() }
