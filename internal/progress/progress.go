// Package progress shows that slow work is going on, and how far it has come.
//
// Work names what it is doing with [Step], and whatever can count its way says so
// with [Measure]. Both find the [Display] in the context, and do nothing without one.
package progress

import (
	"context"
	"iter"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/veratown-bot/veratown/events"
)

type stepKey struct{}

// A step is one stage of the work. Its display's lock guards gauges.
type step struct {
	display *Display
	name    string
	gauges  []*Gauge
}

// A Gauge says how much of a step is done. A total of 0 means that it can't tell.
// It is called from another goroutine, and only when there is something to draw.
type Gauge func() (done, total uint64)

// Step names the work that is done with the returned context, until end is called.
// Of the steps under way, the newest is shown.
func Step(ctx context.Context, name string) (_ context.Context, end func()) {
	outer, ok := ctx.Value(stepKey{}).(*step)
	if !ok {
		return ctx, func() {}
	}
	d := outer.display
	s := &step{display: d, name: name}
	d.begin(s)
	return context.WithValue(ctx, stepKey{}, s), func() { d.end(s) }
}

// Measure gives ctx's step a gauge, until end is called. Of several, the oldest is
// shown, since the others measure a part of its work.
func Measure(ctx context.Context, g Gauge) (end func()) {
	s, ok := ctx.Value(stepKey{}).(*step)
	if !ok {
		return func() {}
	}
	s.display.mu.Lock()
	defer s.display.mu.Unlock()
	s.gauges = append(s.gauges, &g)
	return func() {
		s.display.mu.Lock()
		defer s.display.mu.Unlock()
		s.gauges = slices.DeleteFunc(s.gauges, func(other *Gauge) bool { return other == &g })
	}
}

// Reading passes on a read of log, and measures its way to the log's head.
func Reading(ctx context.Context, log events.Reader, read iter.Seq2[events.Event, error]) iter.Seq2[events.Event, error] {
	if ctx.Value(stepKey{}) == nil {
		return read
	}
	return func(yield func(events.Event, error) bool) {
		var count, at atomic.Uint64
		head := sync.OnceValue(func() uint64 {
			head, _ := log.Head(ctx) // without it, only the time is shown
			return head.Position
		})
		defer Measure(ctx, func() (done, total uint64) {
			if done = count.Load(); done == 0 || head() == 0 {
				return 0, 0
			}
			return done, done + head() - min(at.Load(), head())
		})()
		for e, err := range read {
			at.Store(e.Position)
			count.Add(1)
			if !yield(e, err) {
				return
			}
		}
	}
}
