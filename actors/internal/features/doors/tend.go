package doors

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/crew"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/roomedit"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/world/door"
)

const (
	// maxLocking bounds the queued writes that nobody has asked for, so that a
	// member at a keypad never waits behind a whole town's repairs.
	maxLocking = 4
	// pollTime is how often unfinished work is looked at without a sync.
	pollTime   = time.Second
	maxBackoff = time.Minute
	// loiterTime is how long a helper may keep a door from being locked.
	loiterTime = 30 * time.Second
	// editTime is how long BC's editor holds an edit back, and any update of the room
	// discards it. So no edit follows a write of ours sooner.
	editTime = 5 * time.Second
)

// Why a write was dropped just before it would have been sent.
var (
	errAltered  = feature.Refuse("altered", "An admin has put something else where the door was.")
	errDoorway  = feature.Refuse("doorway", "Someone is in the doorway.")
	errOpenLate = feature.Refuse("opened_late", "The door has opened after all.")
)

// An attempt is a write that is decided afresh, ever less often, until it works.
type attempt struct {
	busy      bool
	backoff   time.Duration
	notBefore time.Time
}

func (a *attempt) ready(now time.Time) bool { return !a.busy && !now.Before(a.notBefore) }

func (a *attempt) failed(now time.Time) {
	a.backoff = min(max(2*a.backoff, pollTime), maxBackoff)
	a.notBefore = now.Add(a.backoff)
}

// A tile is the live side of a door. The zero tile, as after a restart, is one to
// be locked at once.
type tile struct {
	attempt
	// until ends the open time. It is zero unless the door is known to be open.
	until time.Time
	// waiting are the requests to open it, users those that were granted, and
	// closers those to be told when it is locked.
	waiting        []request
	users, closers []bc.MemberNumber
	// warned is set once the admins know that it can't be locked.
	warned bool
	// blocked is since when someone in the doorway has kept it from being locked.
	blocked time.Time
	// lockedAt is when a sync last showed that a write of ours had locked it.
	lockedAt time.Time
}

func (d *doors) tile(at grid.Point) *tile {
	if d.tiles[at] == nil {
		d.tiles[at] = &tile{}
	}
	return d.tiles[at]
}

// writable returns a refusal unless a write could be sent now.
func (d *doors) writable(ctx feature.Context) error {
	room := ctx.Room()
	if err := roomedit.Allowed(room); err != nil {
		return err
	} else if d.paused(ctx) {
		return feature.Refuse(roomedit.Held, "The doors are paused while an admin builds.")
	} else if !room.Map.Complete() {
		return feature.Refuse(roomedit.NoMap, "This room has no complete map.")
	}
	return nil
}

func (d *doors) paused(ctx feature.Context) bool { return ctx.Now().Before(d.state.PausedUntil) }

// tend starts the writes that are due, and sets the alarm for the next.
func (d *doors) tend(ctx feature.Context) {
	s, now := d.state, ctx.Now()
	if !s.PausedUntil.IsZero() && !d.paused(ctx) {
		ctx.Record(Paused{})
		d.alert(ctx, "The pause is over, so I change the room again. !door pause starts another.")
	}
	d.Edits.Hold(d.paused(ctx))
	blocked := d.writable(ctx)

	next := now.Add(pollTime)
	for _, o := range slices.Clone(s.Owed) {
		switch t := d.tile(o.At); {
		case t.busy:
		case d.staysOpen(ctx, o, t):
			if t.until.After(now) && t.until.Before(next) {
				next = t.until
			}
		case blocked == nil:
			d.lock(ctx, o, func(found uint16) bool { return found == o.Open })
		case reason(blocked) == roomedit.NotAdmin && !t.warned:
			t.warned = true
			d.alert(ctx, "A door may be open, and I can't lock it. "+blocked.Error())
		}
	}
	for _, key := range slices.Clone(s.Unset) {
		def := s.Doors[key]
		if locked, _, err := def.Objects(d.Facts); err == nil && blocked == nil && s.owed(def.At()) < 0 {
			d.lock(ctx, Opening{Door: key, At: def.At(), Locked: locked}, d.replaceable(def))
		}
	}

	// A feature that is off hears no sync, and its Context has no timers.
	if d.alarm.Stop(); !d.leaving && (len(s.Owed) > 0 || len(s.Unset) > 0 && blocked == nil || d.paused(ctx)) {
		d.alarm.Set(host.Shell(ctx), next.Sub(now), func() { d.tend(ctx) })
	}
}

// staysOpen reports whether an opened door's time is running, or someone holds it.
// A helper holds none, since it may rest there for ever.
func (d *doors) staysOpen(ctx feature.Context, o Opening, t *tile) bool {
	def, ok := d.state.Doors[o.Door]
	if !ok || def.Disabled || def.At() != o.At {
		t.until = time.Time{}
	}
	if t.until.IsZero() {
		return false
	}
	room := ctx.Room()
	return ctx.Now().Before(t.until) || room != nil && slices.ContainsFunc(room.Members, func(m *bc.Member) bool {
		return m.Number != room.Self && !d.Crew.Ours(m.Number) && m.Placed && (def.Inside.Contains(m.Tile) || def.AutoOpen.Contains(m.Tile))
	})
}

