package helper

import (
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/member"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/world/door"
	"github.com/veratown-bot/veratown/internal/world/group"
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

// Unplaced is the reason of the refusal to plan for a helper that has no tile yet.
const Unplaced = "position_unknown"

// A way that one route can't hold is cut between these lengths, which leave that
// route a choice of ends, and room to go around members.
const shortestLeg, longestLeg = member.MaxMoves * 5 / 8, member.MaxMoves * 3 / 4

// A Leg is the next part of a way. One of Arrived, Door and Goal is set.
type Leg struct {
	Arrived bool
	// Door is the key of a door beside the helper, to be opened.
	Door string
	// Goal is the end of one route, and Last says that it is the way's.
	Goal, Avoid grid.Region
	Last        bool
}

// Leg returns what the helper does next on its way to goal. It stops before every
// door but the one called opened, even if that is open: its time may be nearly up.
func (g Ground) Leg(goal, avoid grid.Region, opened string) (Leg, error) {
	from, placed := g.Room.Tile(g.Member)
	switch {
	case !g.Room.HasMap() || !g.Room.Map.Complete():
		return Leg{}, feature.Refuse("no_map", "The room has no map that I can read.")
	case !placed:
		return Leg{}, feature.Refuse(Unplaced, "The helper has no place on the map.")
	case goal.Contains(from):
		return Leg{Arrived: true}, nil
	}
	t, doors := g.terrain()
	tiles, err := t.PlanAround(from, goal, avoid, grid.Size*grid.Size)
	if err != nil {
		if tiles, err = g.Plan(from, goal); err != nil { // those in the way may yet move
			return Leg{}, feature.Refuse(NoRoute, "There is no way there that is open to the helper.")
		}
	}
	end := slices.IndexFunc(tiles, func(p grid.Point) bool { return doors[p] != "" && doors[p] != opened })
	switch {
	case end == 0:
		return Leg{Door: doors[tiles[0]]}, nil
	case end > member.MaxMoves || end < 0 && len(tiles) > member.MaxMoves:
		return Leg{Goal: grid.RegionOf(tiles[shortestLeg:longestLeg]...), Avoid: avoid}, nil
	case end > 0:
		return Leg{Goal: grid.RegionOf(tiles[end-1]), Avoid: avoid}, nil
	}
	return Leg{Goal: goal, Avoid: avoid, Last: true}, nil
}

// terrain returns the map with the doors that admit the helper opened, and the
// keys of those doors by their tiles.
func (g Ground) terrain() (grid.Terrain, map[grid.Point]string) {
	t, doors := g.Room.Terrain(g.Member, g.Facts), map[grid.Point]string{}
	var opened []grid.Change
	for _, d := range g.Doors.All() {
		d = d.WithDefaults()
		locked, open, err := d.Objects(g.Facts)
		cell := t.Map.Cell(d.At())
		admits := slices.ContainsFunc(d.Access, func(a door.Access) bool { return a.Admits(g.Member, g.Room, g.Groups) })
		if err == nil && admits && !d.Disabled && (cell.Object == locked || cell.Object == open) {
			opened = append(opened, grid.Change{At: d.At(), Tile: cell.Tile, Object: open})
			doors[d.At()] = d.Key
		}
	}
	if len(opened) > 0 {
		t.Map = t.Map.With(opened...)
	}
	return t, doors
}
