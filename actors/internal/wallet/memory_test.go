package wallet

import (
	"errors"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/events"
)

// The wallet's other tests are scenarios, in package actors, whose clock only goes forward.
func TestWrongClock(t *testing.T) {
	const day = 24 * time.Hour
	start := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	var s State
	for i, step := range []struct {
		now, due  time.Duration
		key, want string
	}{
		{0, 0, "a", "paid"},
		{-3 * time.Hour, 0, "a", "repeated"},
		{-3 * time.Hour, 0, "early", feature.BadOperation},

		// A clock that is years ahead makes the wallet forget. Once it is put right,
		// nothing is paid twice, and all that is new is paid.
		{3650 * day, 3650 * day, "b", "paid"},
		{time.Minute, 0, "a", feature.StaleID},
		{time.Minute, time.Minute, "fresh", "paid"},
		{day, day, "c", "paid"},
		{day, day, "c", "repeated"},
		{day, 3650 * day, "b", "repeated"},
		{40 * day, 40 * day, "d", "paid"},
		{day, day, "c", feature.StaleID},
	} {
		op := feature.Operation{ID: feature.OperationID(start.Add(step.due), step.key), Moves: []feature.Move{feature.Grant(2, 1, 0)}}
		decided, receipt := s.decide(op, step.key == "fresh", "", start.Add(step.now))
		for _, d := range decided {
			s.Evolve(events.Event{}, d)
		}
		got := "paid"
		if refusal, ok := errors.AsType[*feature.Refusal](receipt.Err); ok {
			got = refusal.Reason
		} else if receipt.Repeated {
			got = "repeated"
		}
		if got != step.want {
			t.Errorf("step %d: %q gave %s, want %s", i, step.key, got, step.want)
		}
	}
	if got := s.Ledger.Members[2].Available; got != 5 {
		t.Errorf("%d credits were paid, want 5", got)
	}
}
