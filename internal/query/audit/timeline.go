package audit

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/query/folds"
	"github.com/veratown-bot/veratown/projections"
)

// A Timeline finds a log's events by their times. Time runs backwards only where
// the clock was set back, so each stretch in between takes one binary search. It
// covers the log as that was at the first search, and is not safe for concurrent use.
type Timeline struct {
	// Log is read from end to end instead if its Head fails with
	// [errors.ErrUnsupported], as a file's may.
	Log events.Reader
	// Store knows where the stretches begin. If it is nil, the log is read to find out.
	Store projections.RecordStore

	split []Span // the stretches, once they are known
}

// A Span is the positions from First to Last, both included.
type Span struct{ First, Last uint64 }

// Everything spans all that a log holds, or will hold.
var Everything = Span{1, math.MaxInt64}

// Between returns the spans of the events from since on and before until, in the
// order of the log. A zero time is no bound. Time runs only forwards in each span,
// unless the log can't be searched: the one span is then [Everything].
func (t *Timeline) Between(ctx context.Context, since, until time.Time) ([]Span, error) {
	stretches, err := t.stretches(ctx)
	if errors.Is(err, errors.ErrUnsupported) {
		return []Span{Everything}, nil
	} else if err != nil {
		return nil, err
	}
	var spans []Span
	for _, s := range stretches {
		if !since.IsZero() {
			if s.First, err = seek(ctx, t.Log, s, since); err != nil {
				return nil, err
			}
		}
		if !until.IsZero() {
			next, err := seek(ctx, t.Log, s, until)
			if err != nil {
				return nil, err
			}
			s.Last = next - 1
		}
		if s.First <= s.Last {
			spans = append(spans, s)
		}
	}
	return spans, nil
}

// Before returns the position at which the log stood when the clock reached at. The
// error is [events.ErrPruned] if that is before the log's base.
//
// A clock that was set back shows some times twice. The later one counts, unless its
// event is over a day older than the earlier one's: the clock was then behind, and
// was put right by a leap over that time.
func (t *Timeline) Before(ctx context.Context, at time.Time) (uint64, error) {
	base, err := events.BaseOf(ctx, t.Log)
	if err != nil {
		return 0, err
	}
	candidates, err := t.lastOfEach(ctx, at)
	if err != nil {
		return 0, err
	}
	var best events.Event
	if base.Time.Before(at) {
		best = events.Event{Position: base.Head.Position, Time: base.Time}
	}
	for _, e := range candidates {
		if best.Time.Sub(e.Time) <= 24*time.Hour {
			best = e
		}
	}
	if best.Position < base.Head.Position {
		return 0, events.ErrPruned
	}
	return best.Position, nil
}

// lastOfEach returns the last event before a time, of each stretch that has one.
func (t *Timeline) lastOfEach(ctx context.Context, before time.Time) ([]events.Event, error) {
	spans, err := t.Between(ctx, time.Time{}, before)
	if err != nil {
		return nil, err
	}
	var found []events.Event
	for _, s := range spans {
		if s != Everything {
			s.First = s.Last
		}
		var previous time.Time
		for e, err := range t.Log.Read(ctx, s.First) {
			if err != nil {
				return nil, err
			}
			if begins := previous.IsZero() || e.Time.Before(previous); e.Time.Before(before) && begins {
				found = append(found, e)
			} else if e.Time.Before(before) {
				found[len(found)-1] = e
			}
			previous = e.Time
			if e.Position >= s.Last {
				break
			}
		}
	}
	return found, nil
}

// stretches splits the log where the clock was set back.
func (t *Timeline) stretches(ctx context.Context) ([]Span, error) {
	if t.split != nil {
		return t.split, nil
	}
	base, err := events.BaseOf(ctx, t.Log)
	if err != nil {
		return nil, err
	}
	head, err := t.Log.Head(ctx)
	if err != nil {
		return nil, err
	}
	setBacks, err := folds.SetBacks(ctx, t.Log, t.Store)
	if err != nil {
		return nil, err
	}
	first := base.Head.Position + 1
	for _, next := range setBacks {
		if next > first && next <= head.Position {
			t.split, first = append(t.split, Span{first, next - 1}), next
		}
	}
	t.split = append(t.split, Span{first, head.Position})
	return t.split, nil
}

// seek returns the position of a stretch's first event at or after t, or else the
// one after its end.
func seek(ctx context.Context, log events.Reader, s Span, t time.Time) (uint64, error) {
	low, high := s.First, s.Last+1
	for low < high {
		middle, early := low+(high-low)/2, false
		for e, err := range log.Read(ctx, middle) {
			if err != nil {
				return 0, err
			}
			early = e.Time.Before(t)
			break
		}
		if early {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low, nil
}
