package audit

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/events"
)

// ErrNotFound means that a log does not hold the event that was asked for.
var ErrNotFound = errors.New("no such event")

// clockSlack is how far a clock may have been set back. The log's time then
// stands still, so an event can be that much later than its ID says.
const clockSlack = time.Hour

// A Ref names an event by its ID or, if that is empty, by its position.
type Ref struct {
	ID       string
	Position uint64
}

// ParseRef reads an ID or a position as people paste it: in any case, quoted,
// with a label before it or punctuation after it.
func ParseRef(text string) (Ref, error) {
	const around = " \t\r\n\u00a0\u200b\ufeff\"'`“”‘’«»()[]{}<>.,;:!?"
	word := strings.Trim(strings.ToLower(text), around)
	if i := strings.LastIndexAny(word, " :="); i >= 0 {
		switch strings.Trim(word[:i], around) {
		case "id", "correlation", "causation", "command", "route", "action", "event", "position", "pos":
			word = strings.Trim(word[i+1:], around)
		}
	}
	// IDs have no letter that looks like a digit, so one can only be a misreading.
	id := strings.NewReplacer("o", "0", "i", "1", "l", "1").Replace(word)
	if _, ok := events.IDTime(id); ok {
		return Ref{ID: id}, nil
	}
	if n, err := strconv.ParseUint(strings.NewReplacer(",", "", "_", "").Replace(word), 10, 63); err == nil && n > 0 {
		return Ref{Position: n}, nil
	}
	return Ref{}, fmt.Errorf("%.40q is neither an ID, which is 18 letters and digits, nor a position, which counts from 1", text)
}

// Seek returns a position from which a read misses no event at or after t. That
// takes a binary search, since time never runs backwards in a log. If the log's
// Head fails with [errors.ErrUnsupported], as a file's may, the position is 1.
func Seek(ctx context.Context, log events.Reader, t time.Time) (uint64, error) {
	head, err := log.Head(ctx)
	if errors.Is(err, errors.ErrUnsupported) {
		return 1, nil
	} else if err != nil {
		return 0, err
	}
	low, high := uint64(1), head.Position+1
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

// find returns the event that ref names, or an error that wraps [ErrNotFound].
func find(ctx context.Context, log events.Reader, ref Ref) (events.Event, error) {
	from := ref.Position
	made, dated := events.IDTime(ref.ID)
	if ref.ID != "" {
		var err error
		if from, err = Seek(ctx, log, made); err != nil {
			return events.Event{}, err
		}
	}
	for e, err := range log.Read(ctx, from) {
		if err != nil || ref.ID != "" && e.ID == ref.ID || ref.ID == "" && e.Position == from {
			return e, err
		}
		if ref.ID == "" || dated && e.Time.Sub(made) > clockSlack {
			break
		}
	}

	base, err := events.BaseOf(ctx, log)
	if err != nil {
		return events.Event{}, err
	}
	name, pruned := "at position "+strconv.FormatUint(ref.Position, 10), ref.Position <= base.Head.Position
	if ref.ID != "" {
		name, pruned = "with the ID "+ref.ID, dated && !made.After(base.Time)
	}
	if pruned {
		return events.Event{}, fmt.Errorf("%w %s: the events up to %d were pruned, so look in the archive", ErrNotFound, name, base.Head.Position)
	}
	return events.Event{}, fmt.Errorf("%w %s in this log", ErrNotFound, name)
}
