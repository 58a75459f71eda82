package app

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"go.uber.org/fx"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/projections"
	"github.com/veratown-bot/veratown/projections/sqlitestore"
)

// catchUpTime bounds a projection's last fold. What it misses, readers fold
// from the log.
const catchUpTime = 500 * time.Millisecond

// newStore asks for the log, because only the holder of its lock may write the store.
func newStore(_ events.Log, cfg *config.Config, stops *closers) *sqlitestore.Store {
	store := sqlitestore.New(cfg.Data)
	stops.add(func(context.Context) error { return store.Close() })
	return store
}

func newJournal(store *sqlitestore.Store) projections.Projection { return projections.Journal(store) }

// runners keep the town's projections up to date.
type runners []*projections.Runner

type allProjections struct {
	fx.In
	All []projections.Projection `group:"projections"`
}

func newRunners(ctx context.Context, in allProjections, log events.Log, logger *slog.Logger, stops *closers) runners {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var all runners
	var running sync.WaitGroup
	for _, p := range in.All {
		r := projections.NewRunner(log, p, logger)
		all = append(all, r)
		running.Go(func() { r.Run(ctx) })
	}
	stops.add(func(ctx context.Context) error {
		cancel()
		running.Wait()
		ctx, cancel := context.WithTimeout(ctx, catchUpTime)
		defer cancel()
		for i, r := range all {
			if err := r.CatchUp(ctx); err != nil {
				logger.Debug("a projection will catch up at the next start", "projection", in.All[i].Name(), "cause", err)
			}
		}
		return nil
	})
	return all
}

func (all runners) wake() {
	for _, r := range all {
		r.Wake()
	}
}
