package place

import (
	"fmt"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// A Cause says why a member is now inside a location, or no longer is.
type Cause string

// The causes of a crossing.
const (
	// OwnMove is whatever the member's client did, or let another admin do.
	OwnMove Cause = "own_move"
	// Route is a step or teleport of ours. The event has that command's correlation.
	Route Cause = "route"
	// FirstSighting is an entry that nobody saw: the tile before is not known.
	FirstSighting Cause = "first_sighting"
	// Edit is a change of the location, around a member who stood still.
	Edit Cause = "edit"
	// LeftRoom is an exit by leaving the room.
	LeftRoom Cause = "left_room"
	// LostSight is an exit that nobody saw: the member reported no real tile, the
	// room lost its map, or the bot stopped watching.
	LostSight Cause = "lost_sight"
)

// A Passage is one member's way over one location's edge.
type Passage struct {
	Member   bc.MemberNumber `json:"member"`
	Location string          `json:"location"`
	Cause    Cause           `json:"cause"`
}

// Entered records that a member is now inside a location.
type Entered struct{ Passage }

// Left follows each [Entered] once, across restarts too.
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

// A Crossing is an [Entered] or a [Left], as features hear of it. One move gives
// its exits first and then its entries, each in the order of their keys.
type Crossing struct {
	Passage
	// Entered is false for an exit.
	Entered bool
}

// Arrival reports whether the member was seen to move in. No other crossing may
// set off what entering a location does.
func (c Crossing) Arrival() bool { return c.Entered && (c.Cause == OwnMove || c.Cause == Route) }

// Steered tells the host that the next observation shows a step of ours landing.
// It is sent under that step's cause.
type Steered struct {
	Member bc.MemberNumber
	Tile   grid.Point
}
