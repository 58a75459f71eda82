package patrols

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/helper"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/world/patrol"
)

const (
	// A walk that fails is followed by a wait that doubles, and so is a room that refuses.
	firstRetry, lastRetry = 5 * time.Second, 5 * time.Minute
	firstShut, lastShut   = time.Minute, 15 * time.Minute
	// reportAt is the failure in a row of which admins hear.
	reportAt = 3

	// lostTime lets a link come back before the helper is taken for stranded.
	lostTime = 30 * time.Second

	wanderReach = 4
	wanderRest  = 15 * time.Second
)

// refusals are the ways in which a room, and not the walk to it, keeps the helper out.
var refusals = []directory.Outcome{directory.Full, directory.Locked, directory.Missing, directory.Banned}

// A closure is a room's refusal of the helper.
type closure struct {
	reason string
	times  int
	until  time.Time
	// unseen says that it was not tried, as its own bot was not in it.
	unseen bool
}

func doubled(first, last time.Duration, times int) time.Duration {
	return min(first<<min(times-1, 10), last)
}

func (w *walker) isShut(ctx feature.Context, room string) bool {
	c, refused := w.shut[room]
	if !refused || room == w.status.Room {
		return false
	} else if c.unseen {
		return w.Directory.Room(room).Now() == nil
	}
	return ctx.Now().Before(c.until)
}

// head takes the next stage of the way to wp: to an exit and through it, or to wp
// itself. It calls ended once the helper has arrived, or has failed to.
func (w *walker) head(ctx feature.Context, at patrol.Spot, wp patrol.Waypoint, s patrol.Survey, ended func(arrived bool)) {
	exits, ok := s.Way(at, wp, func(room string) bool { return w.isShut(ctx, room) })
	if !ok {
		if _, later := s.Way(at, wp, nil); !later {
			w.fail(ctx, fmt.Sprintf("There is no way from %s to %s.", at.Tile, wp.Place()))
		}
		ended(false)
		return
	}
	work := helper.Work{Kind: helper.Go, Room: at.Room, Goal: s.Goal(wp), Location: wp.Location}
	then := func() { w.failures, w.trouble = 0, ""; ended(true) }
	if len(exits) > 0 {
		if !s.Seen(exits[0].To) {
			w.refused(ctx, w.aim.round, exits[0].To, closure{reason: string(directory.Missing), unseen: true})
			return
		}
		work.Goal, work.Location, then = exits[0].Tile, "", func() {}
	}
	switch work.Goal = w.free(at, work.Goal); {
	case !work.Goal.Contains(at.Tile):
		w.assign(ctx, work, func(o helper.Outcome, calledOff bool) {
			switch {
			case calledOff:
			case o.OK():
				then()
			case w.failed(ctx, o):
				ended(false)
			}
		})
	case len(exits) > 0:
		w.cross(ctx, at.Room, exits[0], s)
	default:
		then()
	}
}

// free returns goal or, if members stand on all of it, the tiles beside it.
func (w *walker) free(at patrol.Spot, goal grid.Region) (beside grid.Region) {
	room := w.Directory.Room(at.Room).Now()
	if room == nil {
		return goal
	}
	t := room.Terrain(w.account.Number(), w.Facts)
	if _, found := t.Nearest(at.Tile, goal); found {
		return goal
	}
	for p := range goal.All() {
		for _, q := range []grid.Point{{X: p.X - 1, Y: p.Y}, {X: p.X + 1, Y: p.Y}, {X: p.X, Y: p.Y - 1}, {X: p.X, Y: p.Y + 1}} {
			if t.Taken(p) && t.Passable(q) && !t.Taken(q) {
				beside.Add(q)
			}
		}
	}
	return cmp.Or(beside, goal)
}

