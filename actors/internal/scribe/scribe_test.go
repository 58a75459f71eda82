package scribe

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/actors/internal/shell"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
)

// The scribe's other tests are scenarios, in package actors. As one, this would
// have to make 64 MiB of events.
func TestWhatWaitsForTheLogIsBounded(t *testing.T) {
	catalog, err := events.NewCatalog(events.CoreTypes()...)
	if err != nil {
		t.Fatal(err)
	}
	var failure error
	env := shell.NewEnv(t.Context(), slog.New(slog.DiscardHandler))
	env.Fail = func(err error) { failure = err }
	s, err := Recover(t.Context(), env, Config{
		Log: memlog.New(), Schema: Schema{Catalog: catalog, NewState: func(string) shell.State { return nil }}, OnCommit: func() {},
	}, events.TownClaimed{})
	if err != nil || s.waiting != 0 {
		t.Fatalf("%d bytes wait after the claim; error: %v", s.waiting, err)
	}

	s.self = env.NewRef() // it never runs, so nothing is flushed
	s.waiting = maxWaitingBytes - 2*envelopeBytes
	for _, full := range []bool{false, true} {
		s.receive(t.Context(), shell.Append{Events: []events.Event{env.NewEvent(events.TownStream, shell.Cause{}, events.TownReleased{})}})
		if strings.Contains(fmt.Sprint(failure), "wait for the log") != full || env.LogDown.Load() != full {
			t.Errorf("with %d bytes waiting: %v", s.waiting, failure)
		}
	}
}
