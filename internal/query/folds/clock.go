package folds

import (
	"context"
	"math"
	"slices"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/projections"
)

// setBackKey is where the rooms projection notes each clock.set_back.
const setBackKey = "clock"

var clockSetBack = coreevent.ClockSetBack{}.EventType()

// SetBacks returns, in order, the positions of a log's clock.set_back events, which
// are the only places where its time runs backwards. A store that is nil, down,
// behind or made from another log only costs time.
func SetBacks(ctx context.Context, log events.Reader, store projections.RecordStore) ([]uint64, error) {
	// After a failure of the store, nothing is covered.
	noted, checkpoint, _ := NewHistory(log, store).noted(ctx, RoomsName, setBackKey, math.MaxInt64, math.MaxInt32)
	lacks, err := lacksThrough(ctx, log, checkpoint)
	if err != nil {
		return nil, err
	}
	var positions []uint64
	for _, r := range noted {
		positions = append(positions, r.Position)
	}
	// The log has the rest, before the store's records and after them.
	if through := min(lacks, checkpoint.Position); through > 0 {
		if positions, err = appendSetBacks(ctx, positions, log, 1, through); err != nil {
			return nil, err
		}
	}
	positions, err = appendSetBacks(ctx, positions, log, checkpoint.Position+1, math.MaxInt64)
	slices.Sort(positions)
	return slices.Compact(positions), err
}

func appendSetBacks(ctx context.Context, positions []uint64, log events.Reader, first, last uint64) ([]uint64, error) {
	for e, err := range log.Read(ctx, first) {
		if err != nil || e.Position > last {
			return positions, err
		}
		if e.Type == clockSetBack {
			positions = append(positions, e.Position)
		}
	}
	return positions, nil
}
