// Package app assembles one town from its configuration: the log, the
// projections, the links to the server, the actors, the control socket and the
// HTTP server.
//
// Each App has an fx container of its own and nothing global, so a process may
// run many. A new part is a constructor in parts, which starts it and adds its
// stop to the closers: it then stops before all that it depends on.
package app

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"go.uber.org/dig"
	"go.uber.org/fx"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/script"
	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/control"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/progress"
)

// stopTime is when the parts give up waiting, counted from the request to stop.
// The actors take up to 4.5 s of it.
const stopTime = 4700 * time.Millisecond

// Options are what a configuration can't say. The zero value is ready for use.
type Options struct {
	// Logger defaults to one that discards.
	Logger *slog.Logger
	// Features run in every room, after the built-in ones.
	Features []func() feature.Feature
	// Scripts, if set, runs games' JavaScript, so that towns can share one child process.
	// Otherwise the town has its own, from its first script until it stops.
	Scripts script.Engine
	// Dialer, if set, replaces the one for the configured server and origin.
	Dialer socket.Dialer
	// Password, if set, replaces every configured source. For a helper, it gets
	// a Room with only the helper's Key and Account.
	Password func(config.Room) string
	// Scratch keeps the log in memory. Such a town leaves the data directory
	// alone, and has no projections, no control socket and no HTTP server.
	Scratch bool
	// Qualifier, if set, makes what runs the movement checks for the HTTP API.
	Qualifier func(*actors.Town, *config.Config, Options) Qualifier
	// Version is what the HTTP API reports.
	Version string
	// Lease is set in a cluster. Once it is lost the town sends and logs nothing,
	// not even in stopping, and stops with [events.ErrConflict].
	Lease Lease

	guest bool // the town is started for one command, and must disturb no bot
	seals bool // that command stores secrets, so it needs the town key
}

// An App is one running town with all that serves it. It is safe for concurrent use.
type App struct {
	town     *actors.Town
	services control.Services
	log      events.Log
	port     *port
	hurry    context.CancelFunc
	done     chan struct{}
	err      error
}

func parts(scratch bool) fx.Option {
	core := fx.Provide(newRooms, newHelpers, newLinks, newCommits, newScripts, newVitals, openPort, newTown)
	if scratch {
		return fx.Options(core, fx.Provide(newScratchLog, newScratchHistory), fx.Supply(control.Services{Projections: runners(nil)}), fx.Supply(runners(nil)))
	}
	return fx.Options(core,
		fx.Provide(openLog, newKey, newArchives, newPruner, newServices),
		fx.Provide(newStore, newRunners, newHistory),
		fx.Invoke(func(*port) {}), // a taken port is found before the town is claimed
		fx.Invoke(serveControl, serveHTTP, keepRetention, watchSpace),
	)
}

// Start starts the town, and returns before its rooms are entered. ctx bounds
// only the start. If another process runs the town, the error wraps
// sqlitelog.ErrLocked and names that process.
func Start(ctx context.Context, cfg *config.Config, opts Options) (*App, error) {
	opts.Logger = cmp.Or(opts.Logger, slog.New(slog.DiscardHandler))
	ctx, started := progress.Step(ctx, "Starting the town")
	defer started()
	grace, hurry := context.WithCancel(context.WithoutCancel(ctx))
	a := &App{hurry: hurry, done: make(chan struct{})}

	var stops closers
	container := fx.New(
		fx.NopLogger,
		fx.Supply(cfg, opts, opts.Logger, &stops),
		fx.Provide(func() context.Context { return ctx }),
		fx.Invoke(func(rooms) {}), // a missing password is found before anything is created
		parts(opts.Scratch),
		fx.Populate(&a.town, &a.services, &a.log, &a.port),
	)
	if err := container.Err(); err != nil {
		defer hurry()
		return nil, errors.Join(dig.RootCause(err), stops.close(grace))
	}
	go func() {
		defer close(a.done)
		defer hurry()
		<-a.town.Done()
		a.err = errors.Join(a.town.Err(), stops.close(grace))
	}()
	return a, nil
}

// Town returns the town's actors. Stop them through [App.Stop].
func (a *App) Town() *actors.Town { return a.town }

// Log returns the town's log, which can be read until the App is done.
func (a *App) Log() events.Reader { return a.log }

// Done is closed once all has stopped, on request or because the town did.
func (a *App) Done() <-chan struct{} { return a.done }

// Stop ends the routes, leaves the rooms, flushes the log and releases the data
// directory, within 5 s. It returns why the town stopped by itself, if it did,
// and what went wrong in stopping. Later calls return the same.
func (a *App) Stop() error {
	defer time.AfterFunc(stopTime, a.hurry).Stop()
	a.town.Stop()
	<-a.done
	return a.err
}
