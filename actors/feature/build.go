package feature

import (
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// A Builder is the part of a [Context] that changes the room's settings and map.
//
// A room's edits go one at a time, and only a sync confirms one. In the [Outcome] of
// each, Err is nil if the room is as it was asked to be, and otherwise a refusal that is fit
// for chat. EditRoom and Moderate send nothing for an admin who is demoted after their command.
type Builder interface {
	// CanEdit returns a refusal unless the bot is in its room, as an admin.
	CanEdit() error
	// EditRoom changes the room's settings, its lists or its whole map.
	EditRoom(edit RoomEdit, then func(Outcome))
	// SetObjects makes all the puts in one update, and hands then the outcome of each.
	// Withdraw drops the update, unless it has been sent.
	SetObjects(puts []Put, then func([]Outcome)) (withdraw func())
	// Moderate does one of "kick", "ban", "unban", "promote" and "demote" to member n. It
	// refuses to act on the bot, or against an admin whom the configuration names.
	Moderate(verb string, n bc.MemberNumber, then func(Outcome)) error
	// Configure gives the room its configured settings, unless it has had them in this run; in
	// that case it calls then at once. A setting that no longer matches found was changed by an admin,
	// and is left alone.
	Configure(found bc.Settings, then func(Outcome))
	// Configured returns the description and the background that the configuration asks for, or nil.
	Configured() (description, background *string)
	// HoldEdits makes every feature's updates of the room fail, or lets them go again. It is for
	// an admin who is building, since any update discards the edits that they have not yet sent.
	HoldEdits(held bool)
	// OwnEdit reports whether o shows the map changed, and only by the town's own puts.
	OwnEdit(o bc.Observation) bool

	// Occupied reports whether a member other than the bot is on a tile, or has just been sent there.
	Occupied(tile grid.Point) bool
	// Vacate has any of the town's helpers that stands on a tile step aside.
	Vacate(tile grid.Point)
	// Attend moves the bot beside member n, where they can whisper to it, and tells then whether
	// it got there. With n of 0 the bot goes back, and then is not used.
	Attend(n bc.MemberNumber, then func(beside bool))
}

// A RoomEdit is one change of a room. Like those of an [Action], its functions run on the
// connection's goroutine, so they may not read the feature's variables.
type RoomEdit struct {
	// Kind and Summary are as in an [Action].
	Kind, Summary string
	// Apply changes s just before the write, and may modify its lists. An error sends nothing.
	Apply func(room *bc.Room, s *bc.Settings) error
	// Shown reports whether a room is as the edit wants it.
	Shown func(*bc.Room) bool
}

// A Put is an object for one tile.
type Put struct {
	At     grid.Point
	Object uint16
	// Floor, unless 0, is the id of the floor or the wall that the tile gets too.
	Floor uint16
	// Over, if set, is what the tile must still hold. Otherwise it is left alone, as "altered".
	Over grid.Cell
	// Check, if set, may return an error to leave the tile alone. It runs just before the write,
	// on the connection's goroutine. It gets the object that is there, and [Builder.Occupied].
	Check func(found uint16, occupied bool) error
	// Safeguard is for a put that only makes the room safe again, such as locking a door. An
	// update that has no other puts is sent even while the log is down, and is logged afterwards.
	Safeguard bool
}
