// Package fakeclock is a clock whose timers run on the caller's goroutine, in a
// fixed order, when the caller says so.
package fakeclock

import (
	"slices"
	"sort"
	"time"
)

// A Clock stands still until it is advanced. It is not safe for concurrent use.
type Clock struct {
	now    time.Time
	wrong  time.Duration // the sum of the jumps
	timers []*timer      // by time, then by age
}

type timer struct {
	at time.Time
	f  func()
}

// New returns a clock that shows now.
func New(now time.Time) *Clock { return &Clock{now: now} }

// Now returns the clock's time.
func (c *Clock) Now() time.Time { return c.now }

// AfterFunc has f run once the clock has been advanced by d.
func (c *Clock) AfterFunc(d time.Duration, f func()) (stop func() bool) {
	t := &timer{at: c.now.Add(max(d, 0)), f: f}
	c.timers = slices.Insert(c.timers, sort.Search(len(c.timers), func(i int) bool { return c.timers[i].at.After(t.at) }), t)
	return func() bool {
		i := slices.Index(c.timers, t)
		if i >= 0 {
			c.timers = slices.Delete(c.timers, i, i+1)
		}
		return i >= 0
	}
}

// Pending returns the number of timers that have neither run nor been stopped.
func (c *Clock) Pending() int { return len(c.timers) }

// Step runs the first timer that is due by limit. If there is none, it moves the
// clock to limit and reports false.
func (c *Clock) Step(limit time.Time) bool {
	if len(c.timers) == 0 || c.timers[0].at.After(limit) {
		if limit.After(c.now) {
			c.now = limit
		}
		return false
	}
	t := c.timers[0]
	c.timers, c.now = c.timers[1:], t.at
	t.f()
	return true
}

// Advance lets d pass, and runs every timer that falls due.
func (c *Clock) Advance(d time.Duration) {
	for limit := c.now.Add(d); c.Step(limit); {
	}
}