// replaceable returns the test of what a new door may take the place of: nothing,
// or a door of any style.
func (d *doors) replaceable(def door.Door) func(uint16) bool {
	_, open, _ := def.Objects(d.Facts)
	facts := d.Facts
	return func(found uint16) bool {
		kind, _ := facts.Object(found)
		return found == grid.NoObject || found == open || kind.Type == "WallPath"
	}
}

// lock puts o's locked style on its tile, if what is there may be replaced. Even a
// tile that looks locked goes through the queue, which waits out a write in doubt.
func (d *doors) lock(ctx feature.Context, o Opening, mayReplace func(uint16) bool) {
	t, edits, room := d.tile(o.At), d.Edits, ctx.Room()
	busy := 0
	for other := range maps.Values(d.tiles) {
		if other.busy {
			busy++
		}
	}
	check := func(room *bc.Room, found uint16) error {
		switch {
		case found == o.Locked:
		case !mayReplace(found):
			return errAltered
		case edits.Occupied(room, o.At):
			return errDoorway
		}
		return nil
	}
	if errors.Is(check(room, room.Map.Cell(o.At).Object), errDoorway) {
		d.clearDoorway(ctx, t, o.At)
		return
	}
	if t.blocked = (time.Time{}); !t.ready(ctx.Now()) || busy >= maxLocking && !d.leaving {
		return
	}
	t.busy = true
	ctx.Do(edits.SetObjectIf(o.At, o.Locked, check), func(out feature.Outcome) {
		t.busy = false
		switch err := roomedit.Trouble(out); {
		case err == nil || errors.Is(err, errAltered):
			d.closed(ctx, o, err != nil)
		case out.Sent:
			t.until = time.Time{}
			d.alert(ctx, fmt.Sprintf("Door %s may be open: BC has not confirmed that it is locked. I keep trying.", o.Door))
			fallthrough
		default:
			t.failed(ctx.Now())
		}
		d.serve(ctx, t)
		d.tend(ctx)
	})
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
	for _, h := range d.Crew.Helpers() {
		if tile, placed := ctx.Room().Tile(h.Number()); placed && tile == at {
			host.Shell(ctx).Send(h.Connection, crew.StandAside{})
		}
	}
}

func (d *doors) closed(ctx feature.Context, o Opening, left bool) {
	ctx.Record(Closed{Door: o.Door, At: o.At, Left: left})
	if def, ok := d.state.Doors[o.Door]; ok && !left && !def.Disabled && def.At() == o.At && !slices.Contains(d.state.Unset, o.Door) {
		if locked, _, err := def.Objects(d.Facts); err == nil && locked != o.Locked {
			ctx.Record(Resetting{Door: o.Door}) // its style was changed during the write
		}
	}
	t, text := d.tile(o.At), "Door "+o.Door+" is locked."
	if left {
		text = altered(o.Door, o.At)
		d.alert(ctx, text)
	}
	for _, n := range t.closers {
		if !left || !ctx.Room().IsAdmin(n) {
			ctx.Whisper(n, text)
		}
	}
	*t = tile{waiting: t.waiting, lockedAt: t.lockedAt}
}

func altered(key string, at grid.Point) string {
	return fmt.Sprintf("Something else is at %s, the tile of door %s, and I leave it there. Once it is a door or empty, !door close %[2]s locks it.", at, key)
}

// noticeEdits gives way to an admin who has changed a door's tile, but not to one
// whose update of something else was built while the door stood open.
func (d *doors) noticeEdits(ctx feature.Context, o bc.Observation) {
	if o.Before.Map == o.Room.Map || !o.Before.Map.Complete() || !o.Room.Map.Complete() {
		return
	}
	_, ours := d.Edits.Own(o)
	var keys []string
	for _, def := range d.state.All() {
		at := def.At()
		found := o.Room.Map.Cell(at).Object
		if def.Disabled || found == o.Before.Map.Cell(at).Object {
			continue
		}
		locked, open, _ := def.Objects(d.Facts)
		switch t := d.tile(at); {
		case ours:
			if t.lockedAt = (time.Time{}); found == locked {
				t.lockedAt = ctx.Now()
			}
		case found == open && ctx.Now().Before(t.lockedAt.Add(editTime)):
			ctx.Record(Resetting{Door: def.Key})
		case t.busy:
		case d.state.owed(at) >= 0:
			t.until = time.Time{}
		case found != locked:
			if keys = append(keys, def.Key); slices.Contains(d.state.Unset, def.Key) {
				ctx.Record(Closed{Door: def.Key, At: at, Left: true})
			}
		}
	}
	if len(keys) == 1 {
		d.alert(ctx, altered(keys[0], d.state.Doors[keys[0]].At()))
	} else if len(keys) > 1 {
		d.alert(ctx, fmt.Sprintf("The tiles of %d doors have changed, and I leave them so. !door list shows which.", len(keys)))
	}
}

func reason(err error) string {
	if r, ok := errors.AsType[*feature.Refusal](err); ok {
		return r.Reason
	}
	return ""
}
