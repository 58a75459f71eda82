package rules

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// An Origin is what a run needs of its trigger.
type Origin struct {
	// Run numbers it in its room. A rule without steps has no run.
	Run int `json:"run,omitempty"`
	// Text is what the member said, sealed. It is kept only if a step uses it.
	Text events.Sealed `json:"text,omitzero"`
	// Chain lists the rules that have set each other off before this one.
	Chain []string `json:"chain,omitempty"`
	// Absent is set if the member was not in the room, as for "depart".
	Absent bool `json:"absent,omitempty"`
}

// Fired records that a rule applied, which starts its cooldown.
// What it then did are commands and actions of their own, each with its outcome.
type Fired struct {
	Rule   string          `json:"rule"`
	Member bc.MemberNumber `json:"member"`
	At     time.Time       `json:"at"`
	// Revision is that of the rule, which the run keeps to through later edits.
	Revision int `json:"revision,omitempty"`
	// Trigger is the name of what set it off, or "while".
	Trigger string `json:"trigger,omitempty"`
	// Else is set if a condition failed, so that only "else" runs, and no cooldown starts.
	Else bool `json:"else,omitempty"`
	// Since is the start of the stay that set it off.
	Since time.Time `json:"since,omitzero"`
	Origin
}

// Queued records a trigger that waits for the member's run of that rule to end.
type Queued struct {
	Rule   string          `json:"rule"`
	Member bc.MemberNumber `json:"member"`
	Origin
}

// A Position is how far a run has come.
type Position struct {
	// Step is the label of the step that has begun, such as "do.2", or "held" once a "while" rule has done its steps.
	Step string `json:"step"`
	// Until is set if that step is a wait.
	Until time.Time `json:"until,omitzero"`
	// For is the member whose turn it is in an "each", and Others are those still to come.
	For    bc.MemberNumber   `json:"for,omitempty"`
	Others []bc.MemberNumber `json:"others,omitempty"`
	// Reason is that of the run's first failure.
	Reason string `json:"reason,omitempty"`
}

// Stepped records that a run begins a step. It comes first, so that no crash can make a step run twice.
type Stepped struct {
	Rule string `json:"rule"`
	Run  int    `json:"run"`
	Position
	// Cause, in a run's first, is what its later steps are logged under after a restart.
	Cause feature.Cause `json:"cause,omitzero"`
}

// Ended records a run's end.
type Ended struct {
	Rule string `json:"rule"`
	Run  int    `json:"run"`
	// Reason is absent if all went well.
	Reason string `json:"reason,omitempty"`
}

// Scheduled records when a rule with "every" or "at" is next due.
type Scheduled struct {
	Rule string    `json:"rule"`
	On   string    `json:"on"`
	At   time.Time `json:"at"`
}

// Suspended records that rules kept setting each other off. Each is then saved as disabled.
type Suspended struct {
	Rules []string `json:"rules"`
}

func (Fired) EventType() string     { return "rule.fired" }
func (Queued) EventType() string    { return "rule.queued" }
func (Stepped) EventType() string   { return "rule.stepped" }
func (Ended) EventType() string     { return "rule.ended" }
func (Scheduled) EventType() string { return "rule.scheduled" }
func (Suspended) EventType() string { return "rule.suspended" }

func (e Fired) Describe() string {
	text := "Rule " + e.Rule
	if e.Revision != 0 {
		text += fmt.Sprintf(", revision %d,", e.Revision)
	}
	text += " fired"
	if e.Trigger != "" {
		text += " on " + e.Trigger
	}
	if e.Member != 0 {
		text += " for " + e.Member.String()
	}
	if e.Else {
		text += ", and a condition failed"
	}
	return text + "."
}

func (e Queued) Describe() string { return fmt.Sprintf("Queued run %d of rule %s.", e.Run, e.Rule) }

func (e Stepped) Describe() string {
	switch {
	case e.Step == held:
		return fmt.Sprintf("Run %d of rule %s waits for its conditions to stop.", e.Run, e.Rule)
	case !e.Until.IsZero():
		return fmt.Sprintf("Run %d of rule %s waits at step %s until %s.", e.Run, e.Rule, e.Step, e.Until.Format(time.RFC3339))
	}
	return fmt.Sprintf("Run %d of rule %s began step %s.", e.Run, e.Rule, e.Step)
}

func (e Ended) Describe() string {
	return fmt.Sprintf("Run %d of rule %s ended: %s.", e.Run, e.Rule, cmp.Or(e.Reason, "done"))
}

func (e Scheduled) Describe() string {
	return fmt.Sprintf("Rule %s is next due at %s.", e.Rule, e.At.Format(time.RFC3339))
}

func (e Suspended) Describe() string {
	return "Suspended these rules, which kept setting each other off: " + strings.Join(e.Rules, ", ") + "."
}
