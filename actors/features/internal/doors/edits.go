package doors

import (
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

const manyAltered = "Something else is on the tiles of %d doors, and I leave it there. !door list shows which."

func altered(o Opening) feature.Text {
	return feature.Textf("Something else is at %s, the tile of door %s, and I leave it there. Erase it, and I put the door back.", o.At, o.Door)
}

// findUnlocked takes on the locking of each door that the bot did not open. BC's
// settings screen and its editor's Undo send copies of the map that may be of any
// age, and those can't be told from an edit.
func (d *doors) findUnlocked(ctx feature.Context) {
	m := ctx.Room().Map
	if m == d.inspected {
		return
	}
	d.inspected = m
	var all []Opening
	for _, def := range onePerTile(ctx) {
		if d.state.owed(def.At()) >= 0 || slices.Contains(d.state.Unset, def.Key) {
			continue
		}
		o, err := d.openingOf(ctx, def)
		if found := m.Cell(o.At).Object; err == nil && found != o.Locked && d.replaceable(ctx, o)(found) {
			ctx.Record(FoundUnlocked{o})
			all = append(all, o)
		}
	}
	const advice = " !door open or !door pause keeps a door open, and !door remove frees its tile."
	d.alertOf(ctx, all, func(o Opening) feature.Text {
		return feature.Textf("A change to the room has unlocked door %s, so I lock it again."+advice, o.Door)
	}, "A change to the room has unlocked %d doors, so I lock them again."+advice)
}

// onePerTile returns the doors, less each disabled one that shares its tile with another.
// Two doors with opposite styles would otherwise lock the tile by turns for ever.
func onePerTile(ctx feature.Context) []world.Door {
	all := slices.Collect(allDoors(ctx))
	doorsAt := map[grid.Point]int{}
	for _, def := range all {
		doorsAt[def.At()]++
	}
	return slices.DeleteFunc(all, func(def world.Door) bool { return def.Disabled && doorsAt[def.At()] > 1 })
}

// noticeEdits deals with someone else's change to a door's tile that
// [doors.findUnlocked] does not: one to an open door, and an object that is no door.
func (d *doors) noticeEdits(ctx feature.Context, o bc.Observation) {
	if o.Before.Map == o.Room.Map || !o.Before.Map.Complete() || !o.Room.Map.Complete() {
		return
	}
	if ctx.OwnEdit(o) {
		return
	}
	var left []Opening
	for def := range allDoors(ctx) {
		at := def.At()
		t, found := d.tile(at), o.Room.Map.Cell(at).Object
		if def.Disabled || t.busy || found == o.Before.Map.Cell(at).Object {
			continue
		}
		opening, _ := d.openingOf(ctx, def)
		switch replaceable := d.replaceable(ctx, opening)(found); {
		case d.state.owed(at) >= 0:
			rest := t.until.Sub(ctx.Now())
			t.until = time.Time{}
			if replaceable && rest > 0 { // whoever opened it may have spent a code
				again := Opened{def.Key, t.users[len(t.users)-1], "again"}
				d.request(ctx, def, request{Opened: again, time: rest, note: silent, done: silent})
			}
		case !replaceable:
			left = append(left, opening)
		}
	}
	d.alertOf(ctx, left, altered, manyAltered)
}

// editorWarning says so if BC's map editor would erase def, and names a better tile.
// Each stroke clears the doors that are in no wall, and all objects on a wall that
// has a wall or the map's edge to its south.
func (d *doors) editorWarning(ctx feature.Context, def world.Door) (text feature.Text) {
	room, at := ctx.Room(), def.At()
	locked, _, _ := def.Objects(d.facts)
	switch kind, _ := d.facts.Object(locked); {
	case !d.isWall(room.Map, at) && kind.Type == "WallPath":
		text = text.Add(" Warning: BC's editor erases this door whenever an admin paints, because its tile is no wall.")
	case d.isWall(room.Map, at) && d.isWall(room.Map, south(at)):
		text = text.Add(" Warning: BC's editor erases this door whenever an admin paints, because a wall is directly south of it.")
	default:
		return text
	}
	if better, ok := d.nearestDoorway(ctx, at); ok {
		return text.Add(" This tile works: !door edit %s xy:%s", def.Key, better)
	}
	return text.Add(" It needs a wall with floor to its south.")
}

// nearestDoorway returns the free wall nearest to p that can be walked up to from
// both north and south.
func (d *doors) nearestDoorway(ctx feature.Context, p grid.Point) (best grid.Point, ok bool) {
	var taken grid.Region
	for def := range allDoors(ctx) {
		taken.Add(def.At())
	}
	m := ctx.Room().Map
	floor := func(at grid.Point) bool {
		return !d.isWall(m, at) && grid.Terrain{Map: m, Facts: d.facts}.Passable(at)
	}
	for i := range grid.Size * grid.Size {
		at := grid.Point{X: i % grid.Size, Y: i / grid.Size}
		free := d.isWall(m, at) && m.Cell(at).Object == grid.NoObject && !taken.Contains(at)
		if free && floor(south(at)) && floor(grid.Point{X: at.X, Y: at.Y - 1}) && (!ok || p.Distance(at) < p.Distance(best)) {
			best, ok = at, true
		}
	}
	return best, ok
}

func south(p grid.Point) grid.Point { return grid.Point{X: p.X, Y: p.Y + 1} }

// isWall counts all that is off the map as wall, as the editor does.
func (d *doors) isWall(m *grid.Map, at grid.Point) bool {
	kind, _ := d.facts.Tile(m.Cell(at).Tile)
	return !at.InBounds() || kind.Type == "Wall"
}
