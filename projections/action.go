package projections

import (
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// An Action is the journal's record of one action, with its whole history.
type Action struct {
	// ID, Stream, By, Correlation and Causation are those of the request.
	ID          string          `json:"id"`
	Room        string          `json:"room,omitempty"`
	Stream      string          `json:"stream"`
	Kind        string          `json:"kind"`
	Target      bc.MemberNumber `json:"target,omitempty"`
	Summary     string          `json:"summary"`
	By          string          `json:"by"`
	Correlation string          `json:"correlation"`
	Causation   string          `json:"causation,omitempty"`

	// Status is the latest; Reason and Evidence go with a final one.
	Status   events.Status    `json:"status"`
	Reason   string           `json:"reason,omitempty"`
	Evidence *events.Evidence `json:"evidence,omitempty"`
	// Packet names what was written, if anything was.
	Packet string `json:"packet,omitempty"`
	// LateEvidence showed the result after the wait had ended.
	LateEvidence *events.Evidence `json:"late_evidence,omitempty"`

	// A stage that the action has not been through is zero.
	Requested   Stage `json:"requested"`
	Dispatched  Stage `json:"dispatched,omitzero"`
	Finished    Stage `json:"finished,omitzero"`
	SightedLate Stage `json:"sighted_late,omitzero"`
}

// A Stage locates the event that recorded one part of an action's history.
type Stage struct {
	Position uint64    `json:"position"`
	Time     time.Time `json:"time"`
}

// latest returns the stage that is last in the log.
func (a Action) latest() Stage {
	latest := a.Requested
	for _, s := range [...]Stage{a.Dispatched, a.Finished, a.SightedLate} {
		if s.Position > latest.Position {
			latest = s
		}
	}
	return latest
}

// asOf returns a without the stages that came after a position.
func (a Action) asOf(position uint64) Action {
	if a.SightedLate.Position > position {
		a.SightedLate, a.LateEvidence = Stage{}, nil
	}
	if a.Finished.Position > position {
		a.Finished, a.Status, a.Reason, a.Evidence = Stage{}, events.Requested, "", nil
		if a.Dispatched.Position != 0 {
			a.Status = events.Dispatched
		}
	}
	if a.Dispatched.Position > position {
		a.Dispatched, a.Packet = (Stage{}), ""
		if a.Finished.Position == 0 {
			a.Status = events.Requested
		}
	}
	return a
}

func (a Action) equal(b Action) bool {
	same := func(x, y *events.Evidence) bool { return x == y || x != nil && y != nil && *x == *y }
	if !same(a.Evidence, b.Evidence) || !same(a.LateEvidence, b.LateEvidence) {
		return false
	}
	a.Evidence, a.LateEvidence = b.Evidence, b.LateEvidence
	return a == b
}

// A change is an event in the life of an action, decoded.
type change struct {
	action string
	event  *events.Event
	data   events.Data
}

var actionTypes = typeSet(coreevent.ActionRequested{}, coreevent.ActionDispatched{}, coreevent.ActionFinished{}, coreevent.ActionSightedLate{})

// changeOf reports false for an event that concerns no action.
func changeOf(e *events.Event) (c change, ok bool, err error) {
	if !actionTypes[e.Type] {
		return c, false, nil
	}
	c = change{action: e.ID, event: e}
	c.data, err = decode(e)
	switch d := c.data.(type) {
	case coreevent.ActionDispatched:
		c.action = d.Action
	case coreevent.ActionFinished:
		c.action = d.Action
	case coreevent.ActionSightedLate:
		c.action = d.Action
	}
	return c, err == nil, err
}

// predates reports whether e can't concern an action that was requested from since
// on. If the clock is set back, an action ends earlier than its request, which is the
// cause of its other events.
func predates(e *events.Event, since time.Time) bool {
	caused, _ := events.IDTime(e.Causation)
	return e.Time.Before(since) && (caused.Before(since) || e.Type == coreevent.ActionRequested{}.EventType())
}

// changesIn picks the events that concern the actions requested from a time on.
func changesIn(batch []events.Event, since time.Time) ([]change, error) {
	var changes []change
	for i := range batch {
		if predates(&batch[i], since) {
			continue
		}
		if c, ok, err := changeOf(&batch[i]); err != nil {
			return nil, err
		} else if ok {
			changes = append(changes, c)
		}
	}
	return changes, nil
}

// evolve is the journal's fold. Each stage is taken once, from its first event,
// so a redelivered event changes nothing. Without its request, a stays zero.
func (a Action) evolve(c change) Action {
	e := c.event
	stage := Stage{Position: e.Position, Time: e.Time.UTC()}
	if a.ID == "" {
		d, ok := c.data.(coreevent.ActionRequested)
		if !ok {
			return a
		}
		return Action{
			ID: e.ID, Room: coreevent.StreamRoom(e.Stream), Stream: e.Stream,
			Kind: d.Kind, Target: d.Target, Summary: d.Summary,
			By: e.By, Correlation: e.Correlation, Causation: e.Causation,
			Status: events.Requested, Requested: stage,
		}
	}
	switch d := c.data.(type) {
	case coreevent.ActionDispatched:
		if a.Dispatched.Position == 0 {
			a.Dispatched, a.Packet = stage, d.Packet
		}
		if a.Status == events.Requested {
			a.Status = events.Dispatched
		}
	case coreevent.ActionFinished:
		if a.Finished.Position == 0 {
			a.Finished, a.Status, a.Reason, a.Evidence = stage, d.Status, d.Reason, d.Evidence
		}
	case coreevent.ActionSightedLate:
		if a.SightedLate.Position == 0 {
			a.SightedLate, a.LateEvidence = stage, &d.Evidence
		}
	}
	return a
}
