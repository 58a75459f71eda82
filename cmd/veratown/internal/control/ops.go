package control

import (
	"context"

	"github.com/veratown-bot/veratown/events"
)

// ops lists what a running bot serves.
func ops() []servable {
	return []servable{Qualify}
}

// Qualify records a run of the movement checks.
var Qualify = Op[events.MovementQualified, struct{}]{
	name: "qualify",
	run: func(ctx context.Context, s Services, result events.MovementQualified) (struct{}, error) {
		return struct{}{}, s.Town.Qualify(ctx, events.ByCLI, result)
	},
}
