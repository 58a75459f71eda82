package wallet

import (
	"errors"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/events"
)

// The wallet's other tests are scenarios, in package actors.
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

		// A clock that is years ahead makes the wallet forget nothing. Once it is put right,
		// nothing is paid twice, and all that is new is paid.
		{3650 * day, 3650 * day, "b", "paid"},
		{time.Minute, 0, "a", "repeated"},
		{time.Minute, time.Minute, "fresh", "paid"},
		{day, day, "c", "paid"},
		{day, day, "c", "repeated"},
		{day, 3650 * day, "b", "repeated"},
		{40 * day, 40 * day, "d", "paid"},
		{40 * day, day, "c", feature.StaleID},
		{day, day, "c", "repeated"},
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

func TestAClockThatWasAheadForMonths(t *testing.T) {
	var m memory
	busy := func(from time.Time, hours int) time.Time {
		for range hours {
			from = from.Add(time.Hour)
			if !m.covers(from, from) {
				t.Fatalf("a new operation is refused at %v", from)
			}
			m.add(feature.OperationID(from, "x"), result{})
		}
		return from
	}
	start := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	busy(start.AddDate(1, 0, 0), 2*keptHours)
	now := busy(start, 2*keptHours)
	if _, found := m.find(feature.OperationID(now.Add(-remembered), "x")); !found || len(m.Hours) != 2*keptHours {
		t.Errorf("%d hours are kept, and that of 30 days ago: %v", len(m.Hours), found)
	}
	if dropped := now.Add(-keptHours * time.Hour); m.covers(dropped, now.Add(-remembered)) {
		t.Error("with the clock set back, an operation that was forgotten could be repeated")
	}
}
