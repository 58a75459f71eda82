package helper

import (
	"cmp"
	"errors"

	"github.com/veratown-bot/veratown/actors/feature"
)

// A Result is how work ended. It is stored in the log.
type Result string

// The results. Only Done and Unconfirmed say that the work was carried through.
const (
	Done        Result = "done"        // a sync has shown it
	Unconfirmed Result = "unconfirmed" // it was sent, and BC confirms nothing
	Failed      Result = "failed"      // Reason says why
	Cancelled   Result = "cancelled"   // it was called off, or replaced
	Preempted   Result = "preempted"   // a task has the helper; never the end of a task
	Interrupted Result = "interrupted" // by a restart; any part of it may have happened
	Expired     Result = "expired"     // a task that waited too long, and never began
)

// Reasons of a failure, besides those of a route, an action or a room change.
const (
	offline   = "offline"    // the helper is in no room
	wrongRoom = "wrong_room" // it is not in the room that the work is meant for
	doorShut  = "door_shut"  // a door on the way did not open
)

// An Outcome is the end of one piece of work.
type Outcome struct {
	Result Result `json:"result"`
	// Reason is a short code. Detail is a sentence for an admin, and holds no chat.
	Reason string `json:"reason,omitempty"`
	Detail string `json:"detail,omitempty"`
	// Words is Detail for a reader of any language. Detail is made from it, but older logs have only that.
	Words feature.Text `json:"words,omitzero"`
	// Room is the key of the room that the helper is in afterwards, if any. A
	// change of room that did not end well may still have changed it.
	Room string `json:"room,omitempty"`
}

// of returns work with this outcome, as features see it.
func (o Outcome) of(work feature.Work) feature.Task {
	return feature.Task{Work: work, Result: string(o.Result), Reason: o.Reason, Detail: cmp.Or(o.Detail, o.Words.String()), Words: o.Words, Room: o.Room}
}

func failure(err error) Outcome {
	if r, ok := errors.AsType[*feature.Refusal](err); ok {
		return Outcome{Result: Failed, Reason: r.Reason, Words: feature.Textf("%s", r)}
	}
	return Outcome{Result: Failed, Reason: "error", Words: feature.Textf("%s", err)}
}
