package control

import (
	"context"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/events"
)

// A WorldChange is the input of [ApplyWorld].
type WorldChange struct {
	Room  string
	World actors.World
}

// ApplyWorld makes a world a room's, or returns the problems with it.
var ApplyWorld = Op[WorldChange, actors.WorldDiff]{
	name: "apply-world",
	run: func(ctx context.Context, s Services, in WorldChange) (actors.WorldDiff, error) {
		ctx, cancel := context.WithTimeout(ctx, importTime)
		defer cancel()
		return s.Town.ApplyWorld(ctx, events.ByCLI, in.Room, in.World)
	},
}

// A PeerImport is the input of [ImportPeer]. It holds door codes in the clear.
type PeerImport struct {
	Room string
	Peer actors.Peer
}

// ImportPeer takes over the data of another bot.
var ImportPeer = Op[PeerImport, actors.PeerReport]{
	name: "import-peer",
	run: func(ctx context.Context, s Services, in PeerImport) (actors.PeerReport, error) {
		return s.Town.ImportPeer(ctx, events.ByCLI, in.Room, in.Peer)
	},
}
