// Package doors runs keypad doors.
//
// Commands only record events and queue requests. All writes come from tend,
// which compares the state with the room; so a door behaves the same however its
// definition came to change, and a restart needs no code of its own.
package doors

import (
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

const maxDoors = 200

// quietTime is how long a hint or an alert is not repeated to the same member.
const quietTime = time.Minute

type doors struct {
	state *state
	facts *grid.Facts
	// before is the room's definitions as the newest command found them.
	before feature.Definitions

	tiles map[grid.Point]*tile
	// cancelTend cancels the timer for the next tending.
	cancelTend func()
	// Doors are opened, locked, and first put on the map in three batches, so that
	// a write which waits for the log never holds up a lock.
	opening, locking, placing batch
	// toOpen holds the doors for the next write that opens any.
	toOpen []Opening
	// inspected is the last map that was searched for unlocked doors.
	inspected *grid.Map
	// off is set once the feature only finishes what it owes.
	off bool

	visits visits
	// dwelling holds what cancels the timer of each member who has stepped up to a door.
	dwelling map[bc.MemberNumber]func()
	said     map[saying]time.Time
}

type saying struct {
	to   bc.MemberNumber
	text string
}

// New returns the feature.
func New() feature.Feature {
	d := &doors{
		state: &state{}, cancelTend: func() {},
		tiles: map[grid.Point]*tile{}, dwelling: map[bc.MemberNumber]func(){}, said: map[saying]time.Time{},
	}
	kind := feature.Kind{
		Of: world.Door{}, Noun: "door", Section: "doors", Limit: maxDoors, Example: "vault xy:10,10", Describe: d.describe, Event: eventOf,
		Title: "Doors", About: "Doors that the bot opens for those with access or a code, and locks again.",
	}
	return feature.Feature{
		Name: "doors", Summary: "Keypad doors.", Kinds: []feature.Kind{kind}, Commands: d.commands(kind), State: d.state,
		Triggers: []feature.Trigger{trigger},
		Events: []events.Data{
			CodeSet{}, CodeRemoved{}, Opening{}, FoundUnlocked{}, Opened{}, Closed{}, Resetting{}, CodeRefused{}, Paused{},
		},
		Start: d.start,
		Idle: func(ctx feature.Context) {
			d.facts, d.off = ctx.Definitions().Facts(), true
			d.tend(ctx)
		},
		Observe: d.observe,
		Changed: func(ctx feature.Context) {
			d.inspected = nil
			d.tendAfter(ctx, 0)
		},
		Stop: d.stop,
	}
}

// eventOf marks each removal as one that keeps the codes. The edit without a key is the exception:
// its event is what stored ones are decoded into, and an old removal must stay unmarked.
func eventOf(e feature.Edit) events.Data {
	if e.Definition == nil {
		return Removed{Key: e.Key, CodesKept: e.Key != ""}
	}
	return nil
}

func (d *doors) commands(kind feature.Kind) []feature.Command {
	commands := slices.Concat([]feature.Command{
		d.codeCommand(),
		feature.DefineLater("door open", "Open the door at your keypad.", d.open, feature.Scriptable),
		feature.DefineLater("door close", "Lock it now.", d.close, feature.Scriptable),
	}, kind.Commands(), []feature.Command{
		d.setCodeCommand(),
		feature.Define("door access", "Say who may open it.", access, feature.Admin),
		feature.Define("door pause", "Hold my changes to the room while you build.", d.pause, feature.Admin),
		feature.Define("door putcode", "Set a code exactly as given, even one such as \"off\".", d.putCode, feature.Admin|feature.Secret|feature.NoChat|feature.WhileOff),
		feature.Define("door codes", "List a door's codes, without their secrets.", d.listCodes, feature.Admin|feature.ReadOnly|feature.NoChat|feature.WhileOff),
		feature.DefineLater("door pass", "Open a door for a member who could open it from where they stand.", d.pass, feature.Admin|feature.NoChat),
	})
	for i, c := range commands {
		if !c.Admin && c.Relevant == nil {
			commands[i].Relevant = anyDoor(func(world.Door) bool { return true })
		}
		if c.Traits&feature.ReadOnly != 0 {
			continue
		}
		commands[i].Run = func(ctx feature.Context, call feature.Call) error {
			d.before = ctx.Definitions()
			err := c.Run(ctx, call)
			d.inspected = nil
			d.tend(ctx)
			return err
		}
	}
	return commands
}

// anyDoor makes a command relevant while the room has an enabled door that it fits.
func anyDoor(fits func(world.Door) bool) func(feature.Context, feature.Caller) bool {
	return func(ctx feature.Context, _ feature.Caller) bool {
		for def := range allDoors(ctx) {
			if !def.Disabled && fits(def.WithDefaults()) {
				return true
			}
		}
		return false
	}
}

func allDoors(ctx feature.Context) iter.Seq[world.Door] {
	return feature.All[world.Door](ctx.Definitions())
}

func find(ctx feature.Context, key string) (def world.Door, ok bool) {
	found, _ := ctx.Definitions().Find(def.Kind(), key)
	def, ok = found.(world.Door)
	return def, ok
}

func (d *doors) start(ctx feature.Context) error {
	d.facts = ctx.Definitions().Facts()
	ctx.Listen("group.removed", func(e events.Data) { d.noticeLostGroup(ctx, e.(feature.Removed).Key) })
	ctx.Attend(0, nil) // a panic may have cut a visit short
	d.tend(ctx)
	return nil
}

func (d *doors) stop(ctx feature.Context) {
	d.off = true
	if d.opening.busy() {
		d.opening.withdraw() // or it might follow the last lock
	}
	if !ctx.Status().Stopping {
		d.turnAway(ctx)
	}
	// Every door that may be open is now locked afresh, whatever is under way.
	clear(d.tiles)
	d.opening, d.locking, d.placing, d.toOpen = batch{}, batch{}, batch{}, nil
	d.tend(ctx)
}

// turnAway ends the commands that wait for a write, whose outcome a disabled feature never hears.
func (d *doors) turnAway(ctx feature.Context) {
	off := feature.Refuse("feature_off", "The doors have been turned off.")
	for def := range allDoors(ctx) {
		t := d.tile(def.At())
		for _, r := range t.waiting {
			d.fail(ctx, r, off)
		}
		for _, c := range t.closers {
			c.promise(willLock(def.Key))
		}
	}
}

func (d *doors) observe(ctx feature.Context, o bc.Observation) {
	if o.Room == o.Before {
		return
	}
	if o.Room != nil && o.Before != nil {
		d.noticeEdits(ctx, o)
		d.noticeMove(ctx, o)
		d.noticeAdmin(ctx, o)
	}
	d.tend(ctx)
}

// mention whispers text, unless that member has just heard it.
func (d *doors) mention(ctx feature.Context, to bc.MemberNumber, text feature.Text) {
	now := ctx.Now()
	maps.DeleteFunc(d.said, func(_ saying, at time.Time) bool { return now.Sub(at) >= quietTime })
	if _, heard := d.said[saying{to, text.String()}]; !heard {
		d.said[saying{to, text.String()}] = now
		ctx.Tell(to, "%s", text)
	}
}

// alert tells the admins who are in the room.
func (d *doors) alert(ctx feature.Context, text feature.Text) {
	if room := ctx.Room(); room != nil {
		for _, m := range room.Members {
			if m.Number != room.Self && room.IsAdmin(m.Number) {
				d.mention(ctx, m.Number, text)
			}
		}
	}
}

// alertOf alerts the admins to something that has happened to some doors. One
// writes the text for a single door, and many is the format for their number.
func (d *doors) alertOf(ctx feature.Context, all []Opening, one func(Opening) feature.Text, many string) {
	if len(all) == 1 {
		d.alert(ctx, one(all[0]))
	} else if len(all) > 1 {
		d.alert(ctx, feature.Textf(many, len(all)))
	}
}
