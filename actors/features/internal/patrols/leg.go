package patrols

import (
	"cmp"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/events"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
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
var refusals = []string{"full", "locked", "missing", "banned", feature.TimedOut}

// A closure is a room's refusal of the helper.
type closure struct {
	reason string
	times  int
	until  time.Time
	// unseen says that it was not tried, as its own bot was not in it.
	unseen bool
}

// Text gives the reason in a word or two.
func (c closure) Text() feature.Text {
	switch c.reason {
	case "full":
		return feature.Textf("full")
	case "locked":
		return feature.Textf("locked")
	case "missing":
		return feature.Textf("missing")
	case "banned":
		return feature.Textf("banned")
	}
	return feature.Textf("timed out")
}

func doubled(first, last time.Duration, times int) time.Duration {
	return min(first<<min(times-1, 10), last)
}

func (w *walker) isShut(s survey, room string) bool {
	c, refused := w.shut[room]
	if !refused || room == w.Room {
		return false
	} else if c.unseen {
		return !s.Seen(room)
	}
	return s.ctx.Now().Before(c.until)
}

// head takes the next stage of the way to wp: to an exit and through it, or to wp
// itself. It calls ended once the helper has arrived, or has failed to.
func (w *walker) head(ctx feature.Context, at spot, wp Waypoint, s survey, ended func(arrived bool)) {
	exits, ok := s.Way(at, wp, func(room string) bool { return w.isShut(s, room) })
	if !ok {
		if _, later := s.Way(at, wp, nil); !later {
			w.fail(ctx, feature.Textf("There is no way from %s to %s.", at.Tile, wp.Place()))
		}
		ended(false)
		return
	}
	work := feature.Work{Kind: feature.GoWork, Room: at.Room, Goal: s.Goal(wp), Location: wp.Location}
	then := func() { w.failures, w.trouble = 0, feature.Text{}; ended(true) }
	if len(exits) > 0 {
		if !s.Seen(exits[0].To) {
			w.refused(ctx, w.aim.round, exits[0].To, closure{reason: "missing", unseen: true})
			return
		}
		work.Goal, work.Location, then = exits[0].Tile, "", func() {}
	}
	work.Goal = s.free(at, work.Goal)
	switch {
	case !work.Goal.Contains(at.Tile):
		w.assign(ctx, work, func(o feature.Task, calledOff bool) {
			switch {
			case calledOff:
			case o.Result == "done" || o.Result == "unconfirmed":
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
func (s survey) free(at spot, goal grid.Region) (beside grid.Region) {
	t := s.terrain(at.Room)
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
func (w *walker) cross(ctx feature.Context, from string, e Exit, s survey) {
	if w.isShut(s, e.To) || !s.Seen(e.To) {
		return
	}
	r, work := w.aim.round, feature.Work{Kind: feature.RoomWork, Room: from, Into: e.To}
	if e.Key != "" {
		work.Entry = new(e.EntryTile())
	}
	w.assign(ctx, work, func(o feature.Task, calledOff bool) {
		switch {
		case o.Room == e.To:
			delete(w.shut, e.To)
			ctx.Record(RoomChanged{Ref{r.def.Key}, w.Key, from, e.To, e.Key})
		case slices.Contains(refusals, o.Reason):
			w.refused(ctx, r, e.To, closure{reason: o.Reason})
		case !calledOff:
			w.failed(ctx, o)
		}
	})
}

// fetch brings home a helper that is stranded: shut out of the room where it
// belongs, or in one that has lost its bot.
func (w *walker) fetch(ctx feature.Context) {
	if w.Belongs != w.home && w.Connected && ctx.Now().Sub(w.lost) >= lostTime {
		w.lost = ctx.Now()
		w.cross(ctx, w.Belongs, Exit{To: w.home}, newSurvey(ctx, w.Member))
	}
}

// refused shuts a room for a while. Admins hear only of the first refusal in a row.
func (w *walker) refused(ctx feature.Context, r *round, room string, c closure) {
	c.times = w.shut[room].times + 1
	c.until = ctx.Now().Add(doubled(firstShut, lastShut, c.times))
	w.shut[room] = c
	ctx.Record(RoomRefused{Ref{r.def.Key}, w.Key, room, c.reason})
	if c.times == 1 {
		alert(ctx, feature.Textf("Patrol %s could not take %s into room %s: %s. It does without that room for now, and tries again later.",
			r.def.Key, w.Key, room, c))
	}
}

// failed reports whether o is the walk's own failure, and not that of the link, or other work taking over.
func (w *walker) failed(ctx feature.Context, o feature.Task) bool {
	if o.Result == "preempted" || o.Reason == string(events.Replaced) && w.Assigned != nil || o.Reason == "offline" || o.Reason == "wrong_room" {
		return false
	}
	why := o.Explanation()
	if why.IsZero() {
		why = feature.Textf("It ended as %s.", cmp.Or(o.Reason, o.Result))
	}
	w.fail(ctx, why)
	return true
}

func (w *walker) fail(ctx feature.Context, why feature.Text) {
	w.failures, w.trouble = w.failures+1, why
	w.rest(ctx, doubled(firstRetry, lastRetry, w.failures))
	w.doubt()
	if w.failures == reportAt {
		alert(ctx, feature.Textf("On patrol %s, %d walks of %s have failed in a row. %s It keeps trying, less and less often.",
			w.aim.round.def.Key, reportAt, w.Key, why))
	}
}

// wander strolls to a tile nearby, through no keypad door.
func (w *walker) wander(ctx feature.Context, at spot, s survey) {
	w.rest(ctx, wanderRest)
	w.doubt()
	t := s.terrain(at.Room)
	for d := range feature.All[world.Door](s.Sites[at.Room].Definitions) {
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
			w.assign(ctx, feature.Work{Kind: feature.GoWork, Room: at.Room, Goal: grid.RegionOf(to)}, func(_ feature.Task, calledOff bool) {
				if !calledOff {
					w.rest(ctx, wanderRest)
				}
			})
			return
		}
	}
}
