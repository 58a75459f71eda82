package feature

import (
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// A Mover is the part of a [Context] that moves members.
type Mover interface {
	// Steered reports whether the observation at hand shows a step of the town's putting
	// member n on tile, and returns that step's cause.
	Steered(n bc.MemberNumber, tile grid.Point) (Cause, bool)
}
