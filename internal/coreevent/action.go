package coreevent

import (
	"fmt"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/phrase"
)

// Statuses returns every status, in the order of the lifecycle.
func Statuses() []events.Status {
	return []events.Status{
		events.Requested, events.Dispatched, events.Acknowledged, events.Observed, events.PersistedObserved, events.PersistenceNotObserved,
		events.TimedOutUnobserved, events.DispatchedUnconfirmed, events.DispatchUnrecorded, events.AlreadySatisfied, events.Failed,
	}
}

// ActionRequested opens an action, which goes by this event's ID. It is durable
// before the packet is queued.
type ActionRequested struct {
	// Kind groups actions of one sort, such as "map.step" or "reply".
	Kind string `json:"kind"`
	// Target is the member whom it concerns, if any.
	Target bc.MemberNumber `json:"target,omitempty"`
	// Summary says what is attempted. It holds no chat text and no secret.
	Summary string `json:"summary"`
	// Awaits is set if the action waits for evidence after the write.
	Awaits bool `json:"awaits,omitempty"`
}

// SealedMessage is the Summary of a message whose reader the log must not name. It has no Target.
const SealedMessage = "send a message whose reader is sealed"

// ActionDispatched records that the action's packet was written.
type ActionDispatched struct {
	Action string `json:"action"`
	// Packet is the name of the client event.
	Packet string `json:"packet"`
	// Epoch numbers the connection, and Seq is the last sync that it had read
	// before the write. Only a later sync of the same epoch is evidence.
	Epoch uint64 `json:"epoch"`
	Seq   uint64 `json:"seq"`
	// Writer is the account that wrote it, if its owner chose one.
	Writer bc.MemberNumber `json:"writer,omitempty"`
	// Witness is another of the town's accounts, if one watches for the effect. Epoch
	// and Seq are then of its connection, and only its syncs are evidence.
	Witness bc.MemberNumber `json:"witness,omitempty"`
}

// ActionFinished records that an action has reached its final status.
type ActionFinished struct {
	Action string        `json:"action"`
	Status events.Status `json:"status"`
	// Reason is a short code for why it was not confirmed, such as "disconnected".
	Reason string `json:"reason,omitempty"`
	// Evidence is the sync that decided the status, if one did.
	Evidence *events.Evidence `json:"evidence,omitempty"`
}

// ActionSightedLate records that BC showed an action's result after its wait
// had ended. The final status stands.
type ActionSightedLate struct {
	Action   string          `json:"action"`
	Evidence events.Evidence `json:"evidence"`
}

func (ActionRequested) EventType() string   { return "action.requested" }
func (ActionDispatched) EventType() string  { return "action.dispatched" }
func (ActionFinished) EventType() string    { return "action.finished" }
func (ActionSightedLate) EventType() string { return "action.sighted_late" }

func (e ActionRequested) Describe() string { return "Decided to " + e.Summary + "." }

func (e ActionDispatched) Describe() string {
	if e.Writer != 0 {
		return fmt.Sprintf("Sent %s as %s.", e.Packet, e.Writer)
	}
	return "Sent " + e.Packet + "."
}

func (e ActionFinished) Describe() string {
	text := "Ended " + string(e.Status)
	if e.Reason != "" {
		text += ": " + phrase.Words(e.Reason)
	}
	if e.Evidence != nil {
		text += "; " + describeEvidence(*e.Evidence)
	}
	return text + "."
}

func (e ActionSightedLate) Describe() string {
	return "After the wait had ended, " + describeEvidence(e.Evidence) + "."
}

func describeEvidence(e events.Evidence) string {
	sync := e.Sync
	if e.Witness != 0 {
		sync += " to the witness " + e.Witness.String()
	}
	if e.Shows == "" {
		return "BC sent " + sync
	}
	return fmt.Sprintf("BC's %s showed %s", sync, e.Shows)
}
