package app

import (
	"context"
	"log/slog"
	"os"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/archive"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/events"
)

const retentionInterval = 24 * time.Hour

func newPruner(cfg *config.Config, opts Options, log archive.Log, town *actors.Town) *archive.Pruner {
	return &archive.Pruner{Log: log, Town: town, Features: opts.Features, Dir: cfg.ArchiveDir()}
}

// dayAfter returns the time by which the pass after one at last prunes. That is the
// clock's, but at most two days on, so that a clock which leaps ahead takes little.
func dayAfter(last time.Time) time.Time {
	now := time.Now().UTC()
	if limit := last.Add(2 * retentionInterval); now.After(limit) {
		return limit
	}
	return now
}

// keepRetention prunes at the start and daily. A failure only leaves the log longer.
func keepRetention(ctx context.Context, cfg *config.Config, opts Options, pruner *archive.Pruner, logger *slog.Logger, stops *closers) {
	if cfg.Retention == 0 || opts.guest {
		return
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan struct{})
	go func() {
		defer close(done)
		for now := time.Now().UTC(); ctx.Err() == nil; now = dayAfter(now) {
			var pruned archive.Pruned
			// An archive must not be what puts a new directory in the place of one that was moved.
			_, err := os.Stat(cfg.Data)
			if err == nil {
				pruned, err = pruner.Prune(ctx, events.BySystem, archive.Cut{Before: now.Add(-cfg.Retention)})
			}
			if err != nil && ctx.Err() == nil {
				logger.Warn("old events stay in the log until the next try, in a day", "cause", err)
			} else if pruned.Archive != "" {
				logger.Info("pruned the log", "through", pruned.Head.Position, "archive", pruned.Archive)
			}
			select {
			case <-ctx.Done():
			case <-time.After(retentionInterval):
			}
		}
	}()
	stops.add(func(ctx context.Context) error {
		cancel()
		select {
		case <-done:
		case <-ctx.Done():
		}
		return nil
	})
}
