package scenery

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

type tiles struct {
	state state
	line  line[*stroke]
}

// A stroke is one "tile set", or with the zero look one "tile reset".
type stroke struct {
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
	// Doors are the keys of those whose tiles were left alone.
	Doors []string `json:"doors,omitempty"`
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
	return text
}

func (t *tiles) set(ctx feature.Context, by feature.Caller, args setArgs, done func(painted, error)) error {
	return t.add(ctx, by, &stroke{tiles: args.Tiles.Region, look: look{uint16(args.Floor), uint16(args.Object)}, done: done})
}

func (t *tiles) reset(ctx feature.Context, by feature.Caller, args resetArgs, done func(painted, error)) error {
	return t.add(ctx, by, &stroke{tiles: args.Tiles.Region, done: done})
}

func (t *tiles) add(ctx feature.Context, by feature.Caller, s *stroke) error {
	return t.line.add(ctx, by, s, func(err error) { s.done(painted{}, err) })
}

// write makes the strokes in one update. If an admin's edit of one of its tiles comes first,
// it plans again, so that the edit becomes that tile's original.
func (t *tiles) write(ctx feature.Context, all []request[*stroke], over func()) {
	const tries = 3
	t.try(ctx, all, tries, over)
}

func (t *tiles) try(ctx feature.Context, all []request[*stroke], tries int, over func()) {
	if room := ctx.Room(); room == nil || !room.Map.Complete() {
		for _, r := range all {
			r.refuse(cmp.Or(ctx.CanEdit(), errNoMap))
		}
		over()
		return
	}
	puts := t.plan(ctx, all)
	end := func(outcomes []feature.Outcome) {
		failed, doubt := t.settle(ctx, puts, outcomes)
		if tries > 1 && !doubt && slices.ContainsFunc(outcomes, wasAltered) {
			t.try(ctx, all, tries-1, over)
			return
		}
		for _, r := range all {
			var err error
			for at := range r.args.tiles.All() {
				err = cmp.Or(err, failed[at])
			}
			r.args.done(r.args.result, err)
		}
		if doubt {
			afterDoubt(ctx, over)
		} else {
			over()
		}
	}
	if puts == nil {
		end(nil)
	} else {
		ctx.SetObjects(puts, end)
	}
}

var errNoMap = feature.Refuse("no_map", "This room has no complete map.")

func wasAltered(o feature.Outcome) bool {
	r, ok := errors.AsType[*feature.Refusal](o.Err)
	return ok && r.Reason == "altered"
}

// plan works out what the strokes leave on each tile, records it, and returns the puts for it.
func (t *tiles) plan(ctx feature.Context, all []request[*stroke]) (puts []feature.Put) {
	m := ctx.Room().Map
	wanted, last := map[grid.Point]look{}, map[grid.Point]*stroke{}
	for _, r := range all {
		s := r.args
		s.result = painted{reset: s.look == look{}}
		s.tiles, s.result.Doors = withoutDoors(ctx.Definitions(), s.tiles)
		for at := range s.tiles.All() {
			found := lookOf(m.Cell(at))
			was := cmp.Or(wanted[at], found)
			now := look{cmp.Or(s.look[0], was[0]), cmp.Or(s.look[1], was[1])}
			known, marked := t.state.Marks[at.String()]
			if s.result.reset {
				if now = t.state.original(at, found); marked && now != known.Original {
					s.result.Edited++
				}
			}
			if now != was {
				s.result.Changed++
			}
			if now != was || marked { // a reset also forgets the tiles that it need not change
				wanted[at], last[at] = now, s
			}
		}
	}
	// Each tile is recorded once, under the last command that was about it.
	for _, r := range all {
		var e Changing
		var same grid.Region
		for at := range r.args.tiles.All() {
			if last[at] != r.args {
				continue
			}
			from, to := lookOf(m.Cell(at)), wanted[at]
			e.add(at, from, to)
			if from == to {
				same.Add(at)
			} else {
				puts = append(puts, feature.Put{At: at, Floor: to[0], Object: to[1], Over: from.cell()})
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

func (e *Changing) add(at grid.Point, from, to look) {
	for i := range e.Repaints {
		if r := &e.Repaints[i]; r.From == from && r.To == to {
			r.Tiles.Add(at)
			return
		}
	}
	e.Repaints = append(e.Repaints, Repaint{grid.RegionOf(at), from, to})
}

// settle records the outcomes that are known. It returns the error of each tile that
// has one, and whether an update may still be on its way.
func (t *tiles) settle(ctx feature.Context, puts []feature.Put, outcomes []feature.Outcome) (failed map[grid.Point]error, doubt bool) {
	var e Settled
	failed = map[grid.Point]error{}
	for i, o := range outcomes {
		failed[puts[i].At] = o.Err
		switch {
		case o.Err == nil:
			e.Done.Add(puts[i].At)
		case !o.Sent:
			e.Dropped.Add(puts[i].At)
		case o.Status != events.Failed:
			doubt = true
		}
	}
	if e != (Settled{}) {
		ctx.Record(e)
	}
	return failed, doubt
}

// afterDoubt calls then once an unconfirmed update has had all the effect that it ever will.
// It waits with an edit that sends nothing, whose turn comes only then.
func afterDoubt(ctx feature.Context, then func()) {
	ctx.EditRoom(feature.RoomEdit{
		Kind: "tile.check", Summary: "see whether some tiles have changed",
		Apply: func(*bc.Room, *bc.Settings) error { return feature.ErrAlreadySatisfied },
	}, func(feature.Outcome) { then() })
}
