package folds

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/logscan"
	"github.com/veratown-bot/veratown/projections"
)

// reachInterval is how often a projection looks for archives that have come back.
const reachInterval = time.Minute

var errShort = fmt.Errorf("%w: it lacks the events of an archive", projections.ErrIncomplete)

// lacksThrough returns the last position whose records a projection may lack. One whose
// store does not say was trimmed whenever the log was pruned.
func lacksThrough(ctx context.Context, log events.Reader, c projections.Checkpoint) (uint64, error) {
	if c.From > 0 {
		return c.From - 1, nil
	}
	latest, err := logscan.BaseNear(ctx, log, math.MaxInt64)
	return latest.Head.Position, err
}

// hasAllAfter returns an error unless a projection has the records after a position.
func hasAllAfter(ctx context.Context, log events.Reader, c projections.Checkpoint, position uint64) error {
	lacks, err := lacksThrough(ctx, log, c)
	if err == nil && lacks > position {
		return errShort
	}
	return err
}

// A reaching projection is rebuilt when the log reaches further back than its records
// do, as when an archive is put back.
type reaching struct {
	projections.Projection
	log     events.Reader
	store   projections.Checkpoints
	checked time.Time
}

func (r *reaching) Checkpoint(ctx context.Context) (events.Head, error) {
	c, err := r.store.Checkpoint(ctx, r.Name())
	if err != nil || c.From == 1 || time.Since(r.checked) < reachInterval {
		return c.Head, err
	}
	base, err := events.BaseOf(ctx, r.log)
	if err == nil {
		err = hasAllAfter(ctx, r.log, c, base.Head.Position)
	}
	if err == nil {
		r.checked = time.Now()
	}
	return c.Head, err
}

// Apply makes sure that a fold which failed does not resume from too few records.
func (r *reaching) Apply(ctx context.Context, from events.Head, batch []events.Event) error {
	err := r.Projection.Apply(ctx, from, batch)
	if err != nil {
		r.checked = time.Time{}
	}
	return err
}
