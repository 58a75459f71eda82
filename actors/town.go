// Package actors assembles a town: a writer, and for each room a connection, a
// room actor, its members' actors and a host of features.
package actors

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/builtin"
	"github.com/veratown-bot/veratown/actors/internal/connection"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/helper"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/person"
	"github.com/veratown-bot/veratown/actors/internal/room"
	"github.com/veratown-bot/veratown/actors/internal/roomedit"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/actors/internal/store"
	"github.com/veratown-bot/veratown/actors/internal/wallet"
	"github.com/veratown-bot/veratown/actors/internal/wardrobe"
	"github.com/veratown-bot/veratown/actors/internal/writer"
	"github.com/veratown-bot/veratown/actors/script"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/names"
)

// Errors that [Town.Err] may wrap, besides [events.ErrConflict].
var (
	ErrLogin  = connection.ErrLogin
	ErrBanned = connection.ErrBanned
)

// ErrStopped is returned for a request that a town did not answer before it stopped.
var ErrStopped = errors.New("the town has stopped")

// A Town is a running town. It is safe for concurrent use.
type Town struct {
	cfg       Config
	env       *runtime.Env
	lifecycle *runtime.Ref
	wallet    *runtime.Ref
	people    *person.Registry
	rooms     []*roomActors
	directory *directory.Town
	rules     *store.Rules
	// sealedWith holds the IDs of the town keys that the log's secrets needed at the start.
	sealedWith []string
	qualified  atomic.Bool
	// offline holds, by key, the host of each room that is asked but not run.
	offline sync.Map

	abandonWrites func()
	releaseLinks  func()
	done          chan struct{}
	mu            sync.Mutex
	err           error
}

type roomActors struct {
	edits                  roomedit.Queue
	key                    string
	connection, room, host *runtime.Ref
	gauges                 *directory.Gauges
	park                   func(error)
}

// Start reads the log, closes what the last run left open, and starts the
// actors. It returns before the rooms are entered. ctx bounds only the start.
func Start(ctx context.Context, cfg Config) (_ *Town, err error) {
	if err := cfg.complete(); err != nil {
		return nil, err
	}
	schema, err := builtin.Schema(cfg.Features)
	if err != nil {
		return nil, err
	}
	t := &Town{cfg: cfg, env: runtime.NewEnv(ctx, cfg.Logger), done: make(chan struct{})}
	t.env.Fail = t.fail
	t.cfg.Gate = cmp.Or(cfg.Gate, &socket.Gate{Clock: t.env.Clock})
	if t.releaseLinks, err = t.cfg.reserveLinks(); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			t.releaseLinks()
		}
	}()
	log, err := writer.Recover(ctx, t.env,
		writer.Config{Log: cfg.Log, Schema: schema, OnCommit: cfg.OnCommit, OnHealth: t.logHealth},
		coreevent.TownClaimed{Owner: cfg.Owner})
	if err != nil {
		return nil, err
	}
	var state builtin.TownState
	if err := log.State(coreevent.TownStream, &state); err != nil {
		return nil, err
	}
	t.qualified.Store(state.Qualified[builtin.ServerKey(cfg.Server)])
	var people person.State
	if err := log.State(person.Stream, &people); err != nil {
		return nil, err
	}
	registrar := t.env.NewRef()
	if t.people, err = person.NewRegistry(registrar, &people, cfg.Dir); err != nil {
		return nil, err
	}

	if t.env.Names, err = names.Open(cfg.Dir); err != nil {
		cfg.Logger.Warn("members' names are unknown until they are seen again", "error", err)
	}
	t.rules = builtin.Rules(cfg.Features)
	t.rules.Facts, t.rules.Assets, t.rules.Key = cfg.Facts, cfg.Assets, cfg.Key
	t.sealedWith = log.SealedWith()
	for _, id := range t.sealedWith {
		if id != cfg.Key.ID() {
			cfg.Logger.Error("the log holds secrets sealed with a town key that is missing; they can't be used until it is restored",
				"missing_key", id, "this_key", cfg.Key.ID())
		}
	}

	t.lifecycle, t.wallet = t.env.NewRef(), t.env.NewRef()
	t.muster()
	t.env.Reader = t.reader
	for _, r := range t.directory.Rooms() {
		state := store.NewState(t.rules)
		if err := log.State(store.Stream(r.Key), state); err != nil {
			return nil, err
		}
		r.Definitions.Store(state.Definitions)
	}
	ctx, t.abandonWrites = context.WithCancel(context.WithoutCancel(ctx))
	log.Serve(ctx)
	t.lifecycle.Run(coreevent.TownStream, nil, t.newLifecycle())
	t.wallet.Run(wallet.Stream, nil, wallet.New())
	registrar.Run(person.Stream, nil, t.people.Builder())
	for i, r := range cfg.Rooms {
		t.startRoom(r, t.rooms[i])
	}
	for i, h := range cfg.Helpers {
		t.startHelper(h, t.directory.Helpers()[i])
	}
	return t, nil
}

