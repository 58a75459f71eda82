// Package shower takes a member's clothes off in a shower location, and puts
// them back.
//
// The log is the only memory that counts: a garment is sealed into it before it
// comes off, and is owed until a sync shows it on again. Giving back is one
// routine, which asks only what is owed, so every interruption ends the same way.
package shower

import (
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

// tickTime is how soon the feature notices what no sync tells it: a change of
// consent or, while it is off, anything.
const tickTime = 500 * time.Millisecond

type shower struct {
	state  *state
	visits map[bc.MemberNumber]*visit
	// off is set while the feature is disabled, and only gives clothes back.
	off     bool
	ticking bool
}

// A visit is the work under way for one member. Dropping it silences its callbacks.
type visit struct {
	location string
	// toTake is what they wore on entering that is still to come off.
	toTake   []bc.Item
	narrated bool
	timers   []func()

	// busy is set while a change or a question is out, and recall ends the removals.
	busy   bool
	recall func()
	// sure is set if the room shows the result of every change that was written.
	sure bool
	// taken holds the garments that were seen to come off, and tries counts the
	// attempts to put each back.
	taken map[int]bool
	tries map[int]int
	// news is set if the member has yet to hear how the giving back ended.
	news bool
	// asked is set if they allow no changes, but have asked for their clothes.
	asked bool
}

// New returns the feature.
func New() feature.Feature {
	s := &shower{state: &state{}, visits: map[bc.MemberNumber]*visit{}}
	return feature.Feature{
		Name:    "shower",
		Summary: "Showers that keep your clothes and give them back.",
		Help: "Say !outfit allow, then step into a shower. I take off only what I know I can put back. " +
			"Step out, and your clothes come back early.",
		Kinds:  []feature.Kind{showerKind, settingsKind, songsKind},
		Events: eventTypes,
		State:  s.state,
		Start: func(ctx feature.Context) error {
			feature.On(ctx, func(e world.Entered) { s.entered(ctx, e) })
			feature.On(ctx, func(e world.Left) { s.left(ctx, e) })
			s.resume(ctx, "restarted")
			return nil
		},
		Idle: func(ctx feature.Context) {
			s.off = true
			s.resume(ctx, "restarted")
		},
		Observe: func(ctx feature.Context, _ bc.Observation) { s.sweep(ctx) },
		Changed: s.endRemoved,
		Stop:    s.stop,
		Commands: slices.Concat([]feature.Command{
			s.ifInUse(feature.Define("shower clothes", "Get back the clothes that a shower kept.", s.claim, feature.Personal)),
			s.ifInUse(feature.Define("shower forget", "Give them up. Only admins may name another member.", s.forget)),
			feature.Define("shower add", "Make a location a shower.", add, feature.Admin),
		}, showerKind.Commands("remove", "enable", "disable", "list"), []feature.Command{
			feature.Define("shower show", "Show the showers and their settings.", s.show, feature.Admin, feature.ReadOnly),
			withColon(feature.Define("shower set", "Change a setting.", set, feature.Admin)),
			feature.Define("shower song add", "Add a line to sing.", addSong, feature.Admin),
			feature.Define("shower song remove", "Remove one.", removeSong, feature.Admin),
			feature.Define("shower song reset", "Go back to the built-in songs.", resetSongs, feature.Admin),
			feature.Define("shower song list", "List the songs.", listSongs, feature.Admin, feature.ReadOnly),
			feature.Define("shower owed", "List who is owed clothes.", s.listOwed, feature.Admin, feature.ReadOnly),
		}),
	}
}

// ifInUse keeps c from a guest's help, unless a shower works here or has kept their clothes.
func (s *shower) ifInUse(c feature.Command) feature.Command {
	c.Relevant = func(ctx feature.Context, by feature.Caller) bool {
		for one := range feature.All[Shower](ctx.Definitions()) {
			if !one.Disabled {
				return true
			}
		}
		return by.Admin || len(s.state.Owed[by.Member]) > 0
	}
	return c
}

// resume closes the showers that are open, and turns to what is owed.
func (s *shower) resume(ctx feature.Context, why string) {
	ctx.Borrow(func(n bc.MemberNumber, group string) bool {
		return slices.ContainsFunc(s.state.Owed[n], func(g Garment) bool { return g.Group == group })
	})
	for _, n := range s.state.Bathing {
		ctx.Record(Ended{n, why})
	}
	s.sweep(ctx)
}

// stop leaves a stopping town's debts to its next start, since dressing someone
// takes longer than a stop may.
func (s *shower) stop(ctx feature.Context) {
	for _, n := range s.state.Bathing {
		if recall := s.visits[n].recall; recall != nil {
			recall()
		}
	}
	clear(s.visits)
	s.off, s.ticking = true, false
	if !ctx.Status().Stopping {
		s.resume(ctx, "disabled")
		return
	}
	for _, n := range s.state.Bathing {
		ctx.Record(Ended{n, "stopped"})
		ctx.Tell(n, "I have to go. I am keeping your clothes, and will put them back when we next meet here.")
	}
}

// sweep moves every member's business on.
func (s *shower) sweep(ctx feature.Context) {
	if ctx.Status().Stopping {
		return
	}
	room := ctx.Room()
	for _, n := range s.state.Bathing {
		if room.Member(n) == nil {
			s.end(ctx, n, "absent")
		}
	}
	for n := range s.visits {
		if room.Member(n) == nil {
			delete(s.visits, n)
		}
	}
	if room != nil {
		for _, m := range room.Members {
			if s.visits[m.Number] != nil || len(s.state.due(m.Number)) > 0 {
				s.advance(ctx, m.Number)
			}
		}
	}
	s.tick(ctx)
}

func (s *shower) tick(ctx feature.Context) {
	if s.ticking || len(s.visits) == 0 && (!s.off || !s.state.anyDue()) {
		return
	}
	s.ticking = true
	ctx.After(tickTime, func() {
		s.ticking = false
		s.sweep(ctx)
	})
}

func (s *shower) visit(n bc.MemberNumber) *visit {
	if s.visits[n] == nil {
		s.visits[n] = &visit{sure: len(s.state.due(n)) == 0, taken: map[int]bool{}, tries: map[int]int{}}
	}
	return s.visits[n]
}

func (s *shower) bathing(n bc.MemberNumber) bool { return slices.Contains(s.state.Bathing, n) }

// advance takes the next step for member n, unless one is under way.
func (s *shower) advance(ctx feature.Context, n bc.MemberNumber) {
	if ctx.Room().Member(n) == nil {
		return
	}
	v := s.visit(n)
	s.noticeChanges(ctx, n, v)
	switch {
	case s.bathing(n) && !allows(ctx, n):
		s.end(ctx, n, "denied")
	case v.busy:
	case s.bathing(n):
		s.bathe(ctx, n, v)
	default:
		s.giveBack(ctx, n, v)
	}
	s.tick(ctx)
}

func allows(ctx feature.Context, n bc.MemberNumber) bool {
	allows, _ := ctx.Consent(n)
	return allows
}

// change starts d, and advances once then has had its outcome. If it
// can't begin, the member has just denied changes, which the next tick sees.
func (s *shower) change(ctx feature.Context, v *visit, d feature.Dressing, then func(feature.Fittings)) (cancel func()) {
	d.Loan = "shower"
	cancel, err := ctx.Dress(d, func(pieces feature.Fittings) {
		if s.visits[d.Member] == v {
			v.busy, v.recall = false, nil
			then(pieces)
			s.advance(ctx, d.Member)
		}
	})
	v.busy = err == nil
	return cancel
}
