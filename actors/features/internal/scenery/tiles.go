package scenery

import (
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
)

type tiles struct {
	state state
	line  line[*stroke]
	laying
	// apart is set while the room is one whose map the town has not accepted.
	apart bool
}

// A stroke is one "tile set", or with the zero look one "tile reset".
type stroke struct {
	// game is the key of the game whose script or rule gave it, or "".
	game  string
	tiles grid.Region
	look  look
	// result is filled in when its update is planned.
	result painted
	done   func(painted, error)
}

// painted is the result of a stroke.
type painted struct {
	// Changed counts the tiles that were not so already.
	Changed int `json:"changed"`
	// Doors and Games are the keys of those whose tiles were left alone.
	Doors []string `json:"doors,omitempty"`
	Games []string `json:"games,omitempty"`
	// Edited counts the tiles on which a reset has left an admin's later edit.
	Edited int `json:"edited,omitempty"`
	reset  bool
}

func (p painted) Text() (text feature.Text) {
	switch {
	case p.reset && p.Changed == 0:
		text = feature.Textf("There is nothing to put back.")
	case p.reset:
		text = feature.Textf("Put back %s.", count(p.Changed))
	case p.Changed == 0:
		text = feature.Textf("The map is like that already.")
	default:
		text = feature.Textf("Changed %s. !tile reset puts back what was there.", count(p.Changed))
	}
	if p.Edited > 0 {
		text = text.Add(" I kept an admin's later edit of %s.", count(p.Edited))
	}
	if p.Doors != nil {
		text = text.Add(" I left these doors' tiles alone: %s.", strings.Join(p.Doors, ", "))
	}
	if p.Games != nil {
		text = text.Add(" I left these games' tiles alone: %s.", strings.Join(p.Games, ", "))
	}
	return text
}

func (t *tiles) set(ctx feature.Context, by feature.Caller, args setArgs, done func(painted, error)) error {
	return t.add(ctx, by, &stroke{tiles: args.Tiles.Region, look: look{uint16(args.Floor), uint16(args.Object)}, done: done})
}

func (t *tiles) reset(ctx feature.Context, by feature.Caller, args resetArgs, done func(painted, error)) error {
	return t.add(ctx, by, &stroke{tiles: args.Tiles.Region, done: done})
}

func (t *tiles) add(ctx feature.Context, by feature.Caller, s *stroke) error {
	s.game = t.gameOf(ctx.Definitions(), by)
	return t.line.add(ctx, by, s, func(err error) { s.done(painted{}, err) })
}

// gameOf returns the key of the caller's game, or "". The "finally" of a game's rule may run
// when both are gone, and is still that game's.
func (t *tiles) gameOf(in feature.Definitions, by feature.Caller) string {
	if g, part := world.GameOf(in, by.Rule()); part {
		return g.Key
	}
	key, _, dotted := strings.Cut(by.Rule(), ".")
	_, known := t.state.Stamps[key]
	if rule, _ := in.Find("rule", by.Rule()); rule == nil && dotted && known {
		return key
	}
	return by.Game()
}

// write waits out an update that a panic has left on its way, which would else pass for an admin's edit.
func (t *tiles) write(ctx feature.Context, all []request[*stroke], over func()) {
	cause := ctx.Cause()
	result{doubt: t.state.unsettled()}.whenSure(ctx, func() {
		ctx.Under(cause, func() { t.try(ctx, all, maxTries, over) })
	})
}

// try sees to games' pieces first, so that each is there before anything that its game sets.
// It then makes as many of the strokes as can share one update, and then the others. If an admin's edit
// of one of its tiles comes first, it plans again, so that the edit becomes that tile's original.
func (t *tiles) try(ctx feature.Context, all []request[*stroke], tries int, over func()) {
	cause := ctx.Cause()
	t.lay(ctx, maxTries, func(unlaid error) {
		t.setAside(ctx)
		p, later := t.plan(ctx, all, unlaid)
		ctx.Under(cause, func() {
			t.send(ctx, p.record(ctx), false, func(r result) {
				if r.altered && tries > 1 {
					t.try(ctx, append(p.strokes, later...), tries-1, over)
					return
				}
				for _, s := range p.strokes {
					s.args.done(s.args.result, r.errorOf(s.args.tiles))
				}
				r.whenSure(ctx, func() {
					t.line.putBack(later)
					over()
				})
			})
		})
	})
}
