package helper

import (
	"slices"

	"github.com/veratown-bot/veratown/actors/internal/door"
	"github.com/veratown-bot/veratown/actors/internal/group"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// Ground is a room's map as a helper finds it. Its methods are pure.
type Ground struct {
	// Room must not be nil. The helper, Member, need not be in it.
	Room   *bc.Room
	Member bc.MemberNumber
	// Facts, Doors and Groups may be nil.
	Facts  *grid.Facts
	Doors  *door.Book
	Groups *group.Book
}

// Plan returns a shortest way to goal, of any length, as [grid.Terrain.Plan] does.
// The keypad doors that admit the helper count as open, and members as absent.
func (g Ground) Plan(from grid.Point, goal grid.Region) ([]grid.Point, error) {
	t, _ := g.terrain()
	t.Occupied = grid.Region{}
	return t.Plan(from, goal)
}

// terrain returns the map with the doors that admit the helper opened, and the
// keys of those that are locked now, by their tiles.
func (g Ground) terrain() (grid.Terrain, map[grid.Point]string) {
	t, shut := g.Room.Terrain(g.Member, g.Facts), map[grid.Point]string{}
	var opened []grid.Change
	for _, d := range g.Doors.All() {
		d = d.WithDefaults()
		locked, open, err := d.Objects(g.Facts)
		cell := t.Map.Cell(d.At())
		admits := slices.ContainsFunc(d.Access, func(a door.Access) bool { return a.Admits(g.Member, g.Room, g.Groups) })
		if err == nil && admits && !d.Disabled && cell.Object == locked {
			opened = append(opened, grid.Change{At: d.At(), Tile: cell.Tile, Object: open})
			shut[d.At()] = d.Key
		}
	}
	if len(opened) > 0 {
		t.Map = t.Map.With(opened...)
	}
	return t, shut
}
