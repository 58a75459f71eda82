package events

import (
	"fmt"

	"github.com/veratown-bot/veratown/bc"
)

// A Status is a stage in the life of an action: Requested, Dispatched if its
// packet was written, then exactly one final status.
type Status string

// The statuses of an action. All but the first two are final.
const (
	Requested  Status = "requested"  // durable, not yet written
	Dispatched Status = "dispatched" // written to the socket

	Acknowledged           Status = "acknowledged"             // BC answered the request itself
	Observed               Status = "observed"                 // a fresh sync showed the result
	PersistedObserved      Status = "persisted_observed"       // a read-back showed the result
	PersistenceNotObserved Status = "persistence_not_observed" // a read-back did not show it
	TimedOutUnobserved     Status = "timed_out_unobserved"     // the wait ended without evidence; it may still take effect
	DispatchedUnconfirmed  Status = "dispatched_unconfirmed"   // written, and BC gives no evidence for it
	DispatchUnrecorded     Status = "dispatch_unrecorded"      // a crash hid whether it was written
	AlreadySatisfied       Status = "already_satisfied"        // nothing needed sending
	Failed                 Status = "failed"                   // not sent, refused, or contradicted by a sync
)

// Statuses returns every status, in the order of the lifecycle.
func Statuses() []Status {
	return []Status{
		Requested, Dispatched, Acknowledged, Observed, PersistedObserved, PersistenceNotObserved,
		TimedOutUnobserved, DispatchedUnconfirmed, DispatchUnrecorded, AlreadySatisfied, Failed,
	}
}

// Confirmed reports whether BC showed that the action's aim holds.
func (s Status) Confirmed() bool {
	return s == Acknowledged || s == Observed || s == PersistedObserved || s == AlreadySatisfied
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

// ActionFinished gives an action its one final status.
type ActionFinished struct {
	Action string `json:"action"`
	Status Status `json:"status"`
	// Reason is a short code for why it was not confirmed, such as "disconnected".
	Reason string `json:"reason,omitempty"`
	// Evidence is the sync that decided the status, if one did.
	Evidence *Evidence `json:"evidence,omitempty"`
}

// Evidence names a sync and what it showed.
type Evidence struct {
	Sync  string `json:"sync"`
	Epoch uint64 `json:"epoch"`
	Seq   uint64 `json:"seq"`
	Shows string `json:"shows,omitempty"`
	// Witness is the account that read the sync, unless that is the one that wrote.
	Witness bc.MemberNumber `json:"witness,omitempty"`
}

// ActionSightedLate records that BC showed an action's result after its wait
// had ended. The final status stands.
type ActionSightedLate struct {
	Action   string   `json:"action"`
	Evidence Evidence `json:"evidence"`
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
		text += ": " + words(e.Reason)
	}
	if e.Evidence != nil {
		text += "; " + e.Evidence.describe()
	}
	return text + "."
}

func (e ActionSightedLate) Describe() string {
	return "After the wait had ended, " + e.Evidence.describe() + "."
}

func (e Evidence) describe() string {
	sync := e.Sync
	if e.Witness != 0 {
		sync += " to the witness " + e.Witness.String()
	}
	if e.Shows == "" {
		return "BC sent " + sync
	}
	return fmt.Sprintf("BC's %s showed %s", sync, e.Shows)
}
