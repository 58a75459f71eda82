// Package host is the actor that routes a room's commands, keeps its definitions and
// runs its features.
//
// The features share its mailbox, so each sees commands and syncs in the order
// in which BC sent them, and all that an earlier command did. Each has a scope
// of its own, and so panics and restarts alone.
package host

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/command"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/health"
	"github.com/veratown-bot/veratown/actors/internal/person"
	"github.com/veratown-bot/veratown/actors/internal/roomedit"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/actors/internal/store"
	"github.com/veratown-bot/veratown/actors/internal/wardrobe"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// Config is what a host needs. Only the host's actor uses it.
type Config struct {
	// Key names the room in the log.
	Key              string
	Room, Connection *runtime.Ref
	Wallet           *runtime.Ref
	// Features makes the built-in features and then the others, in the order in which they start.
	Features []func() feature.Feature
	// Rules are those of the room's definitions. They hold the game's facts and the town's key.
	Rules   *store.Rules
	History History
	// Directory lists the town's rooms and accounts.
	Directory *directory.Town
	// Park takes the room out of service until the next start.
	Park func(error)
	// Wardrobe changes members' outfits.
	Wardrobe *wardrobe.Wardrobe
	// People keeps what holds for a member in every room.
	People *person.Registry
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
	// Health gives the town's problems.
	Health health.Gauges
}

// Shutdown stops the features, the last first, and takes no more commands.
type Shutdown struct{}

type core struct {
	*Config
	sh   *runtime.Scope
	keys *keyBook
	// world is the room's definitions, with their history.
	world *store.State
	// self runs the host's own commands. Its unit is the first.
	self *instance
	// restarted is set if this is not the town's first core.
	restarted bool
	units     []*unit
	// registry has every command, and chat those that members can type.
	registry, chat command.Registry
	room           *bc.Room
	closed         bool
	runs           *runs
	// listened holds the types of event that a feature has ever listened to.
	listened map[string]bool
	// keepers are the instances that have a Variable hook.
	keepers []*instance
	// plays are in the order in which they were made.
	plays []play

	words vocabulary

	rates, urgentRates rates
	// unmarked counts commands that were whispered without a "!", and hinted the whispers that were none.
	unmarked, hinted tally
}

// New returns the builder of a host's core.
func New(cfg *Config) runtime.Builder {
	var last *core
	return func(sh *runtime.Scope) (runtime.Core, runtime.State) {
		h := &core{
			Config: cfg, sh: sh, keys: &keyBook{}, world: store.NewState(cfg.Rules), runs: &runs{},
			listened: map[string]bool{}, rates: rates{}, urgentRates: rates{}, unmarked: tally{}, hinted: tally{},
		}
		if last != nil {
			h.room, h.closed, h.runs, h.restarted = last.room, last.closed, last.runs, true
		}
		last = h
		sh.BeforeLoad = func(load func()) { sh.LoadInto(store.Stream(cfg.Key), h.world, load) }
		return h, h.keys
	}
}

// Describe returns the host's own feature and the one that each function makes, to be read and not run.
func Describe(features []func() feature.Feature) []feature.Feature {
	all := []feature.Feature{new(core).own()}
	for _, newFeature := range features {
		all = append(all, newFeature())
	}
	return all
}

// ownName is the name of the feature that the host itself is.
const ownName = "commands"

// own returns the commands that reach across features. They run in the host's own
// scope, so that a change and its events stand or fall together.
func (h *core) own() feature.Feature {
	return feature.Feature{
		Name: ownName, Summary: "Feature switches, aliases, and the history of all definitions.", AlwaysOn: true,
		Kinds:    []feature.Kind{aliasKind, switchKind},
		Events:   []events.Data{FeatureEnabled{}},
		Triggers: speechTriggers,
		Commands: slices.Concat(h.switchCommands(), h.aliasCommands(), h.worldCommands()),
	}
}

// EventTypes returns a value of each type that the host and these features record.
func EventTypes(features []feature.Feature) []events.Data {
	types := append(store.EventTypes(), KeyUsed{}, KeyAnswered{}, AlarmSet{})
	for _, f := range features {
		types = append(types, eventsOf(f)...)
	}
	return types
}

func eventsOf(f feature.Feature) []events.Data {
	types := slices.Clone(f.Events)
	for _, k := range f.Kinds {
		types = append(types, store.Kind{Kind: k}.Events()...)
	}
	return types
}

// start makes the units, once the definitions say which are on.
func (h *core) start() {
	h.announceStaged()
	h.publish()
	h.abandon(nil)
	own := h.own()
	h.self = newInstance(h, h.list(own), h.sh, own)
	h.self.running, h.units[0].sh, h.units[0].instance = true, h.sh, h.self
	for _, newFeature := range h.Features {
		h.add(newFeature)
	}
	h.chat = h.registry.Filter(func(e command.Entry) bool { return e.Traits&feature.NoChat == 0 })
}

func (h *core) list(f feature.Feature) *unit {
	_ = register(&h.registry, f) // Check has passed
	u := &unit{name: f.Name, summary: f.Summary, help: f.Help, alwaysOn: f.AlwaysOn, offByDefault: f.OffByDefault}
	u.on = u.switchedOn(h.world.Definitions)
	u.live, u.vital = u.on, u.on && !h.restarted
	h.units = append(h.units, u)
	return u
}

// nested returns the units that have a scope of their own.
func (h *core) nested() []*unit { return h.units[1:] }

func (h *core) add(newFeature func() feature.Feature) {
	f := newFeature()
	u := h.list(f)
	u.sh = h.sh.Nest(events.FeatureStream(h.Key, f.Name), func(sh *runtime.Scope) (runtime.Core, runtime.State) {
		h.abandon(u)
		in := newInstance(h, u, sh, newFeature())
		u.instance = in
		h.noteKeeper(in)
		return in, in.folded()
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
	case runtime.Started:
		h.start()
	case begun:
		h.begun(msg)
	case bc.Observation:
		h.room = msg.Room
		h.endPlays()
		h.Wardrobe.Observe(h.self, msg)
		h.broadcast(msg)
		h.wakeHelpers(msg)
		if !h.closed {
			h.hear(msg.Sync)
		}
	case directory.Steered, recorded, changed:
		h.broadcast(msg)
	case feature.Firing:
		h.spread(msg)
	case Request:
		h.take(msg)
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
	if i := slices.IndexFunc(h.units, func(u *unit) bool { return u.name == name }); i >= 0 {
		return h.units[i]
	}
	return nil
}

func (h *core) mayUse(admin bool, e command.Entry) bool {
	return h.unit(e.Feature).on && (admin || !e.Admin)
}

func (h *core) usable(admin bool) command.Registry {
	return h.chat.Filter(func(e command.Entry) bool { return h.mayUse(admin, e) })
}
