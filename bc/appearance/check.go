package appearance

import (
	"errors"

	"github.com/veratown-bot/veratown/internal/phrase"
)

// A Status says whether a change may go ahead. Only [Satisfied] does.
type Status string

// The statuses.
const (
	Satisfied   Status = "satisfied"
	Unsatisfied Status = "unsatisfied" // a rule forbids it
	Unknown     Status = "unknown"     // the syncs don't say enough
	Unsupported Status = "unsupported" // the facts don't say enough
)

// A Reason is a stable code for why a change can't go ahead.
type Reason string

// The reasons.
const (
	ReasonInvalid    Reason = "invalid_change"
	ReasonNoAsset    Reason = "unknown_asset"
	ReasonAbsent     Reason = "target_absent"
	ReasonNoOutfit   Reason = "outfit_unknown"
	ReasonPermission Reason = "no_permission"

	// No caller tells these apart.
	reasonScripted     Reason = "scripted_asset"
	reasonBlocked      Reason = "item_blocked"
	reasonLimited      Reason = "item_limited"
	reasonBody         Reason = "body_protected"
	reasonCosplay      Reason = "cosplay_protected"
	reasonRequired     Reason = "group_required"
	reasonRelationship Reason = "relationship_required"
	reasonDisabled     Reason = "asset_disabled"
	reasonCovered      Reason = "slot_covered"
	reasonCategory     Reason = "category_blocked"
	reasonLocked       Reason = "item_locked"
	reasonNotLockable  Reason = "not_lockable"
	reasonNotWorn      Reason = "not_worn"
	reasonOccupied     Reason = "slot_occupied"
	reasonPrerequisite Reason = "prerequisite"
)

// A Check is the verdict on a change.
type Check struct {
	Status Status `json:"status"`
	Reason Reason `json:"reason,omitempty"`
	// Detail is a clause for people, without a capital or a full stop. It never
	// holds a secret.
	Detail string `json:"detail,omitempty"`

	why error
}

// OK reports whether the change may go ahead.
func (c Check) OK() bool { return c.Status == Satisfied }

// String returns the detail, or the status if there is none.
func (c Check) String() string {
	if c.Detail == "" {
		return string(c.Status)
	}
	return c.Detail
}

var pass = Check{Status: Satisfied}

// NewCheck returns a verdict whose detail a member can be told in their language.
func NewCheck(s Status, r Reason, format string, args ...any) Check {
	why := phrase.Errorf(format, args...)
	return Check{s, r, why.Error(), why}
}

// Why returns the detail as an argument for a text, which translates it.
func (c Check) Why() error {
	if c.why == nil {
		return errors.New(c.String())
	}
	return c.why
}

func refuse(r Reason, format string, args ...any) Check {
	return NewCheck(Unsatisfied, r, format, args...)
}

func unknown(r Reason, format string, args ...any) Check {
	return NewCheck(Unknown, r, format, args...)
}

func unsupported(r Reason, format string, args ...any) Check {
	return NewCheck(Unsupported, r, format, args...)
}

// all passes if every check does. A definite refusal outranks a doubt.
func all(checks ...Check) Check {
	verdict := pass
	for _, c := range checks {
		if c.Status == Unsatisfied {
			return c
		}
		if verdict.OK() {
			verdict = c
		}
	}
	return verdict
}