// cross changes room by e, at whose tile the helper stands. An exit without a key
// is the way home from a room that is joined to none.
func (w *walker) cross(ctx feature.Context, from string, e patrol.Exit, s patrol.Survey) {
	if w.isShut(ctx, e.To) || !s.Seen(e.To) {
		return
	}
	r, work := w.aim.round, helper.Work{Kind: helper.Cross, Room: from, Into: e.To}
	if e.Key != "" {
		work.Entry = new(e.EntryTile())
	}
	w.assign(ctx, work, func(o helper.Outcome, calledOff bool) {
		switch {
		case o.Room == e.To:
			delete(w.shut, e.To)
			ctx.Record(RoomChanged{Ref{r.def.Key}, w.account.Key, from, e.To, e.Key})
		case o.Reason == string(directory.TimedOut) || slices.Contains(refusals, directory.Outcome(o.Reason)):
			w.refused(ctx, r, e.To, closure{reason: o.Reason})
		case !calledOff:
			w.failed(ctx, o)
		}
	})
}

// fetch brings home a helper that is stranded: shut out of the room where it
// belongs, or in one that has lost its bot.
func (w *walker) fetch(ctx feature.Context) {
	if w.status.Belongs != w.Key && w.account.Connected.Load() && ctx.Now().Sub(w.lost) >= lostTime {
		w.lost = ctx.Now()
		w.cross(ctx, w.status.Belongs, patrol.Exit{To: w.Key}, w.survey(w.account.Number()))
	}
}

// refused shuts a room for a while. Admins hear only of the first refusal in a row.
func (w *walker) refused(ctx feature.Context, r *round, room string, c closure) {
	c.times = w.shut[room].times + 1
	c.until = ctx.Now().Add(doubled(firstShut, lastShut, c.times))
	w.shut[room] = c
	e := RoomRefused{Ref{r.def.Key}, w.account.Key, room, c.reason}
	if ctx.Record(e); c.times == 1 {
		w.alert(ctx, e.Describe()+" It does without that room for now, and tries again later.")
	}
}

// failed reports whether o is the walk's own failure, and not a task's or the link's turn.
func (w *walker) failed(ctx feature.Context, o helper.Outcome) bool {
	if o.Result == helper.Preempted || o.Reason == helper.Offline || o.Reason == helper.WrongRoom {
		return false
	}
	w.fail(ctx, cmp.Or(o.Detail, "It ended as "+cmp.Or(o.Reason, string(o.Result))+"."))
	return true
}

func (w *walker) fail(ctx feature.Context, why string) {
	w.failures, w.trouble = w.failures+1, why
	w.rest(ctx, doubled(firstRetry, lastRetry, w.failures))
	if w.doubt(); w.failures == reportAt {
		w.alert(ctx, fmt.Sprintf("On patrol %s, %d walks of %s have failed in a row. %s It keeps trying, less and less often.",
			w.aim.round.def.Key, reportAt, w.account.Key, why))
	}
}

// wander strolls to a tile nearby, through no keypad door.
func (w *walker) wander(ctx feature.Context, at patrol.Spot, s patrol.Survey) {
	w.rest(ctx, wanderRest)
	w.doubt()
	room := w.Directory.Room(at.Room).Now()
	if room == nil {
		return
	}
	t := room.Terrain(w.account.Number(), w.Facts)
	for _, d := range s.Sites[at.Room].Doors.Doors {
		t.Occupied.Add(d.At())
	}
	const side = 2*wanderReach + 1
	start := ctx.Random(side * side)
	for i := range side * side {
		n := (start + i*7) % (side * side) // 7 and side have no common factor, so each tile comes once
		to := grid.Point{X: at.Tile.X - wanderReach + n%side, Y: at.Tile.Y - wanderReach + n/side}
		if to == at.Tile || !t.Passable(to) || t.Carries(to) {
			continue
		}
		if way, err := t.Plan(at.Tile, grid.RegionOf(to)); err == nil && len(way) <= 2*wanderReach {
			w.assign(ctx, helper.Work{Kind: helper.Go, Room: at.Room, Goal: grid.RegionOf(to)}, func(_ helper.Outcome, calledOff bool) {
				if !calledOff {
					w.rest(ctx, wanderRest)
				}
			})
			return
		}
	}
}
