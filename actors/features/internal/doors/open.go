package doors

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// A request is a member's right to have a door opened, once.
type request struct {
	Opened
	// code is the one that they typed, if any.
	code *Code
	// done gets the one result, and note any news before it.
	note, done answer
	// time, if set, takes the place of the door's open time.
	time time.Duration
	// cause is what the log names as its cause, whichever write serves it.
	cause feature.Cause
}

// request opens a door, or has r wait for the write that is under way there.
func (d *doors) request(ctx feature.Context, def world.Door, r request) {
	t := d.tile(def.At())
	if !ctx.Ours(r.Member) && r.Member != 0 && slices.ContainsFunc(t.waiting, func(w request) bool { return w.Member == r.Member }) {
		r.done(feature.Text{}, feature.Refuse("door_busy", "Door %s is waiting for BC. You will hear from me.", def.Key))
		return
	}
	r.cause = ctx.Cause()
	t.waiting = append(t.waiting, r)
	d.serve(ctx, t)
}

// serve takes a tile's requests in turn, as far as it can without waiting.
func (d *doors) serve(ctx feature.Context, t *tile) {
	for !t.busy && len(t.waiting) > 0 {
		r := t.waiting[0]
		ctx.Under(r.cause, func() {
			if err := d.begin(ctx, t, r); err != nil {
				d.fail(ctx, r, err)
			}
		})
		if !t.busy {
			t.waiting = t.waiting[1:]
		}
	}
}

// begin adds r's door to the next write, or grants r if the door is open. All that r rests on is
// checked again, since it may have waited.
func (d *doors) begin(ctx feature.Context, t *tile, r request) error {
	def, ok := find(ctx, r.Door)
	if !ok || def.Disabled || d.tiles[def.At()] != t {
		return feature.Refuse("door_changed", "It has just been changed.")
	} else if r.code != nil && !d.current(r) {
		return feature.Refuse("wrong_code", "That code is no longer valid.")
	}
	o, err := d.openingOf(ctx, def)
	if err != nil {
		return err
	} else if d.state.owed(o.At) < 0 && d.awaitsPiece(ctx.Room(), o) {
		return feature.Refuse("door_changed", "Its game's map is not laid yet.")
	}
	room, owed := ctx.Room(), d.state.owed(o.At)
	if owed >= 0 {
		o = d.state.Owed[owed]
	}
	if room != nil && room.Map.Cell(o.At).Object == o.Open && (owed < 0 || !t.until.IsZero()) {
		if owed < 0 {
			ctx.Record(o) // an admin's edit has opened it during a pause
		}
		d.grant(ctx, t, r)
		return nil
	}
	if err := d.writable(ctx); err != nil {
		return err
	}
	if owed < 0 {
		if !d.replaceable(ctx, o)(room.Map.Cell(o.At).Object) {
			return errAltered
		}
		ctx.Record(o)
	}
	t.busy, d.toOpen = true, append(d.toOpen, o)
	return nil
}

// openingOf returns def's tile and styles.
func (d *doors) openingOf(ctx feature.Context, def world.Door) (Opening, error) {
	locked, open, err := def.Objects(d.facts)
	_, ofGame := world.GameOf(ctx.Definitions(), def.Key)
	return Opening{Door: def.Key, At: def.At(), Locked: locked, Open: open, OfGame: ofGame}, err
}

// writeOpenings opens all the doors that wait for it.
func (d *doors) writeOpenings(ctx feature.Context) {
	if d.opening.busy() || len(d.toOpen) == 0 {
		return
	}
	all := d.toOpen
	d.toOpen = nil
	var puts []feature.Put
	var tiles []*tile
	for _, o := range all {
		replaceable := d.replaceable(ctx, o)
		tiles = append(tiles, d.tile(o.At))
		puts = append(puts, feature.Put{At: o.At, Object: o.Open, Check: func(found uint16, _ bool) error {
			if !replaceable(found) {
				return errAltered
			}
			return nil
		}})
	}
	ctx.Under(tiles[0].waiting[0].cause, func() {
		d.write(ctx, &d.opening, puts, func(outcomes []feature.Outcome) {
			for i, t := range tiles {
				ctx.Under(t.waiting[0].cause, func() { d.opened(ctx, t, all[i], outcomes[i]) })
			}
		})
	})
}

// opened takes the outcome of the write that was to open a door. If that timed out, it finds out
// what became of it, with an edit that sends nothing: its turn comes once a sync has settled the write.
func (d *doors) opened(ctx feature.Context, t *tile, o Opening, outcome feature.Outcome) {
	if outcome.Reason != feature.TimedOut {
		d.finish(ctx, t, outcome.Err)
		return
	}
	t.waiting[0].note(feature.Textf("BC has not confirmed that door %s is open. I am finding out.", o.Door), nil)
	ctx.EditRoom(feature.RoomEdit{
		Kind: "door.check", Summary: "see whether door " + o.Door + " has opened",
		Apply: func(_ *bc.Room, s *bc.Settings) error {
			if m, err := grid.ParseMapData(s.MapData); err == nil && m.Cell(o.At).Object == o.Open {
				return errOpenLate
			}
			return feature.ErrAlreadySatisfied
		},
	}, func(check feature.Outcome) {
		if errors.Is(check.Err, errOpenLate) {
			d.finish(ctx, t, nil)
		} else {
			d.finish(ctx, t, cmp.Or(d.writable(ctx), feature.Refuse(feature.TimedOut, "BC did not confirm the change.")))
		}
		d.tend(ctx)
	})
}

// finish answers the request whose write has ended. After a failure the tile stays
// owed, so it is locked if the write did take effect.
func (d *doors) finish(ctx feature.Context, t *tile, err error) {
	r := t.waiting[0]
	t.busy, t.waiting = false, t.waiting[1:]
	if err == nil {
		d.grant(ctx, t, r)
	} else {
		d.fail(ctx, r, err)
	}
	d.serve(ctx, t)
}

// grant starts the open time, of a door that a sync has shown open.
func (d *doors) grant(ctx feature.Context, t *tile, r request) {
	def, _ := find(ctx, r.Door) // one that has just been removed has the default time
	openTime := cmp.Or(feature.Duration(r.time), def.WithDefaults().Time)
	t.until, t.attempt = ctx.Now().Add(time.Duration(openTime)), attempt{}
	if r.time == 0 {
		t.closers = nil
	}
	if !slices.Contains(t.users, r.Member) {
		t.users = append(t.users, r.Member)
	}
	ctx.Under(ctx.Record(r.Opened), func() { fireOpened(ctx, r.Opened) })
	if r.code != nil && r.code.Once && d.current(r) {
		ctx.Record(CodeRemoved{Door: r.Door, Name: r.code.Name, Spent: true})
	}
	r.done(feature.Textf("Door %s is open for %s.", r.Door, openTime), nil)
}

// current reports whether r's code has been neither spent, removed nor replaced.
func (d *doors) current(r request) bool {
	c, ok := d.state.code(r.Door, r.code.Name)
	return ok && bytes.Equal(c.Secret.Box, r.code.Secret.Box)
}

func (d *doors) fail(ctx feature.Context, r request, err error) {
	why := cmp.Or(reason(err), "failed")
	refusal := feature.Refuse(why, "I could not open door %s. %v", r.Door, err)
	r.done(feature.Text{}, refusal)
	if (why == notAdmin || errors.Is(err, errAltered)) && !ctx.Room().IsAdmin(r.Member) {
		d.alert(ctx, feature.Textf("%v", refusal))
	}
}
