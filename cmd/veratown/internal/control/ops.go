package control

import (
	"context"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/archive"
	"github.com/veratown-bot/veratown/events"
)

// ops lists what a running bot serves.
func ops() []servable {
	return []servable{Qualify, Adopt, Prune, ImportMap, ApplyWorld, ImportPeer, Progress, Rebuild, Checkup}
}

// Qualify records a run of the movement checks.
var Qualify = Op[events.MovementQualified, struct{}]{
	name: "qualify",
	run: func(ctx context.Context, s Services, result events.MovementQualified) (struct{}, error) {
		return struct{}{}, s.Town.Qualify(ctx, events.ByCLI, result)
	},
}

// Prune archives the oldest events, and drops them from the log.
var Prune = Op[archive.Cut, archive.Pruned]{
	name: "prune",
	run: func(ctx context.Context, s Services, cut archive.Cut) (archive.Pruned, error) {
		return s.Pruner.Prune(ctx, events.ByCLI, cut)
	},
}
