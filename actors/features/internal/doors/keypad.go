package doors

import (
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/command"
	"github.com/veratown-bot/veratown/internal/world/door"
)

// dwellTime tells those who stop on a tile from those who pass over it.
const dwellTime = time.Second

var errNoKeypad = feature.Refuse("no_keypad", "You are not at the keypad of a working door.")

// near returns the enabled doors that member n can reach, with their defaults.
func (d *doors) near(room *bc.Room, n bc.MemberNumber) (found []door.Door) {
	for _, def := range d.state.Doors {
		if def = def.WithDefaults(); !def.Disabled && reaches(room, n, def) {
			found = append(found, def)
		}
	}
	slices.SortFunc(found, func(a, b door.Door) int { return strings.Compare(a.Key, b.Key) })
	return found
}

// reaches reports whether member n stands where def, with its defaults, is worked.
func reaches(room *bc.Room, n bc.MemberNumber, def door.Door) bool {
	at, placed := room.Tile(n)
	return placed && (def.Keypad.Contains(at) || def.Inside.Contains(at) || def.AutoOpen.Contains(at))
}

// way returns what lets member n open def without a code, or "".
func (d *doors) way(room *bc.Room, n bc.MemberNumber, def door.Door) string {
	for _, a := range def.Access {
		if a.Admits(n, room, &d.state.Groups) {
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

// meant returns the doors that "!door open" or "!door close" is about. An admin
// may name one from anywhere.
func (d *doors) meant(room *bc.Room, call feature.Call) ([]door.Door, error) {
	found := d.near(room, call.From)
	if len(call.Args) > 0 && room.IsAdmin(call.From) {
		def, err := d.only(call)
		if err == nil && def.Disabled {
			err = feature.Refuse("door_disabled", "Door %s is disabled. !door enable %[1]s turns it on.", def.Key)
		}
		return []door.Door{def.WithDefaults()}, err
	} else if len(call.Args) > 0 {
		if err := command.NoMore(call.Args[1:]); err != nil {
			return nil, err
		}
		found = slices.DeleteFunc(found, func(def door.Door) bool { return !strings.EqualFold(def.Key, call.Args[0]) })
		if len(found) == 0 {
			return nil, feature.Refuse("no_keypad", "You are not at the keypad of a door by that name.")
		}
	}
	if len(found) == 0 {
		return nil, errNoKeypad
	}
	return found, nil
}

func (d *doors) open(ctx feature.Context, call feature.Call) error {
	found, err := d.meant(ctx.Room(), call)
	if err != nil {
		return err
	}
	err = feature.Refuse("no_access", "You may not open door %s.", found[0].Key)
	if slices.Contains(found[0].Access, door.ByCode) {
		err = feature.Refuse("no_access", "Door %s needs a code. Once I am beside you, whisper me !code <code>.", found[0].Key)
	}
	for _, def := range found {
		if way := d.way(ctx.Room(), call.From, def); way != "" {
			err = nil
			d.request(ctx, def, request{Opened: Opened{def.Key, call.From, way}, reply: call.Reply, refuse: call.Refuse})
		}
	}
	if err != nil {
		d.summon(ctx, call.From)
	}
	return err
}

func (d *doors) close(ctx feature.Context, call feature.Call) error {
	room := ctx.Room()
	found, err := d.meant(room, call)
	if err != nil {
		return err
	}
	for _, def := range found {
		at, admin := def.At(), room.IsAdmin(call.From)
		t, owed := d.tile(at), d.state.owed(at) >= 0
		locked, _, _ := def.Objects(d.Facts)
		switch blocked := d.writable(ctx); {
		case len(t.waiting) > 0:
			call.Reply("Door " + def.Key + " is just opening. Try again in a moment.")
			continue
		case !owed && room.Map.Cell(at).Object == locked:
			call.Reply("Door " + def.Key + " is locked already.")
			continue
		case !admin && (!owed || d.way(room, call.From, def) == "" && !slices.Contains(t.users, call.From)):
			call.Refuse(feature.Refuse("no_access", "You may not close door %s.", def.Key))
			continue
		case blocked != nil:
			call.Reply("I will lock door " + def.Key + " when I can. " + blocked.Error())
		case d.Edits.Occupied(room, at):
			call.Reply("I will lock door " + def.Key + " once the doorway is clear.")
		}
		if !owed {
			ctx.Record(Resetting{Door: def.Key})
			delete(d.said, saying{call.From, altered(Opening{Door: def.Key, At: at})})
		}
		if t.until = (time.Time{}); !slices.Contains(t.closers, call.From) {
			t.closers = append(t.closers, call.From)
		}
	}
	return nil
}

// remaining returns the time left, rounded up to a second.
func remaining(now, until time.Time) door.Duration {
	return door.Duration((until.Sub(now) + time.Second - 1).Truncate(time.Second))
}

// noticeMove waits for a member who has stepped up to a door to stay there.
func (d *doors) noticeMove(ctx feature.Context, o bc.Observation) {
	for _, m := range o.Before.Members {
		at, placed := o.Room.Tile(m.Number)
		if !m.Placed || placed && at == m.Tile || m.Number == o.Room.Self {
			continue
		}
		if placed {
			d.letThrough(ctx, m.Number, at)
		}
		if timer := d.dwelling[m.Number]; timer != nil {
			timer.Stop()
			delete(d.dwelling, m.Number)
		}
		if len(d.near(o.Room, m.Number)) > 0 {
			d.dwelling[m.Number] = &runtime.Timer{}
			d.dwelling[m.Number].Set(host.Shell(ctx), dwellTime, func() {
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
	say := func(text string) { d.mention(ctx, n, text) }
	for _, def := range d.near(room, n) {
		switch {
		case def.AutoOpen.Contains(at):
			d.request(ctx, def, request{Opened: Opened{def.Key, n, "auto"}, reply: say, refuse: func(err error) { say(err.Error()) }})
		case d.Directory.Ours(n): // a helper reads no hints
		case def.Keypad.Contains(at) && d.isLocked(room, def) && d.way(room, n, def) != "":
			say("Door " + def.Key + " is locked. Type /bot door open.")
		}
	}
	if !d.Directory.Ours(n) {
		d.summon(ctx, n)
	}
	d.tend(ctx)
}
