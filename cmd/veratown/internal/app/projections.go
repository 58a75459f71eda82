package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/archive"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/control"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/query/folds"
	"github.com/veratown-bot/veratown/internal/query/mongostore"
	"github.com/veratown-bot/veratown/projections"
	"github.com/veratown-bot/veratown/projections/sqlitestore"
)

// catchUpTime bounds the projections' last fold. What it misses, readers fold
// from the log.
const catchUpTime = 500 * time.Millisecond

// newStore asks for the log, because only the holder of its lock may write the store.
func newStore(_ events.Log, cfg *config.Config, stops *closers) projections.Store {
	var store projections.Store = sqlitestore.New(cfg.Data)
	if cfg.Projections != "" {
		store = mongostore.New(cfg.Projections, cfg.Town)
	}
	stops.add(func(context.Context) error { return store.Close() })
	return store
}

func newHistory(log *archive.History, store projections.Store) actors.History {
	return folds.NewHistory(log, store)
}

func newScratchHistory(log events.Log) actors.History { return folds.NewHistory(log, nil) }

// runners keep the town's projections up to date. They are a [control.Projections].
type runners []*projections.Runner

func idleRunners(log events.Reader, store projections.Store, logger *slog.Logger) (all runners) {
	for _, p := range folds.All(log, store) {
		all = append(all, projections.NewRunner(log, p, logger))
	}
	return all
}

func newRunners(ctx context.Context, log *archive.History, store projections.Store, opts Options, logger *slog.Logger, stops *closers) runners {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	all := idleRunners(log, store, logger)
	var running sync.WaitGroup
	for _, r := range all {
		running.Go(func() { r.Run(ctx) })
	}
	stops.add(func(ctx context.Context) error {
		cancel()
		running.Wait()
		if opts.lost() != nil {
			return nil // the store may be the next owner's too
		}
		ctx, cancel := context.WithTimeout(ctx, catchUpTime)
		defer cancel()
		for _, r := range all {
			running.Go(func() {
				if err := r.CatchUp(ctx); err != nil {
					logger.Debug("a projection will catch up at the next start", "projection", r.Name(), "cause", err)
				}
			})
		}
		running.Wait()
		return nil
	})
	return all
}

func (all runners) wake() {
	for _, r := range all {
		r.Wake()
	}
}

// lag returns that of the projection which is furthest behind.
func (all runners) lag(ctx context.Context) (worst uint64, err error) {
	progress, err := all.Progress(ctx)
	for _, p := range progress {
		worst = max(worst, p.Lag)
	}
	return worst, err
}

func (all runners) Progress(ctx context.Context) (progress []projections.Progress, err error) {
	for _, r := range all {
		p, err := r.Progress(ctx)
		if err != nil {
			return nil, err
		}
		progress = append(progress, p)
	}
	return progress, nil
}

func (all runners) Rebuild(ctx context.Context, names []string) error {
	var chosen runners
	for _, name := range names {
		i := slices.IndexFunc(all, func(r *projections.Runner) bool { return r.Name() == name })
		if i < 0 {
			return fmt.Errorf("there is no projection named %q", name)
		}
		chosen = append(chosen, all[i])
	}
	return projections.Rebuild(ctx, chosen...)
}

// ProjectionsTarget is like [Target], for the operations that need nothing but
// Services.Projections. If no bot runs, it starts no actor and records no event.
func ProjectionsTarget(cfg *config.Config) control.Target {
	return control.Target{Dir: cfg.Data, Start: func(ctx context.Context) (control.Services, func() error, error) {
		var stops closers
		stop := func() error { return stops.close(ctx) }
		log, err := holdLog(ctx, cfg, true, &stops)
		if err != nil {
			return control.Services{}, nil, errors.Join(err, stop())
		}
		return control.Services{Projections: idleRunners(withArchives(log, cfg, &stops), newStore(log, cfg, &stops), nil)}, stop, nil
	}}
}
