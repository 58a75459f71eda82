package connection

import (
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

const (
	// spawnClearance keeps the tiles free to which joiners step aside.
	spawnClearance = 3
	// standPause keeps a member who follows the bot around from using up its packets.
	standPause = 2 * time.Second
)

// keepStanding keeps the bot on a free tile. Clients draw a member without one
// on the spawn tile, where it would be in every joiner's way.
func (c *core) keepStanding(o bc.Observation) {
	if c.room == nil || o.Room == o.Before || c.standing.Pending() {
		return
	}
	c.stand()
}

func (c *core) stand() {
	if c.mayStay(c.room) {
		return
	}
	c.standing.Set(c.sh, standPause, c.stand)
	if !c.sh.Env.LogDown.Load() {
		c.takeTile(c.mayStay, c.spot)
	}
}

func (c *core) standAside() {
	aside := func(room *bc.Room) bool { return !room.HasMap() || standsWell(room, c.Facts) }
	if !aside(c.room) {
		c.takeTile(aside, nil)
	}
}

// mayStay reports whether the account needs no other tile. A guest keeps any that
// it has, and a room's bot any that it was sent to and that can be stood on.
func (c *core) mayStay(room *bc.Room) bool {
	if !room.HasMap() {
		return true
	}
	at, placed := room.Tile(room.Self)
	if placed && (c.isGuest() || at != c.chosen && (!room.Map.Complete() || room.Terrain(room.Self, c.Facts).Passable(at))) {
		return true
	}
	return standsWell(room, c.Facts)
}

// takeTile moves the account to the free tile nearest to near, or if that is nil
// to one out of the way, unless it is content by then.
func (c *core) takeTile(content func(*bc.Room) bool, near *grid.Point) {
	c.sh.Do(feature.Action{
		Kind: "session.stand", Summary: "stand on a free tile", Class: control,
		Prepare: func(room *bc.Room) (bc.Request, error) {
			if c.joining != "" || content(room) {
				return nil, feature.ErrAlreadySatisfied
			}
			if near != nil {
				c.chosen = nearestTile(room, c.Facts, *near)
			} else {
				c.chosen = bestTile(room, c.Facts)
			}
			return bc.ChatRoomCharacterMapDataUpdate(bc.At(c.chosen)), nil
		},
	}, nil)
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
		if seen.Add(q); t.Passable(q) && !t.Occupied.Contains(q) {
			return q
		}
		for i := 0; i < len(ring); i += 2 {
			next = append(next, grid.Point{X: q.X + ring[i].X, Y: q.Y + ring[i].Y})
		}
	}
	return bestTile(room, facts)
}

// standsWell reports whether the bot's tile will do, or there is none better.
func standsWell(room *bc.Room, facts *grid.Facts) bool {
	at, placed := room.Tile(room.Self)
	if !placed {
		return false
	}
	t := floorPlan(room, facts)
	_, passage := surroundings(t, at)
	return t.Passable(at) && !passage && !t.Occupied.Contains(at) && at != room.Map.Spawn(facts) || at == bestTile(room, facts)
}

// floorPlan is the map as a guest walks it, so that no locked door counts as floor.
func floorPlan(room *bc.Room, facts *grid.Facts) grid.Terrain {
	t := room.Terrain(room.Self, facts)
	t.Walker = grid.Walker{}
	return t
}

// bestTile returns the free tile where the bot is least in the way: a nook that
// members can reach for a whisper, and that no route has to cross.
func bestTile(room *bc.Room, facts *grid.Facts) grid.Point {
	t, spawn := floorPlan(room, facts), room.Map.Spawn(facts)
	best, lowest := grid.Point{}, 1<<30
	for i := range grid.Size * grid.Size {
		p := grid.Point{X: i % grid.Size, Y: i / grid.Size}
		if t.Occupied.Contains(p) || p == spawn {
			continue
		}
		sides, passage := surroundings(t, p)
		cost := 100*sides + p.Distance(spawn)
		for weight, bad := range []bool{
			room.Map.Cell(p).Object != grid.NoObject, sides == 0, p.Distance(spawn) < spawnClearance, !t.Passable(p), passage,
		} {
			if bad {
				cost += 1000 << weight
			}
		}
		if cost < lowest {
			best, lowest = p, cost
		}
	}
	return best
}

// ring is the tiles around one, in order, beginning with a side.
var ring = [8]grid.Point{{Y: -1}, {X: 1, Y: -1}, {X: 1}, {X: 1, Y: 1}, {Y: 1}, {X: -1, Y: 1}, {X: -1}, {X: -1, Y: -1}}

// surroundings counts p's open sides, and reports whether p is a passage: open
// itself, and the only short way between two of them.
func surroundings(t grid.Terrain, p grid.Point) (sides int, passage bool) {
	var open [len(ring)]bool
	for i, d := range ring {
		q := grid.Point{X: p.X + d.X, Y: p.Y + d.Y}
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
