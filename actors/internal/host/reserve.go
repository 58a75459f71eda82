package host

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
)

// reserve tells the town's accounts which of a room's tiles to keep off, if that has changed.
func (h *core) reserve(room *directory.Room, in feature.Definitions) {
	var r directory.Reserved
	add := func(region grid.Region) {
		for tile := range region.All() {
			r.Tiles.Add(tile)
		}
	}
	for l := range feature.All[world.Location](in) {
		if !l.Disabled {
			add(l.Region)
		}
	}
	for d := range feature.All[world.Door](in) {
		if !d.Disabled {
			add(d.WithDefaults().Keypad)
			add(d.AutoOpen)
			r.Doors.Add(d.At())
		}
	}
	if old := room.Reserved.Load(); old != nil && *old == r {
		return
	}
	room.Reserved.Store(&r)
	for a := range h.Directory.Accounts {
		a.Connection.Tell(directory.Reconsider{})
	}
}
