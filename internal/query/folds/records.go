package folds

import (
	"context"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/logscan"
	"github.com/veratown-bot/veratown/projections"
)

// A recordFold applies e to its own part of m, and appends the records that e
// leaves, in the order of their keys.
type recordFold func(records []projections.Record, m *Moment, e *events.Event) ([]projections.Record, error)

// recorded is a projection made of records.
type recorded struct {
	kept
	store projections.RecordStore
	fold  recordFold
	// resume returns the fold's part of the Moment at a position.
	resume func(ctx context.Context, position uint64) (*Moment, error)

	state *Moment // as of the last batch saved, or nil
}

func (p *recorded) Apply(ctx context.Context, from events.Head, batch []events.Event) (err error) {
	m := p.state
	p.state = nil // until the batch is saved, it is ahead of the store
	if m == nil || m.Head != from {
		if m, err = p.resume(ctx, from.Position); err != nil {
			return err
		}
	}
	var records []projections.Record
	for i := range batch {
		if records, err = p.fold(records, m, &batch[i]); err != nil {
			return err
		}
	}
	m.Head = logscan.HeadAt(batch[len(batch)-1])
	if err := p.store.SaveRecords(ctx, p.name, from, m.Head, records); err != nil {
		return err
	}
	p.state = m
	return nil
}

func (p *recorded) Reset(ctx context.Context, base events.Head) error {
	p.state = nil
	return p.kept.Reset(ctx, base)
}

// baseMoment returns the Moment of the base that is nearest before a position.
func baseMoment(ctx context.Context, log events.Reader, position uint64) (*Moment, error) {
	base, err := logscan.BaseNear(ctx, log, position)
	if err != nil {
		return nil, err
	}
	return MomentFrom(base)
}
