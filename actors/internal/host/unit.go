package host

import (
	"slices"

	"github.com/veratown-bot/veratown/actors/internal/runtime"
)

// A unit is a feature's place in the host. It outlives the feature's instances.
type unit struct {
	name, summary, help    string
	alwaysOn, offByDefault bool
	sh                     *runtime.Scope

	on bool
	// failed says that it is off because it could not start.
	failed bool
	// live is the instance's own view of whether the feature is on. It lags while the instance waits
	// for the wallet or for its state, since a switch queues behind earlier messages.
	live bool
	// vital is set until the town has first started the feature. That start must not fail.
	vital bool
	// asked is the newest request to start it that has no answer yet, and answers is
	// the one for which the instance is starting.
	asked, answers *startRequest
	// dead is set while its scope has no core.
	dead bool

	// instance is the feature's newest instance, and offers are the commands that it offers.
	instance *instance
	offers   offers
	// hearsTriggers is set once an instance has listened to firings.
	hearsTriggers bool
}

// A startRequest hears how a feature's start has gone.
type startRequest struct{ done func(started bool) }

type (
	// resume has an instance that is off make way for a fresh one.
	resume struct{ request *startRequest }
	// begun tells the host how a start went, and for which request, if any.
	begun struct {
		unit    *unit
		request *startRequest
		err     error
	}
)

func (u *unit) start(done func(started bool)) {
	u.on, u.failed, u.asked = true, false, &startRequest{done}
	if u.dead {
		u.reload(u.asked)
	} else {
		u.sh.Deliver(resume{u.asked})
	}
}

func (u *unit) stop() {
	u.on, u.failed, u.asked = false, false, nil
	u.sh.Deliver(stop{})
}

func (u *unit) reload(request *startRequest) {
	u.live, u.dead, u.answers = true, false, request
	u.sh.Reload()
}

func (u *unit) report(err error) {
	u.sh.Send(u.sh.Self(), begun{u, u.answers, err})
	u.answers, u.vital, u.live = nil, false, err == nil
}

// begun leaves a feature switched on only if its start has worked, so that one which
// can't start never stops the next start of the town.
func (h *core) begun(b begun) {
	u := b.unit
	if !slices.Contains(h.units, u) {
		return // the host has restarted since
	}
	if b.err != nil {
		h.sh.Env.Logger.Error("a feature could not start, and is off", "room", h.Key, "feature", u.name, "error", b.err)
	}
	if b.request == u.asked {
		u.asked = nil
		if b.err != nil {
			u.on, u.failed = false, true
		}
		if b.request != nil && u.on != u.switchedOn(h.world.Definitions) {
			h.recordSwitch(u)
		}
	}
	if b.request != nil {
		b.request.done(b.err == nil)
	}
}
