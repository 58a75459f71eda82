package app

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/archive"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/diskspace"
)

const (
	retentionInterval = 24 * time.Hour
	// largestArchive is how many events one step of a pass moves. A long log is pruned
	// in many, so that a stop loses little work and each frees space for the next.
	largestArchive = 500_000
	// spacePerEvent is several times what an archived event takes, so that an archive never fills its disk.
	spacePerEvent = 500
	// leastStep is the fewest events that are worth a step on a disk that is nearly full.
	leastStep = 10_000
)

func withArchives(log events.Reader, cfg *config.Config, stops *closers) *archive.History {
	h := archive.NewHistory(log, cfg.ArchiveDir())
	stops.add(func(context.Context) error { h.Close(); return nil })
	return h
}

// newArchives returns all that a running town can tell of its past. A damaged archive only shortens that.
func newArchives(log events.Log, cfg *config.Config, logger *slog.Logger, stops *closers) *archive.History {
	h := withArchives(log, cfg, stops)
	h.OnDamage = func(err error) { logger.Warn("leaving out an archive", "cause", err) }
	return h
}

func newPruner(cfg *config.Config, opts Options, log archive.Log, town *actors.Town) *archive.Pruner {
	return &archive.Pruner{Log: log, Town: town, Features: opts.Features, Dir: cfg.ArchiveDir()}
}

// A waryClock gives each pass its time. It believes a leap ahead only at the pass after,
// so that one which is soon put right takes little.
type waryClock struct{ last time.Time }

func (c *waryClock) read(now time.Time) time.Time {
	limit := c.last.Add(2 * retentionInterval)
	if c.last = now; now.After(limit) {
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
		clock := waryClock{time.Now().UTC()}
		for ctx.Err() == nil {
			before := clock.read(time.Now().UTC()).Add(-cfg.Retention)
			if err := pruneInSteps(ctx, cfg, pruner, before, diskspace.Of, logger); err != nil && ctx.Err() == nil {
				logger.Warn("old events stay in the log until the next try, in a day", "cause", err)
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

func pruneInSteps(ctx context.Context, cfg *config.Config, pruner *archive.Pruner, before time.Time,
	spaceOf func(dir string) (diskspace.Space, error), logger *slog.Logger,
) error {
	for {
		// An archive must not be what puts a new directory in the place of one that was moved.
		if _, err := os.Stat(cfg.Data); err != nil {
			return err
		}
		cut := archive.Cut{Before: before, Most: largestArchive, Thrifty: cfg.Retention == config.DefaultRetention}
		space, err := spaceOf(cfg.ArchiveDir())
		if err != nil { // there is no archive yet
			space, err = spaceOf(filepath.Dir(cfg.ArchiveDir()))
		}
		if err == nil {
			cut.Most = min(cut.Most, space.Free/spacePerEvent)
		}
		if cut.Most < leastStep {
			return fmt.Errorf("the disk of %s has too little space for an archive: %s", cfg.ArchiveDir(), space)
		}
		pruned, err := pruner.Prune(ctx, events.BySystem, cut)
		if err != nil || pruned.Archive == "" {
			return err
		}
		logger.Info("pruned the log", "through", pruned.Head.Position, "archive", pruned.Archive)
		// If the clock was set back meanwhile, each further step would find the log.pruned of the one before.
		if pruned.Head.Position-pruned.After < cut.Most {
			return nil
		}
	}
}
