package events

import (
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

// Confirmed reports whether BC showed that the action's aim holds.
func (s Status) Confirmed() bool {
	return s == Acknowledged || s == Observed || s == PersistedObserved || s == AlreadySatisfied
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
