package world

import (
	"fmt"
	"time"

	"github.com/veratown-bot/veratown/bc"
)

// A Crossing says why a member is now inside a location, or no longer is.
type Crossing string

// The ways to cross.
const (
	// OwnMove is whatever the member's client did, or let another admin do.
	OwnMove Crossing = "own_move"
	// Route is a step or teleport of ours. The event has that command's correlation.
	Route Crossing = "route"
	// FirstSighting is an entry that nobody saw: the tile before is not known.
	FirstSighting Crossing = "first_sighting"
	// Edit is a change of the location, around a member who stood still.
	Edit Crossing = "edit"
	// LeftRoom is an exit by leaving the room.
	LeftRoom Crossing = "left_room"
	// LostSight is an exit that nobody saw: the member reported no real tile, the
	// room lost its map, or the bot stopped watching.
	LostSight Crossing = "lost_sight"
)

// A Passage is one member's way over one location's edge.
type Passage struct {
	Member   bc.MemberNumber `json:"member"`
	Location string          `json:"location"`
	Cause    Crossing        `json:"cause"`
}

// Entered records that a member is now inside a location. One move gives its exits first and
// then its entries, each in the order of their keys.
type Entered struct {
	Passage
	// At is when it was seen.
	At time.Time `json:"at,omitzero"`
}

// Left records that a member is no longer inside a location. It follows each [Entered] once, across
// restarts too.
type Left struct{ Passage }

func (Entered) EventType() string { return "location.entered" }
func (Left) EventType() string    { return "location.left" }

func (e Entered) Describe() string {
	switch e.Cause {
	case OwnMove:
		return fmt.Sprintf("%s entered location %s.", e.Member, e.Location)
	case Route:
		return fmt.Sprintf("%s was moved into location %s.", e.Member, e.Location)
	case Edit:
		return fmt.Sprintf("%s is inside location %s since its change.", e.Member, e.Location)
	}
	return fmt.Sprintf("%s was first seen in location %s.", e.Member, e.Location)
}

func (e Left) Describe() string {
	switch e.Cause {
	case OwnMove:
		return fmt.Sprintf("%s left location %s.", e.Member, e.Location)
	case Route:
		return fmt.Sprintf("%s was moved out of location %s.", e.Member, e.Location)
	case Edit:
		return fmt.Sprintf("%s is outside location %s since its change.", e.Member, e.Location)
	case LeftRoom:
		return fmt.Sprintf("%s left the room from location %s.", e.Member, e.Location)
	}
	return fmt.Sprintf("Lost sight of %s in location %s.", e.Member, e.Location)
}

// Arrival reports whether the member was seen to move in. No other entry may set off
// what entering a location does.
func (e Entered) Arrival() bool { return e.Cause == OwnMove || e.Cause == Route }
