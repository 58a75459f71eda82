// Package projections folds a town's log into records that are quick to query.
//
// A projection is disposable: it can be rebuilt from the log to the same result.
// Each has a pure fold, and a store interface of its own that embeds
// [Checkpoints]. A [Runner] keeps one up to date.
package projections

import (
	"context"
	"errors"

	"github.com/veratown-bot/veratown/events"
)

// ErrMoved means that a stored checkpoint is not where a writer believed, because
// someone else has advanced or reset the projection.
var ErrMoved = errors.New("the projection's checkpoint has moved")

// A Projection is a fold joined to the store of its results.
type Projection interface {
	// Name identifies the projection in its store and to operators.
	Name() string
	// Checkpoint returns the last event folded, or the zero Head if none was.
	Checkpoint(ctx context.Context) (events.Head, error)
	// Apply folds the batch, which is not empty and follows the checkpoint from,
	// and makes its last event the checkpoint. After an error the same events
	// may come again, and must not count twice.
	Apply(ctx context.Context, from events.Head, batch []events.Event) error
	// Reset discards the results and the checkpoint.
	Reset(ctx context.Context) error
}

// Checkpoints is what a store does for every projection, by name.
type Checkpoints interface {
	// Checkpoint returns the last event that the projection's records include,
	// or the zero Head if there are none.
	Checkpoint(ctx context.Context, projection string) (events.Head, error)
	// Reset discards the projection's records and its checkpoint.
	Reset(ctx context.Context, projection string) error
}

// holds reports whether the log has the event that a checkpoint names. It does
// not if the log was replaced, or restored from a backup.
func holds(ctx context.Context, log events.Reader, checkpoint events.Head) (bool, error) {
	if checkpoint.Position == 0 {
		return true, nil
	}
	for e, err := range log.Read(ctx, checkpoint.Position) {
		return err == nil && headAt(e) == checkpoint, err
	}
	return false, nil
}

func headAt(e events.Event) events.Head { return events.Head{Position: e.Position, Hash: e.Hash} }

const batchSize = 2000

// inBatches passes f the events from a position to the end of the log. A batch
// ends with a commit, and f must not keep it.
func inBatches(ctx context.Context, log events.Reader, from uint64, f func([]events.Event) error) error {
	var batch []events.Event
	for e, err := range log.Read(ctx, from) {
		if err != nil {
			return err
		}
		if len(batch) >= batchSize && e.Commit != batch[len(batch)-1].Commit {
			if err := f(batch); err != nil {
				return err
			}
			batch = batch[:0]
		}
		batch = append(batch, e)
	}
	if len(batch) == 0 {
		return nil
	}
	return f(batch)
}
