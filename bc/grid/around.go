package grid

// A visit is one way to a tile, in [Terrain.PlanAround].
type visit struct {
	tile, avoided uint16
	previous      int32
}

// PlanAround is [Terrain.Plan] for a walker who would rather not step on avoid. Of
// the routes with at most limit steps, it returns one with the fewest such tiles,
// and of those a shortest. The start and the goal never count.
func (t Terrain) PlanAround(from Point, goals, avoid Region, limit int) ([]Point, error) {
	if !from.InBounds() {
		return nil, ErrNoRoute
	}
	if goals.has(from) {
		return nil, nil
	}

	// A breadth-first search in which a longer way to a tile is kept only if it
	// is cleaner. Most tiles are visited once or twice, which the stack holds.
	var (
		stack    [4 * area]visit
		cleanest [area]uint16
	)
	for i := range cleanest {
		cleanest[i] = area
	}
	cleanest[from.index()] = 0
	taken, visits := t.taken(), append(stack[:0], visit{tile: uint16(from.index())})
	best, length := visit{avoided: area}, 0
	for head, steps := 0, 1; head < len(visits) && steps <= limit && best.avoided > 0; steps++ {
		for end := len(visits); head < end; head++ {
			here := visits[head]
			for _, m := range moves {
				next := m.from(pointAt(int(here.tile)))
				if !next.InBounds() || taken.has(next) {
					continue
				}
				v := visit{tile: uint16(next.index()), avoided: here.avoided, previous: int32(head)}
				if avoid.has(next) && !goals.has(next) {
					v.avoided++
				}
				if v.avoided >= cleanest[v.tile] || v.avoided > best.avoided {
					continue
				}
				entries, carries := t.entries(next)
				if entries&m.heading == 0 {
					continue
				}
				cleanest[v.tile] = v.avoided
				if !goals.has(next) {
					if !carries {
						visits = append(visits, v)
					}
				} else if v.avoided < best.avoided || steps == length && v.tile < best.tile {
					best, length = v, steps
				}
			}
		}
	}
	if length == 0 {
		return nil, ErrNoRoute
	}
	route := make([]Point, length)
	for i, v := length-1, best; i >= 0; i, v = i-1, visits[v.previous] {
		route[i] = pointAt(int(v.tile))
	}
	return route, nil
}
