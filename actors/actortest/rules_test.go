package actortest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// A witness collects the failures that the rules report.
type witness struct {
	testing.TB
	failures []string
}

func (w *witness) Errorf(format string, args ...any) {
	w.failures = append(w.failures, fmt.Sprintf(format, args...))
}

func TestRulesCatchEachFault(t *testing.T) {
	type deed = func(*rules)
	log := func(id string, d events.Data) deed { return func(r *rules) { r.logged(events.Event{ID: id}, d) } }
	request := func(id string) deed {
		return log(id, coreevent.ActionRequested{Kind: "map.step", Target: 2, Summary: "step #2 from 3,5 to 4,5"})
	}
	dispatch := func(id string) deed { return log("", coreevent.ActionDispatched{Action: id, Epoch: 1, Seq: 5}) }
	observed := func(seq uint64) deed {
		return log("", coreevent.ActionFinished{Action: "a", Status: events.Observed, Evidence: &events.Evidence{Epoch: 1, Seq: seq}})
	}
	reported := func(seq uint64, x int) deed {
		payload := fmt.Appendf(nil, `{"MemberNumber":2,"MapData":{"Pos":{"X":%d,"Y":5}}}`, x)
		return func(r *rules) { r.received(Bot, seq, bc.Packet{Event: "ChatRoomSyncMapData", Payload: payload}) }
	}
	watched := log("", coreevent.ActionDispatched{Action: "a", Epoch: 1, Seq: 5, Writer: 2, Witness: 3})
	packet, err := bc.Encode(bc.Teleport(2, grid.Point{X: 4, Y: 5}))
	if err != nil {
		t.Fatal(err)
	}
	write := func(r *rules) { r.written(Sent{Packet: packet}) }
	burst := func(r *rules) { r.paced(make([]time.Time, 15)) }
	start, stop := log("r", events.RouteStarted{}), log("", events.RouteStopped{Route: "r"})

	for want, deeds := range map[string][]deed{
		"":                           {start, request("a"), write, dispatch("a"), reported(6, 4), observed(6), stop, (*rules).closed},
		"with no request in the log": {write},
		"was written again":          {request("a"), write, write},
		"before its request":         {request("a"), (*rules).restarted, write},
		"more than 14 packets":       {burst},
		"in flight together":         {request("a"), request("b"), dispatch("a"), dispatch("b")},
		"without fresh evidence":     {request("a"), reported(5, 4), dispatch("a"), observed(5)},
		"its witness's evidence":     {request("a"), watched, reported(6, 4), observed(6)},
		"did not report that":        {request("a"), dispatch("a"), reported(6, 3), observed(6)},
		"an action that is not open": {request("a"), dispatch("a"), reported(6, 4), observed(6), observed(6)},
		"a route that is not open":   {start, stop, stop},
		"never got a final status":   {request("a"), (*rules).closed},
		"never got a final event":    {start, (*rules).closed},
	} {
		w := &witness{TB: t}
		r := newRules(w)
		for _, do := range deeds {
			do(&r)
		}
		if caught := slices.ContainsFunc(w.failures, func(f string) bool { return strings.Contains(f, want) }); caught != (want != "") {
			t.Errorf("want the failure %q, got %q", want, w.failures)
		}
	}
}
