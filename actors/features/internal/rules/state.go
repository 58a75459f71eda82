package rules

import (
	"fmt"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// Fired records that a rule applied to a member, which starts their cooldown.
// What it then did are actions of their own, each with its outcome.
type Fired struct {
	Rule   string          `json:"rule"`
	Member bc.MemberNumber `json:"member"`
	At     time.Time       `json:"at"`
}

func (Fired) EventType() string  { return "rule.fired" }
func (e Fired) Describe() string { return fmt.Sprintf("Rule %s fired for %s.", e.Rule, e.Member) }

// state holds the cooldowns, by the key of their rule. One that is running is measured
// by its rule's present cooldown, so it outlasts an edit.
type state struct {
	Cooldowns feature.Cooldowns `json:"cooldowns,omitempty"`
}

func (s *state) Evolve(d events.Data) {
	switch d := d.(type) {
	case feature.Saved:
		def := d.Definition.(rule)
		s.Cooldowns.Set(def.Key, def.Cooldown)
	case feature.Removed:
		s.Cooldowns.Set(d.Key, 0)
	case Fired:
		s.Cooldowns.Start(d.Rule, d.Member, d.At)
	}
}
