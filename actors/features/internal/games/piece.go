package games

import (
	"encoding/json"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
)

func hasPiece(g world.Game) bool { return len(g.Map.Rows) > 0 || len(g.Doors) > 0 }

// resetTiles returns the tiles that a game has changed to its piece of map, and reaches no others.
// Then, which may be nil, is called once the piece is laid, or that has failed.
func resetTiles(ctx feature.Context, key string, then func(json.RawMessage, error)) {
	cause := ctx.Cause()
	cause.By = "game:" + key
	ctx.Under(cause, func() { ctx.Run("tile reset", map[string]any{"tiles": "rect:0,0,39,39"}, then) })
}

// switchOn calls "on.start", once the game's piece of map is there to move members onto.
// A piece that can't be laid yet does not hold the game up.
func (r *runner) switchOn() {
	start := occasion{call: onStart, cause: r.ctx.Cause()}
	if !hasPiece(r.game) {
		r.call(start)
		return
	}
	r.busy = true
	resetTiles(r.ctx, r.key, func(json.RawMessage, error) {
		r.busy = false
		if r.wanted && r.resets == nil && r.record().Revision == r.revision && r.ctx.Room() != nil {
			r.call(start)
		} else {
			r.work()
		}
	})
}

// pieceWarnings says why a game's piece of map would not be seen for now, if that is so.
func pieceWarnings(ctx feature.Context, g world.Game) []string {
	switch room := ctx.Room(); {
	case !hasPiece(g):
	case !ctx.Enabled("scenery"):
		return []string{"Warning: its map is laid only after !feature enable scenery."}
	case room != nil && (!room.HasMap() || !room.Map.Complete()):
		return []string{"Warning: the game needs a map, and this room has none. Turn it on in the room's settings."}
	case ctx.CanEdit() != nil:
		return []string{"Warning: its map is laid only once the bot is in the room, as an admin."}
	}
	return nil
}
