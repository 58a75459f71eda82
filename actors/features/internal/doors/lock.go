package doors

import (
	"errors"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

const (
	// loiterTime is how long a helper may keep a door from being locked.
	loiterTime = 30 * time.Second
	// lateStepTime is how long after a lock a report from the doorway can be of a
	// step that came before it. Clients report half a second late, over any network.
	lateStepTime = 2 * time.Second
	// passTime is how long the door then opens again.
	passTime = 5 * time.Second
)

// replaceable returns the test of what o's styles may take the place of. That is
// each other and, while the door is in use, an empty tile or a door of any style.
// A game's door that is not in use takes the place of nothing.
func (d *doors) replaceable(ctx feature.Context, o Opening) func(found uint16) bool {
	used, facts := inUse(ctx, o), d.facts
	if o.OfGame && !used {
		return func(uint16) bool { return false }
	}
	return func(found uint16) bool {
		kind, _ := facts.Object(found)
		return found == o.Locked || found == o.Open || used && (found == grid.NoObject || kind.Type == "WallPath")
	}
}

func inUse(ctx feature.Context, o Opening) bool {
	def, ok := find(ctx, o.Door)
	return ok && !def.Disabled && def.At() == o.At
}

// awaitsPiece reports whether o is of a game's door that its piece of map has yet to bring.
// Until then the tile is left alone, so that the piece can tell what the room had there.
func (d *doors) awaitsPiece(room *bc.Room, o Opening) bool {
	return o.OfGame && slices.Contains(d.state.Unset, o.Door) && (room == nil || room.Map.Cell(o.At).Object != o.Locked)
}

// unplaced returns the doors whose locked style can now be put on the map.
func (d *doors) unplaced(ctx feature.Context) (all []Opening) {
	for _, key := range d.state.Unset {
		def, ok := find(ctx, key)
		if o, err := d.openingOf(ctx, def); ok && err == nil && d.state.owed(o.At) < 0 && !d.awaitsPiece(ctx.Room(), o) {
			all = append(all, o)
		}
	}
	return all
}

// lock puts the locked style on each of these tiles that is ready for it. Even a
// tile that looks locked goes through the queue, which waits out a write in doubt.
func (d *doors) lock(ctx feature.Context, b *batch, due []Opening) {
	if b.busy() {
		return
	}
	var all []Opening
	var puts []feature.Put
	for _, o := range due {
		t, put := d.tile(o.At), d.lockOf(ctx, o)
		put.Safeguard = b == &d.locking
		if errors.Is(put.Check(ctx.Room().Map.Cell(o.At).Object, ctx.Occupied(o.At)), errDoorway) {
			d.clearDoorway(ctx, t, o.At)
			continue
		}
		t.blocked = time.Time{}
		if t.ready(ctx.Now()) {
			t.busy, all, puts = true, append(all, o), append(puts, put)
		}
	}
	if len(all) > 0 {
		d.write(ctx, b, puts, func(outcomes []feature.Outcome) { d.locked(ctx, all, outcomes) })
	}
}

func (d *doors) lockOf(ctx feature.Context, o Opening) feature.Put {
	replaceable := d.replaceable(ctx, o)
	return feature.Put{At: o.At, Object: o.Locked, Check: func(found uint16, occupied bool) error {
		switch {
		case !replaceable(found):
			return errAltered
		case found != o.Locked && occupied:
			return errDoorway
		}
		return nil
	}}
}

// locked takes the outcomes of the write that was to lock these doors.
func (d *doors) locked(ctx feature.Context, all []Opening, outcomes []feature.Outcome) {
	var left, doubtful []Opening
	for i, o := range all {
		t := d.tile(o.At)
		t.busy = false
		switch err := outcomes[i].Err; {
		case err == nil:
			d.closed(ctx, o, false)
		case errors.Is(err, errAltered) && o.OfGame && !inUse(ctx, o):
			d.gone(ctx, o)
		case errors.Is(err, errAltered):
			d.closed(ctx, o, true)
			left = append(left, o)
		case outcomes[i].Sent:
			t.until, doubtful = time.Time{}, append(doubtful, o)
			fallthrough
		default:
			t.failed(ctx.Now())
		}
		d.serve(ctx, t)
	}
	d.alertOf(ctx, left, altered, manyAltered)
	d.alertOf(ctx, doubtful, func(o Opening) feature.Text {
		return feature.Textf("Door %s may be open: BC has not confirmed that it is locked. I keep trying.", o.Door)
	}, "%d doors may be open: BC has not confirmed that they are locked. I keep trying.")
}

func (d *doors) closed(ctx feature.Context, o Opening, left bool) {
	ctx.Record(Closed{Door: o.Door, At: o.At, Left: left})
	if def, ok := find(ctx, o.Door); ok && !left && !def.Disabled && def.At() == o.At && !slices.Contains(d.state.Unset, o.Door) {
		if locked, _, err := def.Objects(d.facts); err == nil && locked != o.Locked {
			ctx.Record(Resetting{Door: o.Door}) // its style was changed during the write
		}
	}
	t := d.tile(o.At)
	for _, c := range t.closers {
		if left {
			c.tell(ctx, altered(o), feature.Refuse(reason(errAltered), "%s", altered(o)))
			d.said[saying{c.member, altered(o).String()}] = ctx.Now() // so that an admin is not alerted as well
		} else {
			c.tell(ctx, feature.Textf("Door %s is locked.", o.Door), nil)
		}
	}
	if len(t.users) > 0 {
		t.lockedAt = ctx.Now()
	}
	*t = tile{waiting: t.waiting, lockedAt: t.lockedAt}
}

// gone ends what is owed at the tile of a door that has gone with its game.
func (d *doors) gone(ctx feature.Context, o Opening) {
	ctx.Record(Closed{Door: o.Door, At: o.At, Gone: true})
	t := d.tile(o.At)
	for _, c := range t.closers {
		c.tell(ctx, feature.Textf("Door %s has gone with its game.", o.Door), nil)
	}
	*t = tile{waiting: t.waiting}
}

// clearDoorway moves on a helper whose walk has ended in a doorway. Unlike a
// member, it would stay there for ever.
func (d *doors) clearDoorway(ctx feature.Context, t *tile, at grid.Point) {
	if t.blocked.IsZero() {
		t.blocked = ctx.Now()
	}
	if ctx.Now().Sub(t.blocked) < loiterTime {
		return
	}
	t.blocked = ctx.Now()
	ctx.Vacate(at)
}

// letThrough opens a door again for member n, who is now on a tile, if that is
// a doorway into which they stepped just as it locked.
func (d *doors) letThrough(ctx feature.Context, n bc.MemberNumber, at grid.Point) {
	t := d.tiles[at]
	if t == nil || len(t.waiting) > 0 || ctx.Ours(n) {
		return
	}
	locking := t.busy && len(t.users) > 0
	if !locking && ctx.Now().Sub(t.lockedAt) > lateStepTime {
		return
	}
	for def := range allDoors(ctx) {
		if def.At() == at && !def.Disabled && d.keepsOut(ctx.Room(), n, def) {
			say := saidBy(func(text feature.Text) { ctx.Tell(n, "%s", text) })
			d.request(ctx, def, request{Opened: Opened{def.Key, n, "doorway"}, time: passTime, note: say, done: say})
		}
	}
}

// keepsOut reports whether def's locked style stops member n. Admins walk through most.
func (d *doors) keepsOut(room *bc.Room, n bc.MemberNumber, def world.Door) bool {
	locked, _, _ := def.Objects(d.facts)
	at, terrain := def.At(), room.Terrain(n, d.facts)
	terrain.Map = room.Map.With(grid.Change{At: at, Tile: room.Map.Cell(at).Tile, Object: locked})
	return !terrain.Passable(at)
}
