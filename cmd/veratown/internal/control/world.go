package control

import (
	"context"

	"github.com/veratown-bot/veratown/actors/unstable"
	"github.com/veratown-bot/veratown/events"
)

// A WorldChange is the input of [ApplyWorld].
type WorldChange struct {
	Room  string
	World unstable.World
}

// ApplyWorld makes a world a room's, or returns the problems with it.
var ApplyWorld = Op[WorldChange, unstable.WorldDiff]{
	name: "apply-world",
	run: func(ctx context.Context, s Services, in WorldChange) (unstable.WorldDiff, error) {
		ctx, cancel := context.WithTimeout(ctx, importTime)
		defer cancel()
		return unstable.ApplyWorld(ctx, s.Town, events.ByCLI, in.Room, in.World)
	},
}

// A PeerImport is the input of [ImportPeer]. It holds door codes in the clear.
type PeerImport struct {
	Room string
	Peer unstable.Peer
}

// ImportPeer takes over the data of another bot.
var ImportPeer = Op[PeerImport, unstable.PeerReport]{
	name: "import-peer",
	run: func(ctx context.Context, s Services, in PeerImport) (unstable.PeerReport, error) {
		return unstable.ImportPeer(ctx, s.Town, events.ByCLI, in.Room, in.Peer)
	},
}
