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
	if !c.room.HasMap() || standsWell(c.room, c.Facts) {
		return
	}
	c.standing.Set(c.sh, standPause, c.stand)
	if c.sh.Env.LogDown.Load() {
		return
	}
	facts := c.Facts
	c.sh.Do(feature.Action{
		Kind: "session.stand", Summary: "stand on a free tile", Class: control,
		Prepare: func(room *bc.Room) (bc.Request, error) {
			if !room.HasMap() || standsWell(room, facts) {
				return nil, feature.ErrAlreadySatisfied
			}
			return bc.ChatRoomCharacterMapDataUpdate(bc.At(bestTile(room, facts))), nil
		},
	}, nil)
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
