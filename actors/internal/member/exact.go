package member

import (
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/grid"
)

// offsets holds where a step in each direction leads from 0,0.
var offsets = map[grid.Headings]grid.Point{grid.North: {Y: -1}, grid.East: {X: 1}, grid.South: {Y: 1}, grid.West: {X: -1}}

// oneStep plans from the tile of a step in flight, which it will have to wait for.
func (p *planner) oneStep(from grid.Point) ([]grid.Point, error) {
	offset, ok := offsets[p.Heading]
	if !ok {
		return nil, feature.Refuse(invalid, "A step goes north, east, south or west.")
	}
	r := details{"actual_position": from}
	if p.written {
		from = p.open.to
	}
	to := grid.Point{X: from.X + offset.X, Y: from.Y + offset.Y}
	r["tile"] = to
	if !to.InBounds() {
		return nil, reject(r, "off_map", "Refused [off_map]: the map ends %s of %s. Nothing was sent.", headingText(p.Heading), from)
	}
	if reason := obstacle(p.terrain(), from, to); reason != "" {
		return nil, reject(r, reason, "Refused [%s]: %s can't step %s from %s to %s. Nothing was sent.", reason, p.Member, headingText(p.Heading), from, to)
	}
	return []grid.Point{to}, nil
}

// obstacle returns the reason for which a step between neighbours is refused, or "".
func obstacle(t grid.Terrain, from, to grid.Point) string {
	switch {
	case t.Taken(to):
		return "occupied"
	case !t.CanStep(from, to):
		return "blocked"
	}
	return ""
}

// exact checks the whole of an exact route, and returns the tiles to step on.
func (p *planner) exact(at grid.Point) ([]grid.Point, error) {
	tiles := p.Tiles
	expected, actual := p.MapGeneration, p.room.Map.Generation()
	r := details{"expected_map": expected, "actual_map": actual, "actual_position": at}
	if len(tiles) > MaxTiles {
		return nil, reject(r, invalid, "A route has 1 to %d tiles, not %d.", MaxTiles, len(tiles))
	}
	r["expected_position"] = tiles[0]
	if expected != actual {
		return nil, reject(r, "stale_map", "The route was planned on map generation %d, but the map is now %d.", expected, actual)
	}
	bad := func(i int, reason, fault string, args ...any) error {
		r["tile"], r["index"] = tiles[i], i
		return reject(r, reason, "Refused [%s]: %s, at index %d, %s. Nothing was sent.", reason, tiles[i], i, feature.Textf(fault, args...))
	}
	t := p.terrain()
	ahead, joined := p.join(t, at)
	if !joined {
		return nil, bad(0, "position_mismatch", "is not where %s is, which is %s", p.Member, at)
	}
	seen := grid.RegionOf(tiles[0])
	for i := 1; i < len(tiles); i++ {
		switch from, to := tiles[i-1], tiles[i]; {
		case !to.InBounds():
			return nil, bad(i, "off_map", "is off the map")
		case seen.Contains(to):
			return nil, bad(i, "repeated_tile", "is in the route twice")
		case from.Distance(to) != 1:
			return nil, bad(i, "not_adjacent", "is not one step from %s", from)
		default:
			if reason := obstacle(t, from, to); reason != "" {
				return nil, bad(i, reason, "can't be entered from %s", from)
			}
			seen.Add(to)
		}
	}
	return slices.Clone(ahead), nil
}

// join returns the steps of an exact route for a member who is on at. The sender
// can't know whether a step under way will land, so either of its ends will do as
// the start, and the member is brought there if they turn up at the other.
func (p *planner) join(t grid.Terrain, at grid.Point) ([]grid.Point, bool) {
	tiles := p.Tiles
	switch first, s := tiles[0], p.waited; {
	case first == at:
		return tiles[1:], true
	case p.open != nil:
		return tiles, first == p.open.to && (p.written || t.CanStep(at, first))
	case s == nil || grid.RegionOf(at, first) != grid.RegionOf(s.from, s.to):
		return nil, false
	case len(tiles) > 1 && tiles[1] == at:
		return tiles[2:], true
	default:
		return tiles, t.CanStep(at, first)
	}
}
