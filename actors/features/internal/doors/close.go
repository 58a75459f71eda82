package doors

import (
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

// closeTime is how long "door close" waits for the lock before it answers without it.
const closeTime = 5 * time.Second

// A closer is a caller who waits for a door to be locked.
type closer struct {
	member bc.MemberNumber
	// automated is set for a rule or a game, whose command fails unless the door is locked in time.
	automated bool
	// done is nil once their command has its result.
	done answer
}

// answer gives the command its result, unless it has one.
func (c *closer) answer(text feature.Text, err error) {
	if done := c.done; done != nil {
		c.done = nil
		done(text, err)
	}
}

// promise answers that the door will be locked later.
func (c *closer) promise(text feature.Text) {
	if c.automated {
		c.answer(feature.Text{}, feature.Refuse("not_locked", "It is not locked yet. %s", text))
	} else {
		c.answer(text, nil)
	}
}

// tell says how the locking has ended: as the command's result, or after that by a whisper.
func (c *closer) tell(ctx feature.Context, text feature.Text, err error) {
	if c.done == nil && c.member != 0 {
		ctx.Tell(c.member, "%s", text)
	}
	c.answer(text, err)
}

func willLock(key string) feature.Text { return feature.Textf("I will lock door %s when I can.", key) }

func (d *doors) close(ctx feature.Context, by feature.Caller, args which, done func(report, error)) error {
	found, err := args.meant(ctx, by)
	if err != nil {
		return err
	} else if ctx.Room() == nil {
		return ctx.CanEdit()
	}
	answerFor := gather(len(found), done)
	for _, def := range found {
		d.closeOne(ctx, by, def, &closer{by.Member, by.Automated(), answerFor(def.Key)})
	}
	return nil
}

func (d *doors) closeOne(ctx feature.Context, by feature.Caller, def world.Door, c *closer) {
	t, owed := d.tile(def.At()), d.state.owed(def.At()) >= 0
	switch blocked := d.writable(ctx); {
	case len(t.waiting) > 0:
		c.answer(feature.Text{}, feature.Refuse("door_busy", "Door %s is just opening. Try again in a moment.", def.Key))
		return
	case d.isLocked(ctx.Room(), def):
		c.answer(feature.Textf("Door %s is locked already.", def.Key), nil)
		return
	case !by.Admin && (!owed || way(ctx, by.Member, def) == "" && !slices.Contains(t.users, by.Member)):
		c.answer(feature.Text{}, feature.Refuse("no_access", "You may not close door %s.", def.Key))
		return
	case blocked != nil:
		c.promise(willLock(def.Key).Add(" %v", blocked))
	case ctx.Occupied(def.At()) && !c.automated:
		c.promise(feature.Textf("I will lock door %s once the doorway is clear.", def.Key))
	default:
		ctx.After(closeTime, func() { c.promise(willLock(def.Key)) })
	}
	if !owed {
		ctx.Record(Resetting{Door: def.Key})
	}
	t.until = time.Time{}
	t.closers = slices.DeleteFunc(t.closers, func(old *closer) bool { return old.member == c.member && old.done == nil })
	t.closers = append(t.closers, c)
}
