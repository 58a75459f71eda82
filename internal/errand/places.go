package errand

import (
	"time"

	"github.com/veratown-bot/veratown/bc/grid"
)

// The features that take the requests in this file.
const (
	Locations = "locations"
	Doors     = "doors"
)

// A Location is a named part of a room's map.
type Location struct {
	Key, Name string
	Region    grid.Region
	Marks     []string
	Disabled  bool
}

// ListLocations is answered with a []Location, ordered by key.
type ListLocations struct{}

// SaveLocation adds a location, or replaces it whole. An empty name stands for
// the key. It is answered with a [SavedLocation].
type SaveLocation struct{ Location }

// A SavedLocation is a location as it was stored.
type SavedLocation struct {
	Location
	Added bool
}

// RemoveLocation is answered with nil.
type RemoveLocation struct{ Key string }

// A Door is what may be known of one: never a code.
type Door struct {
	Key    string
	Tile   grid.Point
	Keypad grid.Region
	// Locked and Open are the ids of its two objects, or 0 if the facts lack them.
	Locked, Open uint16
	Time         time.Duration
	Access       []string
	Disabled     bool
}

// ListDoors is answered with a []Door, ordered by key.
type ListDoors struct{}

// LocationData is implemented by the data of a location.saved event, so that
// past locations read like present ones.
type LocationData interface{ Outline() Location }

// DoorData is the same for a door.saved event. Nil facts are the built-in ones.
type DoorData interface{ Outline(*grid.Facts) Door }
