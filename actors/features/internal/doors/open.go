package doors

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/roomedit"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/world/door"
)

// A request is a member's right to have a door opened, once.
type request struct {
	Opened
	// code is the one that they typed, if any.
	code *door.Code
	// reply and refuse answer them.
	reply  func(string)
	refuse func(error)
	// opened, if set, is called once the door is known to be open.
	opened func()
	// time, if set, takes the place of the door's open time.
	time time.Duration
	// cause is what the log names as its cause, whichever write serves it.
	cause runtime.Cause
}

func (r request) succeed(text string) {
	if r.reply(text); r.opened != nil {
		r.opened()
	}
}

// request opens a door, or has r wait for the write that is under way there.
func (d *doors) request(ctx feature.Context, def door.Door, r request) {
	t := d.tile(def.At())
	if slices.ContainsFunc(t.waiting, func(w request) bool { return w.Member == r.Member }) {
		r.reply("Door " + def.Key + " is waiting for BC. You will hear from me.")
		return
	}
	r.cause = host.Shell(ctx).Cause()
	t.waiting = append(t.waiting, r)
	d.serve(ctx, t)
}

// serve takes a tile's requests in turn, as far as it can without waiting.
func (d *doors) serve(ctx feature.Context, t *tile) {
	sh := host.Shell(ctx)
	defer sh.SetCause(sh.Cause())
	for !t.busy && len(t.waiting) > 0 {
		sh.SetCause(t.waiting[0].cause)
		if err := d.begin(ctx, t, t.waiting[0]); err != nil {
			d.fail(ctx, t.waiting[0], err)
		}
		if !t.busy {
			t.waiting = t.waiting[1:]
		}
	}
}

// begin adds r's door to the next write, or grants r if the door is open. All that r rests on is
// checked again, since it may have waited.
func (d *doors) begin(ctx feature.Context, t *tile, r request) error {
	def, ok := d.state.Doors[r.Door]
	if !ok || def.Disabled || d.tiles[def.At()] != t {
		return feature.Refuse("door_changed", "It has just been changed.")
	} else if r.code != nil && !d.current(r) {
		return feature.Refuse("wrong_code", "That code is no longer valid.")
	}
	o, err := d.openingOf(def)
	if err != nil {
		return err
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
		if !d.replaceable(o)(room.Map.Cell(o.At).Object) {
			return errAltered
		}
		ctx.Record(o)
	}
	t.busy, d.toOpen = true, append(d.toOpen, o)
	return nil
}

// openingOf returns def's tile and styles.
func (d *doors) openingOf(def door.Door) (Opening, error) {
	locked, open, err := def.Objects(d.Facts)
	return Opening{Door: def.Key, At: def.At(), Locked: locked, Open: open}, err
}

// writeOpenings opens all the doors that wait for it.
func (d *doors) writeOpenings(ctx feature.Context) {
	if d.opening.busy() || len(d.toOpen) == 0 {
		return
	}
	all := d.toOpen
	d.toOpen = nil
	var puts []roomedit.Put
	var tiles []*tile
	for _, o := range all {
		replaceable := d.replaceable(o)
		tiles = append(tiles, d.tile(o.At))
		puts = append(puts, roomedit.Put{At: o.At, Object: o.Open, Check: func(_ *bc.Room, found uint16) error {
			if !replaceable(found) {
				return errAltered
			}
			return nil
		}})
	}
	sh := host.Shell(ctx)
	defer sh.SetCause(sh.Cause())
	sh.SetCause(tiles[0].waiting[0].cause)
	d.write(ctx, &d.opening, puts, func(outcomes []feature.Outcome) {
		for i, o := range all {
			t := tiles[i]
			sh.SetCause(t.waiting[0].cause)
			if outcomes[i].Reason == feature.TimedOut {
				t.waiting[0].reply("BC has not confirmed that door " + o.Door + " is open. I am finding out.")
				d.reconcile(ctx, t, o)
			} else {
				d.finish(ctx, t, roomedit.Trouble(outcomes[i]))
			}
		}
	})
}

// reconcile learns what became of a write that timed out. It sends nothing: the
// queue holds its turn back until a sync has settled that write.
func (d *doors) reconcile(ctx feature.Context, t *tile, o Opening) {
	action, _ := d.Edits.SetObjects(roomedit.Put{At: o.At, Object: o.Locked, Check: func(_ *bc.Room, found uint16) error {
		if found == o.Open {
			return errOpenLate
		}
		return feature.ErrAlreadySatisfied
	}})
	action.Kind, action.Summary = "door.check", "see whether door "+o.Door+" has opened"
	ctx.Do(action, func(out feature.Outcome) {
		switch {
		case errors.Is(out.Err, errOpenLate):
			d.finish(ctx, t, nil)
		case out.Err != nil && out.Status == events.Failed:
			d.finish(ctx, t, out.Err)
		default:
			d.finish(ctx, t, feature.Refuse(feature.TimedOut, "BC did not confirm the change."))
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
	openTime := cmp.Or(door.Duration(r.time), d.state.Doors[r.Door].WithDefaults().Time)
	t.until, t.attempt = ctx.Now().Add(time.Duration(openTime)), attempt{}
	if r.time == 0 {
		t.closers = nil
	}
	if !slices.Contains(t.users, r.Member) {
		t.users = append(t.users, r.Member)
	}
	ctx.Record(r.Opened)
	if r.code != nil && r.code.Once && d.current(r) {
		ctx.Record(door.CodeRemoved{Door: r.Door, Name: r.code.Name, Spent: true})
	}
	r.succeed(fmt.Sprintf("Door %s is open for %s.", r.Door, openTime))
}

// current reports whether r's code has been neither spent, removed nor replaced.
func (d *doors) current(r request) bool {
	c, ok := d.state.Code(r.Door, r.code.Name)
	return ok && bytes.Equal(c.Secret.Box, r.code.Secret.Box)
}

func (d *doors) fail(ctx feature.Context, r request, err error) {
	text := fmt.Sprintf("I could not open door %s. %v", r.Door, err)
	r.refuse(&feature.Refusal{Reason: reason(err), Text: text})
	if why := reason(err); (why == roomedit.NotAdmin || errors.Is(err, errAltered)) && !ctx.Room().IsAdmin(r.Member) {
		d.alert(ctx, text)
	}
}
