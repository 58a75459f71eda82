// Package patrols has the helpers whose home is a room walk its patrols.
//
// Each room publishes a [patrol.Site] in the crew, and reads those of the others.
// A room with no patrol and no exit does no work.
package patrols

import (
	"fmt"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/helper"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/world/patrol"
	"github.com/veratown-bot/veratown/internal/world/place"
)

const name = "patrols"

// beat is how often the other rooms, the definitions and the conditions are looked at.
const beat = time.Second

const help = `Example: !patrol add rounds guard gate dwell:5s 12,7 garden/pond if:occupied:pond back-and-forth pace:garden=2s
A waypoint is a location's key, x,y or here. Put room/ before one in another room. dwell:, if: and unless: go with the waypoint before them.
Options: random, loop, back-and-forth, one-way, pace:1s, priority:5. dwell: before any waypoint is for all.
Conditions: occupied:<location>, empty:<location>, open:<door>, time:22:00-06:00 in UTC, and those of !help rules, which some member there must meet.
A patrol enters another room only if each of the two has an exit to the other.`

type patrols struct {
	*host.Services
	state *state
	// walkers are the helpers whose home this is.
	walkers []*walker
	// sites are those that the patrols were last checked against.
	sites   map[string]*patrol.Site
	checked map[string]patrol.Patrol
	timer   runtime.Timer

	// balances are fetched only while a waypoint asks about credits.
	balances   map[bc.MemberNumber]events.Balance
	balancesAt time.Time
}

// New returns the feature.
func New(s *host.Services) feature.Feature {
	p := &patrols{Services: s, state: &state{}}
	admin := func(name, usage, summary string, run func(feature.Context, feature.Call) error) feature.Command {
		return feature.Command{Name: name, Usage: usage, Summary: summary, Admin: true, Run: func(ctx feature.Context, call feature.Call) error {
			p.look(ctx)
			defer p.tend(ctx)
			return run(ctx, call)
		}}
	}
	return feature.Feature{
		Name: name, Summary: "Helpers walk their rounds, from room to room.", Help: help,
		Events: []events.Data{
			patrol.Saved{}, patrol.Removed{}, patrol.ExitSaved{}, patrol.ExitRemoved{},
			Started{}, Paused{}, Resumed{}, Stopped{}, Invalidated{}, Reported{}, Revalidated{},
			RoomChanged{}, RoomRefused{}, Interrupted{},
		},
		State: p.state,
		Start: p.start, Idle: p.withdraw, Stop: p.stop, Observe: p.observe, Serve: p.serve,
		Commands: []feature.Command{
			admin("patrol add", "<key> [<helper>] <waypoint>… [<option>]…", "Add a patrol. !help patrols has an example.", p.add),
			admin("patrol edit", "<key> [<waypoint>… | add <waypoint>… | insert <n> <waypoint>… | drop <n>] [<option>]…", "Change it, even while it runs.", p.edit),
			admin("patrol remove", "<key>", "Delete it.", p.remove),
			admin("patrol start", "<key>", "Have its helper walk it, from the first waypoint.", p.begin),
			admin("patrol stop", "<key>", "End it.", p.end),
			admin("patrol pause", "<key>", "Halt it where it is.", p.pause),
			admin("patrol resume", "<key>", "Go on from there.", p.resume),
			admin("patrol show", "[<key>]", "Show one, and what its helper is doing.", p.show),
			admin("patrol list", "[<page>]", "List the patrols.", p.list),
			admin("patrol interrupt", `<key> <location> say:"<text>" [cooldown:<time>] [if:<condition>]… | <key> <location> off`, "Have the helper go and speak when a member enters a location.", p.interrupt),
			admin("exit add", "<key> <x>,<y> to <room> <x>,<y>", "Join a tile here to a tile of another room, for patrols.", p.addExit),
			admin("exit remove", "<key>", "Delete it.", p.removeExit),
			admin("exit list", "[<page>]", "List the exits.", p.listExits),
		},
	}
}

