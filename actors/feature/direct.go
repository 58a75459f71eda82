package feature

import (
	"encoding/json"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// A Director is the part of a [Context] that gives work to the town's helpers, which are
// further accounts that go from room to room. A helper is named by its key.
type Director interface {
	// Helpers says how each one is, in the configuration's order.
	Helpers() []Helper
	// QueueTask adds a task to a helper's queue, and calls then once that is durable. A member
	// must be an admin of the room where it will be done, and is whispered how it ends. For a
	// rule, then is called only once the task has ended.
	QueueTask(helper string, by Caller, work Work, then func(Task, error))
	// CancelTasks cancels the task with that number, or with 0 all that the caller may
	// cancel, and hands then their numbers.
	CancelTasks(helper string, by Caller, number int, then func([]int, error))
	// Assign has a helper do work now, in place of any assigned before, and calls then once it
	// has ended. It is not queued, gives way to every task, and does not outlast a restart.
	Assign(helper string, work Work, then func(Task))
	// CallOff ends the work that this feature has assigned to a helper.
	CallOff(helper string)

	// Sites returns the town's rooms, in the configuration's order.
	Sites() []Site
	// Reaches reports whether the helper with that number could walk to goal in a room with a
	// map, if no member were in the way and every keypad door were locked until it opens it.
	Reaches(in Site, helper bc.MemberNumber, from grid.Point, goal grid.Region) bool
	// RunIn is [Context.Run] in the room with that key.
	RunIn(room, command string, args map[string]any, then func(result json.RawMessage, err error))
}

// A Site is one of the town's rooms, at one moment.
type Site struct {
	Key, Name string
	// Room is nil while the room's bot is not in it.
	Room        *bc.Room
	Definitions Definitions
	// Enabled reports whether the feature that asked is on there.
	Enabled bool
}

// A Helper is how one of the town's helpers is. Its slices are shared, so never change them.
type Helper struct {
	Key string `json:"key"`
	// Member is 0 until it has first logged in.
	Member    bc.MemberNumber `json:"member,omitempty"`
	Connected bool            `json:"connected"`
	// Room is the key of the room that it is in, or "". Belongs is that of the room that it
	// returns to, and Home the one that the configuration names.
	Room    string `json:"room,omitempty"`
	Belongs string `json:"belongs"`
	Home    string `json:"home"`
	// At is where it stands in Room, if that is known.
	At *grid.Point `json:"at,omitempty"`
	// Tasks is its queue, and Ended holds its last tasks, oldest first.
	Tasks []Task `json:"tasks,omitempty"`
	Ended []Task `json:"ended,omitempty"`
	// Assigned is the work under way, if that is no task.
	Assigned *Work `json:"assigned,omitempty"`
}

// A WorkKind is a sort of [Work].
type WorkKind string

// The kinds of work.
const (
	// GoWork walks to Goal, around members and through the doors that the helper can open.
	GoWork WorkKind = "go"
	// SayWork says Text.
	SayWork WorkKind = "say"
	// DressWork applies the item set Set to Target, or to the helper if that is 0.
	DressWork WorkKind = "dress"
	// RoomWork walks to Goal if there is one, changes to the room Into, and appears
	// on Entry if there is one. Into is then where the helper belongs.
	RoomWork WorkKind = "room"
)

// Work is one thing for a helper to do. Each [WorkKind] says which fields it reads.
type Work struct {
	Kind WorkKind `json:"kind"`
	// Room is the key of the room that the work is meant for. In any other it
	// fails as "wrong_room". Empty means wherever the helper is.
	Room string `json:"room,omitempty"`

	// Goal holds the tiles that will do. Without it, they are those of the location with the key Location.
	Goal     grid.Region `json:"goal,omitzero"`
	Location string      `json:"location,omitempty"`
	// Pace is the time of a step of assigned work. Zero is a client's own.
	Pace time.Duration `json:"-"`

	// Text is said to the room, or whispered to Target. It is never logged in the clear.
	Text   string          `json:"-"`
	Target bc.MemberNumber `json:"target,omitempty"`
	Set    string          `json:"set,omitempty"`

	Into  string      `json:"into,omitempty"`
	Entry *grid.Point `json:"entry,omitempty"`
}

// Summary says what w is, without its text.
func (w Work) Summary() Text {
	switch {
	case w.Kind == GoWork:
		return Textf("go to %s", w.destination())
	case w.Kind == SayWork && w.Target != 0:
		return Textf("whisper to %s", w.Target)
	case w.Kind == SayWork:
		return Textf("say something")
	case w.Kind == DressWork && w.Target != 0:
		return Textf("apply item set %s to %s", w.Set, w.Target)
	case w.Kind == DressWork:
		return Textf("wear item set %s", w.Set)
	}
	return Textf("change to room %s", w.Into)
}

func (w Work) destination() Text {
	if w.Location != "" {
		return Textf("%s", w.Location)
	}
	for tile := range w.Goal.All() {
		if w.Goal.Len() == 1 {
			return Textf("%s", tile)
		}
	}
	return Textf("one of %d tiles", w.Goal.Len())
}

// A Task is work that a helper was given, and how it stands.
type Task struct {
	// Number counts a helper's tasks from 1. It is 0 for assigned work.
	Number int  `json:"task"`
	Work   Work `json:"work"`
	Begun  bool `json:"begun,omitempty"`
	// Result is "" until it ends. It was carried through if that is "done" or "unconfirmed". The others
	// are "failed", "cancelled", "interrupted", "expired" and, for assigned work, "preempted".
	Result string `json:"result,omitempty"`
	// Reason is a short code, and Detail a sentence for an admin.
	Reason string `json:"reason,omitempty"`
	Detail string `json:"detail,omitempty"`
	// Words, if set, is Detail for a reader of any language.
	Words Text `json:"-"`
	// Room is the key of the room that the helper was in at the end, if any.
	Room string `json:"room,omitempty"`
}

// Text gives t's number, what it is, and how it stands.
func (t Task) Text() Text {
	text := Textf("%d, %s: ", t.Number, t.Work.Summary())
	switch {
	case t.Reason != "":
		return text.Add("%s [%s]. %s", t.result(), t.Reason, t.Explanation())
	case t.Result != "":
		return text.Add("%s. %s", t.result(), t.Explanation())
	case t.Begun:
		return text.Add("under way.")
	}
	return text.Add("waiting.")
}

// Explanation returns t's Detail, to be told to a member.
func (t Task) Explanation() Text {
	if t.Words.IsZero() && t.Detail != "" {
		return Textf("%s", t.Detail)
	}
	return t.Words
}

func (t Task) result() Text {
	switch t.Result {
	case "done":
		return Textf("done")
	case "unconfirmed":
		return Textf("unconfirmed")
	case "failed":
		return Textf("failed")
	case "cancelled":
		return Textf("cancelled")
	case "interrupted":
		return Textf("interrupted")
	case "expired":
		return Textf("expired")
	}
	return Textf("%s", t.Result)
}
