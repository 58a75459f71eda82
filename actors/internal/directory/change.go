package directory

import (
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc/grid"
)

// ChangeRoom makes a helper's connection leave its room for another of the
// town's. It is always answered with one [RoomChange], after the observations
// that led to it.
//
// The connection logs each change that succeeds, and returns to that room after
// a reconnect or a restart. A refusal leaves it on its tile in the room that it
// was in. After TimedOut or Offline it goes back there by itself, on a new link.
type ChangeRoom struct {
	// Room is the key of the room to enter.
	Room string
	// Entry, if set, is the tile to appear on, or next to if it is taken. Without
	// one the helper takes a free tile out of the way. A helper that is already
	// in Room stays where it stands.
	Entry *grid.Point
	Reply runtime.Reply
}

// A RoomChange answers a [ChangeRoom].
type RoomChange struct {
	Outcome Outcome
	// Room is the key of the room that the helper is in now, or "" if in none.
	Room string
}

// An Outcome is how a change of room ended. The values are stored in events.
type Outcome string

// The outcomes of a change of room.
const (
	// Entered means that the helper is in the room. Unless the server is slow,
	// the room's bot has seen it on its tile.
	Entered Outcome = "entered"
	Full    Outcome = "full"
	Locked  Outcome = "locked"
	// Missing means that the room's bot is not in it, or that it is none of the town's.
	Missing  Outcome = "missing"
	Banned   Outcome = "banned"
	TimedOut Outcome = "timed_out"
	// Offline means that the helper was not logged in, or lost its link on the way.
	Offline Outcome = "offline"
	// Busy means that another change was under way.
	Busy Outcome = "busy"
)