func (p *patrols) start(ctx feature.Context) error {
	for _, account := range p.Directory.Helpers() {
		if account.Home == p.Key {
			w := &walker{patrols: p, account: account, rounds: map[string]*round{}, shut: map[string]closure{}}
			p.walkers = append(p.walkers, w)
			host.Shell(ctx).Send(account.Helper, helper.CallOff{Ref: name}) // that of an instance that panicked
			w.watch(ctx)
		}
	}
	host.OnCrossing(ctx, func(c place.Crossing) { p.crossed(ctx, c) })
	p.tend(ctx)
	return nil
}

func (p *patrols) stop(ctx feature.Context) {
	if !host.Closing(ctx) {
		for _, w := range p.walkers {
			w.callOff(ctx)
		}
		p.withdraw(ctx)
	}
}

// withdraw leaves the room with no exit, so that no patrol enters it.
func (p *patrols) withdraw(feature.Context) {
	if r := p.Directory.Room(p.Key); r != nil {
		r.Site.Store(&patrol.Site{})
	}
}

func (p *patrols) inUse() bool { return len(p.state.Patrols)+len(p.state.Exits) > 0 }

// observe looks again once the other features have had the sync: it may be a
// command that changes a location or a door.
func (p *patrols) observe(ctx feature.Context, o bc.Observation) {
	_, chat := o.Sync.(bc.ChatRoomMessage)
	if o.Sync == nil || p.inUse() && (chat || !sameGround(o.Before, o.Room)) {
		p.timer.Set(host.Shell(ctx), 0, func() { p.tend(ctx) })
	}
}

// tend brings everything up to date, and says when to do so again. What follows
// from it is the town's own doing, not that of whoever happened to wake it.
func (p *patrols) tend(ctx feature.Context) {
	sh := host.Shell(ctx)
	defer sh.SetCause(sh.Cause())
	sh.SetCause(runtime.Cause{})
	p.look(ctx)
	wait := beat
	if !sh.Env.LogDown.Load() {
		p.review(ctx)
		for _, w := range p.walkers {
			if w.advance(ctx); w.until.After(ctx.Now()) {
				wait = min(wait, w.until.Sub(ctx.Now()))
			}
		}
		p.fetchBalances(ctx)
	}
	if p.timer.Stop(); p.inUse() {
		p.timer.Set(sh, wait, func() { p.tend(ctx) })
	}
}

// What one room's patrols tell another's.
type (
	// arrival is a member's entry into a location that is watched.
	arrival struct {
		at     patrol.Waypoint
		member bc.MemberNumber
	}
	// notice is for the room's admins.
	notice string
	// wayBack is an exit that member would like the room to have.
	wayBack struct {
		exit   patrol.Exit
		member bc.MemberNumber
	}
)

func (p *patrols) tell(ctx feature.Context, room string, body any, reply runtime.Reply) {
	if r := p.Directory.Room(room); r != nil {
		sh := host.Shell(ctx)
		sh.Send(r.Host, host.Ask{Feature: name, By: sh.Cause().By, Body: body, Reply: reply})
	}
}

func (p *patrols) serve(ctx feature.Context, e feature.Errand) {
	var err error
	switch body := e.Body.(type) {
	case arrival:
		p.arrived(ctx, body)
	case notice:
		p.alert(ctx, string(body))
	case wayBack:
		err = p.addWayBack(ctx, body)
	default:
		err = fmt.Errorf("feature %s takes no %T", name, body)
	}
	e.Answer(nil, err)
}

// alert whispers to the admins in the room, and reports whether there was one.
func (p *patrols) alert(ctx feature.Context, text string) (told bool) {
	if room := ctx.Room(); room != nil {
		for _, m := range room.Members {
			if room.IsAdmin(m.Number) && m.Number != room.Self && !p.Directory.Ours(m.Number) {
				ctx.Whisper(m.Number, text)
				told = true
			}
		}
	}
	return told
}
