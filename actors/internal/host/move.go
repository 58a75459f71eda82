package host

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

func (in *instance) Steered(n bc.MemberNumber, tile grid.Point) (feature.Cause, bool) {
	return in.steeredBy, in.steered == directory.Steered{Member: n, Tile: tile}
}
