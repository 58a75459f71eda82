package connection

import (
	"math"
	"slices"

	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// spawnClearance keeps the tiles free to which joiners step aside.
const spawnClearance = 3

// flaws is a set of reasons not to stand on a tile. Each reason counts for more than all those
// listed before it.
type flaws int

const (
	onObject flaws = 1 << iota
	byOurs         // two accounts side by side can close a way that neither would alone
	byWay
	bySpawn

	// Only these make an account leave a tile that it has taken.
	reserved
	blocked
	outOfReach
	inPassage

	grave = reserved | blocked | outOfReach | inPassage
)

// A floor rates the tiles of one map as places to stand, whoever is on it.
type floor struct {
	terrain  grid.Terrain
	reserved *directory.Reserved
	doors    grid.Region
	spawn    grid.Point
	// steps holds the walk from the spawn tile to each tile that a guest can reach and leave again.
	steps map[grid.Point]int
	rated map[grid.Point]rating
}

// A rating's cost decides between tiles with the same flaws.
type rating struct {
	flaws flaws
	cost  int
}

func newFloor(room *bc.Room, facts *grid.Facts, r *directory.Reserved) *floor {
	t := grid.Terrain{Map: room.Map, Facts: facts}
	f := &floor{terrain: t, reserved: r, spawn: room.Map.Spawn(facts), rated: map[grid.Point]rating{}}
	if r != nil {
		f.doors = r.Doors
	}
	f.steps = map[grid.Point]int{f.spawn: 0}
	for next := []grid.Point{f.spawn}; len(next) > 0; next = next[1:] {
		p := next[0]
		for i := 0; i < len(ring); i += 2 {
			q := offset(p, ring[i])
			if _, seen := f.steps[q]; seen || !t.CanStep(p, q) || t.Carries(q) || f.doors.Contains(q) {
				continue
			}
			if p == f.spawn || t.CanStep(q, p) {
				f.steps[q], next = f.steps[p]+1, append(next, q)
			}
		}
	}
	return f
}

// rate favours a nook that is a short walk from the spawn tile.
func (f *floor) rate(p grid.Point) rating {
	if r, known := f.rated[p]; known {
		return r
	}
	t := f.terrain
	sides, _ := surroundings(t, p)
	steps, inReach := f.steps[p]
	if !inReach {
		// A wall will do for a whisper if members can come up to it.
		steps, inReach = p.Distance(f.spawn), !t.Passable(p) && around(p, func(q grid.Point) bool { return f.steps[q] > 0 })
	}
	r := rating{cost: steps + 3*sides}
	if p.X == f.spawn.X || p.Y == f.spawn.Y {
		r.cost += 2 // joiners tend to set off in a straight line
	}
	if f.narrow(p) {
		r.cost += 10
	}
	for _, check := range []struct {
		flaw flaws
		has  bool
	}{
		{onObject, t.Map.Cell(p).Object != grid.NoObject},
		{bySpawn, p.Distance(f.spawn) < spawnClearance},
		{byWay, inReach && around(p, f.isWay)},
		{reserved, f.reserved != nil && f.reserved.Tiles.Contains(p)},
		{blocked, !t.Passable(p) || t.Carries(p)},
		{outOfReach, !inReach},
		{inPassage, p == f.spawn || f.isWay(p)},
	} {
		if check.has {
			r.flaws |= check.flaw
		}
	}
	f.rated[p] = r
	return r
}

// isWay reports whether p is a door, open or locked, or a passage.
func (f *floor) isWay(p grid.Point) bool {
	if !f.terrain.Passable(p) {
		return f.doors.Contains(p) || isDoor(f.terrain, p)
	}
	_, passage := surroundings(f.terrain, p)
	return passage || f.doors.Contains(p)
}

// narrow reports whether p is in a corridor that is two tiles wide.
func (f *floor) narrow(p grid.Point) bool {
	open := f.terrain.Passable
	for i := 0; i < len(ring); i += 2 {
		d, back := ring[i], ring[(i+4)%len(ring)]
		if !open(offset(p, back)) && open(offset(p, d)) && !open(offset(offset(p, d), d)) {
			return true
		}
	}
	return false
}

// best returns the free tile on which the room's own account is least in the way.
// Ours are the tiles of the town's other accounts.
func (f *floor) best(room *bc.Room, ours []grid.Point) grid.Point {
	taken := floorPlan(room, f.terrain.Facts).Occupied
	best, lowest := grid.Point{}, rating{flaws: math.MaxInt}
	for i := range grid.Size * grid.Size {
		p := grid.Point{X: i % grid.Size, Y: i / grid.Size}
		if taken.Contains(p) || slices.Contains(ours, p) {
			continue
		}
		// A tile costs at least its walk, so a far one can't beat one that has no flaw.
		if lowest.flaws == 0 && f.steps[p] >= lowest.cost {
			continue
		}
		r := f.rate(p)
		if around(p, func(q grid.Point) bool { return slices.Contains(ours, q) }) {
			r.flaws |= byOurs
		}
		if r.flaws < lowest.flaws || r.flaws == lowest.flaws && r.cost < lowest.cost {
			best, lowest = p, r
		}
	}
	return best
}

func offset(p, d grid.Point) grid.Point { return grid.Point{X: p.X + d.X, Y: p.Y + d.Y} }

// around reports whether any of the eight tiles around p matches.
func around(p grid.Point, matches func(grid.Point) bool) bool {
	return slices.ContainsFunc(ring[:], func(d grid.Point) bool { return matches(offset(p, d)) })
}

// nearestTile returns the free tile that is the fewest steps from p, on p's side
// of any wall.
func nearestTile(room *bc.Room, facts *grid.Facts, p grid.Point) grid.Point {
	t := room.Terrain(room.Self, facts)
	var seen grid.Region
	for next := []grid.Point{p}; len(next) > 0; next = next[1:] {
		q := next[0]
		if !q.InBounds() || seen.Contains(q) || q != p && !t.Passable(q) {
			continue
		}
		seen.Add(q)
		if t.Passable(q) && !t.Occupied.Contains(q) {
			return q
		}
		for i := 0; i < len(ring); i += 2 {
			next = append(next, offset(q, ring[i]))
		}
	}
	return newFloor(room, facts, nil).best(room, nil)
}

// floorPlan is the map as a guest walks it, so that no locked door counts as floor.
func floorPlan(room *bc.Room, facts *grid.Facts) grid.Terrain {
	t := room.Terrain(room.Self, facts)
	t.Walker = grid.Walker{}
	return t
}

// ring is the tiles around one, in order, beginning with a side.
var ring = [8]grid.Point{{Y: -1}, {X: 1, Y: -1}, {X: 1}, {X: 1, Y: 1}, {Y: 1}, {X: -1, Y: 1}, {X: -1}, {X: -1, Y: -1}}

// surroundings counts p's open sides, and reports whether p is a passage: open
// itself, and the only short way between two of them.
func surroundings(t grid.Terrain, p grid.Point) (sides int, passage bool) {
	var open [len(ring)]bool
	for i, d := range ring {
		q := offset(p, d)
		open[i] = q.InBounds() && (t.Passable(q) || isDoor(t, q))
	}
	joined := 0
	for i := 0; i < len(ring); i += 2 {
		if open[i] {
			sides++
			if open[i+1] && open[(i+2)%len(ring)] {
				joined++
			}
		}
	}
	return sides, t.Passable(p) && sides-joined > 1
}

// isDoor reports whether p lets some members through, if not all.
func isDoor(t grid.Terrain, p grid.Point) bool {
	t.Walker = grid.Walker{Admin: true, Keys: grid.Bronze | grid.Silver | grid.Gold}
	return t.Passable(p)
}
