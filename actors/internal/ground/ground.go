// Package ground plans a helper's way across a room, through the doors that it can open. It is pure.
package ground

import (
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/member"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// Ground is a room's map as a helper finds it.
type Ground struct {
	// Room must not be nil. The helper, Member, need not be in it.
	Room        *bc.Room
	Member      bc.MemberNumber
	Definitions feature.Definitions
}

// Reaches reports whether there is a way to goal, of any length. Members count as absent. Every
// keypad door counts as locked until the helper opens it, so it doesn't matter who has just used one.
func (g Ground) Reaches(from grid.Point, goal grid.Region) bool {
	var closing []grid.Change
	for d := range feature.All[world.Door](g.Definitions) {
		locked, open, err := d.Objects(g.Definitions.Facts())
		if cell := g.Room.Map.Cell(d.At()); err == nil && !d.Disabled && cell.Object == open {
			closing = append(closing, grid.Change{At: d.At(), Tile: cell.Tile, Object: locked})
		}
	}
	if closing != nil {
		room := *g.Room
		room.Map = room.Map.With(closing...)
		g.Room = &room
	}
	_, err := g.way(g.deserted(), from, goal, grid.Region{}, "")
	return err == nil
}

func (g Ground) deserted() grid.Terrain {
	t := g.Room.Terrain(g.Member, g.Definitions.Facts())
	t.Occupied = grid.Region{}
	return t
}

// The reasons for which a leg can't be planned.
const (
	Unplaced = "position_unknown" // the helper has no tile yet
	NoRoute  = "no_route"
)

// A way that one route can't hold is cut between these lengths, which leave that
// route a choice of ends, and room to go around members.
const shortestLeg, longestLeg = member.MaxMoves * 5 / 8, member.MaxMoves * 3 / 4

// A Leg is the next part of a way. One of Arrived, Door and Goal is set.
type Leg struct {
	Arrived bool
	// Door is the key of a door to be opened, from where the helper stands.
	Door string
	// Goal is the end of one route, and Last says that it is the way's.
	Goal, Avoid grid.Region
	Last        bool
}

// Leg returns what the helper does next on its way to goal. It stops to open every
// door but the one called opened, even if that is open: its time may be nearly up.
func (g Ground) Leg(goal grid.Region, opened string) (Leg, error) {
	from, placed := g.Room.Tile(g.Member)
	switch {
	case !g.Room.HasMap() || !g.Room.Map.Complete():
		return Leg{}, feature.Refuse("no_map", "The room has no map that I can read.")
	case !placed:
		return Leg{}, feature.Refuse(Unplaced, "The helper has no place on the map.")
	case goal.Contains(from):
		return Leg{Arrived: true}, nil
	}
	avoid := world.Marked(g.Definitions, world.Avoid)
	w, err := g.way(g.Room.Terrain(g.Member, g.Definitions.Facts()), from, goal, avoid, opened)
	if err != nil {
		if w, err = g.way(g.deserted(), from, goal, grid.Region{}, opened); err != nil { // those in the way may yet move
			return Leg{}, feature.Refuse(NoRoute, "There is no way there that is open to the helper.")
		}
	}
	tiles := w.tiles
	if w.door != "" {
		tiles = slices.Concat(tiles[:w.at], w.detour)
	}
	switch {
	case len(tiles) > member.MaxMoves:
		return Leg{Goal: grid.RegionOf(tiles[shortestLeg:longestLeg]...), Avoid: avoid}, nil
	case w.door == "":
		return Leg{Goal: goal, Avoid: avoid, Last: true}, nil
	case len(tiles) == 0 || tiles[len(tiles)-1] == from:
		return Leg{Door: w.door}, nil
	}
	return Leg{Goal: grid.RegionOf(tiles[len(tiles)-1]), Avoid: avoid}, nil
}
