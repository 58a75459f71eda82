package loggen_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/internal/query/audit"
	"github.com/veratown-bot/veratown/internal/testkit/loggen"
)

var end = time.Date(2026, 12, 22, 20, 0, 0, 0, time.UTC)

func TestLogsAreValidAndExact(t *testing.T) {
	catalog, err := events.NewCatalog(actors.EventTypes()...)
	if err != nil {
		t.Fatal(err)
	}
	for seed, n := range []int{loggen.MinEvents, 51, 200, 777, 8000} {
		log := memlog.New()
		if err := loggen.Write(t.Context(), log, loggen.Options{Seed: uint64(seed), Events: n, End: end}); err != nil {
			t.Fatal(err)
		}
		v, err := audit.NewVerifier(catalog, events.Base{})
		if err != nil {
			t.Fatal(err)
		}
		var last events.Event
		for last = range log.Read(t.Context(), 1) {
			if _, err := catalog.Decode(last); err != nil {
				t.Fatal(err)
			}
			if err := v.Apply(last); err != nil {
				t.Fatal(err)
			}
		}
		if last.Position != uint64(n) || !last.Time.Equal(end) || last.Type != "town.released" {
			t.Errorf("a log of %d events ends with %s at position %d, %v", n, last.Type, last.Position, last.Time)
		}
	}
}

func TestTheSeedDecides(t *testing.T) {
	o := loggen.Options{Seed: 1, Events: 500, End: end}
	first, again := loggen.Events(o), loggen.Events(o)
	o.Seed++
	if !reflect.DeepEqual(first, again) || reflect.DeepEqual(first, loggen.Events(o)) {
		t.Error("logs must be equal just when their seeds are")
	}
}
