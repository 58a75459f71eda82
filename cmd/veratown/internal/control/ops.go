package control

import (
	"context"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/archive"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/peer"
	"github.com/veratown-bot/veratown/events"
)

// ops lists what a running bot serves.
func ops() []servable {
	return []servable{Qualify, Adopt, Prune, Do, Forget, ImportPeer, Progress, Rebuild, Checkup}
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

// Forget erases a member's name, and reports whether the town had one.
var Forget = Op[bc.MemberNumber, bool]{
	name: "forget",
	run:  func(_ context.Context, s Services, n bc.MemberNumber) (bool, error) { return s.Town.Forget(n) },
}

// A PeerImport is the input of [ImportPeer]. It holds door codes in the clear.
type PeerImport struct {
	Room string
	Data peer.Data
}

// ImportPeer takes over the data of another bot.
var ImportPeer = Op[PeerImport, peer.Report]{
	name: "import-peer",
	run: func(ctx context.Context, s Services, in PeerImport) (peer.Report, error) {
		return peer.Import(ctx, s.Town, s.Log, in.Room, in.Data)
	},
}
