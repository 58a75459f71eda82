// Package movement takes the orders that move members, from chat and from outside
// the game. Both become an [errand.Move], and go one way to the members' own
// actors, which do the moving.
package movement

import (
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/features/internal/owed"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/member"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/errand"
)

const (
	// answerTime bounds the wait for the verdict on an order, which may first have
	// to wait for a step that is queued and then times out.
	answerTime = 2 * time.Minute
	// askTime bounds the wait for any other answer, which only a panic can lose.
	askTime = 5 * time.Second
)

type movement struct {
	*host.Services
	book *book
	// jobs holds the book's open commands, by ID.
	jobs map[string]*job

	courier *owed.Courier

	gatherings gatherings
	// gathers counts those that have begun.
	gathers int

	// digest is the generation of the map digested.
	digested *grid.Map
	digest   uint64
}

// New returns the feature.
func New(s *host.Services) feature.Feature {
	m := &movement{Services: s, book: &book{}, jobs: map[string]*job{}}
	m.courier = owed.NewCourier(&m.book.Owed)
	const to = `@<member> to xy:<x>,<y> | key:<key> | name:"<name>" | here`
	order := func(kind errand.Kind, usage, summary string) feature.Command {
		return feature.Command{Name: "map " + string(kind), Usage: usage, Summary: summary, Admin: true, Run: m.order(kind)}
	}
	return feature.Feature{
		Name:    errand.Movement,
		Summary: "Move members over the map.",
		Help: `A place is xy:5,7 or rect:2,2,6,4 or key:dock or name:"Old Dock" or here. ` +
			"Add replan to an order to have it wait or find another way when it is blocked, or noreplan to have it stop.",
		Events: append(owed.EventTypes(), ReplanSet{}, Submitted{}, Progressed{}, Ended{}, member.NoticeKept{}, member.NoticeClosed{}),
		State:  m.book,
		Start: func(ctx feature.Context) error {
			m.closeBook(ctx)
			m.sendNotices(ctx)
			return nil
		},
		Observe: func(ctx feature.Context, _ bc.Observation) { m.courier.Deliver(ctx) },
		Idle:    m.closeBook,
		Serve:   m.serve,
		Stop:    m.endRoutes,
		Commands: []feature.Command{
			order(errand.Teleport, to, "Move a member in one step."),
			order(errand.Walk, to+" [via <place> …] [replan]", "Move a member tile by tile, simulated with teleports."),
			order(errand.Step, "@<member> north | east | south | west", "Move a member by one tile."),
			order(errand.Exact, "@<member> <x>,<y> <x>,<y> … [map:<generation>]", "Walk a member over exactly these tiles, their own first."),
			order(errand.Back, "@<member>", "Return a member to where they stood before the last order."),
			order(errand.Follow, "@<member> @<leader> [for <time>]", "Keep a member beside another, for 5 minutes or up to 60."),
			order(errand.Gather, "all | @<member>,@<member>… to <place> [noreplan]", "Walk members into a place, each to a tile of their own."),
			{Name: "map preview", Usage: "[<order>] @<member> to <place> [via <place> …]", Summary: "Show a way's length and time, and move nobody.", Admin: true, Run: m.preview},
			{Name: "map replan", Usage: "[on | off]", Summary: "Set whether blocked walks wait or find another way.", Admin: true, Run: m.setReplan},
			{Name: "map cancel", Usage: "@<member>", Summary: "Stop a member's route.", Admin: true, Urgent: true, Run: m.cancel},
			{Name: "map status", Usage: "[@<member>]", Summary: "Show who is being moved.", Run: m.status},
			{Name: "stop", Summary: "Stop your own route.", Urgent: true, Run: m.stop},
		},
	}
}

// endRoutes halts everyone when the feature is disabled, as !stop goes with it.
// When the town stops, the room does that, and the next start closes the book.
func (m *movement) endRoutes(ctx feature.Context) {
	if host.Closing(ctx) {
		return
	}
	for _, g := range m.gatherings {
		g.job.say(g.stopped(events.Cancelled, "movement was disabled"))
		g.spare(g.notified...)
	}
	if room := ctx.Room(); room != nil {
		for _, present := range room.Members {
			host.Shell(ctx).Send(m.Room, member.Halt{Member: present.Number})
		}
	}
	m.closeBook(ctx)
}
