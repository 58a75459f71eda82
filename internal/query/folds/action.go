package folds

import (
	"time"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/projections"
)

// latestStage returns the stage that is last in the log.
func latestStage(a projections.Action) projections.Stage {
	latest := a.Requested
	for _, s := range [...]projections.Stage{a.Dispatched, a.Finished, a.SightedLate} {
		if s.Position > latest.Position {
			latest = s
		}
	}
	return latest
}

// asOf returns a without the stages that came after a position.
func asOf(a projections.Action, position uint64) projections.Action {
	if a.SightedLate.Position > position {
		a.SightedLate, a.LateEvidence = projections.Stage{}, nil
	}
	if a.Finished.Position > position {
		a.Finished, a.Status, a.Reason, a.Evidence = projections.Stage{}, events.Requested, "", nil
		if a.Dispatched.Position != 0 {
			a.Status = events.Dispatched
		}
	}
	if a.Dispatched.Position > position {
		a.Dispatched, a.Packet = (projections.Stage{}), ""
		if a.Finished.Position == 0 {
			a.Status = events.Requested
		}
	}
	return a
}

func sameAction(a projections.Action, b projections.Action) bool {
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
func evolve(a projections.Action, c change) projections.Action {
	e := c.event
	stage := projections.Stage{Position: e.Position, Time: e.Time.UTC()}
	if a.ID == "" {
		d, ok := c.data.(coreevent.ActionRequested)
		if !ok {
			return a
		}
		return projections.Action{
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
