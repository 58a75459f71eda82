package feature

import (
	"errors"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// An Action is one attempt to change or ask something in BC. Its packet is
// written at most once, and only after its request is durable.
//
// Prepare and Match run on the connection's goroutine. They may read their
// arguments and values that never change, but not the feature's variables.
type Action struct {
	// Kind, Target and Summary go to the log, so they hold no chat and no secret.
	// Summary completes "Decided to …".
	Kind    string
	Target  bc.MemberNumber
	Summary string
	// Part numbers the actions that carry one message to one member, from 1. Under a sealed [Cause],
	// the log gets only the first, without its Target and Summary.
	Part int

	Class Class
	// ForRoom is set for one member's copy of a message to the room. It keeps its order with those.
	ForRoom bool
	// Notice, if set, is the text that it tells its Target. If an action has told them the
	// same in the last 30 s, nothing is sent, and this one ends already_satisfied. It is not logged.
	Notice string

	// Prepare builds the packet from the newest room, just before the write. On
	// an error nothing is sent: [ErrAlreadySatisfied] ends the action so, and any
	// other as failed, with the reason of a [Refusal].
	Prepare func(*bc.Room) (bc.Request, error)

	// Match judges each observation made after the write, until it returns a
	// status. If it is nil, the action ends dispatched_unconfirmed.
	Match func(bc.Observation) Verdict
	// Timeout bounds that wait, from the write. The default is 5 s.
	Timeout time.Duration
	// Linger is how long Match keeps running after a wait that ended without a verdict. A confirmation
	// in that time is logged, and changes no status.
	Linger time.Duration
	// Exclusive names something that only one action may wait for at a time,
	// such as a response that doesn't say whom it answers. Others queue until
	// this one has its verdict or has lingered.
	Exclusive string
	// Fence is for an Exclusive action that the server itself answers. If no answer has come by the
	// end of Linger, others go on waiting until the server has answered a later question, which shows
	// that this answer will never come.
	Fence bool
}

// A Class is an action's rank in the send queue. No class starves, and within
// one the targets take turns.
type Class int

// The classes, most urgent first.
const (
	Prompt Class = iota // replies and door writes
	Step                // route steps
	Bulk                // anything that can wait
)

// ErrAlreadySatisfied is returned by Prepare if the action's aim holds already.
var ErrAlreadySatisfied = errors.New("already satisfied")

// A Verdict is what an observation proves about an action. The zero Verdict
// proves nothing.
type Verdict struct {
	// Status is the action's final status.
	Status events.Status
	// Reason is a short code, if the status is not a confirmation.
	Reason string
	// Shows says, for the log, what the sync showed.
	Shows string
}

// An Outcome is how an action ended.
type Outcome struct {
	Status events.Status
	// Reason is empty if the action was confirmed.
	Reason string
	// Err is the error from Prepare, if that is what failed.
	Err error
	// Sent reports whether the packet was written.
	Sent bool
	// Sync is the one that decided, if one did, and Waited the time from the write.
	Sync   bc.Sync
	Waited time.Duration
}

// The reasons that the town itself gives an [Outcome].
const (
	Cancelled    = "cancelled"    // by its owner, or by a shutdown
	Disconnected = "disconnected" // the bot lost its link or its room
	TimedOut     = "timed_out"    // no verdict within Timeout
	Expired      = "expired"      // not sent within 30 s
	QueueFull    = "queue_full"   // too many actions wait for the same target
	Restarted    = "restarted"    // the process died, or an actor panicked
	Unsendable   = "unsendable"   // no packet could be built, or it was too large
	TargetLeft   = "target_left"  // the target is not in the room
	Refused      = "refused"      // the server said no
	Unsupported  = "unsupported"  // the packet's contract rules the action out
	NotShown     = "not_shown"    // a read-back lacked the result
)
