package doors

import (
	"errors"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

const (
	// pollTime is how often unfinished work is looked at without a sync.
	pollTime   = time.Second
	maxBackoff = time.Minute

	// notAdmin is the reason of an edit that fails because the bot is no admin.
	notAdmin = "not_admin"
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
	waiting []request
	users   []bc.MemberNumber
	closers []*closer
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
type batch struct{ withdraw func() }

func (b *batch) busy() bool { return b.withdraw != nil }

// write makes puts in one update, and hands then the outcome of each.
func (d *doors) write(ctx feature.Context, b *batch, puts []feature.Put, then func([]feature.Outcome)) {
	b.withdraw = ctx.SetObjects(puts, func(outcomes []feature.Outcome) {
		b.withdraw = nil
		then(outcomes)
		d.tend(ctx)
	})
}

// writable returns a refusal unless a write could be sent now.
func (d *doors) writable(ctx feature.Context) error {
	if err := ctx.CanEdit(); err != nil {
		return err
	} else if d.paused(ctx) {
		return feature.Refuse("held", "The doors are paused while an admin builds.")
	} else if !ctx.Room().Map.Complete() {
		return feature.Refuse("no_map", "This room has no complete map.")
	}
	return nil
}

func (d *doors) paused(ctx feature.Context) bool {
	return lasts(d.state.PausedUntil, maxPause, ctx.Now())
}

// tend starts the writes that are due, and sets a timer for the next.
func (d *doors) tend(ctx feature.Context) {
	s, now := d.state, ctx.Now()
	if !s.PausedUntil.IsZero() && !d.paused(ctx) {
		ctx.Record(Paused{})
		d.alert(ctx, feature.Textf("The pause is over, so I change the room again. !door pause starts another."))
	}
	ctx.HoldEdits(d.paused(ctx))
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
		case reason(blocked) == notAdmin && !t.warned:
			t.warned = true
			d.alert(ctx, feature.Textf("A door may be open, and I can't lock it. %v", blocked))
		}
	}
	d.lock(ctx, &d.locking, due)
	if blocked == nil && !d.placing.busy() {
		d.lock(ctx, &d.placing, d.unplaced(ctx))
	}

	// A feature that is off hears no sync, so it depends on this timer.
	d.cancelTend()
	if len(s.Owed) > 0 || len(s.Unset) > 0 && blocked == nil || d.paused(ctx) || d.visits.member != 0 {
		d.tendAfter(ctx, next.Sub(now))
	}
}

func (d *doors) tendAfter(ctx feature.Context, wait time.Duration) {
	d.cancelTend()
	d.cancelTend = ctx.After(wait, func() { d.tend(ctx) })
}

// staysOpen reports whether an opened door's time is running, or someone holds it.
// A helper holds none, since it may rest there for ever.
func (d *doors) staysOpen(ctx feature.Context, o Opening, t *tile) bool {
	def, ok := find(ctx, o.Door)
	if !ok || def.Disabled || def.At() != o.At {
		t.until = time.Time{}
	}
	if t.until.IsZero() {
		return false
	}
	room := ctx.Room()
	return ctx.Now().Before(t.until) || room != nil && slices.ContainsFunc(room.Members, func(m *bc.Member) bool {
		return m.Number != room.Self && !ctx.Ours(m.Number) && m.Placed && (def.Inside.Contains(m.Tile) || def.AutoOpen.Contains(m.Tile))
	})
}

func reason(err error) string {
	if r, ok := errors.AsType[*feature.Refusal](err); ok {
		return r.Reason
	}
	return ""
}
