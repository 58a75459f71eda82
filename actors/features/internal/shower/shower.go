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
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/wardrobe"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/appearance"
)

// tickTime is how soon the feature notices what no sync tells it: a change of
// consent or, while it is off, anything.
const tickTime = 500 * time.Millisecond

type shower struct {
	*host.Services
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

	// busy is set while a change or a question is out, and recall ends a removal.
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
func New(services *host.Services) feature.Feature {
	s := &shower{Services: services, state: &state{}, visits: map[bc.MemberNumber]*visit{}}
	return feature.Feature{
		Name:    "shower",
		Summary: "Showers that keep your clothes and give them back.",
		Help: "Say !outfit allow, then step into a shower. I take off only what I know I can put back. " +
			"Step out, and your clothes come back early.",
		Events: eventTypes,
		State:  s.state,
		Start: func(ctx feature.Context) error {
			host.OnCrossing(ctx, s.crossing(ctx))
			s.resume(ctx, "restarted")
			return nil
		},
		Idle: func(ctx feature.Context) {
			s.off = true
			s.resume(ctx, "restarted")
		},
		Observe: func(ctx feature.Context, _ bc.Observation) { s.sweep(ctx) },
		Stop:    s.stop,
		Commands: []feature.Command{
			{Name: "shower clothes", Summary: "Get back the clothes that a shower kept.", Run: s.claim},
			{Name: "shower forget", Usage: "[@<member>]", Summary: "Give them up. Only admins may name another member.", Run: s.forget},
			{Name: "shower add", Usage: "<location>", Summary: "Make a location a shower.", Admin: true, Run: s.mark},
			{Name: "shower remove", Usage: "<location>", Summary: "Make it a plain location again.", Admin: true, Run: s.unmark},
			{Name: "shower show", Summary: "Show the showers and their settings.", Admin: true, Run: s.show},
			{Name: "shower set", Usage: "time <seconds> | water|sing|towel <text> | <setting> default", Summary: "Change a setting.", Admin: true, Run: s.set},
			{Name: "shower song add", Usage: "<line>", Summary: "Add a line to sing.", Admin: true, Run: s.addSong},
			{Name: "shower song remove", Usage: "<number> | all", Summary: "Remove one.", Admin: true, Run: s.removeSong},
			{Name: "shower song reset", Summary: "Go back to the built-in songs.", Admin: true, Run: s.resetSongs},
			{Name: "shower song list", Usage: "[<page>]", Summary: "List the songs.", Admin: true, Run: s.listSongs},
			{Name: "shower owed", Usage: "[<page>]", Summary: "List who is owed clothes.", Admin: true, Run: s.listOwed},
		},
	}
}

// resume closes the showers that are open, and turns to what is owed.
func (s *shower) resume(ctx feature.Context, why string) {
	s.Wardrobe.Lent = func(n bc.MemberNumber, group string) bool {
		return slices.ContainsFunc(s.state.Owed[n], func(g Garment) bool { return g.Group == group })
	}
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
	if !host.Closing(ctx) {
		s.resume(ctx, "disabled")
		return
	}
	for _, n := range s.state.Bathing {
		ctx.Record(Ended{n, "stopped"})
		ctx.Whisper(n, "I have to go. I am keeping your clothes, and will put them back when we next meet here.")
	}
}

// sweep moves every member's business on.
func (s *shower) sweep(ctx feature.Context) {
	if host.Closing(ctx) {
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
	// The context's own timers refuse to run once the feature is disabled.
	host.Shell(ctx).After(tickTime, func() {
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
	case s.bathing(n) && !s.Wardrobe.Allows(n):
		s.end(ctx, n, "denied")
	case v.busy:
	case s.bathing(n):
		s.bathe(ctx, n, v)
	default:
		s.giveBack(ctx, n, v)
	}
	s.tick(ctx)
}

// change makes c the one piece of job, and advances once then has had its result.
func (s *shower) change(ctx feature.Context, v *visit, job wardrobe.Job, c appearance.Change, then func(wardrobe.Result)) (cancel func()) {
	job.Pieces, job.For, job.Loan = []wardrobe.Piece{{Change: c}}, "shower", true
	v.busy = true
	return s.Wardrobe.Apply(ctx, job, func(report wardrobe.Report) {
		if s.visits[job.Member] == v {
			v.busy, v.recall = false, nil
			then(report[0])
			s.advance(ctx, job.Member)
		}
	})
}
