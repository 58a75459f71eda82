package patrols

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/phrase"
)

// A Ref names the patrol that an event is about.
type Ref struct {
	Patrol string `json:"patrol"`
}

// What admins switch. It outlasts a restart.
type (
	// Started records that a patrol runs, from its first waypoint.
	Started struct{ Ref }
	// Paused records that a patrol waits where it is.
	Paused struct{ Ref }
	// Resumed ends a pause.
	Resumed struct{ Ref }
	// Stopped records that a patrol no longer runs. Finished marks the end of a one-way patrol.
	Stopped struct {
		Ref
		Finished bool `json:"finished,omitempty"`
	}
)

// Invalidated records that a patrol can no longer be walked.
type Invalidated struct {
	Ref
	Why string `json:"why"`
	// Words is Why for a reader of any language. Older logs lack it.
	Words feature.Text `json:"words,omitzero"`
}

// Reported records that an admin was told that a patrol can't be walked. It is an admin of the home
// room.
type Reported struct{ Ref }

// Revalidated records that a patrol can be walked again.
type Revalidated struct{ Ref }

// RoomChanged records that a patrol has taken its helper to another room.
type RoomChanged struct {
	Ref
	Helper string `json:"helper"`
	From   string `json:"from"`
	To     string `json:"to"`
	// Exit is empty if the helper went home from a room that no exit leads out of.
	Exit string `json:"exit,omitempty"`
}

// RoomRefused records that the helper did not get into a room.
type RoomRefused struct {
	Ref
	Helper string `json:"helper"`
	To     string `json:"to"`
	Reason string `json:"reason"`
}

// Interrupted records that a member has set an interrupt off. Its cooldown runs from At.
type Interrupted struct {
	Ref
	Place  string          `json:"place"`
	Member bc.MemberNumber `json:"member"`
	At     time.Time       `json:"at"`
}

func (Started) EventType() string     { return "patrol.started" }
func (Paused) EventType() string      { return "patrol.paused" }
func (Resumed) EventType() string     { return "patrol.resumed" }
func (Stopped) EventType() string     { return "patrol.stopped" }
func (Invalidated) EventType() string { return "patrol.invalidated" }
func (Reported) EventType() string    { return "patrol.reported" }
func (Revalidated) EventType() string { return "patrol.revalidated" }
func (RoomChanged) EventType() string { return "patrol.room_changed" }
func (RoomRefused) EventType() string { return "patrol.room_refused" }
func (Interrupted) EventType() string { return "patrol.interrupted" }

func (e Started) Describe() string     { return "Started patrol " + e.Patrol + "." }
func (e Paused) Describe() string      { return "Paused patrol " + e.Patrol + "." }
func (e Resumed) Describe() string     { return "Resumed patrol " + e.Patrol + "." }
func (e Invalidated) Describe() string { return "Patrol " + e.Patrol + " can't be walked. " + e.Why }
func (e Reported) Describe() string {
	return "Told the admins what is wrong with patrol " + e.Patrol + "."
}
func (e Revalidated) Describe() string { return "Patrol " + e.Patrol + " can be walked again." }

func (e Stopped) Describe() string {
	if e.Finished {
		return "Patrol " + e.Patrol + " has reached its end."
	}
	return "Stopped patrol " + e.Patrol + "."
}

func (e RoomChanged) Describe() string {
	return fmt.Sprintf("Patrol %s took %s from room %s to room %s.", e.Patrol, e.Helper, e.From, e.To)
}

func (e RoomRefused) Describe() string {
	return fmt.Sprintf("Patrol %s could not take %s into room %s: %s.", e.Patrol, e.Helper, e.To, phrase.Words(e.Reason))
}

func (e Interrupted) Describe() string {
	return fmt.Sprintf("%s entered %s, which interrupts patrol %s.", e.Member, e.Place, e.Patrol)
}

// state is how each patrol stands. How far one has come is not here: after a restart it plans anew.
type state struct {
	Standings map[string]standing `json:"standings,omitempty"`
	// Cooldowns are the interrupts', each for the whole room, by [cooldownKey].
	Cooldowns feature.Cooldowns `json:"cooldowns,omitempty"`
}

func cooldownKey(patrol, place string) string { return patrol + " " + place }

type standing struct {
	Started bool `json:"started,omitempty"`
	Paused  bool `json:"paused,omitempty"`
	// Fault says why it turned invalid, and is empty while it is valid.
	Fault      string       `json:"fault,omitempty"`
	FaultWords feature.Text `json:"fault_words,omitzero"`
	Reported   bool         `json:"reported,omitempty"`
}

func (s standing) running() bool { return s.Started && !s.Paused }

func (s *state) Evolve(d events.Data) {
	switch d := d.(type) {
	case feature.Saved:
		if p, ok := d.Definition.(Patrol); ok {
			s.setCooldowns(p)
		}
	case feature.Removed:
		if d.Kind == (Patrol{}).Kind() {
			s.setCooldowns(Patrol{Key: d.Key})
			delete(s.Standings, d.Key)
		}
	case Started:
		s.change(d.Ref, func(st *standing) { st.Started, st.Paused = true, false })
	case Paused:
		s.change(d.Ref, func(st *standing) { st.Paused = true })
	case Resumed:
		s.change(d.Ref, func(st *standing) { st.Paused = false })
	case Stopped:
		s.change(d.Ref, func(st *standing) { st.Started, st.Paused = false, false })
	case Invalidated:
		s.change(d.Ref, func(st *standing) { st.Fault, st.FaultWords, st.Reported = d.Why, d.Words, false })
	case Reported:
		s.change(d.Ref, func(st *standing) { st.Reported = true })
	case Revalidated:
		s.change(d.Ref, func(st *standing) { st.Fault, st.FaultWords, st.Reported = "", feature.Text{}, false })
	case Interrupted:
		s.Cooldowns.Start(cooldownKey(d.Patrol, d.Place), 0, d.At)
	}
}

// setCooldowns keeps those of p's interrupts running, and ends those of the ones that it no longer has.
func (s *state) setCooldowns(p Patrol) {
	for key := range s.Cooldowns {
		if place, its := strings.CutPrefix(key, cooldownKey(p.Key, "")); its && !p.interruptsAt(place) {
			s.Cooldowns.Set(key, 0)
		}
	}
	for _, in := range p.Interrupts {
		s.Cooldowns.Set(cooldownKey(p.Key, in.Waypoint().Place()), in.Rest())
	}
}

func (s *state) change(r Ref, f func(*standing)) {
	if s.Standings == nil {
		s.Standings = map[string]standing{}
	}
	st := s.Standings[r.Patrol]
	f(&st)
	s.Standings[r.Patrol] = st
}

func (p Patrol) interruptsAt(place string) bool {
	return slices.ContainsFunc(p.Interrupts, func(in Interrupt) bool { return in.Waypoint().Place() == place })
}
