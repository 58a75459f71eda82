package app

import (
	"context"
	"log/slog"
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

// keepRetention prunes at the start and daily. A failure only leaves the log longer.
func keepRetention(ctx context.Context, cfg *config.Config, opts Options, pruner *archive.Pruner, logger *slog.Logger, stops *closers) {
	if cfg.Retention == 0 || opts.guest {
		return
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan struct{})
	go func() {
		defer close(done)
		for ctx.Err() == nil {
			pruned, err := pruner.Prune(ctx, events.BySystem, archive.Cut{Before: time.Now().Add(-cfg.Retention)})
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
