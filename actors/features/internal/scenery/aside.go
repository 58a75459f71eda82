package scenery

import (
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
)

// While the bot is in a changed room that no admin has accepted, the town keeps its own map apart:
// see bc.Room.Kept. What the bot paints or puts back in that room never reaches the kept map.
// So what we know of the kept map's tiles is set aside, and returns if that map does.

// setAside comes before each change of tiles.
func (t *tiles) setAside(ctx feature.Context) {
	t.takeUp(ctx)
	if t.apart && t.state.Aside == nil {
		ctx.Record(SetAside{Map: ctx.Room().Kept.MapData})
	}
}

// takeUp follows the room. It reports whether the kept map has just returned.
func (t *tiles) takeUp(ctx feature.Context) (returned bool) {
	room, wasApart := ctx.Room(), t.apart
	t.apart = room != nil && room.Kept != nil
	if room == nil || t.apart || t.state.Aside == nil {
		return false
	}
	// A room that is accepted under our feet may still look like the kept one, with an update of ours on its way.
	kept, _ := grid.ParseMapData(t.state.Aside.Map) // an unreadable map is no map
	returned = !wasApart && sameButForDoors(ctx.Definitions(), kept, room.Map)
	ctx.Record(TakenUp{Returned: returned})
	return returned
}

// sameButForDoors compares two maps' tiles. It leaves out those of doors, which may have been locked since.
func sameButForDoors(in feature.Definitions, a, b *grid.Map) bool {
	var doors grid.Region
	for d := range feature.All[world.Door](in) {
		doors.Add(d.At())
	}
	cells, _ := grid.Diff(a, b)
	return (a == nil) == (b == nil) && !slices.ContainsFunc(cells, func(c grid.Change) bool { return !doors.Contains(c.At) })
}
