// Package doors runs keypad doors, and keeps the groups that may use them.
//
// Commands only record events and queue requests. All writes come from tend,
// which compares the state with the room; so a door behaves the same however its
// definition came to change, and a restart needs no code of its own.
package doors

import (
	"fmt"
	"maps"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/world/door"
	"github.com/veratown-bot/veratown/internal/world/group"
)

const name = "doors"

// quietTime is how long a hint or an alert is not repeated to the same member.
const quietTime = time.Minute

type doors struct {
	*host.Services
	state *state

	tiles map[grid.Point]*tile
	alarm runtime.Timer
	// Doors are opened, locked, and first put on the map in three batches, so that
	// a write which waits for the log never holds up a lock.
	opening, locking, placing batch
	// toOpen holds the doors for the next write that opens any.
	toOpen []Opening
	// inspected is the last map that was searched for unlocked doors.
	inspected *grid.Map
	// off is set once the feature only finishes what it owes, and leaving once the
	// town is stopping.
	off, leaving bool

	visits   visits
	dwelling map[bc.MemberNumber]*runtime.Timer
	said     map[saying]time.Time
}

type saying struct {
	to   bc.MemberNumber
	text string
}

// New returns the feature.
func New(s *host.Services) feature.Feature {
	d := &doors{
		Services: s, state: &state{},
		tiles: map[grid.Point]*tile{}, dwelling: map[bc.MemberNumber]*runtime.Timer{}, said: map[saying]time.Time{},
	}
	const options = "[keypad:<tiles>] [locked:<style>] [open:<style>] [time:10s] [inside:<tiles>] [auto:<tiles>] [access:<who>,…]"
	commands := []feature.Command{
		{Name: "code", Usage: "<code>", Summary: "Type a code at a keypad.", Secret: true, Run: d.enterCode},
		{Name: "door open", Usage: "[<key>]", Summary: "Open the door at your keypad.", Run: d.open},
		{Name: "door close", Usage: "[<key>]", Summary: "Lock it now.", Run: d.close},
		{Name: "door add", Usage: "<key> xy:<x>,<y> " + options, Summary: "Add a door.", Admin: true, Run: d.add},
		{Name: "door edit", Usage: "<key> [xy:<x>,<y>] " + options, Summary: "Change it.", Admin: true, Run: d.edit},
		{Name: "door remove", Usage: "<key>", Summary: "Delete it, and leave it locked.", Admin: true, Run: d.remove},
		{Name: "door enable", Usage: "<key>", Summary: "Let it open again.", Admin: true, Run: d.setDisabled(false)},
		{Name: "door disable", Usage: "<key>", Summary: "Keep it locked.", Admin: true, Run: d.setDisabled(true)},
		{Name: "door list", Usage: "[<page>]", Summary: "List the doors.", Admin: true, Run: d.list},
		{Name: "door show", Usage: "<key>", Summary: "Show one.", Admin: true, Run: d.show},
		{Name: "door code", Usage: codeUsage, Summary: "Set or remove a code.", Admin: true, Secret: true, Run: d.setCode},
		{Name: "door access", Usage: "<key> [add|remove] admin|whitelist|code|group:<key> …", Summary: "Say who may open it.", Admin: true, Run: d.access},
		{Name: "door group", Usage: "[<key> [add|remove @<member> … | delete]]", Summary: "List or change the groups.", Admin: true, Run: d.group},
		{Name: "door pause", Usage: "[<time>|off]", Summary: "Hold my changes to the room while you build.", Admin: true, Run: d.pause},
	}
	for i, c := range commands {
		commands[i].Run = func(ctx feature.Context, call feature.Call) error {
			err := c.Run(ctx, call)
			d.inspected = nil
			d.tend(ctx)
			return err
		}
	}
	return feature.Feature{
		Name: name, Summary: "Keypad doors, and groups of members.", Commands: commands, State: d.state,
		Events: []events.Data{
			door.Saved{}, door.Removed{}, door.CodeSet{}, door.CodeRemoved{}, group.Saved{}, group.Removed{},
			Opening{}, FoundUnlocked{}, Opened{}, Closed{}, Resetting{}, CodeRefused{}, Paused{},
		},
		Start: func(ctx feature.Context) error {
			s.Doors, s.Groups = &d.state.Book, &d.state.Groups
			host.Shell(ctx).Send(s.Connection, directory.Return{}) // a panic may have cut a visit short
			d.tend(ctx)
			return nil
		},
		Idle: func(ctx feature.Context) {
			d.off = true
			d.tend(ctx)
		},
		Observe: d.observe,
		Serve:   d.answer,
		Stop:    d.stop,
	}
}

func (d *doors) stop(ctx feature.Context) {
	d.Doors, d.Groups = nil, nil
	d.off, d.leaving = true, ctx.Enabled(name)
	if d.opening.busy() {
		host.Shell(ctx).Withdraw(d.opening.ticket) // or it might follow the last lock
	}
	// Every door that may be open is now locked afresh, whatever is under way.
	clear(d.tiles)
	d.opening, d.locking, d.placing, d.toOpen = batch{}, batch{}, batch{}, nil
	d.tend(ctx)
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
func (d *doors) mention(ctx feature.Context, to bc.MemberNumber, text string) {
	now := ctx.Now()
	maps.DeleteFunc(d.said, func(_ saying, at time.Time) bool { return now.Sub(at) >= quietTime })
	if _, heard := d.said[saying{to, text}]; !heard {
		d.said[saying{to, text}] = now
		ctx.Whisper(to, text)
	}
}

// alert tells the admins who are in the room.
func (d *doors) alert(ctx feature.Context, text string) {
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
func (d *doors) alertOf(ctx feature.Context, all []Opening, one func(Opening) string, many string) {
	if len(all) == 1 {
		d.alert(ctx, one(all[0]))
	} else if len(all) > 1 {
		d.alert(ctx, fmt.Sprintf(many, len(all)))
	}
}
