// Package crashtest plays a scenario again and again, with a crash at each place
// at which its log can end, and audits what the restart makes of it.
package crashtest

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/internal/query/audit"
)

// settling is the time that a restarted town gets to close what was left open.
const settling = 10 * time.Second

// A Scenario is something that a town does with credits. A turn's events are
// atomic, so a crash at every event is a crash before and after every turn.
type Scenario struct {
	// Options may not set Log.
	Options actortest.Options
	// Setup sets the scene, with no crash.
	Setup func(*actortest.Town)
	// Play is cut short by the crash. A dead town ignores its inputs, so Play may
	// run on to its end, but must not wait for an answer.
	Play func(*actortest.Town)
	// Check makes the scenario's own assertions, after the restart. The last run
	// is one that Play finished, with crashed false.
	Check func(t *testing.T, tn *actortest.Town, crashed bool)
}

// Run plays s with a crash before, and then after, each of its commits in turn.
// After every restart, each reservation must have been settled or refunded
// exactly once, nothing may stay reserved, and the log must pass verification.
func Run(t *testing.T, s Scenario) {
	t.Helper()
	for n, crashed := 1, true; crashed && !t.Failed(); n++ {
		t.Run(fmt.Sprintf("before commit %d", n), func(t *testing.T) {
			crashed = s.run(t, func(tn *actortest.Town) { tn.CrashBefore(n) })
		})
		if crashed {
			t.Run(fmt.Sprintf("after commit %d", n), func(t *testing.T) {
				s.run(t, func(tn *actortest.Town) { tn.CrashAfter(n) })
			})
		} else if n == 1 {
			t.Error("the scenario commits nothing")
		}
	}
}

func (s Scenario) run(t *testing.T, arm func(*actortest.Town)) (crashed bool) {
	log := memlog.New()
	s.Options.Log = log
	tn := actortest.New(t, s.Options)
	s.Setup(tn)
	arm(tn)
	s.Play(tn)
	tn.CrashAfter(0)
	if crashed = !tn.Running(); crashed {
		tn.Start()
		tn.Wait(settling)
	}
	checkReservations(t, actortest.Recorded[events.CreditsMoved](tn))
	Verify(t, log, s.Options.Features...)
	s.Check(t, tn, crashed)
	return crashed
}

// Verify fails the test unless the log of a town with these extra features passes an audit.
func Verify(t *testing.T, log events.Log, extra ...func() feature.Feature) {
	t.Helper()
	catalog, err := events.NewCatalog(actors.EventTypes(extra...)...)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := audit.Verify(context.WithoutCancel(t.Context()), log, catalog, audit.Options{}); err != nil {
		t.Errorf("verify: %v", err)
	}
}

func checkReservations(t *testing.T, moves []events.CreditsMoved) {
	t.Helper()
	open := map[string]int64{}
	for _, m := range moves {
		name := m.Owner + " " + m.Reservation
		switch m.Kind {
		case events.Reserve:
			open[name] += m.Amount
		case events.Settle, events.Refund:
			if held, ok := open[name]; !ok || held != m.Amount {
				t.Errorf("%s of %d for %s, which holds %d", m.Kind, m.Amount, name, held)
			}
			delete(open, name)
		}
	}
	for name, held := range open {
		t.Errorf("%d stay reserved for %s", held, name)
	}
}
