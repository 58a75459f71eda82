package ground

import (
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/member"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
)

// keypadReach is how many moves from a door a helper looks for a tile that opens
// it. That detour fits any route that is not cut.
const keypadReach = member.MaxMoves - longestLeg

// A gate is a keypad door that the helper can open from somewhere.
type gate struct {
	key string
	// controls are the tiles on which "!door open" would work for the helper.
	controls grid.Region
	opening  grid.Change
}

// gates holds them by their tiles.
type gates map[grid.Point]gate

func (g Ground) gates() gates {
	all := gates{}
	for d := range feature.All[world.Door](g.Definitions) {
		d = d.WithDefaults()
		locked, open, err := d.Objects(g.Definitions.Facts())
		cell := g.Room.Map.Cell(d.At())
		if err != nil || d.Disabled || cell.Object != locked && cell.Object != open {
			continue
		}
		controls := slices.AppendSeq(slices.Collect(d.Inside.All()), d.AutoOpen.All())
		if slices.ContainsFunc(d.Access, func(a world.Access) bool { return a.Admits(g.Member, g.Room, g.Definitions) }) {
			controls = slices.AppendSeq(controls, d.Keypad.All())
		}
		if len(controls) > 0 {
			all[d.At()] = gate{d.Key, grid.RegionOf(controls...), grid.Change{At: d.At(), Tile: cell.Tile, Object: open}}
		}
	}
	return all
}

// opened returns t with every gate open.
func (gs gates) opened(t grid.Terrain) grid.Terrain {
	var changes []grid.Change
	for _, g := range gs {
		changes = append(changes, g.opening)
	}
	if len(changes) > 0 {
		t.Map = t.Map.With(changes...)
	}
	return t
}

// detour returns the way from before, which is next to the gate at tile, to the
// nearest of its controls. It fails unless that way and the way back cross no gate.
func (gs gates) detour(t grid.Terrain, before, tile grid.Point) ([]grid.Point, error) {
	for at := range gs {
		t.Occupied.Add(at)
	}
	tiles, err := t.PlanAround(before, gs[tile].controls, grid.Region{}, keypadReach)
	if len(tiles) > 0 {
		t.Occupied.Remove(before)
		_, err = t.PlanAround(tiles[len(tiles)-1], grid.RegionOf(before), grid.Region{}, keypadReach)
	}
	return tiles, err
}

// A way is a plan that may lead through gates.
type way struct {
	tiles []grid.Point
	// door is the key of the first gate to be opened, if any. It is at tiles[at], and
	// detour leads from the tile before it to where it is opened.
	door   string
	at     int
	detour []grid.Point
}

// way returns the best way to goal on which the helper can open each gate from the
// side on which it comes to it. The gate called opened needs no opening.
func (g Ground) way(t grid.Terrain, from grid.Point, goal, avoid grid.Region, opened string) (way, error) {
	gs := g.gates()
replan:
	for {
		tiles, err := gs.opened(t).PlanAround(from, goal, avoid, grid.Size*grid.Size)
		if err != nil {
			return way{}, err
		}
		w, before := way{tiles: tiles}, from
		for i, tile := range tiles {
			if gate, gated := gs[tile]; gated && gate.key != opened {
				detour, err := gs.detour(t, before, tile)
				if err != nil {
					delete(gs, tile) // it is as the map shows it
					continue replan
				}
				if w.door == "" {
					w.door, w.at, w.detour = gate.key, i, detour
					if gate.controls.Contains(from) && i <= len(detour) {
						w.at, w.detour = 0, nil // no control is nearer than the helper's own tile
					}
				}
			}
			before = tile
		}
		return w, nil
	}
}
