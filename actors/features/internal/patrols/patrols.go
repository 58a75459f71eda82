// Package patrols has the helpers whose home is a room walk its patrols.
// A room with no patrol sets no timer.
package patrols

import (
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// beat is how often the other rooms, the helpers and the conditions are looked at.
const beat = time.Second

const help = `Example: !patrol add rounds guard gate dwell:5s 12,7 garden/pond if:occupied:pond back-and-forth pace:garden=2s
A waypoint is a location's key, x,y or here. Put room/ before one in another room. dwell:, if: and unless: go with the waypoint before them.
Options: random, loop, back-and-forth, one-way, pace:1s, priority:5. dwell: before any waypoint is for all.
Conditions: occupied:<location>, empty:<location>, open:<door>, time:22:00-06:00 in UTC, and the others of !help conditions, which some member there must meet.
A patrol enters another room only if each of the two has an exit to the other.`

type patrols struct {
	state *state
	kind  feature.Kind
	// home is the room's key, and walkers are the helpers whose home it is.
	home    string
	walkers []*walker
	// checked holds the rooms as the patrols were last checked against them.
	checked   map[string]feature.Site
	stopTimer func()

	// balances are fetched only while a waypoint asks about credits.
	balances   map[bc.MemberNumber]events.Balance
	balancesAt time.Time
	// abroad holds other rooms' variables, by room, and asking the rooms whose answer is awaited.
	abroad map[string]readings
	asking map[string]bool
}

// New returns the feature.
func New() feature.Feature {
	p := &patrols{state: &state{}, stopTimer: func() {}, abroad: map[string]readings{}, asking: map[string]bool{}}
	p.kind = feature.Kind{
		Of: Patrol{}, Section: "patrols", Limit: maxPatrols, Example: "rounds 3,2 8,2", Describe: p.describe,
		Title: "Patrols", About: "Rounds that a helper walks.",
	}
	f := feature.Feature{
		Name: "patrols", Summary: "Helpers walk their rounds, from room to room.", Help: help,
		Kinds: []feature.Kind{exitKind(), p.kind},
		Events: []events.Data{
			Started{}, Paused{}, Resumed{}, Stopped{}, Invalidated{}, Reported{}, Revalidated{},
			RoomChanged{}, RoomRefused{}, Interrupted{},
		},
		State: p.state,
		Start: p.start, Stop: p.stop, Observe: p.observe, Changed: p.tend,
		Commands: slices.Concat([]feature.Command{
			feature.Define("patrol add", "Add a patrol. !help patrols has an example.", p.add, feature.Admin),
			feature.Define("patrol edit", "Change it, even while it runs.", p.edit, feature.Admin),
			feature.Define("patrol start", "Have its helper walk it, from the first waypoint.", p.control(p.begin), feature.Admin|feature.Scriptable),
			feature.Define("patrol stop", "End it.", p.control(p.end), feature.Admin|feature.Scriptable),
			feature.Define("patrol pause", "Halt it where it is.", p.control(p.pause), feature.Admin|feature.Scriptable),
			feature.Define("patrol resume", "Go on from there.", p.control(p.resume), feature.Admin|feature.Scriptable),
			feature.Define("patrol show", "Show one, and what its helper is doing.", p.show, feature.Admin|feature.ReadOnly),
			feature.Define("patrol interrupt", "Have the helper go and speak when a member enters a location.", p.interrupt, feature.Admin),
			feature.Define("patrol sighting", "Say that a member has entered a location. Other rooms give this, for interrupts.", p.sighted, feature.Admin|feature.NoChat),
			feature.Define("patrol alert", "Whisper to the admins here. Other rooms give this, about a patrol that can't be walked.", passOn, feature.Admin|feature.NoChat),
		}, p.kind.Commands("remove", "enable", "disable", "list"), []feature.Command{
			feature.DefineLater("exit add", "Join a tile here to a tile of another room, for patrols.", addExit, feature.Admin),
			feature.Define("exit edit", "Give it other tiles, or another room.", editExit, feature.Admin),
		}, exitKind().Commands("remove", "list", "show")),
	}
	for i := range f.Commands {
		f.Commands[i].Relevant = func(ctx feature.Context, _ feature.Caller) bool { return len(ctx.Helpers()) > 0 }
	}
	return f
}

func (p *patrols) start(ctx feature.Context) error {
	p.home = ctx.Status().Room
	for _, h := range ctx.Helpers() {
		if h.Home == p.home {
			p.walkers = append(p.walkers, &walker{patrols: p, Helper: h, rounds: map[string]*round{}, shut: map[string]closure{}})
			ctx.CallOff(h.Key) // an instance that panicked may have left work behind
		}
	}
	feature.On(ctx, func(e world.Entered) { p.entered(ctx, e) })
	p.tend(ctx)
	return nil
}

func (p *patrols) stop(ctx feature.Context) {
	if !ctx.Status().Stopping {
		for _, w := range p.walkers {
			w.callOff(ctx)
		}
	}
}

// enabled returns the patrols of a room that are not disabled.
func enabled(in feature.Definitions) []Patrol {
	return slices.DeleteFunc(slices.Collect(feature.All[Patrol](in)), func(def Patrol) bool { return def.Disabled })
}

func (p *patrols) observe(ctx feature.Context, o bc.Observation) {
	if !sameGround(o.Before, o.Room) {
		p.tend(ctx)
	}
}

// tend brings everything up to date, and says when to do so again. What follows
// from it is the town's own doing, not that of whoever happened to wake it.
func (p *patrols) tend(ctx feature.Context) {
	ctx.Under(feature.Cause{}, func() {
		wait := beat
		p.refresh(ctx)
		if !ctx.Status().LogDown {
			p.review(ctx)
			for _, w := range p.walkers {
				w.advance(ctx)
				if w.until.After(ctx.Now()) {
					wait = min(wait, w.until.Sub(ctx.Now()))
				}
			}
			p.fetchBalances(ctx)
			p.fetchVariables(ctx)
		}
		p.stopTimer()
		if len(enabled(ctx.Definitions())) > 0 || slices.ContainsFunc(p.walkers, func(w *walker) bool { return w.busy }) {
			p.stopTimer = ctx.After(wait, func() { p.tend(ctx) })
		}
	})
}

// walker returns nil unless this room is the home of the helper with that key.
func (p *patrols) walker(key string) *walker {
	for _, w := range p.walkers {
		if strings.EqualFold(w.Key, key) {
			return w
		}
	}
	return nil
}

// refresh tells each walker how its helper is now.
func (p *patrols) refresh(ctx feature.Context) {
	for _, h := range ctx.Helpers() {
		if w := p.walker(h.Key); w != nil {
			w.notice(ctx, h)
		}
	}
}

func (p *patrols) fetchBalances(ctx feature.Context) {
	const fresh = 5 * time.Second
	needed := slices.ContainsFunc(enabled(ctx.Definitions()), func(def Patrol) bool {
		return p.state.Standings[def.Key].running() && slices.ContainsFunc(def.Waypoints, func(w Waypoint) bool { return w.If.NeedsCredits() })
	})
	if !needed {
		p.balances = nil
	} else if ctx.Now().Sub(p.balancesAt) >= fresh {
		p.balancesAt = ctx.Now()
		ctx.Ledger(func(l events.Ledger) {
			p.balances = l.Members
			if p.balances == nil {
				p.balances = map[bc.MemberNumber]events.Balance{}
			}
		})
	}
}
