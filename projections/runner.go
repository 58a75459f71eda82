package projections

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/veratown-bot/veratown/events"
)

const (
	// gather is the pause after a pass, in which a busy log's commits add up to
	// one write to the store.
	gather     = 100 * time.Millisecond
	firstRetry = 250 * time.Millisecond
	lastRetry  = 30 * time.Second
)

// A Runner keeps one projection up to date with a log. Its methods are safe for
// concurrent use.
type Runner struct {
	log        events.Reader
	projection Projection
	logger     *slog.Logger
	wake       chan struct{}

	pass sync.Mutex // held for a whole CatchUp

	mu       sync.Mutex
	position uint64
	err      error
}

// Progress says how far a projection has come.
type Progress struct {
	// Position is that of the last event known to be stored.
	Position uint64
	// Lag counts the log's events after Position.
	Lag uint64
	// Err is why the last attempt to catch up failed, or nil if it didn't.
	Err error
}

// NewRunner returns a runner that reports outages and rebuilds to logger, which
// may be nil.
func NewRunner(log events.Reader, p Projection, logger *slog.Logger) *Runner {
	if logger == nil {
		logger = slog.New(slog.DiscardHandler)
	}
	return &Runner{log: log, projection: p, logger: logger.With("projection", p.Name()), wake: make(chan struct{}, 1)}
}

// Wake tells the runner that the log has grown. It never blocks.
func (r *Runner) Wake() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// Run catches up at once and after each Wake, until ctx ends. No failure stops
// it: it tries again, ever more slowly, and at least every 30 seconds.
func (r *Runner) Run(ctx context.Context) {
	var retry time.Duration // zero while all is well
	for {
		err := r.CatchUp(ctx)
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			if retry == 0 {
				r.logger.Warn("projection is falling behind; it will keep trying", "error", err)
			}
			retry = min(max(2*retry, firstRetry), lastRetry)
			if !receive(ctx, time.After(retry)) {
				return
			}
			continue
		}
		if retry != 0 {
			r.logger.Info("projection has caught up")
			retry = 0
		}
		if !receive(ctx, time.After(gather)) || !receive(ctx, r.wake) {
			return
		}
	}
}

// receive waits for c, and reports false if ctx ends first.
func receive[T any](ctx context.Context, c <-chan T) bool {
	select {
	case <-c:
		return true
	case <-ctx.Done():
		return false
	}
}

// CatchUp makes one attempt to fold the log to its end. If the log does not hold
// the stored checkpoint, it rebuilds the projection from the start.
func (r *Runner) CatchUp(ctx context.Context) error {
	r.pass.Lock()
	defer r.pass.Unlock()
	err := r.catchUp(ctx)
	if err != nil {
		err = fmt.Errorf("update the %s: %w", r.projection.Name(), err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.err = err
	return err
}

func (r *Runner) catchUp(ctx context.Context) error {
	at, err := r.projection.Checkpoint(ctx)
	if err != nil {
		return err
	}
	ok, err := holds(ctx, r.log, at)
	if err != nil {
		return err
	}
	if !ok {
		r.logger.Warn("projection was made from another log; rebuilding it", "checkpoint", at.Position)
		if err := r.projection.Reset(ctx); err != nil {
			return err
		}
		at = events.Head{}
	}
	r.reached(at)
	return inBatches(ctx, r.log, at.Position+1, func(batch []events.Event) error {
		if err := r.projection.Apply(ctx, at, batch); err != nil {
			return err
		}
		at = headAt(batch[len(batch)-1])
		r.reached(at)
		return nil
	})
}

func (r *Runner) reached(at events.Head) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.position = at.Position
}

// Progress compares the projection with the log's present head. It does not wait
// for the store, and fails only if the log can't be read.
func (r *Runner) Progress(ctx context.Context) (Progress, error) {
	r.mu.Lock()
	p := Progress{Position: r.position, Err: r.err}
	r.mu.Unlock()
	head, err := r.log.Head(ctx)
	if err != nil {
		return p, err
	}
	p.Lag = head.Position - min(p.Position, head.Position)
	return p, nil
}
