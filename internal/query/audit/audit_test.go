package audit_test

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/query/audit"
	"github.com/veratown-bot/veratown/internal/testkit/loggen"
)

var (
	catalog = must(events.NewCatalog(coreevent.Types()...))
	noon    = time.Date(2026, 12, 22, 12, 0, 0, 0, time.UTC)
	sample  = sync.OnceValue(func() []events.Event {
		return loggen.Events(loggen.Options{Seed: 1, Events: 3000, End: noon, Commit: 1})
	})
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A rawLog holds whatever it is given, as a log that was tampered with does.
type rawLog struct {
	events []events.Event
	base   events.Base
	read   int
}

func (l *rawLog) Base(context.Context) (events.Base, error) { return l.base, nil }

func (l *rawLog) Head(context.Context) (events.Head, error) {
	if len(l.events) == 0 {
		return l.base.Head, nil
	}
	last := l.events[len(l.events)-1]
	return events.Head{Position: last.Position, Hash: last.Hash}, nil
}

func (l *rawLog) Read(_ context.Context, from uint64) iter.Seq2[events.Event, error] {
	return func(yield func(events.Event, error) bool) {
		start := slices.IndexFunc(l.events, func(e events.Event) bool { return e.Position >= from })
		for i := start; i >= 0 && i < len(l.events); i++ {
			l.read++
			if !yield(l.events[i], nil) {
				return
			}
		}
	}
}

// A story is a well-chained log of any events at all.
type story struct {
	rawLog
	now      time.Time
	versions map[string]uint64
	// stream, by, correlation and causation stamp the next events.
	stream, by, correlation, causation string
}

func newStory() *story {
	return &story{now: noon, versions: map[string]uint64{}, stream: "member/plaza/2", by: "member:1"}
}

func (s *story) add(d events.Data) string {
	head, _ := s.Head(context.Background())
	schema, data, _ := events.Encode(d)
	s.versions[s.stream]++
	s.now = s.now.Add(10 * time.Millisecond)
	e := events.Event{
		Position: head.Position + 1, Commit: head.Position + 1, Stream: s.stream, Version: s.versions[s.stream],
		Type: d.EventType(), Schema: schema, Time: s.now, ID: events.NewID(s.now, head.Position),
		Correlation: s.correlation, Causation: s.causation, By: s.by, Data: data,
	}
	if e.Correlation == "" {
		e.Correlation = e.ID
	}
	e.Hash = e.Sum(head.Hash)
	s.events = append(s.events, e)
	return e.ID
}

// rehash mends the chain, as a forger would.
func rehash(log []events.Event) []events.Event {
	previous := ""
	for i := range log {
		log[i].Hash = log[i].Sum(previous)
		previous = log[i].Hash
	}
	return log
}

// baseAt returns the base that stands for the first n events.
func baseAt(t *testing.T, log []events.Event, n int) (events.Base, error) {
	t.Helper()
	v := must(audit.NewVerifier(catalog, events.Base{}))
	for _, e := range log[:n] {
		if err := v.Apply(e); err != nil {
			return events.Base{}, err
		}
	}
	return events.Base{Head: events.Head{Position: log[n-1].Position, Hash: log[n-1].Hash}, Time: log[n-1].Time, Parts: map[string]json.RawMessage{audit.Part: must(v.State())}}, nil
}

func wantFault(t *testing.T, err error, rule audit.Rule, position uint64) {
	t.Helper()
	if f, ok := errors.AsType[*audit.Fault](err); !ok || f.Rule != rule || f.Position != position {
		t.Errorf("got %#v, want a fault of the rule %q at position %d", err, rule, position)
	}
}
