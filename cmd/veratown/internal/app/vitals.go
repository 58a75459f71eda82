package app

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/diskspace"
)

const (
	vitalsInterval = time.Second
	// probeTime is how long an append may hold the log before that counts as blocked.
	probeTime = 3 * time.Second
)

// vitals are the newest measurements of the disk and of a SQLite log, which the town reads
// without waiting. A quiet town would not notice a locked log until its next event.
type vitals struct {
	space   atomic.Pointer[diskspace.Space]
	blocked atomic.Bool
}

func newVitals(cfg *config.Config, opts Options, log events.Log, stops *closers) *vitals {
	v := &vitals{}
	v.space.Store(&diskspace.Space{})
	if opts.Scratch {
		return v
	}
	v.measure(cfg.Data)
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(vitalsInterval):
			}
			v.measure(cfg.Data)
			if local, ok := log.(*localLog); ok {
				v.probe(ctx, local, opts.Logger)
			}
		}
	}()
	stops.add(func(context.Context) error {
		cancel()
		<-done
		return nil
	})
	return v
}

func (v *vitals) measure(dir string) {
	space, _ := diskspace.Of(dir) // a disk of unknown size is not low
	v.space.Store(&space)
}

func (v *vitals) probe(ctx context.Context, log *localLog, logger *slog.Logger) {
	limited, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	err := log.open.Load().Probe(limited)
	if ctx.Err() == nil && !v.blocked.Swap(err != nil) && err != nil {
		logger.Warn("the log is blocked", "cause", err)
	}
}

func (v *vitals) disk() (free, size uint64) {
	space := v.space.Load()
	return space.Free, space.Size
}
