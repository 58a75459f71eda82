package events

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"
)

// A Waiter is a reader whose store announces new events, so that [Follow] need
// not poll it.
type Waiter interface {
	// Wait returns nil once the log may have an event at position. It may do so
	// early, and returns an error if the store can't be watched for now.
	Wait(ctx context.Context, position uint64) error
}

const (
	pollPause    = 100 * time.Millisecond
	longestPause = 2 * time.Second
	// A store that answers, but fails this often at one event, is damaged rather than down.
	damagedAfter = 5
)

// Follow yields the events from position from onwards, and then each new one,
// in order and once. It waits out a store that is down. It ends only with an
// error: ctx's, one that wraps [ErrPruned], or that of an event that can't be read.
func Follow(ctx context.Context, r Reader, from uint64) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		f := follower{r: r, next: max(from, 1)}
		if err := f.run(ctx, yield); !errors.Is(err, errStopped) {
			yield(Event{}, err)
		}
	}
}

var errStopped = errors.New("the consumer has stopped")

type follower struct {
	r        Reader
	next     uint64
	begun    bool // from now on, to skip pruned events would leave a gap
	failures int  // at next, while the store was answering
}

func (f *follower) run(ctx context.Context, yield func(Event, error) bool) error {
	pause := pollPause
	var awaited uint64
	for ctx.Err() == nil {
		switch err := f.catchUp(ctx, yield); {
		case errors.Is(err, errStopped), errors.Is(err, ErrPruned):
			return err
		case err != nil:
			if _, down := f.r.Head(ctx); down != nil {
				f.failures = 0
			} else if f.failures++; f.failures == damagedAfter {
				return err
			}
			pause = min(2*pause, longestPause)
		default:
			pause, f.failures = pollPause, 0
			// A wait that ended early is followed by a pause, so that it can't spin.
			if w, ok := f.r.(Waiter); ok && awaited != f.next && w.Wait(ctx, f.next) == nil {
				awaited = f.next
				continue
			}
			awaited = 0
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
	return ctx.Err()
}

func (f *follower) catchUp(ctx context.Context, yield func(Event, error) bool) error {
	if !f.begun {
		base, err := BaseOf(ctx, f.r)
		if err != nil {
			return err
		}
		f.next, f.begun = max(f.next, base.Head.Position+1), true
	}
	for e, err := range f.r.Read(ctx, f.next) {
		if err != nil {
			return err
		}
		if e.Position != f.next {
			base, err := BaseOf(ctx, f.r)
			if err != nil {
				return err
			}
			if base.Head.Position >= f.next {
				return fmt.Errorf("at position %d: %w", f.next, ErrPruned)
			}
		}
		f.next, f.failures = e.Position+1, 0
		if !yield(e, nil) {
			return errStopped
		}
	}
	return nil
}
