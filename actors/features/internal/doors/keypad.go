package doors

import (
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

// dwellTime tells those who stop on a tile from those who pass over it.
const dwellTime = time.Second

var errNoKeypad = feature.Refuse("no_keypad", "You are not at the keypad of a working door.")

// near returns the enabled doors that member n can reach, with their defaults.
func near(ctx feature.Context, n bc.MemberNumber) (found []world.Door) {
	for def := range allDoors(ctx) {
		def = def.WithDefaults()
		if !def.Disabled && reaches(ctx.Room(), n, def) {
			found = append(found, def)
		}
	}
	return found
}

// reaches reports whether member n stands where def, with its defaults, is worked.
func reaches(room *bc.Room, n bc.MemberNumber, def world.Door) bool {
	at, placed := room.Tile(n)
	return placed && (def.Keypad.Contains(at) || def.Inside.Contains(at) || def.AutoOpen.Contains(at))
}

// way returns what lets member n open def without a code, or "". A caller who is no
// member may open any door.
func way(ctx feature.Context, n bc.MemberNumber, def world.Door) string {
	if n == 0 {
		return "command"
	}
	room := ctx.Room()
	for _, a := range def.Access {
		if a.Admits(n, room, ctx.Definitions()) {
			return string(a)
		}
	}
	switch at, placed := room.Tile(n); {
	case placed && def.Inside.Contains(at):
		return "inside"
	case placed && def.AutoOpen.Contains(at):
		return "auto"
	}
	return ""
}

// which is the arguments of "door open" and "door close".
type which struct {
	Key string `arg:"key,optional" help:"A member at its keypad can leave it out." form:"key:door"`
}

// CheckStep wants a key, since a rule stands at no keypad.
func (w which) CheckStep(in feature.Definitions) error {
	if w.Key == "" {
		return feature.Mistakef("The door's key is missing.")
	}
	_, err := feature.Get[world.Door](in, w.Key)
	return err
}

// meant returns the doors that w is about, with their defaults. An admin may name one from anywhere.
func (w which) meant(ctx feature.Context, by feature.Caller) ([]world.Door, error) {
	found := near(ctx, by.Member)
	switch {
	case w.Key == "" && by.Member == 0:
		return nil, feature.Mistakef("The key is missing.")
	case w.Key == "" && len(found) == 0:
		return nil, errNoKeypad
	case w.Key == "":
		return found, nil
	case by.Admin:
		def, err := feature.Get[world.Door](by.Scope(ctx.Definitions()), w.Key)
		if def.Disabled {
			err = feature.Refuse("door_disabled", "Door %s is disabled. !door enable %s turns it on.", def.Key, def.Key)
		}
		return []world.Door{def.WithDefaults()}, err
	}
	found = slices.DeleteFunc(found, func(def world.Door) bool { return !strings.EqualFold(def.Key, w.Key) })
	if len(found) == 0 {
		return nil, feature.Refuse("no_keypad", "You are not at the keypad of a door by that name.")
	}
	return found, nil
}

func (d *doors) open(ctx feature.Context, by feature.Caller, args which, done func(report, error)) error {
	found, err := args.meant(ctx, by)
	if err != nil {
		return err
	}
	var requests []request
	for _, def := range found {
		if way := way(ctx, by.Member, def); way != "" {
			requests = append(requests, request{Opened: Opened{def.Key, by.Member, way}})
		}
	}
	if requests != nil {
		d.requestAll(ctx, requests, done)
		return nil
	}
	d.summon(ctx, by.Member)
	if slices.Contains(found[0].Access, world.ByCode) {
		return feature.Refuse("no_access", "Door %s needs a code. Once I am beside you, whisper me !code <code>.", found[0].Key)
	}
	return feature.Refuse("no_access", "You may not open door %s.", found[0].Key)
}

// pass is "door open" for one of the town's helpers, which give no commands in chat.
func (d *doors) pass(ctx feature.Context, _ feature.Caller, args struct {
	Door   world.Door      `arg:"key"`
	Member bc.MemberNumber `arg:"member"`
}, done func(report, error)) error {
	def := args.Door.WithDefaults()
	if !reaches(ctx.Room(), args.Member, def) {
		return errNoKeypad
	}
	way := way(ctx, args.Member, def)
	if way == "" {
		return feature.Refuse("no_access", "%s may not open door %s.", args.Member, def.Key)
	}
	d.request(ctx, def, request{Opened: Opened{def.Key, args.Member, way}, note: silent, done: gather(1, done)(def.Key)})
	return nil
}

// requestAll makes the requests of one command.
func (d *doors) requestAll(ctx feature.Context, requests []request, done func(report, error)) {
	answerFor := gather(len(requests), done)
	for _, r := range requests {
		r.note, r.done = silent, answerFor(r.Door)
		if r.Member != 0 {
			r.note = saidBy(func(text feature.Text) { ctx.Tell(r.Member, "%s", text) })
		}
		def, _ := find(ctx, r.Door) // the command has just found it
		d.request(ctx, def, r)
	}
}

// remaining returns the time left, rounded up to a second.
func remaining(now, until time.Time) feature.Duration {
	return feature.Duration((until.Sub(now) + time.Second - 1).Truncate(time.Second))
}

// noticeMove waits for a member who has stepped up to a door to stay there.
func (d *doors) noticeMove(ctx feature.Context, o bc.Observation) {
	for _, m := range append(o.Gone(), o.Changed()...) {
		from, was := o.Before.Tile(m.Number)
		at, placed := o.Room.Tile(m.Number)
		if !was || placed && at == from || m.Number == o.Room.Self {
			continue
		}
		if placed {
			d.letThrough(ctx, m.Number, at)
		}
		if cancel := d.dwelling[m.Number]; cancel != nil {
			cancel()
			delete(d.dwelling, m.Number)
		}
		if len(near(ctx, m.Number)) > 0 {
			d.dwelling[m.Number] = ctx.After(dwellTime, func() {
				delete(d.dwelling, m.Number)
				d.greet(ctx, m.Number)
			})
		}
	}
}

// greet opens a door for a member on its auto-open tile, or says how to.
func (d *doors) greet(ctx feature.Context, n bc.MemberNumber) {
	room := ctx.Room()
	at, _ := room.Tile(n)
	say := func(text feature.Text) { d.mention(ctx, n, text) }
	for _, def := range near(ctx, n) {
		switch {
		case def.AutoOpen.Contains(at):
			d.request(ctx, def, request{Opened: Opened{def.Key, n, "auto"}, note: saidBy(say), done: saidBy(say)})
		case ctx.Ours(n): // a helper reads no hints
		case def.Keypad.Contains(at) && d.isLocked(room, def) && way(ctx, n, def) != "":
			say(feature.Textf("Door %s is locked. Type /bot door open.", def.Key))
		}
	}
	if !ctx.Ours(n) {
		d.summon(ctx, n)
	}
	d.tend(ctx)
}
