package grid

// A Terrain is a map as one walker finds it.
//
// It follows BC's entry rules, and is stricter in one respect: a cell whose tile
// or object is missing from Facts blocks the way, since nothing says that it is
// safe. That goes for the cells that an incomplete or nil Map lacks, too.
type Terrain struct {
	Map      *Map
	Facts    *Facts // nil means Builtin
	Walker   Walker
	Occupied Region // where other members stand, the bot included
}

// A move is one of the four steps that a walker can take.
type move struct {
	dx, dy  int
	heading Headings
}

// moves is in the order of the tiles that they reach: by Y, then X.
var moves = [...]move{{0, -1, North}, {-1, 0, West}, {1, 0, East}, {0, 1, South}}

func (m move) from(p Point) Point { return Point{p.X + m.dx, p.Y + m.dy} }

// CanStep reports whether the walker may step between two neighbouring tiles:
// to admits a step in that direction, and is not [Terrain.Taken]. The tile being
// left is never tested. Conveyors and teleporter pads are allowed.
func (t Terrain) CanStep(from, to Point) bool {
	for _, m := range moves {
		if m.from(from) == to {
			entries, _ := t.entries(to)
			return entries&m.heading != 0 && !t.Taken(to)
		}
	}
	return false
}

// Passable reports whether the walker could stand on p if nobody else did.
// One-way doors and conveyors are passable: they only limit how one steps in.
func (t Terrain) Passable(p Point) bool {
	entries, _ := t.entries(p)
	return entries != 0
}

// Carries reports whether p is a conveyor or a teleporter pad, on which nobody
// stays. A planned route may end there, but never passes through.
func (t Terrain) Carries(p Point) bool {
	_, carries := t.entries(p)
	return carries
}

// Taken reports whether another member keeps the walker off p. BC lets members
// share the tiles within one, diagonals too, of a configured teleporter pad or
// of its destination; those are never taken.
func (t Terrain) Taken(p Point) bool {
	return t.Occupied.has(p) && t.taken().Contains(p)
}

// Nearest returns the passable, untaken tile of in that is the shortest
// [Point.Distance] away, whether or not a route leads there. Ties go to the
// lowest Y, then X. It reports false if there is no such tile.
func (t Terrain) Nearest(from Point, in Region) (Point, bool) {
	var best Point
	found, taken := false, t.taken()
	for p := range in.All() {
		if (!found || from.Distance(p) < from.Distance(best)) && !taken.has(p) && t.Passable(p) {
			best, found = p, true
		}
	}
	return best, found
}

// entries returns the headings with which the walker may step onto p, members
// aside, and whether that cell would then carry the walker on.
func (t *Terrain) entries(p Point) (_ Headings, carries bool) {
	f, cell := orBuiltin(t.Facts), t.Map.Cell(p)
	tile, object := f.tiles.get(cell.Tile), f.objects.get(cell.Object)
	if tile == nil || object == nil {
		return 0, false
	}
	decides := object
	if object.Entry == EntryInherit {
		decides = tile
	}
	return decides.entries(&t.Walker), tile.carries() || object.carries()
}

// entries returns the headings with which k's own rule lets w in.
func (k *Kind) entries(w *Walker) Headings {
	open := false
	switch k.Entry {
	case EntryDirection:
		return k.Moving
	case EntryInherit, EntryAlways:
		open = true
	case EntryAdmin:
		open = w.Admin
	case EntryKey:
		open = w.Keys&k.Key == k.Key
	case EntryTitle:
		open = w.Title == k.Title
	case EntryNever:
	}
	if !open {
		return 0
	}
	return North | East | South | West
}

// taken returns the occupied tiles that members may not share.
func (t *Terrain) taken() Region {
	taken := t.Occupied
	if t.Map == nil {
		return taken
	}
	for _, pad := range t.Map.pads {
		if k := orBuiltin(t.Facts).objects.get(t.Map.Cell(pad.at).Object); k == nil || !k.Teleporter {
			continue
		}
		taken.removeAround(pad.at)
		if pad.linked {
			taken.removeAround(pad.to)
		}
	}
	return taken
}

// removeAround takes p and its eight neighbours out of r.
func (r *Region) removeAround(p Point) {
	for y := p.Y - 1; y <= p.Y+1; y++ {
		for x := p.X - 1; x <= p.X+1; x++ {
			r.Remove(Point{x, y})
		}
	}
}
