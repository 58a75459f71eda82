// Package host is the actor that routes a room's commands and runs its features.
//
// The features share its mailbox, so each sees commands and syncs in the order
// in which BC sent them, and all that an earlier command did. Each has a shell
// of its own, and so panics and restarts alone.
package host

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/command"
	"github.com/veratown-bot/veratown/actors/internal/place"
	"github.com/veratown-bot/veratown/actors/internal/shell"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// Services are what the built-in features of one room have beyond a
// [feature.Context]. Only the host's actor uses them.
type Services struct {
	// Key names the room in the log.
	Key              string
	Room, Connection *shell.Ref
	Wallet           *shell.Ref
	TownKey          *events.Key
	History          History
	Facts            *grid.Facts
	// Qualified reports whether members may be moved on this server.
	Qualified *atomic.Bool

	// Places is set by the feature that keeps them, and may be nil.
	Places *place.Book
	// Usable is set by the host. It returns the commands that a member may use now.
	Usable func(bc.MemberNumber) command.Registry
}

// History is the town's read-only view of its past; see the exported one in package actors.
type History interface {
	Routes(ctx context.Context, room string, member bc.MemberNumber, limit int) ([]events.Event, error)
	Credits(ctx context.Context, member bc.MemberNumber, limit int) ([]events.Event, error)
}

// A Factory makes one instance of a feature, and does nothing else: it is also
// called with empty Services, to learn the feature's name, types and state.
type Factory func(*Services) feature.Feature

// Shutdown stops the features, the last first, and takes no more commands.
type Shutdown struct{}

type core struct {
	sh       *shell.Shell
	services *Services
	units    []*unit
	registry command.Registry
	room     *bc.Room
	closed   bool

	rates, urgentRates rates
}

// New returns the builder of a host's core.
func New(services *Services, factories []Factory) shell.Builder {
	var last *core
	return func(sh *shell.Shell) (shell.Core, shell.State) {
		h := &core{sh: sh, services: services, rates: rates{}, urgentRates: rates{}}
		if last != nil {
			h.room, h.closed = last.room, last.closed
		}
		last, services.Usable = h, h.usable
		for _, factory := range factories {
			h.add(factory)
		}
		return h, nil
	}
}

// Check returns an error unless the features can share a room.
func Check(factories []Factory) error {
	var registry command.Registry
	var names []string
	for _, factory := range factories {
		f := factory(&Services{})
		if !validName.MatchString(f.Name) || slices.Contains(names, f.Name) {
			return fmt.Errorf("feature name %q must be one lower-case word that no other feature has", f.Name)
		}
		names = append(names, f.Name)
		if err := registry.Add(f); err != nil {
			return err
		}
	}
	return nil
}

func (h *core) add(factory Factory) {
	f := factory(h.services)
	_ = h.registry.Add(f) // Check has passed
	u := &unit{name: f.Name}
	u.sh = h.sh.Nest(events.FeatureStream(h.services.Key, f.Name), func(sh *shell.Shell) (shell.Core, shell.State) {
		in := newInstance(h, u, sh, factory(h.services))
		return in, StateOf(in.Feature)
	})
	// The wallet may be about to record events of the last instance, and still hold its stakes.
	u.sh.BeforeLoad = func(load func()) { h.refund(u.sh, load) }
	u.sh.GiveUp = func(err error) {
		u.off = true
		h.sh.Env.Logger.Error("a feature is off until the next start", "room", h.services.Key, "error", err)
	}
	h.units = append(h.units, u)
}

func (h *core) Receive(msg any) {
	switch msg := msg.(type) {
	case bc.Observation:
		h.room = msg.Room
		for _, u := range h.units {
			u.sh.Deliver(msg)
		}
		if chat, ok := msg.Sync.(bc.ChatRoomMessage); ok && !h.closed {
			h.hear(chat)
		}
	case Shutdown:
		h.shutDown()
	}
}

func (h *core) shutDown() {
	h.closed = true
	for _, u := range slices.Backward(h.units) {
		u.sh.Deliver(stop{})
	}
}

func (h *core) unit(name string) *unit {
	return h.units[slices.IndexFunc(h.units, func(u *unit) bool { return u.name == name })]
}

// running returns the commands of the features that are on.
func (h *core) running() command.Registry {
	return h.registry.Filter(func(e command.Entry) bool { return !h.unit(e.Feature).off })
}

func (h *core) usable(n bc.MemberNumber) command.Registry {
	return h.running().Filter(func(e command.Entry) bool { return !e.Admin || h.room.IsAdmin(n) })
}
