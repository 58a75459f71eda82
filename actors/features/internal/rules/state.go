package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/world/rule"
)

// maxCooling bounds a room's running cooldowns. Past it, the oldest ends early.
const maxCooling = 5000

// Fired records that a rule applied to a member, which starts their cooldown.
// What it then did are actions of their own, each with its outcome.
type Fired struct {
	Rule   string          `json:"rule"`
	Member bc.MemberNumber `json:"member"`
	At     time.Time       `json:"at"`
}

func (Fired) EventType() string  { return "rule.fired" }
func (e Fired) Describe() string { return fmt.Sprintf("Rule %s fired for %s.", e.Rule, e.Member) }

type state struct {
	rule.Book
	// Cooling holds the firings whose cooldown may still run, oldest first. They
	// are measured by their rule's present cooldown.
	Cooling []Fired `json:"cooling,omitempty"`
}

func (s *state) Evolve(d events.Data) {
	s.Book.Evolve(d)
	switch d := d.(type) {
	case rule.Removed:
		s.Cooling = slices.DeleteFunc(s.Cooling, func(f Fired) bool { return f.Rule == d.Key })
	case Fired:
		s.Cooling = slices.DeleteFunc(append(s.Cooling, d), func(f Fired) bool { return s.left(f, d.At) <= 0 })
		s.Cooling = s.Cooling[max(0, len(s.Cooling)-maxCooling):]
	}
}

func (s *state) left(f Fired, now time.Time) time.Duration {
	return s.Rules[f.Rule].Cooldown.Left(f.At, now)
}

// cooling returns how long a rule will still leave member n alone, if above 0.
func (s *state) cooling(key string, n bc.MemberNumber, now time.Time) time.Duration {
	for _, f := range slices.Backward(s.Cooling) {
		if f.Member == n && f.Rule == key {
			return s.left(f, now)
		}
	}
	return 0
}
