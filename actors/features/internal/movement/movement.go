// Package movement has the commands that move members: those of chat, and those behind
// the HTTP routes, which are kept in a book so that a program can ask after them. The
// members' own actors do the moving.
package movement

import (
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/features/internal/owed"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/moves"
)

type movement struct {
	book *book
	// jobs holds the book's open commands, by ID.
	jobs map[string]*job

	courier *owed.Courier

	// ofGames holds the orders under way that enabled games have given.
	ofGames []*gameOrder

	gatherings []*gathering
	// gathers counts those that have begun.
	gathers int

	// digest is the generation of the map digested.
	digested *grid.Map
	digest   uint64
}

// New returns the feature.
func New() feature.Feature {
	m := &movement{book: &book{}, jobs: map[string]*job{}}
	m.courier = owed.NewCourier(&m.book.Owed)
	return feature.Feature{
		Name:    moves.Feature,
		Summary: "Move members over the map.",
		Help: `A place is xy:5,7 or rect:2,2,6,4 or key:dock or name:"Old Dock" or here. ` +
			"Add replan to an order to have it wait or find another way when it is blocked, or noreplan to have it stop.",
		Events: append(owed.EventTypes(), Submitted{}, Progressed{}, Ended{}, moves.NoticeKept{}, moves.NoticeClosed{}, coreevent.CommandRefused{}),
		State:  m.book,
		Kinds:  []feature.Kind{replanKind},
		Start: func(ctx feature.Context) error {
			m.closeBook(ctx)
			m.sendNotices(ctx)
			return nil
		},
		Observe:  func(ctx feature.Context, _ bc.Observation) { m.courier.Deliver(ctx) },
		Changed:  m.endGameOrders,
		Idle:     m.closeBook,
		Stop:     m.endRoutes,
		Commands: slices.Concat(m.chatCommands(), m.programCommands()),
	}
}

// send gives one member's order. Once its route has begun, they are in no gather any more.
func (m *movement) send(ctx feature.Context, o feature.Order, then func(events.RouteStopped, error)) {
	gathers, progress := m.gathers, o.Progress
	o.Post = o.Leader == 0
	o.Progress = func(stage feature.Stage, route string) {
		if stage == feature.RouteBegun && m.gathers == gathers { // or a newer gather may have taken them since
			m.dismiss(o.Member)
		}
		if progress != nil {
			progress(stage, route)
		}
	}
	ctx.Move(o, then)
}

// halt stops n, and hands then whether they were being moved, and whether their
// actor will tell by of it.
func (m *movement) halt(ctx feature.Context, n, by bc.MemberNumber, then func(moving, told bool, err error)) {
	gathered := m.dismiss(n)
	ctx.StopMove(n, by, func(moving bool, err error) { then(moving || gathered, moving, err) })
}

// generation returns that of the room's map, and works it out once for each map.
func (m *movement) generation(room *bc.Room) uint64 {
	if room == nil {
		return 0
	}
	if m.digested != room.Map {
		m.digested, m.digest = room.Map, room.Map.Generation()
	}
	return m.digest
}

// endRoutes halts everyone when the feature is disabled, as !stop goes with it.
// When the town stops, the room does that, and the next start closes the book.
func (m *movement) endRoutes(ctx feature.Context) {
	if ctx.Status().Stopping {
		return
	}
	for _, g := range m.gatherings {
		g.say(g.stopped(events.Cancelled, feature.Textf("movement was disabled")))
		g.spare(g.notified...)
	}
	if room := ctx.Room(); room != nil {
		for _, present := range room.Members {
			ctx.StopMove(present.Number, 0, nil)
		}
	}
	m.closeBook(ctx)
}
