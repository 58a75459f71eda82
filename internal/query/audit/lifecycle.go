package audit

import (
	"slices"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// work holds the actions and routes that are open. What has ended is forgotten,
// so a second ending looks like the ending of something that never began.
type work struct {
	Actions map[string]action `json:"actions"` // by ID
	Routes  map[string]route  `json:"routes"`  // by stream

	flying map[walker]uint64 // the position of each dispatched step's request
	swept  bool              // nothing is left of earlier runs
}

type action struct {
	Position uint64 `json:"position"`
	Stream   string `json:"stream"`
	// Moves is the member whom it moves, if it is a step.
	Moves      bc.MemberNumber `json:"moves,omitempty"`
	Dispatched bool            `json:"dispatched,omitempty"`
	Epoch      uint64          `json:"epoch,omitempty"`
	Seq        uint64          `json:"seq,omitempty"`
	// Witness is the account whose Epoch and Seq those are, if not the writer.
	Witness bc.MemberNumber `json:"witness,omitempty"`
}

type route struct {
	Position uint64 `json:"position"`
	ID       string `json:"id"`
	// Confirmed counts the steps that BC showed, and Steps those that it recorded.
	Confirmed int `json:"confirmed"`
	Steps     int `json:"steps"`
	// Self is set if its member moves itself. Unseen then counts the steps that were
	// sent with no witness, and that it has yet to record.
	Self   bool `json:"self,omitempty"`
	Unseen int  `json:"unseen,omitempty"`
	// Blind is set while its latest step is one of those.
	Blind bool `json:"blind,omitempty"`
	// Follows is set if it has a leader, and so completes by time and not by arriving.
	Follows bool `json:"follows,omitempty"`
}

type walker struct {
	room   string
	member bc.MemberNumber
}

func (a action) walker() walker { return walker{coreevent.StreamRoom(a.Stream), a.Moves} }

func isStep(d coreevent.ActionRequested) bool {
	return d.Kind == "map.step" || d.Kind == "map.teleport"
}

func (w *work) index() {
	w.Actions, w.Routes, w.flying = made(w.Actions), made(w.Routes), map[walker]uint64{}
	for _, a := range w.Actions {
		if a.Moves != 0 && a.Dispatched {
			w.flying[a.walker()] = a.Position
		}
	}
}

// noneBefore finds the oldest action or route that began before a position.
func (w *work) noneBefore(position uint64, when string) *Fault {
	what := ""
	for _, a := range w.Actions {
		if a.Position < position {
			what, position = "action", a.Position
		}
	}
	for _, r := range w.Routes {
		if r.Position < position {
			what, position = "route", r.Position
		}
	}
	if what == "" {
		return nil
	}
	return broken(Lifecycle, "the %s that began at position %d is still open after %s", what, position, when)
}

// sweep checks that a run closes what it found open before it does any work.
func (w *work) sweep(started uint64) *Fault {
	if w.swept {
		return nil
	}
	w.swept = true
	return w.noneBefore(started, "a new start")
}

func (w *work) evolve(e *events.Event, d events.Data, started uint64) *Fault {
	var f *Fault
	switch d := d.(type) {
	case coreevent.ActionRequested:
		f = w.request(e, d)
	case coreevent.ActionDispatched:
		f = w.dispatch(e, d)
	case coreevent.ActionFinished:
		return w.finish(e, d)
	case coreevent.ActionSightedLate:
		if _, open := w.Actions[d.Action]; open {
			f = broken(Lifecycle, "action %s is sighted late before it has ended", d.Action)
		}
	case events.RouteStarted:
		if r, open := w.Routes[e.Stream]; open {
			return broken(Lifecycle, "a route begins while the one from position %d is open", r.Position)
		}
		w.Routes[e.Stream] = route{Position: e.Position, ID: e.ID, Self: d.Self, Follows: d.Leader != 0}
	case coreevent.RouteChanged:
		_, f = w.route(e, d.Route)
	case coreevent.RouteObstructed:
		_, f = w.route(e, d.Route)
	case coreevent.RouteStepped:
		f = w.step(e, d)
	case events.RouteStopped:
		return w.stop(e, d)
	default:
		return nil
	}
	if f != nil {
		return f
	}
	return w.sweep(started)
}

func (w *work) request(e *events.Event, d coreevent.ActionRequested) *Fault {
	if _, open := w.Actions[e.ID]; open {
		return broken(Lifecycle, "action %s is requested twice", e.ID)
	}
	a := action{Position: e.Position, Stream: e.Stream}
	if isStep(d) {
		a.Moves = d.Target
	}
	w.Actions[e.ID] = a
	return nil
}

func (w *work) action(e *events.Event, id string) (action, *Fault) {
	a, open := w.Actions[id]
	if !open || a.Stream != e.Stream {
		return a, broken(Lifecycle, "%s names action %s, which has ended or was never requested in %s", e.Type, id, e.Stream)
	}
	return a, nil
}

func (w *work) dispatch(e *events.Event, d coreevent.ActionDispatched) *Fault {
	a, f := w.action(e, d.Action)
	if f != nil {
		return f
	}
	if a.Dispatched {
		return broken(Lifecycle, "action %s is sent twice", d.Action)
	}
	if d.Witness != 0 && d.Witness == d.Writer {
		return broken(Lifecycle, "action %s has its own writer, %s, as its witness", d.Action, d.Writer)
	}
	if a.Moves != 0 {
		if other, flying := w.flying[a.walker()]; flying {
			return broken(Lifecycle, "a step of %s is sent while the one from position %d is in flight", a.Moves, other)
		}
		w.flying[a.walker()] = a.Position
	}
	a.Dispatched, a.Epoch, a.Seq, a.Witness = true, d.Epoch, d.Seq, d.Witness
	w.Actions[d.Action] = a
	return nil
}

var finalStatuses = coreevent.Statuses()[2:]

func (w *work) finish(e *events.Event, d coreevent.ActionFinished) *Fault {
	a, f := w.action(e, d.Action)
	fresh := a.Dispatched && d.Evidence != nil && d.Evidence.Witness == a.Witness && d.Evidence.Epoch == a.Epoch && d.Evidence.Seq > a.Seq
	switch {
	case f != nil:
		return f
	case !slices.Contains(finalStatuses, d.Status):
		return broken(Lifecycle, "action %s ends %q, which is no final status", d.Action, d.Status)
	case !a.Dispatched && d.Status != events.Failed && d.Status != events.AlreadySatisfied && d.Status != events.DispatchUnrecorded:
		return broken(Lifecycle, "action %s ends %s, but was never sent", d.Action, d.Status)
	case a.Dispatched && d.Status == events.DispatchUnrecorded:
		return broken(Lifecycle, "action %s ends %s, but its sending is recorded", d.Action, d.Status)
	case a.Dispatched && d.Status.Confirmed() && !fresh:
		return broken(Lifecycle, "action %s ends %s without a sync that came after it was sent", d.Action, d.Status)
	case a.Moves != 0 && w.Routes[e.Stream].Self && a.Dispatched && d.Status.Confirmed() && a.Witness == 0:
		return broken(Lifecycle, "action %s ends %s, but %s moved itself with no witness", d.Action, d.Status, a.Moves)
	}
	delete(w.Actions, d.Action)
	if a.Moves == 0 || !a.Dispatched {
		return nil
	}
	delete(w.flying, a.walker())
	if r, open := w.Routes[e.Stream]; open && d.Status.Confirmed() {
		r.Confirmed++
		w.Routes[e.Stream] = r
	} else if r.Self && d.Status == events.DispatchedUnconfirmed {
		r.Unseen++
		w.Routes[e.Stream] = r
	}
	return nil
}

func (w *work) route(e *events.Event, id string) (route, *Fault) {
	r, open := w.Routes[e.Stream]
	if !open || r.ID != id {
		return r, broken(Lifecycle, "%s names route %s, which has ended or never began in %s", e.Type, id, e.Stream)
	}
	return r, nil
}

func (w *work) step(e *events.Event, d coreevent.RouteStepped) *Fault {
	r, f := w.route(e, d.Route)
	if f != nil {
		return f
	}
	r.Blind = d.Unseen
	if d.Unseen {
		if r.Unseen--; r.Unseen < 0 {
			return broken(Lifecycle, "route %s takes %s as reached, but its member sent no such step", d.Route, d.At)
		}
	} else if r.Steps++; r.Steps > r.Confirmed {
		return broken(Lifecycle, "route %s reaches %s with no step that BC confirmed", d.Route, d.At)
	}
	w.Routes[e.Stream] = r
	return nil
}

func (w *work) stop(e *events.Event, d events.RouteStopped) *Fault {
	r, f := w.route(e, d.Route)
	if f == nil && d.Steps != r.Steps {
		f = broken(Lifecycle, "route %s ends after %d steps, but the log has %d", d.Route, d.Steps, r.Steps)
	}
	if f == nil && r.Blind && d.Reason == events.Completed && !r.Follows {
		f = broken(Lifecycle, "route %s ends completed, but nobody saw its last step", d.Route)
	}
	delete(w.Routes, e.Stream)
	return f
}
