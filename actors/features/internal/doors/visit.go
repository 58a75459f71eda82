package doors

import (
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

// The bot stays beside a member for visitTime, or for turnTime if another waits.
const visitTime, turnTime = time.Minute, 20 * time.Second

// visits takes the bot to the members who need to whisper it a code, in turn.
type visits struct {
	waiting []bc.MemberNumber
	// member is the one whom it has gone to, or 0, and since is when.
	member bc.MemberNumber
	since  time.Time
}

// needsCode returns the key of a locked door at whose keypad member n stands, and
// which only a code opens for them.
func (d *doors) needsCode(ctx feature.Context, n bc.MemberNumber) (key string, ok bool) {
	for _, def := range near(ctx, n) {
		if slices.Contains(def.Access, world.ByCode) && way(ctx, n, def) == "" && d.isLocked(ctx.Room(), def) {
			return def.Key, true
		}
	}
	return "", false
}

// isLocked reports whether def is locked, and not about to open.
func (d *doors) isLocked(room *bc.Room, def world.Door) bool {
	locked, _, _ := def.Objects(d.facts)
	return room.Map.Cell(def.At()).Object == locked && d.state.owed(def.At()) < 0
}

// summon has the bot come to member n, if they need a code.
func (d *doors) summon(ctx feature.Context, n bc.MemberNumber) {
	v := &d.visits
	key, needed := d.needsCode(ctx, n)
	switch {
	case !needed || slices.Contains(v.waiting, n):
	case v.member == n: // they may have moved out of its reach
		d.attend(ctx, n)
	default:
		v.waiting = append(v.waiting, n)
		if v.member != 0 {
			d.mention(ctx, n, feature.Textf("Door %s is locked. Stay there: I will come to you for the code in a moment.", key))
		}
	}
}

// tendVisits ends the visit that is over, and begins the next.
func (d *doors) tendVisits(ctx feature.Context) {
	v := &d.visits
	done := func(n bc.MemberNumber) bool {
		_, needed := d.needsCode(ctx, n)
		return d.off || !needed
	}
	v.waiting = slices.DeleteFunc(v.waiting, done)
	if v.member != 0 && !done(v.member) {
		if stayed := ctx.Now().Sub(v.since); stayed < turnTime || stayed < visitTime && len(v.waiting) == 0 {
			return
		}
		ctx.Tell(v.member, "I have to go. /bot door open calls me back.")
	}
	if len(v.waiting) > 0 {
		v.member, v.since, v.waiting = v.waiting[0], ctx.Now(), v.waiting[1:]
		d.attend(ctx, v.member)
	} else if v.member != 0 {
		v.member = 0
		ctx.Attend(0, nil)
	}
}

// attend moves the bot beside member n, and only then asks them to whisper.
func (d *doors) attend(ctx feature.Context, n bc.MemberNumber) {
	ctx.Attend(n, func(beside bool) {
		switch key, needed := d.needsCode(ctx, n); {
		case !needed || d.visits.member != n:
		case beside:
			d.mention(ctx, n, feature.Textf("Door %s is locked. I am beside you, so whisper me !code <code>. "+
				"If your speech is muffled, put that in round brackets.", key))
		case ctx.Room().IsFriend(n):
			d.mention(ctx, n, feature.Textf("Door %s needs a code, and I could not get beside you. Beep me !code <code>.", key))
		default:
			d.mention(ctx, n, feature.Textf("Door %s needs a code, and I could not get beside you. /bot door open calls me again. "+
				"/bot code <code> works from there, but a mod can show it to others.", key))
		}
	})
}
