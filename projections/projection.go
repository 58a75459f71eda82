// Package projections folds a town's log into records that are quick to query.
//
// There are three: the [Journal], the [Rooms] and the [Balances]. Each is
// disposable, and can be rebuilt from the log to the same result. A [Runner]
// keeps one up to date in a [Store]. The queries ([JournalView], [MomentAt] and
// [History]) take from the log whatever the store lacks, so they are never stale.
package projections

import (
	"context"

	"github.com/veratown-bot/veratown/events"
)

// The names of the projections.
const (
	JournalName  = "journal"
	RoomsName    = "rooms"
	BalancesName = "balances"
)

// Names returns the name of each projection that a [Store] keeps.
func Names() []string { return []string{JournalName, RoomsName, BalancesName} }

// All returns the projections of log in store, in the order of [Names].
func All(log events.Reader, store Store) []Projection {
	return []Projection{Journal(store), Rooms(log, store), Balances(log, store)}
}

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

// kept does what is the same for every projection in a Store.
type kept struct {
	name        string
	checkpoints Checkpoints
}

func (k kept) Name() string { return k.name }

func (k kept) Checkpoint(ctx context.Context) (events.Head, error) {
	c, err := k.checkpoints.Checkpoint(ctx, k.name)
	return c.Head, err
}

func (k kept) Reset(ctx context.Context, base events.Head) error {
	return k.checkpoints.Reset(ctx, k.name, base)
}

func (k kept) Sweep(ctx context.Context, base events.Head) error {
	return k.checkpoints.Trim(ctx, k.name, base.Position)
}

const batchSize = 2000

// inBatches passes f the events from a position to the end of the log. A batch
// ends with a commit, and is overwritten once the next call to f has returned.
func inBatches(ctx context.Context, log events.Reader, from uint64, f func([]events.Event) error) error {
	var batch, spare []events.Event
	for e, err := range log.Read(ctx, from) {
		if err != nil {
			return err
		}
		if len(batch) >= batchSize && e.Commit != batch[len(batch)-1].Commit {
			if err := f(batch); err != nil {
				return err
			}
			batch, spare = spare[:0], batch
		}
		batch = append(batch, e)
	}
	if len(batch) == 0 {
		return nil
	}
	return f(batch)
}
