package doors

import (
	"time"

	"github.com/veratown-bot/veratown/actors/feature"

	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// Removed records that a door is gone.
type Removed struct {
	Key string `json:"key"`
	// CodesKept is set if its codes are kept for a door that gets the same key. Otherwise they are erased.
	CodesKept bool `json:"codes_kept,omitempty"`
}

// Edit returns the edit that e records.
func (e Removed) Edit() feature.Edit { return feature.Remove(world.Door{Key: e.Key}) }

// CodeSet records a door's code, in place of any with the same name.
type CodeSet struct {
	Door string `json:"door"`
	Code
}

// CodeRemoved records that a code is gone.
type CodeRemoved struct {
	Door string `json:"door"`
	Name string `json:"name"`
	// Spent is set if it was for one use, and has been used.
	Spent bool `json:"spent,omitempty"`
}

// Opening records the intent to open a door, before the write. It holds all
// that locking takes, since the door may be changed or removed meanwhile.
type Opening struct {
	Door   string     `json:"door"`
	At     grid.Point `json:"at"`
	Locked uint16     `json:"locked"`
	Open   uint16     `json:"open"`
	// OfGame is set for a game's door. That is put on the map, and taken off, with the game's piece.
	OfGame bool `json:"of_game,omitempty"`
}

// FoundUnlocked records that someone else's update of the room has unlocked a door,
// which the bot now has to lock.
type FoundUnlocked struct{ Opening }

// Opened records that a sync showed a door open for a member.
type Opened struct {
	Door   string          `json:"door"`
	Member bc.MemberNumber `json:"member"`
	// Way is a [world.Access], "code:<name>", "inside" or "auto". It is "doorway" if
	// they stepped in as it locked, and "again" if an update of the room had locked it early.
	// It is "command", with Member 0, if a token, the shell, a rule or a game asked for it.
	Way string `json:"way"`
}

// Closed records that the bot has nothing more to do at a door's tile.
type Closed struct {
	Door string     `json:"door"`
	At   grid.Point `json:"at"`
	// Left is set if the door was not locked, because an admin has put something else there.
	Left bool `json:"left,omitempty"`
	// Gone is set if it was not locked, because it has gone with its game.
	Gone bool `json:"gone,omitempty"`
}

// Resetting records a decision to put a door's locked style back on its tile.
type Resetting struct {
	Door string `json:"door"`
}

// CodeRefused records a wrong code, but not what it was.
type CodeRefused struct {
	Member bc.MemberNumber `json:"member"`
	Time   time.Time       `json:"time"`
	// Doors are the keys of the doors against whose limit it counts.
	Doors []string `json:"doors,omitempty"`
}

// Paused records until when the room's updates are held. The zero time resumes them.
type Paused struct {
	Until time.Time `json:"until,omitzero"`
}

func (Removed) EventType() string       { return "door.removed" }
func (CodeSet) EventType() string       { return "door.code_set" }
func (CodeRemoved) EventType() string   { return "door.code_removed" }
func (Opening) EventType() string       { return "door.opening" }
func (FoundUnlocked) EventType() string { return "door.found_unlocked" }
func (Opened) EventType() string        { return "door.opened" }
func (Closed) EventType() string        { return "door.closed" }
func (Resetting) EventType() string     { return "door.resetting" }
func (CodeRefused) EventType() string   { return "door.code_refused" }
func (Paused) EventType() string        { return "door.paused" }

func (e Removed) Describe() string       { return "Removed door " + e.Key + "." }
func (e CodeSet) Describe() string       { return "Set code " + e.Name + " of door " + e.Door + "." }
func (e Opening) Describe() string       { return "Decided to open door " + e.Door + "." }
func (e FoundUnlocked) Describe() string { return "Found door " + e.Door + " unlocked." }
func (e Resetting) Describe() string     { return "Decided to put door " + e.Door + " back." }
func (e CodeRefused) Describe() string   { return e.Member.String() + " typed a wrong code." }

func (e CodeRemoved) Describe() string {
	if e.Spent {
		return "Spent code " + e.Name + " of door " + e.Door + "."
	}
	return "Removed code " + e.Name + " of door " + e.Door + "."
}

func (e Opened) Describe() string {
	if e.Member == 0 {
		return "Opened door " + e.Door + ", by " + e.Way + "."
	}
	return "Opened door " + e.Door + " for " + e.Member.String() + ", by " + e.Way + "."
}

func (e Closed) Describe() string {
	switch {
	case e.Gone:
		return "Door " + e.Door + " has gone with its game."
	case e.Left:
		return "Left the tile of door " + e.Door + " as an admin made it."
	}
	return "Door " + e.Door + " is locked."
}

func (e Paused) Describe() string {
	if e.Until.IsZero() {
		return "Resumed changes to the room."
	}
	return "Paused changes to the room until " + e.Until.UTC().Format(time.TimeOnly) + " UTC."
}
