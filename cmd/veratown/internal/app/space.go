package app

import (
	"context"
	"log/slog"
	"time"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/internal/diskspace"
)

const (
	spaceInterval = 10 * time.Second
	// spaceReminder is how often a disk that stays nearly full is reported.
	spaceReminder = time.Hour
)

// watchSpace reports a disk that is nearly full, and keeps the reserve that
// pruning a SQLite log needs once it is.
func watchSpace(cfg *config.Config, opts Options, logger *slog.Logger, stops *closers) {
	if opts.guest {
		return
	}
	stop, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		var reported time.Time
		for {
			if cfg.Log == "" {
				if err := diskspace.Reserve(cfg.Data); err != nil {
					logger.Debug("no space was set aside for pruning", "cause", err)
				}
			}
			if space, err := diskspace.Of(cfg.Data); err == nil && space.Low() && time.Since(reported) >= spaceReminder {
				reported = time.Now()
				logger.Warn(`the data directory's disk is nearly full; free some space, or run "veratown prune" with --archive on another disk`,
					"dir", cfg.Data, "space", space.String())
			}
			select {
			case <-stop:
				return
			case <-time.After(spaceInterval):
			}
		}
	}()
	stops.add(func(context.Context) error {
		close(stop)
		<-done
		return nil
	})
}
