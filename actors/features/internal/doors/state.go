package doors

import (
	"slices"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/world/door"
	"github.com/veratown-bot/veratown/internal/world/group"
)

// Opening records the intent to open a door, before the write. It holds all
// that locking takes, since the door may be changed or removed meanwhile.
type Opening struct {
	Door   string     `json:"door"`
	At     grid.Point `json:"at"`
	Locked uint16     `json:"locked"`
	Open   uint16     `json:"open"`
}

// FoundUnlocked records that someone else's update of the room has unlocked a door,
// which the bot now has to lock.
type FoundUnlocked struct{ Opening }

// Opened records that a sync showed a door open for a member.
type Opened struct {
	Door   string          `json:"door"`
	Member bc.MemberNumber `json:"member"`
	// Way is a [door.Access], "code:<name>", "inside" or "auto". It is "doorway" if
	// they stepped in as it locked, and "again" if an update of the room had locked it early.
	Way string `json:"way"`
}

// Closed records that the bot has nothing more to do at a door's tile.
type Closed struct {
	Door string     `json:"door"`
	At   grid.Point `json:"at"`
	// Left is set if the door was not locked, because an admin has put something else there.
	Left bool `json:"left,omitempty"`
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

func (Opening) EventType() string       { return "door.opening" }
func (FoundUnlocked) EventType() string { return "door.found_unlocked" }
func (Opened) EventType() string        { return "door.opened" }
func (Closed) EventType() string        { return "door.closed" }
func (Resetting) EventType() string     { return "door.resetting" }
func (CodeRefused) EventType() string   { return "door.code_refused" }
func (Paused) EventType() string        { return "door.paused" }

func (e Opening) Describe() string       { return "Decided to open door " + e.Door + "." }
func (e FoundUnlocked) Describe() string { return "Found door " + e.Door + " unlocked." }
func (e Resetting) Describe() string     { return "Decided to put door " + e.Door + " back." }
func (e CodeRefused) Describe() string   { return e.Member.String() + " typed a wrong code." }

func (e Opened) Describe() string {
	return "Opened door " + e.Door + " for " + e.Member.String() + ", by " + e.Way + "."
}

func (e Closed) Describe() string {
	if e.Left {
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

type state struct {
	door.Book
	Groups group.Book `json:"member_groups,omitzero"`
	// Owed are the tiles that may be open, and that the bot must lock.
	Owed []Opening `json:"owed,omitempty"`
	// Unset are the keys of doors whose locked style is yet to be put on the map.
	Unset   []string                    `json:"unset,omitempty"`
	Guesses map[bc.MemberNumber]guesses `json:"guesses,omitempty"`
	// DoorGuesses are by the door's key.
	DoorGuesses map[string]guesses `json:"door_guesses,omitempty"`
	PausedUntil time.Time          `json:"paused_until,omitzero"`
}

func (s *state) Evolve(d events.Data) {
	switch d := d.(type) {
	case door.Saved:
		old, now := s.Doors[d.Key].WithDefaults(), d.WithDefaults()
		if now.Disabled || old.Disabled || old.Tile != now.Tile || old.Locked != now.Locked {
			s.mark(d.Key, !now.Disabled)
		}
	case door.Removed:
		s.mark(d.Key, false)
		delete(s.DoorGuesses, d.Key)
	case door.CodeSet:
		delete(s.DoorGuesses, d.Door)
	case Resetting:
		s.mark(d.Door, true)
	case Opening:
		s.Owed = append(s.Owed, d)
	case FoundUnlocked:
		s.Owed = append(s.Owed, d.Opening)
	case Closed:
		if i := s.owed(d.At); i >= 0 {
			s.Owed = slices.Delete(s.Owed, i, i+1)
		} else if s.Doors[d.Door].At() == d.At {
			s.mark(d.Door, false)
		}
	case CodeRefused:
		s.count(d)
	case Paused:
		s.PausedUntil = d.Until
	}
	s.Book.Evolve(d)
	s.Groups.Evolve(d)
}

func (s *state) mark(key string, unset bool) {
	s.Unset = slices.DeleteFunc(s.Unset, func(k string) bool { return k == key })
	if unset {
		s.Unset = append(s.Unset, key)
	}
}

// owed returns the index in Owed of a tile, or -1.
func (s *state) owed(at grid.Point) int {
	return slices.IndexFunc(s.Owed, func(o Opening) bool { return o.At == at })
}
