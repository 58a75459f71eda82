// Package logscan reads a log in the ways that projections need.
package logscan

import (
	"context"

	"github.com/veratown-bot/veratown/events"
)

const batchSize = 2000

// InBatches passes f the events from a position to the end of the log. A batch
// ends with a commit, and is overwritten once the next call to f has returned.
func InBatches(ctx context.Context, log events.Reader, from uint64, f func([]events.Event) error) error {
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

// EventAt reports false for a position that is pruned, or past the end.
func EventAt(ctx context.Context, log events.Reader, position uint64) (events.Event, bool, error) {
	for e, err := range log.Read(ctx, position) {
		return e, err == nil && e.Position == position, err
	}
	return events.Event{}, false, nil
}

// HeadAt returns the head of a log that ends with e.
func HeadAt(e events.Event) events.Head { return events.Head{Position: e.Position, Hash: e.Hash} }

// BaseNear returns the base from which a fold reaches a position soonest. A log that is
// read with its archives has several: this is the latest up to there, or else the earliest.
func BaseNear(ctx context.Context, log events.Reader, position uint64) (events.Base, error) {
	if several, ok := log.(interface {
		BaseNear(context.Context, uint64) (events.Base, error)
	}); ok {
		return several.BaseNear(ctx, position)
	}
	return events.BaseOf(ctx, log)
}
