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
	noted, covered, _ := NewHistory(log, store).noted(ctx, RoomsName, setBackKey, math.MaxInt64, math.MaxInt32)
	var positions []uint64
	for _, r := range slices.Backward(noted) {
		positions = append(positions, r.Position)
	}
	for e, err := range log.Read(ctx, covered+1) {
		if err != nil {
			return nil, err
		}
		if e.Type == clockSetBack {
			positions = append(positions, e.Position)
		}
	}
	return positions, nil
}
