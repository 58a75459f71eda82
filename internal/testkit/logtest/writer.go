package logtest

import (
	"cmp"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// A Writer numbers and chains events as a town does, to give a test a history.
// The zero Writer starts an empty log at 2026-01-01 12:00 UTC.
type Writer struct {
	// Now is the time of the next commit. Each commit adds a second.
	Now time.Time

	head     events.Head
	versions map[string]uint64
}

// An Entry is what a test chooses of an event. All but Data may be left out.
type Entry struct {
	Stream      string
	Correlation string
	Causation   string
	By          string
	Data        events.Data
}

// Commit returns the entries as the next commit.
func (w *Writer) Commit(t testing.TB, entries ...Entry) []events.Event {
	t.Helper()
	if w.versions == nil {
		w.versions = make(map[string]uint64)
	}
	if w.Now.IsZero() {
		w.Now = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	}
	commit := make([]events.Event, len(entries))
	start := w.head.Position + 1
	for i, entry := range entries {
		schema, data, err := events.Encode(entry.Data)
		if err != nil {
			t.Fatal(err)
		}
		position, stream := start+uint64(i), cmp.Or(entry.Stream, coreevent.TownStream)
		id := events.NewID(w.Now, position)
		w.versions[stream]++
		e := events.Event{
			Position: position, Commit: start, Stream: stream, Version: w.versions[stream],
			Type: entry.Data.EventType(), Schema: schema, Time: w.Now, Data: data,
			ID: id, Correlation: cmp.Or(entry.Correlation, id), Causation: entry.Causation, By: cmp.Or(entry.By, events.BySystem),
		}
		e.Hash = e.Sum(w.head.Hash)
		commit[i], w.head = e, events.Head{Position: position, Hash: e.Hash}
	}
	w.Now = w.Now.Add(time.Second)
	return commit
}

// Append appends the entries to log as the next commit, and returns it.
func (w *Writer) Append(t testing.TB, log events.Log, entries ...Entry) []events.Event {
	t.Helper()
	commit := w.Commit(t, entries...)
	if err := log.Append(t.Context(), commit); err != nil {
		t.Fatalf("Append: %v", err)
	}
	return commit
}
