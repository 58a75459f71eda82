package coreevent

import (
	"fmt"

	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/phrase"
)

// RouteChanged gives a route the tiles that it has yet to step on. There are none
// while a follower has nowhere to go, or if an exact route is only its start.
type RouteChanged struct {
	Route string `json:"route"`
	// Generation counts the plans made for this member in this room.
	Generation uint64       `json:"generation"`
	Tiles      []grid.Point `json:"tiles"`
}

// RouteStepped records that BC confirmed a route's next tile, unless it is Unseen.
type RouteStepped struct {
	Route string     `json:"route"`
	At    grid.Point `json:"at"`
	// Unseen says that one of the town's accounts sent itself there with no witness.
	Unseen bool `json:"unseen,omitempty"`
}

// RouteObstructed records that a route's next tile could not be entered.
type RouteObstructed struct {
	Route string     `json:"route"`
	At    grid.Point `json:"at"`
	Tile  grid.Point `json:"tile"`
	// Direction is "north", "east", "south" or "west", or empty for a teleport.
	Direction string `json:"direction,omitempty"`
}

func (RouteChanged) EventType() string    { return "route.changed" }
func (RouteStepped) EventType() string    { return "route.stepped" }
func (RouteObstructed) EventType() string { return "route.obstructed" }

func (e RouteChanged) Describe() string { return "Planned " + phrase.Count(len(e.Tiles), "step") + "." }

func (e RouteStepped) Describe() string {
	if e.Unseen {
		return "Took " + e.At.String() + " as reached, which nobody saw."
	}
	return "Reached " + e.At.String() + "."
}

func (e RouteObstructed) Describe() string {
	return fmt.Sprintf("The way from %s was blocked at %s.", e.At, e.Tile)
}
