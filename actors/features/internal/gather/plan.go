package gather

import (
	"cmp"
	"slices"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// A ground is the room as planning sees it: at holds the tiles of those who are
// in the way, wherever they really are.
type ground struct {
	*Config
	room *bc.Room
	at   map[bc.MemberNumber]grid.Point
}

// groundOf returns room with everyone where they stand, but for those in lifted.
func (c *Config) groundOf(room *bc.Room, lifted ...bc.MemberNumber) ground {
	g := ground{c, room, map[bc.MemberNumber]grid.Point{}}
	for _, m := range room.Members {
		if m.Placed && !slices.Contains(lifted, m.Number) {
			g.at[m.Number] = m.Tile
		}
	}
	return g
}

func (g ground) terrain(n bc.MemberNumber) grid.Terrain {
	t := g.room.Terrain(n, g.Facts)
	t.Occupied = grid.Region{}
	for other, p := range g.at {
		if other != n {
			t.Occupied.Add(p)
		}
	}
	return t
}

// way returns n's way from one tile to another, both included, or nil if there
// is none within the limit.
func (g ground) way(n bc.MemberNumber, from, to grid.Point) []grid.Point {
	avoid := g.Avoid
	for p := range g.Region.All() {
		avoid.Remove(p)
	}
	tiles, err := g.terrain(n).PlanAround(from, grid.RegionOf(to), avoid, g.MaxMoves)
	if err != nil {
		return nil
	}
	return slices.Insert(tiles, 0, from)
}

// plan returns walks that bring in as many of members as it can, or none if it
// can bring in nobody. All of members are on the map.
//
// Each tile, the deepest first, goes to the nearest member who has none. Being
// nearest, they have none of the others in their way, so whoever stands in the
// doorway moves first. And the way to a tile leads over shallower ones only,
// which are still free. So the walks succeed if they are made in order.
func (c *Config) plan(room *bc.Room, members []bc.MemberNumber) []*walk {
	var (
		walks  []*walk
		needed int // those inside move only to make way
		g      = c.groundOf(room)
		free   = slices.Clone(members)
		steps  = map[bc.MemberNumber]*distances{}
	)
	for _, tile := range c.deepestFirst(room, members) {
		var nearest bc.MemberNumber
		least := c.MaxMoves + 1
		for _, n := range free {
			if steps[n] == nil {
				steps[n] = flood(g.terrain(n), g.at[n])
			}
			if d, ok := steps[n].to(tile); ok && d < least {
				nearest, least = n, d
			}
		}
		if nearest == 0 {
			continue
		}
		if least > 0 {
			walks = append(walks, &walk{member: nearest, tiles: g.way(nearest, g.at[nearest], tile)})
			if !c.settled(room, members, nearest) {
				needed = len(walks)
			}
			g.at[nearest] = tile
			clear(steps)
		}
		free = slices.DeleteFunc(free, func(n bc.MemberNumber) bool { return n == nearest })
	}
	return walks[:needed]
}

// settled reports whether n has a tile of the region. Of members who share one,
// the lowest number has it, unless someone else is on it too.
func (c *Config) settled(room *bc.Room, members []bc.MemberNumber, n bc.MemberNumber) bool {
	at, placed := room.Tile(n)
	return placed && c.Region.Contains(at) && !slices.ContainsFunc(room.Members, func(m *bc.Member) bool {
		return m.Number != n && m.Placed && m.Tile == at && (m.Number < n || !slices.Contains(members, m.Number))
	})
}

// deepestFirst returns the region's tiles that are to be had, by falling distance
// from the tiles at which those outside will come in.
func (c *Config) deepestFirst(room *bc.Room, members []bc.MemberNumber) []grid.Point {
	g, depth := c.groundOf(room, members...), map[grid.Point]int{}
	var held grid.Region
	for _, n := range members {
		from, _ := room.Tile(n)
		held.Add(from)
		t := g.terrain(n)
		way, err := t.Plan(from, c.Region)
		if err != nil || len(way) > c.MaxMoves || c.settled(room, members, n) {
			continue
		}
		way = slices.Insert(way, 0, from)
		steps := flood(t, way[len(way)-1])
		for p := range c.Region.All() {
			// Beside a teleporter, a way may lead to a tile that someone is on.
			if d, ok := steps.to(p); ok && !t.Occupied.Contains(p) {
				if known, seen := depth[p]; !seen || d < known {
					depth[p] = d
				}
			}
		}
	}
	// Of equally deep tiles those that are held come first, so that their holders stay.
	var kept, vacant []grid.Point
	for p := range c.Region.All() {
		if _, ok := depth[p]; ok && held.Contains(p) {
			kept = append(kept, p)
		} else if ok {
			vacant = append(vacant, p)
		}
	}
	tiles := slices.Concat(kept, vacant)
	slices.SortStableFunc(tiles, func(a, b grid.Point) int { return cmp.Compare(depth[b], depth[a]) })
	return tiles
}

// distances holds one more than the steps to each tile, or 0 if there is no way.
type distances [grid.Size][grid.Size]int16

func (d *distances) to(p grid.Point) (int, bool) { return int(d[p.Y][p.X]) - 1, d[p.Y][p.X] > 0 }

// flood returns the length of the route that [grid.Terrain.Plan] finds to each tile.
func flood(t grid.Terrain, from grid.Point) *distances {
	d := new(distances)
	d[from.Y][from.X] = 1
	for queue := []grid.Point{from}; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		for _, q := range [...]grid.Point{{X: p.X, Y: p.Y - 1}, {X: p.X - 1, Y: p.Y}, {X: p.X + 1, Y: p.Y}, {X: p.X, Y: p.Y + 1}} {
			if q.InBounds() && d[q.Y][q.X] == 0 && t.CanStep(p, q) {
				d[q.Y][q.X] = d[p.Y][p.X] + 1
				if !t.Carries(q) {
					queue = append(queue, q)
				}
			}
		}
	}
	return d
}
