package control

import (
	"context"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/operate"
	"github.com/veratown-bot/veratown/internal/world"
)

// A WorldChange is the input of [ApplyWorld].
type WorldChange struct {
	Room  string
	World world.World
}

// ApplyWorld makes a world a room's, or returns the problems with it.
var ApplyWorld = Op[WorldChange, world.Diff]{
	name: "apply-world",
	run: func(ctx context.Context, s Services, in WorldChange) (world.Diff, error) {
		ctx, cancel := context.WithTimeout(ctx, importTime)
		defer cancel()
		return operate.ApplyWorld(ctx, s.Town, events.ByCLI, in.Room, in.World)
	},
}

// A PeerImport is the input of [ImportPeer]. It holds door codes in the clear.
type PeerImport struct {
	Room string
	Peer world.Peer
}

// ImportPeer takes over the data of another bot.
var ImportPeer = Op[PeerImport, world.Report]{
	name: "import-peer",
	run: func(ctx context.Context, s Services, in PeerImport) (world.Report, error) {
		return operate.ImportPeer(ctx, s.Town, events.ByCLI, in.Room, in.Peer)
	},
}
