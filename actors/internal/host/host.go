// Package host is the actor that routes a room's commands and runs its features.
//
// The features share its mailbox, so each sees commands and syncs in the order
// in which BC sent them, and all that an earlier command did. Each has a shell
// of its own, and so panics and restarts alone.
package host

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/crew"
	"github.com/veratown-bot/veratown/actors/internal/roomedit"
	"github.com/veratown-bot/veratown/actors/internal/shell"
	"github.com/veratown-bot/veratown/actors/internal/wardrobe"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/command"
	"github.com/veratown-bot/veratown/internal/world/door"
	"github.com/veratown-bot/veratown/internal/world/group"
	"github.com/veratown-bot/veratown/internal/world/itemset"
	"github.com/veratown-bot/veratown/internal/world/place"
	"github.com/veratown-bot/veratown/internal/world/rule"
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
	// Crew is the town's directory of its rooms and its accounts.
	Crew *crew.Crew
	// Park takes the room out of service until the next start.
	Park func(error)
	// Wardrobe changes members' outfits.
	Wardrobe *wardrobe.Wardrobe
	// Qualified reports whether members may be moved on this server.
	Qualified *atomic.Bool
	// Edits is the queue of all changes to the room's settings and map.
	Edits *roomedit.Queue
	// Configured are the admins whom the configuration names.
	Configured []bc.MemberNumber
	// Wanted holds the configured settings until the room has been given them.
	Wanted *roomedit.Wanted
	// Started is when the town started, and Queued the length of the send queue.
	Started time.Time
	Queued  *atomic.Int64
	// Lag, which may be nil and may block, says how far the projections are behind.
	Lag func(context.Context) (uint64, error)

	// Places is set by the feature that keeps them, and may be nil.
	Places *place.Book
	// Rules is set by the feature that keeps them, and may be nil.
	Rules *rule.Book
	// Doors and Groups are set by the feature "doors", and may be nil.
	Doors  *door.Book
	Groups *group.Book
	// ItemSets is set by the feature that keeps them, and may be nil.
	ItemSets *itemset.Book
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
	sh        *shell.Shell
	services  *Services
	factories []Factory
	table     *table
	// self runs the host's own commands. Its unit is the first.
	self *instance
	// restarted is set if this is not the town's first core.
	restarted bool
	units     []*unit
	registry  command.Registry
	room      *bc.Room
	closed    bool

	rates, urgentRates rates
}

// New returns the builder of a host's core.
func New(services *Services, factories []Factory) shell.Builder {
	var last *core
	return func(sh *shell.Shell) (shell.Core, shell.State) {
		h := &core{sh: sh, services: services, factories: factories, table: newTable(), rates: rates{}, urgentRates: rates{}}
		if last != nil {
			h.room, h.closed, h.restarted = last.room, last.closed, true
		}
		last, services.Usable = h, h.usable
		return h, h.table
	}
}

// Describe returns the host's own feature and each factory's, to be read and not run.
func Describe(factories []Factory) []feature.Feature {
	all := []feature.Feature{new(core).own()}
	for _, factory := range factories {
		all = append(all, factory(&Services{}))
	}
	return all
}

// start makes the units, once the table says which are on.
func (h *core) start() {
	own := h.own()
	h.self = newInstance(h, h.list(own), h.sh, own)
	for _, factory := range h.factories {
		h.add(factory)
	}
}

func (h *core) list(f feature.Feature) *unit {
	_ = register(&h.registry, f) // Check has passed
	on := h.table.isOn(f)
	u := &unit{Listing: Listing{Name: f.Name, Summary: f.Summary, Help: f.Help, On: on, AlwaysOn: f.AlwaysOn}, live: on, vital: on && !h.restarted}
	h.units = append(h.units, u)
	return u
}

// nested returns the units that have a shell of their own.
func (h *core) nested() []*unit { return h.units[1:] }

func (h *core) add(factory Factory) {
	f := factory(h.services)
	u := h.list(f)
	u.sh = h.sh.Nest(events.FeatureStream(h.services.Key, f.Name), func(sh *shell.Shell) (shell.Core, shell.State) {
		in := newInstance(h, u, sh, factory(h.services))
		u.current = in
		return in, StateOf(in.Feature)
	})
	// The wallet may be about to record events of the last instance, and still hold its stakes.
	u.sh.BeforeLoad = func(load func()) { h.refund(u.sh, load) }
	u.sh.GiveUp = func(err error) {
		u.dead = true
		u.report(err)
	}
}

func (h *core) Receive(msg any) {
	switch msg := msg.(type) {
	case shell.Started:
		h.start()
	case begun:
		h.begun(msg)
	case bc.Observation:
		h.room = msg.Room
		h.broadcast(msg)
		if !h.closed {
			h.hear(msg.Sync)
		}
	case place.Steered, place.Crossing:
		h.broadcast(msg)
	case Ask:
		h.ask(msg)
	case Rework:
		h.rework(msg)
	case Shutdown:
		h.shutDown()
	}
}

func (h *core) broadcast(msg any) {
	for _, u := range h.nested() {
		u.sh.Deliver(msg)
	}
}

func (h *core) shutDown() {
	h.closed = true
	for _, u := range slices.Backward(h.nested()) {
		u.sh.Deliver(stop{})
	}
}

// unit returns the unit of that name, or nil.
func (h *core) unit(name string) *unit {
	if i := slices.IndexFunc(h.units, func(u *unit) bool { return u.Name == name }); i >= 0 {
		return h.units[i]
	}
	return nil
}

func (h *core) mayUse(n bc.MemberNumber, e command.Entry) bool {
	return h.unit(e.Feature).On && (!e.Admin || h.room.IsAdmin(n))
}

func (h *core) usable(n bc.MemberNumber) command.Registry {
	return h.registry.Filter(func(e command.Entry) bool { return h.mayUse(n, e) })
}
