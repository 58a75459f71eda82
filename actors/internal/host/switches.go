package host

import (
	"fmt"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/shell"
	"github.com/veratown-bot/veratown/internal/command"
)

// A unit is a feature's place in the host. It outlives the feature's instances.
type unit struct {
	Listing
	// current is its newest instance.
	current *instance
	sh      *shell.Shell

	// live is On as the instance sees it. It lags while that waits for the wallet
	// or its state, since a switch queues behind what came before it.
	live bool
	// vital is set until the town's first start of it, which must not fail.
	vital bool
	// asked is the newest "feature enable" that has no answer yet, and answers is
	// the one for which the instance is starting.
	asked, answers *feature.Call
	// dead is set while its shell has no core.
	dead bool
}

// A Listing describes one of a room's features.
type Listing struct {
	Name, Summary, Help string
	On, AlwaysOn        bool
	// Failed says that it is off because it could not start.
	Failed bool
}

type (
	// resume has an instance that is off make way for a fresh one.
	resume struct{ call *feature.Call }
	// begun tells the host how a start went, and for which call, if any.
	begun struct {
		unit *unit
		call *feature.Call
		err  error
	}
)

func (u *unit) reload(call *feature.Call) {
	u.live, u.dead, u.answers = true, false, call
	u.sh.Reload()
}

func (u *unit) report(err error) {
	u.sh.Send(u.sh.Self(), begun{u, u.answers, err})
	u.answers, u.vital, u.live = nil, false, err == nil
}

// begun records an enable only once it has worked, so that a feature that can't
// start never stops the next start of the town.
func (h *core) begun(b begun) {
	u := b.unit
	if !slices.Contains(h.units, u) {
		return // the host has restarted since
	}
	if b.err != nil {
		h.sh.Env.Logger.Error("a feature could not start, and is off", "room", h.services.Key, "feature", u.Name, "error", b.err)
	}
	if b.call == u.asked {
		if u.asked = nil; b.err != nil {
			u.On, u.Failed = false, true
		} else if b.call != nil {
			h.sh.Record(FeatureEnabled{u.Name})
		}
	}
	switch {
	case b.call == nil:
	case b.err != nil:
		b.call.Refuse(feature.Refuse("start_failed", "The feature %s could not start, and stays off. My operator can see why.", u.Name))
	case u.On:
		b.call.Reply(fmt.Sprintf("The feature %s is on. Say !help %[1]s for its commands.", u.Name))
	}
}

func (h *core) named(args []string) (*unit, error) {
	if len(args) == 0 {
		return nil, feature.Mistakef("The feature is missing. !feature list shows them.")
	}
	u := h.unit(strings.ToLower(args[0]))
	if u == nil {
		names := make([]string, len(h.units))
		for i, u := range h.units {
			names[i] = u.Name
		}
		return nil, feature.Refuse("unknown_feature", "No feature is called %s. There are: %s.", command.Quote(args[0]), strings.Join(names, ", "))
	}
	return u, command.NoMore(args[1:])
}

func (h *core) enable(_ feature.Context, call feature.Call) error {
	u, err := h.named(call.Args)
	if err != nil {
		return err
	}
	if u.On {
		call.Reply("The feature " + u.Name + " is on already.")
		return nil
	}
	u.On, u.Failed, u.asked = true, false, &call
	if u.dead {
		u.reload(&call)
	} else {
		u.sh.Deliver(resume{&call})
	}
	return nil
}

func (h *core) disable(_ feature.Context, call feature.Call) error {
	u, err := h.named(call.Args)
	switch {
	case err != nil:
		return err
	case u.AlwaysOn:
		return feature.Refuse("always_on", "The feature %s is always on.", u.Name)
	case !u.On && !u.Failed:
		call.Reply("The feature " + u.Name + " is off already.")
		return nil
	}
	u.On, u.Failed, u.asked = false, false, nil
	h.sh.Record(FeatureDisabled{u.Name})
	call.Reply("The feature " + u.Name + " is off. Its data is kept.")
	u.sh.Deliver(stop{})
	return nil
}

func (h *core) listFeatures(_ feature.Context, call feature.Call) error {
	lines := []string{"Features:"}
	for _, u := range h.units {
		state := "off"
		switch {
		case u.Failed:
			state = "off, as it could not start"
		case u.AlwaysOn:
			state = "always on"
		case u.On:
			state = "on"
		}
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s: %s. %s", u.Name, state, u.Summary)))
	}
	call.Reply(strings.Join(lines, "\n"))
	return nil
}

// Features lists the room's features, in the order in which they start.
func Features(ctx feature.Context) []Listing {
	var all []Listing
	for _, u := range instanceOf(ctx).host.units {
		all = append(all, u.Listing)
	}
	return all
}

// Closing reports whether the town is stopping, which tells a feature's Stop
// that it was not disabled.
func Closing(ctx feature.Context) bool { return instanceOf(ctx).host.closed }
