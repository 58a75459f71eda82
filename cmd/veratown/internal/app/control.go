package app

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/archive"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/control"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/custom"
	"github.com/veratown-bot/veratown/events"
)

// answerTime lets the last control requests hear that the town has stopped.
const answerTime = 100 * time.Millisecond

func newServices(cfg *config.Config, town *actors.Town, log events.Log, pruner *archive.Pruner, runners runners) control.Services {
	return control.Services{Config: cfg, Town: town, Log: log, Pruner: pruner, Projections: runners}
}

// serveControl does not fail: some file systems can hold a log but no socket,
// and rooms run well without one.
func serveControl(cfg *config.Config, log events.Log, s control.Services, logger *slog.Logger, stops *closers) {
	var server *control.Server
	hangUp := func(ctx context.Context) error {
		if server != nil {
			ctx, cancel := context.WithTimeout(ctx, answerTime)
			defer cancel()
			server.Close(ctx)
		}
		return nil
	}
	listen := func() {
		var err error
		if server, err = control.Listen(cfg.Data, s, logger); err != nil {
			logger.Warn("commands that change the town will need this bot stopped", "cause", err)
		}
	}
	listen()
	stops.add(hangUp)
	if local, ok := log.(*localLog); ok {
		// A copy of a socket leads nowhere.
		local.onReopen(func() { _ = hangUp(context.Background()); listen() })
		stops.add(func(context.Context) error { local.onReopen(nil); return nil })
	}
}

// Target returns cfg's town as the target of a command that writes:
//
//	control.Qualify.Do(ctx, app.Target(cfg), result)
//
// That needs no password, and never reaches the game's server. It refuses a log on
// a server that a bot with another data directory may be writing.
func Target(cfg *config.Config) control.Target { return target(cfg, Options{guest: true}) }

// SealingTarget is [Target] for an operation that stores secrets. It reads the town
// key, and makes one as a first run does.
func SealingTarget(cfg *config.Config) control.Target {
	return target(cfg, Options{guest: true, seals: true})
}

func target(cfg *config.Config, opts Options) control.Target {
	roomless := *cfg
	roomless.Rooms, roomless.Helpers, roomless.HTTP = nil, nil, ""
	return control.Target{Dir: cfg.Data, Start: func(ctx context.Context) (control.Services, func() error, error) {
		opts := opts
		opts.Features = custom.Features(ctx)
		a, err := Start(ctx, &roomless, opts)
		if err != nil {
			return control.Services{}, nil, err
		}
		return a.services, a.Stop, nil
	}}
}

// Reserve takes the writer's lock on cfg's town and records nothing. No bot can
// start there until release is called. The error is as that of [Start].
func Reserve(ctx context.Context, cfg *config.Config) (release func() error, err error) {
	var stops closers
	if _, err := holdLog(ctx, cfg, true, &stops); err != nil {
		return nil, errors.Join(err, stops.close(ctx))
	}
	return func() error { return stops.close(ctx) }, nil
}
