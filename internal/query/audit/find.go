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

// clockSlack is how much later than its ID says an event can be. It takes the time
// of the event before it, if that is later and no clock.set_back stands between.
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

// A finder looks for events in a log, which may leave out some of its timeline's.
type finder struct {
	log      events.Reader
	timeline *Timeline
}

// find returns the event that ref names, or an error that wraps [ErrNotFound].
func (f finder) find(ctx context.Context, ref Ref) (events.Event, error) {
	made, dated := events.IDTime(ref.ID)
	spans := []Span{{ref.Position, ref.Position}}
	if dated {
		var err error
		if spans, err = f.timeline.Between(ctx, made, made.Add(clockSlack)); err != nil {
			return events.Event{}, err
		}
	} else if ref.ID != "" {
		spans = []Span{Everything}
	}
	for _, s := range spans {
		for e, err := range f.log.Read(ctx, s.First) {
			if err != nil || ref.ID != "" && e.ID == ref.ID || ref.ID == "" && e.Position == ref.Position {
				return e, err
			}
			if e.Position >= s.Last {
				break
			}
		}
	}

	base, err := events.BaseOf(ctx, f.log)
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
