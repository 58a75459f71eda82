// Package folds holds the built-in projections and their queries.
//
// There are three projections: the [Journal], the [Rooms] and the [Balances]. The
// queries ([JournalView], [MomentAt] and [History]) take from the log whatever the
// store lacks, so they are never stale.
package folds

import (
	"context"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/projections"
)

// The names of the projections.
const (
	JournalName  = "journal"
	RoomsName    = "rooms"
	BalancesName = "balances"
)

// Names returns the name of each projection that a [projections.Store] keeps.
func Names() []string { return []string{JournalName, RoomsName, BalancesName} }

// All returns the projections of log in store, in the order of [Names].
func All(log events.Reader, store projections.Store) []projections.Projection {
	all := []projections.Projection{Journal(store), Rooms(log, store), Balances(log, store)}
	for i, p := range all {
		all[i] = &reaching{Projection: p, log: log, store: store}
	}
	return all
}

// kept does what is the same for every projection in a Store.
type kept struct {
	name        string
	checkpoints projections.Checkpoints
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

// intact returns ErrMoved if records have been taken away since c was read.
func intact(ctx context.Context, store projections.Checkpoints, projection string, c projections.Checkpoint) error {
	now, err := store.Checkpoint(ctx, projection)
	if err == nil && now.Generation != c.Generation {
		return projections.ErrMoved
	}
	return err
}
