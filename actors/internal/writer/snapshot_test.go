package writer

import (
	"encoding/json"
	"log/slog"
	"testing"

	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// tally holds its fields behind an interface, as a feature's state does.
type tally struct{ Of interface{ add() } }

func (s *tally) Evolve(events.Event, events.Data) { s.Of.add() }

type (
	counted struct{ N int }
	widened struct{ N, Twice int }
	retyped struct{ N []bool }
)

func (s *counted) add() { s.N++ }
func (s *widened) add() { s.N++; s.Twice += 2 }
func (s *retyped) add() { s.N = append(s.N, true) }

func TestSnapshotOfAChangedFeatureIsIgnored(t *testing.T) {
	const name = "feature/plaza/tally"
	catalog, err := events.NewCatalog(coreevent.Types()...)
	if err != nil {
		t.Fatal(err)
	}
	schemaOf := func(state func() *tally) Schema {
		return Schema{Catalog: catalog, NewState: func(stream string) runtime.State {
			if stream != name {
				return nil
			}
			return state()
		}}
	}
	first := schemaOf(func() *tally { return &tally{&counted{}} })
	log, env := memlog.New(), runtime.NewEnv(t.Context(), slog.New(slog.DiscardHandler))
	s, err := Recover(t.Context(), env, Config{Log: log, Schema: first, OnCommit: func() {}}, coreevent.TownClaimed{})
	if err != nil {
		t.Fatal(err)
	}
	s.accept(runtime.Append{Events: []events.Event{env.NewEvent(name, runtime.Cause{}, coreevent.TownReleased{})}})
	s.flush(t.Context())
	s.snapshot(t.Context())
	if b, err := newestSnapshot(t.Context(), log, first, events.Head{}); b == nil {
		t.Fatalf("the snapshot of an unchanged feature was not used: %v", err)
	}

	for want, state := range map[string]func() *tally{
		`{"Of":{"N":1,"Twice":2}}`: func() *tally { return &tally{&widened{}} },
		`{"Of":{"N":[true]}}`:      func() *tally { return &tally{&retyped{}} },
	} {
		states, err := States(t.Context(), log, schemaOf(state))
		if got, _ := json.Marshal(states[name]); string(got) != want || err != nil {
			t.Errorf("the state is %s, want %s; error: %v", got, want, err)
		}
	}
}
