package actors_test

import (
	"context"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/query/audit"
)

// A wrongClock is a fault of the simulation: the machine's clock jumps, forwards or
// back, by whole hours.
type wrongClock struct {
	s  *simulation
	by time.Duration
}

// turn now and then sets the clock wrong, or puts it right.
func (c *wrongClock) turn() {
	const day = 24 * time.Hour
	if c.by != 0 && c.s.oneIn(12) {
		c.set(0)
	} else if c.s.oneIn(50) {
		c.set(oneOf(c.s.dice, 365*day, 365*day, 40*day, 3*time.Hour, -3*time.Hour, -365*day))
	}
}

func (c *wrongClock) set(by time.Duration) {
	c.s.judge.tell("fault: the clock is wrong by %v", by)
	c.s.Wait(0)
	c.s.JumpClock(by - c.by)
	c.by = by
}

// withoutJumps returns how long a span of under half an hour between two events really was.
func withoutJumps(d time.Duration) time.Duration { return d - d.Round(time.Hour) }

// checkTimes checks that each event has the time that the clock showed, which its
// ID holds, and that a search by time finds just the events of its period.
func (s *simulation) checkTimes() {
	all := s.Events()
	for _, e := range all {
		if shown, _ := events.IDTime(e.ID); e.Time.Sub(shown).Abs() > 3*time.Second {
			s.t.Errorf("rule time: event %d has the time %v, and the clock showed %v", e.Position, e.Time, shown)
			return
		}
	}
	timeline := &audit.Timeline{Log: s.judge.Log}
	for range 4 {
		since := oneOf(s.dice, all...).Time
		until := since.Add(time.Minute)
		spans, err := timeline.Between(context.Background(), since, until)
		for _, e := range all {
			found := slices.ContainsFunc(spans, func(in audit.Span) bool { return in.First <= e.Position && e.Position <= in.Last })
			if found != (!e.Time.Before(since) && e.Time.Before(until)) {
				s.t.Errorf("rule time: the minute from %v is %v (%v), but event %d is of %v", since, spans, err, e.Position, e.Time)
				return
			}
		}
	}
}
