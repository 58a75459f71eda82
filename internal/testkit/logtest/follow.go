package logtest

import (
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/events"
)

// patience turns a hang into a failure.
const patience = time.Minute

// follow starts a follower, and returns a function that waits for its next n events.
func (f *fixture) follow(r events.Reader, from uint64) func(n int) []events.Event {
	ctx, cancel := context.WithTimeout(f.Context(), patience)
	seen := make(chan events.Event, 1000)
	var ended error
	go func() {
		defer close(seen)
		for e, err := range events.Follow(ctx, r, from) {
			ended = err
			if err == nil {
				seen <- e
			}
		}
	}()
	f.Cleanup(func() {
		cancel()
		for e := range seen {
			f.Errorf("the follower also saw position %d", e.Position)
		}
		if !errors.Is(ended, context.Canceled) {
			f.Errorf("the follower ended with %v, want the cancellation", ended)
		}
	})
	return func(n int) (got []events.Event) {
		for e := range seen {
			if got = append(got, e); len(got) == n {
				break
			}
		}
		return got
	}
}

func testFollow(f *fixture) {
	fromEmpty := f.follow(f.log, 0)
	want := slices.Concat(f.append(3), f.append(30))
	fromMiddle := f.follow(f.log, 3)
	want = append(want, f.append(2)...)
	f.same(fromEmpty(len(want)), want)
	f.same(fromMiddle(len(want)-2), want[2:])
	for range 2 {
		want = f.append(2)
		f.same(fromEmpty(2), want)
		f.same(fromMiddle(2), want)
	}
}

func testFollowAndPrune(f *fixture) {
	f.must(f.pruner().Prune(f.Context(), baseAfter(f.append(2))))
	ctx, cancel := context.WithTimeout(f.Context(), patience)
	defer cancel()
	next, stop := iter.Pull2(events.Follow(ctx, f.log, 1))
	defer stop()
	f.append(1)
	if e, err, _ := next(); err != nil || e.Position != 3 {
		f.Fatalf("began at position %d (error %v), want the first one kept", e.Position, err)
	}
	f.must(f.pruner().Prune(f.Context(), baseAfter(f.append(2))))
	f.append(1)
	if e, err, _ := next(); !errors.Is(err, events.ErrPruned) {
		f.Fatalf("went on with position %d (error %v), want ErrPruned", e.Position, err)
	}
}