// muster gives every room and helper its addresses, before any of them runs.
func (t *Town) muster() {
	var rooms []*directory.Room
	for _, r := range t.cfg.Rooms {
		bot := &directory.Account{Key: r.Key, Home: r.Key, Connection: t.env.NewRef()}
		a := &roomActors{key: r.Key, connection: bot.Connection, room: t.env.NewRef(), host: t.env.NewRef(), gauges: &bot.Gauges, park: t.parker(bot)}
		t.rooms = append(t.rooms, a)
		rooms = append(rooms, &directory.Room{Key: r.Key, Name: r.Settings.Name, Actor: a.room, Host: a.host, Bot: bot})
	}
	var helpers []*directory.Account
	for _, h := range t.cfg.Helpers {
		helpers = append(helpers, &directory.Account{Key: h.Key, Home: h.Room, Connection: t.env.NewRef(), Helper: t.env.NewRef()})
	}
	t.directory = directory.New(rooms, helpers)
}

func (t *Town) startHelper(h Helper, a *directory.Account) {
	cfg := t.cfg
	a.Helper.Run(coreevent.HelperStream(h.Key), a.Connection, runtime.Supervised(t.parker(a), helper.New(helper.Config{
		Account: a, Directory: t.directory, Key: cfg.Key,
	})))
	a.Connection.Run(coreevent.HelperConnectionStream(h.Key), a.Connection, runtime.Supervised(t.parker(a), connection.New(connection.Config{
		Key: h.Key, Home: h.Room, Owner: cfg.Owner, Dialer: cfg.Dialer, Gate: cfg.Gate, Account: h.Account, Password: h.Password,
		Dressable: h.Dressable, Facts: cfg.Facts, Room: a.Helper, Park: t.parker(a), Gauges: &a.Gauges, Directory: t.directory,
	})))
}

func (t *Town) startRoom(r Room, a *roomActors) {
	cfg := t.cfg
	a.edits.OnCrossed = func() { a.room.Tell(room.Repair{}) }
	a.room.Run(events.RoomStream(r.Key), a.connection, runtime.Supervised(a.park, room.New(room.Config{
		Key: r.Key, Name: r.Settings.Name, Connection: a.connection, Host: a.host, Facts: cfg.Facts, StepTimeout: cfg.StepTimeout,
		Edits: &a.edits, Directory: t.directory, Park: a.park,
	})))
	t.runHost(r, a)
	a.connection.Run(coreevent.ConnectionStream(r.Key), a.connection, runtime.Supervised(a.park, connection.New(connection.Config{
		Key: r.Key, Owner: cfg.Owner, Dialer: cfg.Dialer, Gate: cfg.Gate, Account: r.Account, Password: r.Password, Dressable: r.Dressable,
		Settings: r.Settings, Admins: r.admins(), Facts: cfg.Facts, Room: a.room, Gauges: a.gauges, Park: a.park, Directory: t.directory,
	})))
}

func (t *Town) runHost(r Room, a *roomActors) {
	cfg := t.cfg
	a.host.Run(coreevent.CommandStream(r.Key), a.connection, runtime.Supervised(a.park, host.New(&host.Config{
		People: t.people, Features: t.features(), Rules: t.rules,
		Edits: &a.edits, Wanted: r.Upkeep.wanted(), Configured: r.admins(), Park: a.park, Directory: t.directory,
		Key: r.Key, Room: a.room, Connection: a.connection, Qualified: &t.qualified,
		Wardrobe: &wardrobe.Wardrobe{Facts: cfg.Assets, People: t.people, Room: a.room, Directory: t.directory, Scope: host.Scope},
		Wallet:   t.wallet, History: cfg.History,
		Started: t.env.Clock.Now(), Queued: &a.gauges.Queued, Lag: cfg.Lag, Health: t.health(),
	})))
}

// features returns what makes each of a room's.
func (t *Town) features() []func() feature.Feature {
	all := builtin.Running(cmp.Or[script.Engine](t.cfg.Scripts, script.InProcess{}), t.cfg.Features)
	for i, newFeature := range all {
		all[i] = func() feature.Feature {
			f := newFeature()
			f.OffByDefault = f.OffByDefault || slices.Contains(t.env.OffByDefault, f.Name)
			return f
		}
	}
	return all
}

func (t *Town) logHealth(up bool) {
	for _, a := range t.rooms {
		if up {
			a.room.Tell(room.CatchUp{})
		} else {
			a.connection.Tell(connection.Notice{})
		}
	}
}

// Room returns the newest value of the room with that key, or nil while the bot
// is not in it.
func (t *Town) Room(key string) *bc.Room {
	for _, a := range t.rooms {
		if a.key == key {
			return a.gauges.Room.Load()
		}
	}
	return nil
}

// SealedWith returns the IDs of the town keys that the log's secrets needed at the start.
func (t *Town) SealedWith() []string { return t.sealedWith }

// Qualified reports whether members may be moved on the town's server.
func (t *Town) Qualified() bool { return t.qualified.Load() }

// Stop begins an orderly stop: routes end, last replies are sent, the rooms are
// left and the log is flushed. It returns at once; [Town.Done] is closed within 4.5 s.
func (t *Town) Stop() { t.lifecycle.Tell(shutdown{}) }

// Done is closed once the town has stopped, on request or by itself.
func (t *Town) Done() <-chan struct{} { return t.done }

// Err returns why the town stopped by itself, or why its stop lost events.
func (t *Town) Err() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.err
}

func (t *Town) fail(err error) {
	t.mu.Lock()
	if t.err == nil {
		t.err = err
	}
	t.mu.Unlock()
	t.lifecycle.Tell(shutdown{fenced: errors.Is(err, events.ErrConflict)})
}
