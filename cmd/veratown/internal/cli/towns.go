package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/script"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/cluster"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/custom"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/sqlitelog"
)

// The pause before a town that failed is started again doubles between these.
const (
	firstRestart = time.Second
	lastRestart  = time.Minute
)

// runTowns runs each town until ctx ends or it fails for good, and returns once
// all have. node is nil outside a cluster.
func runTowns(ctx context.Context, towns []config.Town, node *cluster.Node, logger *slog.Logger) error {
	scripts := script.NewChild(logger)
	defer scripts.Close()
	failures := make([]error, len(towns))
	var running sync.WaitGroup
	for i, t := range towns {
		opts, err := app.Options{Logger: logger.With("town", t.Name), Features: custom.Features(ctx), Scripts: scripts}, t.Err
		if err == nil {
			err = app.CheckPasswords(t.Config)
		}
		running.Go(func() {
			if err == nil {
				err = keepRunning(ctx, t.Config, opts, node)
			}
			if err != nil {
				opts.Logger.Error("this town has stopped here until the next start", "cause", err)
				failures[i] = fmt.Errorf("%s: %w", t.Name, err)
			}
		})
	}
	running.Wait()
	return errors.Join(failures...)
}

// keepRunning does for one town what a service manager does for a process.
func keepRunning(ctx context.Context, cfg *config.Config, opts app.Options, node *cluster.Node) error {
	for pause := firstRestart; ; pause = min(2*pause, lastRestart) {
		var ran time.Duration
		run := func(ctx context.Context, opts app.Options) error {
			defer func(start time.Time) { ran = time.Since(start) }(time.Now())
			return runTown(ctx, cfg, opts)
		}
		var err error
		if node == nil {
			err = run(ctx, opts)
		} else {
			err = node.Serve(ctx, electionOf(cfg), opts.Logger, func(ctx context.Context, lease *cluster.Lease) error {
				opts.Lease = lease
				err := run(ctx, opts)
				return cmp.Or(lease.Err(), err)
			})
		}
		lost := errors.Is(err, cluster.ErrLost)
		switch {
		case ctx.Err() != nil && (lost || errors.Is(err, context.Canceled)):
			return nil
		case ctx.Err() != nil, errors.Is(err, actors.ErrLogin), errors.Is(err, actors.ErrBanned):
			return err
		case node == nil && (errors.Is(err, events.ErrConflict) || errors.Is(err, sqlitelog.ErrLocked)):
			return err // without an election, two processes would take it from each other for ever
		case lost || ran > lastRestart:
			pause = firstRestart
		}
		opts.Logger.Warn("not running", "cause", err, "retry_in", pause)
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
	}
}

// electionOf names a town by its log, less the hosts, which nodes may spell differently.
func electionOf(cfg *config.Config) string {
	_, address, _ := strings.Cut(config.Redact(cfg.Log), "://")
	if _, database, _ := strings.Cut(strings.TrimSuffix(address, "/"), "/"); database != "" {
		return database + "." + cfg.Town
	}
	return cfg.Town
}
