package projections

import (
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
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
