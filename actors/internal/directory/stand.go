package directory

import "github.com/veratown-bot/veratown/bc/grid"

// Reserved is where a room's definitions want none of the town's accounts to stand.
type Reserved struct {
	// Tiles are those of its locations and keypads, and Doors those of its doors.
	Tiles, Doors grid.Region
}

// Messages for a connection about where its account stands.
type (
	// Post says that an admin has put the account on a tile of the room with that
	// key. It goes there again whenever it has to find itself a tile in that room.
	Post struct {
		Room string
		At   grid.Point
	}
	// Reconsider says that a room's [Reserved] has changed.
	Reconsider struct{}
	// StandAside tells a helper's connection to take a free tile out of the way.
	StandAside struct{}
)
