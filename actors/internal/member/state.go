package member

import (
	"cmp"

	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/moves"
)

// State is a member's stream, folded.
type State struct {
	Generation uint64               `json:"generation,omitempty"`
	Route      *Route               `json:"route,omitempty"`
	Last       *events.RouteStopped `json:"last,omitempty"`
	// Followed is what the log shows of the latest route with a Ref.
	Followed Ending `json:"followed,omitzero"`
	// Earlier holds the same of a few before it, newest first: a route may be
	// replaced, and the bot crash, before its feature has heard how it ended.
	Earlier []Ending `json:"earlier,omitempty"`
	// Origin is where the latest route began.
	Origin *Origin `json:"origin,omitempty"`
}

// An Origin is the tile that a route left, and how it did.
type Origin struct {
	At   grid.Point       `json:"at"`
	Mode events.RouteMode `json:"mode"`
}

// A Route is one that has started and not stopped.
type Route struct {
	events.RouteStarted
	// Room is the key of its room.
	Room string `json:"room,omitempty"`
	// Cause stamps the route's events. Its Causation is the route's ID.
	Cause runtime.Cause `json:"cause"`
	// At is the last confirmed tile, Steps how many were confirmed, and Tiles
	// those that are left.
	At    grid.Point   `json:"at"`
	Steps int          `json:"steps"`
	Tiles []grid.Point `json:"tiles"`
	// Seen is set while At is only where one of our accounts has sent itself, with no
	// witness. It is then the last confirmed tile.
	Seen *grid.Point `json:"seen,omitempty"`
}

func (r *Route) lastSeen() grid.Point { return *cmp.Or(r.Seen, &r.At) }

// ID returns the ID of the route's first event.
func (r *Route) ID() string { return r.Cause.Causation }

func (r *Route) stopped(reason events.StopReason, at grid.Point) events.RouteStopped {
	return events.RouteStopped{Route: r.ID(), Member: r.Member, Reason: reason, Steps: r.Steps, At: at, Goal: r.Goal}
}

// Evolve implements [runtime.State].
func (s *State) Evolve(e events.Event, d events.Data) {
	switch d := d.(type) {
	case events.RouteStarted:
		s.Route = &Route{RouteStarted: d, Room: coreevent.StreamRoom(e.Stream), Cause: runtime.CausedBy(e), At: d.From}
		s.Origin = &Origin{At: d.From, Mode: d.Mode}
		if d.Ref != "" {
			if s.Followed.Ref != "" {
				s.Earlier = append([]Ending{s.Followed}, s.Earlier[:min(len(s.Earlier), keptEndings-1)]...)
			}
			s.Followed = Ending{Ref: d.Ref, Delivery: events.Unsent}
		}
	case RouteAttempted:
		s.Followed.Delivery = ""
	case coreevent.RouteChanged:
		s.Generation, s.Route.Tiles = d.Generation, d.Tiles
		if len(d.Tiles) > 0 {
			s.Route.Goal = d.Tiles[len(d.Tiles)-1]
		}
	case coreevent.RouteStepped:
		if d.Unseen && s.Route.Seen == nil {
			s.Route.Seen = new(s.Route.At)
		}
		s.Route.At, s.Route.Tiles = d.At, s.Route.Tiles[1:]
		if !d.Unseen {
			s.Route.Steps, s.Route.Seen = s.Route.Steps+1, nil
		}
		if s.following() {
			s.Followed.Delivery = events.Sent
		}
	case events.RouteStopped:
		if s.following() {
			s.Followed.Reason, s.Followed.Delivery = d.Reason, cmp.Or(d.Delivery, s.Followed.Delivery)
			s.Followed.Stopped = d
		}
		s.Route, s.Last = nil, &d
	}
}

// keptEndings bounds [State.Earlier].
const keptEndings = 4

// ending returns what the log shows of the order called ref.
func (s *State) ending(ref string) Ending {
	for _, end := range append([]Ending{s.Followed}, s.Earlier...) {
		if end.Ref == ref {
			return end
		}
	}
	return Ending{Ref: ref, Delivery: events.Unsent}
}

func (s *State) following() bool { return s.Route != nil && s.Route.Ref != "" }

// Unfinished ends a route whose actor has died. A route is never resumed.
func (s *State) Unfinished(finish func(string, runtime.Cause, events.Data)) {
	r := s.Route
	if r == nil {
		return
	}
	end := r.stopped(events.Restarted, r.lastSeen())
	finish("", r.Cause, end)
	if to := r.notified(); len(to) > 0 {
		last := report{end: end, route: *r, mayStillLand: true, crashed: true}
		finish(noticeStream(r.Room), r.Cause, moves.Notice(r.ID(), to, last.text()))
	}
}
