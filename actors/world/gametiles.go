package world

import (
	"cmp"
	"slices"
	"unicode"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/grid"
)

// This file says which tiles a game wants, and whether it can have them.

// shifted leaves out the tiles that a shift takes off the map.
func shifted(r grid.Region, by Offset) (moved grid.Region) {
	for p := range r.All() {
		moved.Add(by.Shift(p))
	}
	return moved
}

// A footprint is a game's tiles, before they are shifted.
type footprint struct {
	// drawn are those of its piece of map, and built those and its doors'.
	drawn, built grid.Region
	// wanted, which no other game can have, are those and its locations'.
	wanted grid.Region
	// all has the tiles from which its doors are worked too.
	all grid.Region
}

func (g Game) footprint() (f footprint) {
	add := func(r grid.Region) {
		for p := range r.All() {
			f.all.Add(p)
		}
	}
	for y, row := range g.Map.Rows {
		for x, r := range []rune(row) {
			if !unicode.IsSpace(r) {
				f.all.Add(grid.Point{X: x, Y: y})
			}
		}
	}
	f.drawn = f.all
	for _, d := range g.Doors {
		add(d.Tile)
	}
	f.built = f.all
	for _, l := range g.Locations {
		add(l.Region)
	}
	f.wanted = f.all
	for _, d := range g.Doors {
		add(d.Keypad)
		add(d.Inside)
		add(d.AutoOpen)
	}
	return f
}

// firstIn returns the first tile of r that a shift puts in other.
func firstIn(r grid.Region, by Offset, other grid.Region) (_ grid.Point, found bool) {
	for p := range r.All() {
		if p = by.Shift(p); other.Contains(p) {
			return p, true
		}
	}
	return grid.Point{}, false
}

// offMap returns the first tile of r that a shift takes off the map.
func offMap(r grid.Region, by Offset) (_ grid.Point, found bool) {
	for p := range r.All() {
		if p = by.Shift(p); !p.InBounds() {
			return p, true
		}
	}
	return grid.Point{}, false
}

// checkOnMap refuses a piece of map that can't be read, and a shift that is too far.
func (g Game) checkOnMap(in feature.Definitions) error {
	if _, err := g.Map.Cells(in.Facts()); err != nil {
		return faultAt("map", err)
	}
	if at, off := offMap(g.footprint().all, g.At); off {
		return faultAt("at", feature.Refuse("off_map", "Shifted by %s, the game would reach %s, which is off the map.%s", g.At, at, g.fit(in)))
	}
	return nil
}

// rivals returns the other games that are enabled. A disabled one has given its tiles back.
func (g Game) rivals(in feature.Definitions) []Game {
	return slices.DeleteFunc(slices.Collect(feature.All[Game](in)), func(other Game) bool { return other.Key == g.Key || other.Disabled })
}

// foreignDoors returns the doors that are not the game's own. The room's disabled ones stay on the map, so they count.
func (g Game) foreignDoors(in feature.Definitions) []Door {
	return slices.DeleteFunc(slices.Collect(feature.All[Door](in)), func(d Door) bool {
		of, isPart := GameOf(in, d.Key)
		return isPart && (of.Key == g.Key || d.Disabled)
	})
}

func (g Game) checkTiles(in feature.Definitions) error {
	own := g.footprint()
	if own.wanted.Len() == 0 {
		return nil
	}
	for _, other := range g.rivals(in) {
		if at, both := firstIn(own.wanted, g.At, shifted(other.footprint().wanted, other.At)); both {
			return faultAt("at", feature.Refuse("tile_taken", "Games %s and %s both want the tile %s.%s", g.Key, other.Key, at, g.fit(in)))
		}
	}
	drawn := shifted(own.drawn, g.At)
	for _, d := range g.foreignDoors(in) {
		if drawn.Contains(d.At()) {
			return faultAt("at", feature.Refuse("tile_taken", "The map of game %s would cover door %s, at %s.%s", g.Key, d.Key, d.At(), g.fit(in)))
		}
	}
	return nil
}

// checkUncovered refuses a door of the room's on a game's piece of map. Between games, [Game.Check] says so.
func (d Door) checkUncovered(in feature.Definitions) error {
	if _, isPart := GameOf(in, d.Key); isPart {
		return nil
	}
	for g := range feature.All[Game](in) {
		if _, covered := firstIn(g.footprint().drawn, g.At, d.Tile); covered && !g.Disabled {
			return feature.Refuse("tile_taken", "The tile %s is on the map of game %s.", d.At(), g.Key)
		}
	}
	return nil
}

// fit returns a space and a sentence that names the nearest shift at which the game's tiles are free.
func (g Game) fit(in feature.Definitions) feature.Text {
	var taken, doors grid.Region
	for _, other := range g.rivals(in) {
		for p := range other.footprint().wanted.All() {
			taken.Add(other.At.Shift(p))
		}
	}
	for _, d := range g.foreignDoors(in) {
		doors.Add(d.At())
	}
	var shifts []grid.Point
	for y := 1 - grid.Size; y < grid.Size; y++ {
		for x := 1 - grid.Size; x < grid.Size; x++ {
			shifts = append(shifts, grid.Point{X: x, Y: y})
		}
	}
	away := func(p grid.Point) int { return (p.X-g.At.X)*(p.X-g.At.X) + (p.Y-g.At.Y)*(p.Y-g.At.Y) }
	slices.SortStableFunc(shifts, func(a, b grid.Point) int { return cmp.Compare(away(a), away(b)) })
	own := g.footprint()
	for _, by := range shifts {
		if _, off := offMap(own.all, Offset(by)); off {
			continue
		}
		_, shared := firstIn(own.wanted, Offset(by), taken)
		if _, covers := firstIn(own.built, Offset(by), doors); !shared && !covers {
			return feature.Textf(" Game %s would fit with --at %s.", g.Key, by)
		}
	}
	return feature.Textf(" The map has no space that is free for game %s.", g.Key)
}

// OnMap returns the tiles of its piece of map, its doors and its places.
func (g Game) OnMap(in feature.Definitions) []grid.Point {
	all := shifted(g.footprint().wanted, g.At)
	for _, l := range g.Places(in) {
		for p := range l.Region.All() {
			all.Add(p)
		}
	}
	return slices.Collect(all.All())
}
