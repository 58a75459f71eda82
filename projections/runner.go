package projections

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/veratown-bot/veratown/events"
)

const (
	// gather is the pause after a pass, in which a busy log's commits add up to
	// one write to the store. Queries read the rest from the log, so it delays none.
	// It doubles, up to lastGather, while the log grows in every pause.
	gather     = time.Second
	lastGather = 4 * time.Second
	// headStart lets the town send what a commit has released, before a pass competes with it.
	headStart  = 10 * time.Millisecond
	firstRetry = 250 * time.Millisecond
	lastRetry  = 30 * time.Second
	// sweepInterval only bounds storage: queries skip what a sweep would discard.
	sweepInterval = time.Hour
)

// A Runner keeps one projection up to date with a log. Its methods are safe for
// concurrent use.
type Runner struct {
	log        events.Reader
	projection Projection
	logger     *slog.Logger
	wake       chan struct{}

	pass  sync.Mutex // held for a whole CatchUp or Rebuild
	swept time.Time

	mu       sync.Mutex
	position uint64
	err      error
}

// Progress says how far a projection has come.
type Progress struct {
	Projection string `json:"projection"`
	// Position is that of the last event known to be stored.
	Position uint64 `json:"position"`
	// Lag counts the log's events after Position.
	Lag uint64 `json:"lag"`
	// Trouble is why the last attempt to catch up failed, if it did.
	Trouble string `json:"trouble,omitempty"`
}

// NewRunner returns a runner that reports outages and rebuilds to logger, which
// may be nil.
func NewRunner(log events.Reader, p Projection, logger *slog.Logger) *Runner {
	if logger == nil {
		logger = slog.New(slog.DiscardHandler)
	}
	return &Runner{log: log, projection: p, logger: logger.With("projection", p.Name()), wake: make(chan struct{}, 1)}
}

// Name returns that of the runner's projection.
func (r *Runner) Name() string { return r.projection.Name() }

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
	pause := gather
	idle := time.NewTimer(sweepInterval)
	defer idle.Stop()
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
		if !receive(ctx, time.After(pause)) {
			return
		}
		if pause = min(2*pause, lastGather); len(r.wake) == 0 {
			pause = gather
		}
		idle.Reset(sweepInterval)
		select {
		case <-r.wake:
			if !receive(ctx, time.After(headStart)) {
				return
			}
		case <-idle.C:
		case <-ctx.Done():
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

// CatchUp makes one attempt to fold the log to its end. If the log does not go on
// from the stored checkpoint, records are damaged or missing, or a wrong clock has expired
// some, it starts again from the log's base.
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
	ok := false
	if err == nil {
		ok, err = holds(ctx, r.log, at)
	}
	if err != nil && !errors.Is(err, ErrIncomplete) {
		return err
	}
	if ok {
		r.reached(at)
		if err = foldFrom(ctx, at, r); err == nil {
			return r.sweep(ctx)
		} else if !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrExpiredEarly) {
			return err
		}
	}
	if at.Position > 0 {
		r.logger.Warn("rebuilding a projection", "checkpoint", at.Position, "cause", cmp.Or(err, errForeign))
	}
	base, err := events.BaseOf(ctx, r.log)
	if err != nil {
		return err
	}
	if err := r.projection.Reset(ctx, base.Head); err != nil {
		return err
	}
	r.reached(base.Head)
	return foldFrom(ctx, base.Head, r)
}

func (r *Runner) sweep(ctx context.Context) error {
	if time.Since(r.swept) < sweepInterval {
		return nil
	}
	base, err := events.BaseOf(ctx, r.log)
	if err == nil {
		err = r.projection.Sweep(ctx, base.Head)
	}
	if err == nil {
		r.swept = time.Now()
	}
	return err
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
	position, trouble := r.position, r.err
	r.mu.Unlock()
	return progress(ctx, r.log, r.Name(), position, trouble)
}

// StoredProgress is like [Runner.Progress], for a projection that no Runner in
// this process keeps. It asks the store.
func StoredProgress(ctx context.Context, log events.Reader, store Checkpoints, projection string) (Progress, error) {
	c, trouble := TrustedCheckpoint(ctx, log, store, projection)
	return progress(ctx, log, projection, c.Position, trouble)
}

func progress(ctx context.Context, log events.Reader, projection string, position uint64, trouble error) (Progress, error) {
	head, err := log.Head(ctx)
	p := Progress{Projection: projection, Position: position, Lag: head.Position - min(position, head.Position)}
	if trouble != nil {
		p.Trouble = trouble.Error()
	}
	return p, err
}
