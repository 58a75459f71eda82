package grid

import (
	"errors"
	"fmt"
	"strings"
)

// The tiles that sketches are made of.
const (
	sketchFloor = 100
	sketchGrass = 210
	sketchWall  = 1030
)

var sketchCells = map[rune]Cell{
	'.': {sketchFloor, NoObject},
	':': {115, NoObject},
	',': {sketchGrass, NoObject},
	'~': {2000, NoObject},
	'!': {2090, NoObject},
	'#': {sketchWall, NoObject},
	'*': {sketchGrass, 2040},
	'@': {sketchFloor, 110},
	'?': {sketchFloor, 9999},
	'O': {sketchWall, 4010},
	'+': {sketchWall, 4011},
	'L': {sketchWall, 4012},
	'A': {sketchWall, 4012},
	'B': {sketchWall, 4013},
	'S': {sketchWall, 4014},
	'G': {sketchWall, 4015},
	'U': {sketchWall, 4021},
	'D': {sketchWall, 4022},
	'b': {sketchFloor, 160},
	's': {sketchFloor, 162},
	'g': {sketchFloor, 164},
	'<': {sketchFloor, 3500},
	'>': {sketchFloor, 3501},
	'v': {sketchFloor, 3502},
	'^': {sketchFloor, 3503},
	'T': {sketchFloor, 3530},
}

// ParseSketch builds a complete map in mode [Always] from a drawing with one
// character to a tile. The first character is 0,0, and all that is not drawn is
// wall. Space around each line and blank lines around the drawing are ignored.
//
//	.  floor         #      wall                @  spawn
//	:  pavement      *      tree, which blocks  ?  an unknown object
//	,  grass         O      open door           +  closed door, which anyone opens
//	~  water         L, A   locked door, which admins open
//	!  lava          B S G  door for the bronze, silver or gold key
//	                 b s g  that key, on the floor
//	                 U D    one-way door, entered going up (north) or down
//	                 < > ^ v  conveyor
//	                 T      teleporter pad, not configured
func ParseSketch(text string) (*Map, error) {
	text = strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF"))
	if text == "" {
		return nil, errors.New("the sketch is empty")
	}
	var changes []Change
	for y, line := range strings.Split(text, "\n") {
		for x, r := range []rune(strings.TrimSpace(line)) {
			p := Point{x, y}
			cell, ok := sketchCells[r]
			switch {
			case !p.InBounds():
				return nil, fmt.Errorf("the sketch reaches %v, but a map is %d by %d tiles", p, Size, Size)
			case !ok:
				return nil, fmt.Errorf("the sketch has the unknown character %q at %v", r, p)
			}
			changes = append(changes, Change{At: p, Tile: cell.Tile, Object: cell.Object})
		}
	}
	return NewMap(Always, Cell{sketchWall, NoObject}).With(changes...), nil
}
