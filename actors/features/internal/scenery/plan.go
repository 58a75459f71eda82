package scenery

import (
	"cmp"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/grid"
)

// A plan is what some strokes leave on each tile, for one update.
type plan struct {
	*tiles
	strokes []request[*stroke]
	// wanted is what each tile gets, and last the newest stroke that was about it.
	wanted map[grid.Point]look
	last   map[grid.Point]*stroke
}

// plan takes the strokes in order, and refuses those that can't be made. It stops at one that meets a tile of another
// caller's stroke, since that one decides whose the tile is. Unlaid is why some tiles are still due, if any are.
func (t *tiles) plan(ctx feature.Context, all []request[*stroke], unlaid error) (_ *plan, later []request[*stroke]) {
	p := &plan{tiles: t, wanted: map[grid.Point]look{}, last: map[grid.Point]*stroke{}}
	for i, r := range all {
		if p.crosses(r.args) {
			return p, all[i:]
		}
		tiles, err := t.reach(ctx, r.args)
		if err == nil && unlaid != nil && overlap(tiles, t.due(ctx.Definitions())) {
			err = unlaid
		}
		if err != nil {
			r.refuse(err)
			continue
		}
		p.strokes = append(p.strokes, r)
		for at := range tiles.All() {
			p.paint(r.args, at, lookOf(ctx.Room().Map.Cell(at)))
		}
	}
	return p, nil
}

func overlap(a, b grid.Region) bool { return slices.ContainsFunc(slices.Collect(a.All()), b.Contains) }

func (p *plan) crosses(s *stroke) bool {
	for at, other := range p.last {
		if other.game != s.game && s.tiles.Contains(at) {
			return true
		}
	}
	return false
}

// reach returns those of a stroke's tiles that it may change, and notes the others in its result.
func (t *tiles) reach(ctx feature.Context, s *stroke) (tiles grid.Region, _ error) {
	s.result = painted{reset: s.look == look{}}
	if _, on := t.pieces[s.game]; s.game != "" && !on {
		if s.result.reset { // its end puts them all back
			return tiles, nil
		}
		return tiles, feature.Refuse("game_off", "Game %s is off, so it changes no tiles.", s.game)
	}
	if err := writable(ctx); err != nil {
		return tiles, err
	}
	tiles, s.result.Doors = withoutDoors(ctx.Definitions(), s.tiles)
	for at := range tiles.All() {
		if game := t.owner(at, s); game != "" && game != s.game {
			tiles.Remove(at)
			if !slices.Contains(s.result.Games, game) {
				s.result.Games = append(s.result.Games, game)
			}
		}
	}
	if tiles.Len() == 0 && s.result.Games != nil && !s.result.reset {
		return tiles, feature.Refuse("game_tile", "Those tiles belong to game %s while it is on.", s.result.Games[0])
	}
	return tiles, nil
}

// owner returns the key of the game that has a tile, or "". A game has those of its piece, and any other
// that it has changed and not put back. Against another game's "tile set", it has its places too.
func (t *tiles) owner(at grid.Point, s *stroke) string {
	if s.game != "" && !s.result.reset {
		for key, p := range t.pieces {
			if key != s.game && p.places.Contains(at) {
				return key
			}
		}
	}
	return cmp.Or(t.spots[at].game, t.state.Loans[at.String()].Game)
}

// paint adds what a stroke does to one tile, which now holds found.
func (p *plan) paint(s *stroke, at grid.Point, found look) {
	m := p.state.Marks[at.String()]
	if s.game != "" {
		m = p.state.Loans[at.String()].mark
	}
	next := s.look.over(p.wanted[at])
	if s.result.reset {
		next = m.back(found)
		for i, id := range p.spots[at].look { // only its own game reaches a tile of a piece
			if id != 0 && next[i] != 0 {
				next[i] = id
			}
		}
		if m.edited(found) {
			s.result.Edited++
		}
	}
	changed := next.over(found) != p.wanted[at].over(found)
	if changed {
		s.result.Changed++
	}
	// A tile that is right already may have a mark to mend, after a crash or an admin's edit.
	if changed || m != (mark{}) && m != m.changing(Repaint{From: found, To: next}) {
		p.wanted[at], p.last[at] = next, s
	}
}

// record records each tile once, under the last command that was about it, and returns the puts.
func (p *plan) record(ctx feature.Context) (puts []feature.Put) {
	for _, r := range p.strokes {
		e := Changing{Game: r.args.game}
		var same grid.Region
		for at := range r.args.tiles.All() {
			if p.last[at] != r.args {
				continue
			}
			repaint := Repaint{From: lookOf(ctx.Room().Map.Cell(at)), To: p.wanted[at]}
			e.add(at, repaint)
			if repaint.To.over(repaint.From) == repaint.From {
				same.Add(at)
			} else {
				puts = append(puts, repaint.put(at))
			}
		}
		ctx.Under(r.cause, func() {
			if e.Repaints != nil {
				ctx.Record(e)
			}
			if same.Len() > 0 {
				ctx.Record(Settled{Dropped: same})
			}
		})
	}
	return puts
}
