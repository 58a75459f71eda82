package directory

import (
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// Steered tells a room's host that the next observation shows a step of ours landing.
// It is sent under that step's cause.
type Steered struct {
	Member bc.MemberNumber
	Tile   grid.Point
}
