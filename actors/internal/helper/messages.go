package helper

import (
	"time"

	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// A Kind is a sort of [Work]. It is stored in the log.
type Kind string

// The kinds of work.
const (
	// Go walks to Goal, around members and through the doors that the helper can open.
	Go Kind = "go"
	// Say says Text.
	Say Kind = "say"
	// Dress applies the item set Set to Target, or to the helper if that is 0.
	Dress Kind = "dress"
	// Cross walks to Goal if there is one, changes to the room Into, and appears
	// on Entry if there is one. Into is then where the helper belongs.
	Cross Kind = "room"
)

// Work is one thing for a helper to do. Each [Kind] says which fields it reads.
type Work struct {
	Kind Kind `json:"kind"`
	// Room is the key of the room that the work is meant for. In any other it
	// fails as [WrongRoom]. Empty means wherever the helper is.
	Room string `json:"room,omitempty"`

	// Goal holds the tiles that will do, and Location is their key if they have one.
	Goal     grid.Region `json:"goal,omitzero"`
	Location string      `json:"location,omitempty"`
	// Pace is the time of a step. Zero is a client's own.
	Pace time.Duration `json:"-"`

	// Text is said to the room, or whispered to Target. It is never logged.
	Text   string          `json:"-"`
	Target bc.MemberNumber `json:"target,omitempty"`
	Set    string          `json:"set,omitempty"`

	Into  string      `json:"into,omitempty"`
	Entry *grid.Point `json:"entry,omitempty"`
}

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
	Offline   = "offline"    // the helper is in no room
	WrongRoom = "wrong_room" // it is not in [Work.Room]
	NoRoute   = "no_route"
	DoorShut  = "door_shut" // a door on the way did not open
)

// An Outcome is the end of one piece of work.
type Outcome struct {
	Result Result `json:"result"`
	// Reason is a short code. Detail is a sentence for an admin, and holds no chat.
	Reason string `json:"reason,omitempty"`
	Detail string `json:"detail,omitempty"`
	// Room is the key of the room that the helper is in afterwards, if any. A
	// [Cross] that did not end well may still have changed it.
	Room string `json:"room,omitempty"`
}

// OK reports whether the work was carried through.
func (o Outcome) OK() bool { return o.Result == Done || o.Result == Unconfirmed }

// An Assign gives the helper work that is no task: it is not queued, and does not
// survive a restart. It replaces earlier work of that sort, which ends [Cancelled].
//
// Reply gets exactly one [Outcome], after a panic too. That is [Preempted] if a task
// is under way or waiting, or as soon as one is queued, and [Failed] with [Offline]
// if the helper is in no room, unless it is a [Cross] without a Goal. Wait for
// [Status.Free] before assigning again.
type Assign struct {
	Work Work
	// Ref names it for a [CallOff].
	Ref   string
	Reply runtime.Reply
}

// A CallOff ends the assigned work called Ref, or any if Ref is empty. It never
// touches a task. A room change that has begun runs to its end.
type CallOff struct{ Ref string }

// A Watch is answered with the helper's [Status] as soon as its Version is not
// Seen, so at once for 0. Send it again with each answer to hear of every later
// change. It survives a panic of the helper's actor.
type Watch struct {
	// Who names the watcher. A Watch replaces an unanswered one of the same name.
	Who   string
	Seen  uint64
	Reply runtime.Reply
}

// A Status is how a helper stands.
type Status struct {
	// Version is above 0, and changes whenever another field does.
	Version uint64
	// Member is the helper's number, or 0 until it has first been in a room.
	Member bc.MemberNumber
	// Room is the key of the room that it is in. It is empty while it has no link,
	// and between two rooms. Belongs is the room that it returns to.
	Room, Belongs string
	// Tasks counts the tasks that are under way or waiting.
	Tasks int
}

// Free reports whether the helper would take an [Assign].
func (s Status) Free() bool { return s.Room != "" && s.Tasks == 0 }
