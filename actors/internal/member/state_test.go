package member

import (
	"testing"

	"github.com/veratown-bot/veratown/events"
)

func TestAReplacedRouteIsStillKnownToHaveBeenSent(t *testing.T) {
	var s State
	for _, d := range []events.Data{
		events.RouteStarted{Ref: "trip"},
		RouteAttempted{},
		events.RouteStopped{Reason: events.Replaced, Delivery: events.Sent},
		events.RouteStarted{Ref: "order"},
	} {
		s.Evolve(events.Event{}, d)
	}
	if got := s.ending("trip"); got.Ref != "trip" || got.Reason != events.Replaced || got.Delivery != events.Sent {
		t.Errorf("the trip ended %+v", got)
	}
}
