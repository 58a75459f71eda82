// Package projections keeps folds of a town's log, which are quick to query.
//
// A [Projection] is disposable, and can be rebuilt from the log to the same result.
// A [Runner] keeps one up to date. A [Store] holds those that are built in.
package projections

import (
	"context"

	"github.com/veratown-bot/veratown/events"
)

// A Projection is a fold joined to the store of its results. Only Name is safe
// for concurrent use.
type Projection interface {
	// Name identifies the projection in its store and to operators.
	Name() string
	// Checkpoint returns the last event folded, or the zero Head if none was.
	Checkpoint(ctx context.Context) (events.Head, error)
	// Apply folds the batch, which is not empty and follows the checkpoint from,
	// and makes its last event the checkpoint. After an error the same events
	// may come again, and must not count twice.
	Apply(ctx context.Context, from events.Head, batch []events.Event) error
	// Reset discards the results, and makes the log's base the checkpoint.
	Reset(ctx context.Context, base events.Head) error
	// Sweep discards the results that a rebuild would no longer make: those of
	// positions up to the log's base, and those that have expired.
	Sweep(ctx context.Context, base events.Head) error
}
