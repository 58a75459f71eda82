package qualify

import "github.com/veratown-bot/veratown/bc/grid"

// The course has a half for each target, so that neither is in the other's way.
// The nook is where the bot chooses to stand, and no route leads to the two
// closed rooms below it.
const sketch = `
	###############
	#.............#
	#.............#
	#......@......#
	#.............#
	#..*.......*..#
	#.............#
	#######.#######
	###############
	#....#####....#
	#....#####....#
	###############`

// A pair is one tile for each target.
type pair [2]grid.Point

// stepAside is how far a client goes to get off a tile where it can't stand. A
// teleport that may end so starts further away than that.
const stepAside = 2

var (
	home    = pair{{X: 2, Y: 2}, {X: 12, Y: 2}}
	away    = pair{{X: 5, Y: 1}, {X: 9, Y: 1}}
	trees   = pair{{X: 3, Y: 5}, {X: 11, Y: 5}}
	closets = pair{{X: 1, Y: 9}, {X: 10, Y: 9}}
)

// closetSteps is the length of the walk east from a closet's first tile.
const closetSteps = 3

func course() *grid.Map {
	m, err := grid.ParseSketch(sketch)
	if err != nil {
		panic(err) // the sketch is a constant
	}
	return m
}

// near reports whether a client that was sent to a might have stepped aside to b.
func near(a, b grid.Point) bool { return max(a.X-b.X, b.X-a.X, a.Y-b.Y, b.Y-a.Y) <= stepAside }
