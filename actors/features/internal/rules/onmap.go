package rules

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
)

// OnMap returns where the rule fires: at its trigger's location or door, or where it holds while a member is there.
func (r rule) OnMap(in feature.Definitions) (tiles []grid.Point) {
	if t, _ := triggerOf(in, r); t.of != "" { // a trigger that can't be read fires nowhere
		return world.TilesOf(in, t.of, t.key)
	}
	for _, named := range world.Conditions(r.While).References() {
		tiles = append(tiles, world.TilesOf(in, named.Kind, named.Key)...)
	}
	return tiles
}
