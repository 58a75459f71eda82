package doors

import (
	"errors"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/roomedit"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/world/door"
)

const (
	// pollTime is how often unfinished work is looked at without a sync.
	pollTime   = time.Second
	maxBackoff = time.Minute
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
	// lockedAt is when it was last locked after being opened for someone.
	lockedAt time.Time
}

func (d *doors) tile(at grid.Point) *tile {
	if d.tiles[at] == nil {
		d.tiles[at] = &tile{}
	}
	return d.tiles[at]
}

// A batch has one write under way at a time. All that falls due meanwhile goes into
// the next, since members are shown every update of the room.
type batch struct{ ticket *runtime.Ticket }

func (b *batch) busy() bool { return b.ticket != nil }

// write makes puts in one update, and hands then the outcome of each.
func (d *doors) write(ctx feature.Context, b *batch, puts []roomedit.Put, then func([]feature.Outcome)) {
	action, outcomeOf := d.Edits.SetObjects(puts...)
	b.ticket = host.Shell(ctx).DoThrough(runtime.Path{Safeguard: b == &d.locking}, action, func(o feature.Outcome) {
		b.ticket = nil
		outcomes := make([]feature.Outcome, len(puts))
		for i := range puts {
			outcomes[i] = outcomeOf(i, o)
		}
		then(outcomes)
		d.tend(ctx)
	})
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

func (d *doors) paused(ctx feature.Context) bool {
	return door.Lasts(d.state.PausedUntil, time.Duration(maxPause), ctx.Now())
}

// tend starts the writes that are due, and sets the alarm for the next.
func (d *doors) tend(ctx feature.Context) {
	s, now := d.state, ctx.Now()
	if !s.PausedUntil.IsZero() && !d.paused(ctx) {
		ctx.Record(Paused{})
		d.alert(ctx, "The pause is over, so I change the room again. !door pause starts another.")
	}
	d.Edits.Hold(d.paused(ctx))
	blocked := d.writable(ctx)

	if blocked == nil && !d.off {
		d.findUnlocked(ctx)
	}
	d.writeOpenings(ctx)
	d.tendVisits(ctx)

	next := now.Add(pollTime)
	var due []Opening
	for _, o := range s.Owed {
		switch t := d.tile(o.At); {
		case t.busy:
		case d.staysOpen(ctx, o, t):
			if t.until.After(now) && t.until.Before(next) {
				next = t.until
			}
		case blocked == nil:
			due = append(due, o)
		case reason(blocked) == roomedit.NotAdmin && !t.warned:
			t.warned = true
			d.alert(ctx, "A door may be open, and I can't lock it. "+blocked.Error())
		}
	}
	d.lock(ctx, &d.locking, due)
	if blocked == nil && !d.placing.busy() {
		d.lock(ctx, &d.placing, d.unplaced())
	}

	// A feature that is off hears no sync, and its Context has no timers.
	if d.alarm.Stop(); !d.leaving && (len(s.Owed) > 0 || len(s.Unset) > 0 && blocked == nil || d.paused(ctx) || d.visits.member != 0) {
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
		return m.Number != room.Self && !d.Directory.Ours(m.Number) && m.Placed && (def.Inside.Contains(m.Tile) || def.AutoOpen.Contains(m.Tile))
	})
}

func reason(err error) string {
	if r, ok := errors.AsType[*feature.Refusal](err); ok {
		return r.Reason
	}
	return ""
}
