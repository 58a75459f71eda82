package app

import (
	"context"
	"fmt"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/script"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/progress"
)

// plainFloor fills the map of a room that has a mode and no map file.
var plainFloor = grid.Cell{Tile: 100, Object: grid.NoObject}

// rooms are the configured ones, with their passwords read.
type rooms []actors.Room

func newRooms(cfg *config.Config, opts Options) (rooms, error) {
	var all rooms
	for _, r := range cfg.Rooms {
		password, err := passwordOf(r, opts)
		if err != nil {
			return nil, err
		}
		all = append(all, actors.Room{
			Key: r.Key, Account: r.Account, Password: password, Settings: settingsOf(r), Upkeep: upkeepOf(r.Settings), Dressable: r.Dressable,
		})
	}
	return all, nil
}

// helpers are the configured ones, with their passwords read.
type helpers []actors.Helper

func newHelpers(cfg *config.Config, opts Options) (helpers, error) {
	var all helpers
	for _, h := range cfg.Helpers {
		password, err := passwordOf(config.Room{Key: h.Key, Account: h.Account, Password: h.Password}, opts)
		if err != nil {
			return nil, fmt.Errorf("helper %s: %w", h.Key, err)
		}
		all = append(all, actors.Helper{Key: h.Key, Account: h.Account, Password: password, Room: h.Room, Dressable: h.Dressable})
	}
	return all, nil
}

func passwordOf(r config.Room, opts Options) (func() string, error) {
	if opts.Password != nil {
		return func() string { return opts.Password(r) }, nil
	}
	password, err := r.Password.Read()
	if err != nil {
		return nil, fmt.Errorf("account %q: %w", r.Account, err)
	}
	return password.Reveal, nil
}

// settingsOf leaves what is not set to the actors' defaults.
func settingsOf(r config.Room) bc.Settings {
	s := r.Settings
	if s.Map == nil && (s.MapMode == grid.Always || s.MapMode == grid.Hybrid) {
		s.Map = grid.NewMap(s.MapMode, plainFloor)
	}
	if s.Space == nil {
		s.Space = new("X") // the lobby for everyone; the server's own default admits only women
	}
	return bc.Settings{
		Name:        r.Name,
		Description: orZero(s.Description),
		Background:  orZero(s.Background),
		Language:    orZero(s.Language),
		Space:       orZero(s.Space),
		Limit:       orZero(s.Limit),
		Admin:       s.Admins,
		Whitelist:   s.Whitelist,
		Visibility:  s.Visibility,
		Access:      s.Access,
		MapData:     s.Map.MapData(),
	}
}

func upkeepOf(s config.Settings) actors.Upkeep {
	return actors.Upkeep{
		Description: s.Description, Background: s.Background, Language: s.Language, Limit: s.Limit,
		Visibility: s.Visibility, Access: s.Access, Admins: s.Admins, Whitelist: s.Whitelist,
	}
}

func orZero[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}

// dirOf returns the directory that the town's next start is sure to read. In a
// cluster there is none, since that start may be on another node.
func dirOf(cfg *config.Config, opts Options) string {
	if opts.Scratch || opts.Lease != nil {
		return ""
	}
	return cfg.Data
}

func newScripts(opts Options, stops *closers) script.Engine {
	if opts.Scripts != nil {
		return opts.Scripts
	}
	child := script.NewChild(opts.Logger)
	stops.add(func(context.Context) error { child.Close(); return nil })
	return child
}

func newTown(ctx context.Context, cfg *config.Config, opts Options, rooms rooms, helpers helpers, log events.Log, key *events.Key, dialer socket.Dialer, runners runners, grown commits, history actors.History, scripts script.Engine, vitals *vitals, stops *closers) (*actors.Town, error) {
	logCatalog(opts.Logger, cfg.Catalog)
	ctx, read := progress.Step(ctx, "Reading the town's log")
	defer read()
	town, err := actors.Start(ctx, actors.Config{
		Log:         log,
		Dir:         dirOf(cfg, opts),
		Server:      cfg.Server,
		Dialer:      dialer,
		Gate:        gateFor(cfg, opts),
		Rooms:       rooms,
		Helpers:     helpers,
		Features:    opts.Features,
		Scripts:     scripts,
		Facts:       cfg.Catalog.Map,
		Assets:      cfg.Catalog.Assets,
		StepTimeout: cfg.Movement.StepTimeout,
		Key:         key,
		Owner:       owner(),
		Logger:      opts.Logger,
		History:     history,
		OnCommit:    func() { runners.wake(); grown.signal() },
		Lag:         runners.lag,
		Disk:        vitals.disk,
		LogBlocked:  vitals.blocked.Load,
	})
	if err != nil {
		return nil, err
	}
	stops.add(func(context.Context) error {
		select {
		case <-town.Done():
		default: // a later part failed to start
			town.Stop()
			<-town.Done()
		}
		return nil
	})
	return town, nil
}
