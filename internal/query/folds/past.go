package folds

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/projections"
)

// MomentAt returns the town as it was just after the event at a position. With a
// store that is up to date, that costs one snapshot and a few thousand events at
// most. A store that is nil, down, behind or made from another log only costs
// time. The error wraps [events.ErrPruned] if the position is before the log's base.
func MomentAt(ctx context.Context, log events.Reader, store projections.RecordStore, position uint64) (*Moment, error) {
	if store != nil {
		m, err := storedMoment(ctx, log, store, position)
		if err == nil && m.advance(ctx, log, position) == nil {
			return m, nil
		}
		// If the fault was not the store's, it shows again.
	}
	m, err := baseMoment(ctx, log, position)
	if err != nil {
		return nil, err
	}
	if err := m.advance(ctx, log, position); err != nil {
		return nil, err
	}
	return m, nil
}

// storedMoment returns the last Moment up to a position that needs no event.
func storedMoment(ctx context.Context, log events.Reader, store projections.RecordStore, position uint64) (*Moment, error) {
	rooms, err := projections.TrustedCheckpoint(ctx, log, store, RoomsName)
	if err != nil {
		return nil, err
	}
	balances, err := projections.TrustedCheckpoint(ctx, log, store, BalancesName)
	if err != nil {
		return nil, err
	}
	// Read after the checkpoints, the base covers all that was trimmed before them.
	m, err := baseMoment(ctx, log, min(position, rooms.Position, balances.Position))
	if err != nil {
		return nil, err
	}
	base := m.Head.Position
	if err := cmp.Or(hasAllAfter(ctx, log, rooms, base), hasAllAfter(ctx, log, balances, base)); err != nil {
		return nil, err
	}
	if err := m.loadRooms(ctx, store, min(position, rooms.Position, balances.Position)); err != nil {
		return nil, err
	}
	if err := m.loadLedger(ctx, store, base, m.Head.Position); err != nil {
		return nil, err
	}
	return m, errors.Join(intact(ctx, store, RoomsName, rooms), intact(ctx, store, BalancesName, balances))
}

// reaches returns an error if m, a log's base, is already past a position.
func (m *Moment) reaches(position uint64) error {
	if position >= m.Head.Position {
		return nil
	}
	return fmt.Errorf("position %d: %w; the earliest moment left is position %d, at %s",
		position, events.ErrPruned, m.Head.Position, m.Time.Format(time.RFC3339))
}

// advance applies the log's events up to a position.
func (m *Moment) advance(ctx context.Context, log events.Reader, position uint64) error {
	if m.Head.Position >= position {
		return m.reaches(position)
	}
	for e, err := range log.Read(ctx, m.Head.Position+1) {
		if err != nil {
			return err
		}
		if err := m.Apply(e); err != nil || e.Position == position {
			return err
		}
	}
	return fmt.Errorf("there is no position %d: the log ends at %d", position, m.Head.Position)
}
