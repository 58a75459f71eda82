package scenery

import (
	"maps"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// After an update for games' pieces has failed, the next try comes ever later, within these bounds.
const minBackoff, maxBackoff = 2 * time.Second, 5 * time.Minute

// laying is what it takes to keep games' pieces on the map. What is left to do is always worked
// out from the definitions and the state, so a restart needs no code of its own.
type laying struct {
	// pieces are those of the enabled games, by key, and spots all their tiles.
	pieces map[string]piece
	spots  map[grid.Point]spot
	// cause is that of the newest change of a piece.
	cause feature.Cause
	// stalled is the reason why the bot can't change the map, while work waits for that.
	stalled     string
	backoff     time.Duration
	cancelRetry func()
	// reported is the reason of the last failure that the admins were told of.
	reported string
}

func (t *tiles) start(ctx feature.Context) error {
	ctx.Listen("door.paused", func(events.Data) { t.tend(ctx) })
	ctx.Listen("map.replaced", func(events.Data) { t.layAgain(ctx) })
	t.takeUp(ctx)
	t.follow(ctx)
	return nil
}

// follow takes up the games' newest definitions. It records each end at once, so that a game's
// tiles are put back even if it is on again before the map can be changed.
func (t *tiles) follow(ctx feature.Context) {
	in, known := ctx.Definitions(), t.pieces
	t.pieces, t.spots = map[string]piece{}, map[grid.Point]spot{}
	for g := range feature.All[world.Game](in) {
		if g.Disabled {
			continue
		}
		p, err := known[g.Key], error(nil)
		if _, revision := in.Find(g.Kind(), g.Key); revision != p.revision {
			p, err = pieceOf(g, revision, in.Facts())
		}
		if err != nil {
			ctx.Logger().Error("a game's map can't be read, and is not laid", "game", g.Key, "error", err)
		}
		t.pieces[g.Key] = p
		maps.Copy(t.spots, p.spots)
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(t.pieces)), maps.Keys(t.state.Stamps))
	for _, key := range slices.Sorted(slices.Values(keys)) {
		if stamp := t.pieces[key].stamp; stamp != t.state.Stamps[key] {
			t.renew(ctx, key)
		}
	}
	t.tend(ctx)
}

// layAgain follows the bot's own replacement of the whole map, which is no edit of any piece.
func (t *tiles) layAgain(ctx feature.Context) {
	for _, key := range slices.Sorted(maps.Keys(t.pieces)) {
		if len(t.pieces[key].spots) > 0 {
			t.renew(ctx, key)
		}
	}
	t.tend(ctx)
}

func (t *tiles) renew(ctx feature.Context, game string) {
	t.cause, t.reported = ctx.Record(PieceChanged{game, t.pieces[game].stamp}), ""
}

// due returns the tiles that are yet to be laid or put back. One with a door of the room waits until that is gone.
func (t *tiles) due(in feature.Definitions) (tiles grid.Region) {
	for at, s := range t.spots {
		if l := t.state.Loans[at.String()]; l.Game != s.game || !l.Laid {
			tiles.Add(at)
		}
	}
	for text, l := range t.state.Loans {
		if l.Game == "" {
			at, _ := grid.ParsePoint(text) // Evolve wrote it
			tiles.Add(at)
		}
	}
	for d := range feature.All[world.Door](in) {
		if _, part := world.GameOf(in, d.Key); !part {
			tiles.Remove(d.At())
		}
	}
	return tiles
}

// tend has the line write, if any tile is due and the map can be changed.
func (t *tiles) tend(ctx feature.Context) {
	t.cancelRetry()
	t.stalled = ""
	if t.due(ctx.Definitions()).Len() == 0 {
		return
	}
	if err := writable(ctx); err != nil {
		t.failed(ctx, err)
	} else {
		t.line.wake(ctx)
	}
}

func (t *tiles) observe(ctx feature.Context, _ bc.Observation) {
	if t.takeUp(ctx) || t.stalled != "" && t.stalled != reason(writable(ctx)) {
		t.tend(ctx)
	}
}

// failed arranges the next try, and tells the admins of each new reason.
func (t *tiles) failed(ctx feature.Context, err error) {
	t.cancelRetry()
	if t.stalled = reason(writable(ctx)); t.stalled == "" {
		t.backoff = min(max(2*t.backoff, minBackoff), maxBackoff)
		t.cancelRetry = ctx.After(t.backoff, func() { t.tend(ctx) })
	}
	if why := reason(err); why != t.reported && ctx.Room() != nil {
		t.reported = why
		ctx.Logger().Warn("the map can't be changed for a game yet", "reason", why)
		feature.TellAdmins(ctx, "I can't lay a game's map, or put back its tiles, just now. %v I will when I can.", err)
	}
}

// lay makes one update for all the tiles that are due. If an admin's edit of one comes
// first, it plans again, so that the edit is what the room had.
func (t *tiles) lay(ctx feature.Context, tries int, then func(error)) {
	t.setAside(ctx)
	due := t.due(ctx.Definitions())
	if due.Len() == 0 {
		then(nil)
		return
	} else if err := writable(ctx); err != nil {
		t.failed(ctx, err)
		then(err)
		return
	}
	ctx.Under(t.cause, func() {
		t.send(ctx, t.planPieces(ctx, due), true, func(r result) {
			switch err := r.errorOf(due); {
			case err == nil:
				t.backoff, t.reported = 0, ""
				clearWalls(ctx)
				t.lay(ctx, tries, then) // a game may have changed meanwhile
			case r.altered && tries > 1:
				t.lay(ctx, tries-1, then)
			default:
				t.failed(ctx, err)
				r.whenSure(ctx, func() { then(err) })
			}
		})
	})
}

// planPieces records what the due tiles get, and returns the puts for it. Even a tile that looks
// right goes through the queue, which waits out a write that is under way.
func (t *tiles) planPieces(ctx feature.Context, due grid.Region) (puts []feature.Put) {
	byGame := map[string]Changing{}
	for at := range due.All() {
		s, found := t.spots[at], lookOf(ctx.Room().Map.Cell(at))
		r := Repaint{From: found, To: s.look.over(t.state.Loans[at.String()].back(found)), Door: s.door}
		e := byGame[s.game]
		e.Game = s.game
		e.add(at, r)
		byGame[s.game], puts = e, append(puts, r.put(at))
	}
	for _, game := range slices.Sorted(maps.Keys(byGame)) {
		ctx.Record(byGame[game])
	}
	return puts
}

// clearWalls moves on each helper that has been built over. The bot does that by itself.
func clearWalls(ctx feature.Context) {
	if room := ctx.Room(); room != nil {
		for _, m := range room.Members {
			if m.Placed && ctx.Ours(m.Number) && !room.Terrain(m.Number, ctx.Definitions().Facts()).Passable(m.Tile) {
				ctx.Vacate(m.Tile)
			}
		}
	}
}
