package scenery

import (
	"crypto/sha256"
	"fmt"

	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
)

// A piece is what one revision of an enabled game puts on the room's map: its layout and its doors, shifted.
type piece struct {
	revision int
	spots    map[grid.Point]spot
	stamp    string
	// places are the tiles of its locations, which no other game may set.
	places grid.Region
}

// A spot is one tile of a piece.
type spot struct {
	game string
	look look
	// door has the locked and the open object, if the tile is one of the game's doors.
	door [2]uint16
}

// pieceOf fails only if the facts of the map have changed since the game was checked. Then the piece is empty.
func pieceOf(g world.Game, revision int, facts *grid.Facts) (piece, error) {
	spots, err := spotsOf(g, facts)
	hash := sha256.New()
	fmt.Fprintln(hash, g.At)
	for i := range grid.Size * grid.Size {
		at := grid.Point{X: i % grid.Size, Y: i / grid.Size}
		if s, drawn := spots[at]; drawn {
			fmt.Fprintln(hash, at, s.look, s.door)
		}
	}
	p := piece{revision: revision, spots: spots, stamp: fmt.Sprintf("%.8x", hash.Sum(nil))}
	for _, l := range g.Locations {
		for at := range l.Region.All() {
			p.places.Add(g.At.Shift(at))
		}
	}
	return p, err
}

func spotsOf(g world.Game, facts *grid.Facts) (map[grid.Point]spot, error) {
	cells, err := g.Map.Cells(facts)
	if err != nil {
		return nil, err
	}
	spots := map[grid.Point]spot{}
	for at, cell := range cells {
		spots[g.At.Shift(at)] = spot{game: g.Key, look: lookOf(cell)}
	}
	for _, d := range g.Doors {
		locked, open, err := d.Objects(facts)
		if err != nil {
			return nil, err
		}
		if !d.Disabled {
			spots[g.At.Shift(d.At())] = spot{g.Key, look{cells[d.At()].Tile, locked}, [2]uint16{locked, open}}
		}
	}
	return spots, nil
}
