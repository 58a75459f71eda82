package host

import (
	"maps"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// AlarmSet records when a feature's alarm is due, or that it no longer is.
type AlarmSet struct {
	Name string `json:"name"`
	// At is absent once it has gone off, or is cancelled.
	At time.Time `json:"at,omitzero"`
}

func (AlarmSet) EventType() string { return "alarm.set" }

func (e AlarmSet) Describe() string {
	if e.At.IsZero() {
		return "Ended the alarm " + e.Name + "."
	}
	return "Set the alarm " + e.Name + " for " + e.At.Format(time.RFC3339) + "."
}

// state is a feature's stream, folded. It shows the feature's Evolve the data alone,
// and none of the host's events.
type state struct {
	Of     feature.State        `json:"of,omitempty"`
	Alarms map[string]time.Time `json:"alarms,omitempty"`
}

func (s *state) Evolve(_ events.Event, d events.Data) {
	switch d := d.(type) {
	case coreevent.CommandReceived, coreevent.CommandRefused, coreevent.ActionRequested, coreevent.ActionFinished:
	case AlarmSet:
		if s.Alarms == nil {
			s.Alarms = map[string]time.Time{}
		}
		s.Alarms[d.Name] = d.At
		if d.At.IsZero() {
			delete(s.Alarms, d.Name)
		}
	default:
		if s.Of != nil {
			s.Of.Evolve(d)
		}
	}
}

// StateOf returns f's state as the writer folds it, or nil if it has none.
func StateOf(f feature.Feature) runtime.State {
	return (&instance{Feature: f, state: state{Of: f.State}}).folded()
}

func (in *instance) folded() runtime.State {
	if in.State == nil && in.Alarm == nil {
		return nil
	}
	return &in.state
}

// FeatureState is the inverse of [StateOf]. It returns nil for any other state.
func FeatureState(s runtime.State) feature.State {
	if s, ok := s.(*state); ok {
		return s.Of
	}
	return nil
}

func (in *instance) SetAlarm(name string, at time.Time) {
	if in.Alarm == nil {
		panic("feature " + in.Name + " sets an alarm, and has no Alarm hook")
	}
	if _, set := in.state.Alarms[name]; set || !at.IsZero() {
		in.sh.Record(AlarmSet{name, at.UTC()})
		in.arm(name)
	}
}

func (in *instance) armAlarms() {
	for _, name := range slices.Sorted(maps.Keys(in.state.Alarms)) {
		in.arm(name)
	}
}

// arm gives an alarm its timer. The alarm ends in the turn in which it goes off, so it does so once.
func (in *instance) arm(name string) {
	if cancel := in.alarms[name]; cancel != nil {
		cancel()
		delete(in.alarms, name)
	}
	if at, set := in.state.Alarms[name]; set && in.running {
		in.alarms[name] = in.sh.After(max(0, at.Sub(in.Now())), func() {
			in.SetAlarm(name, time.Time{})
			in.Alarm(in, name)
		})
	}
}
