package patrols

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/helper"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/internal/world/patrol"
)

// A walker decides what one helper does while it has no task. It holds live state alone.
type walker struct {
	*patrols
	account *directory.Account
	status  helper.Status
	// lost is since when no room's bot has seen the helper, or the last try to fetch it.
	lost time.Time
	// rounds holds the patrols that are started, paused ones included.
	rounds map[string]*round
	// calls are the interrupts that wait, oldest first.
	calls []*call

	// aim is what the helper is about. It does nothing new for it before until, nor
	// for any aim while it is busy with work whose outcome is not in.
	aim       aim
	until     time.Time
	busy      bool
	calledOff bool

	// failures counts the walks that have failed in a row, and trouble says why the last did.
	failures int
	trouble  string
	shut     map[string]closure
}

// A round is a started patrol. def is the version that cursor counts in.
type round struct {
	def    patrol.Patrol
	cursor patrol.Cursor
}

// An aim is a patrol's own round, one of its interrupts, or wandering in its stead.
// The zero aim is to stand still.
type aim struct {
	round  *round
	call   *call
	wander bool
}

// watch follows the helper's status for as long as the instance lives.
func (w *walker) watch(ctx feature.Context) {
	sh := host.Shell(ctx)
	sh.Send(w.account.Helper, helper.Watch{Who: name, Seen: w.status.Version, Reply: sh.Expect(0, func(answer any) {
		if status, ok := answer.(helper.Status); ok {
			if w.status.Room != "" || w.lost.IsZero() {
				w.lost = ctx.Now()
			}
			w.status = status
			w.watch(ctx)
			w.doubt()
			w.tend(ctx)
		}
	})})
}

// spot returns where the helper stands. What the room's bot has seen counts first.
func (w *walker) spot() (patrol.Spot, bool) {
	key, own := w.account.Where()
	r := w.Directory.Room(key)
	if r == nil {
		return patrol.Spot{}, false
	}
	tile, placed := r.Now().Tile(own.Self)
	if !placed {
		tile, placed = own.Tile(own.Self)
	}
	return patrol.Spot{Room: key, Tile: tile}, placed
}

// advance gives the helper its next work, or calls off what no longer holds.
func (w *walker) advance(ctx feature.Context) {
	w.follow(ctx)
	if next := w.choose(ctx); next != w.aim {
		w.callOff(ctx)
		w.aim, w.until = next, time.Time{}
	}
	if w.aim.round == nil || w.busy || w.status.Tasks > 0 || ctx.Now().Before(w.until) {
		return
	} else if !w.status.Free() {
		w.fetch(ctx)
		return
	}
	// Whatever comes of this turn, the next is not at once.
	w.rest(ctx, w.aim.round.def.PaceIn(w.status.Room))
	at, placed := w.spot()
	switch s := w.survey(w.account.Number()); {
	case at.Room == "":
	case !s.Linked(at.Room):
		w.cross(ctx, at.Room, patrol.Exit{To: w.Key}, s)
	case !placed || !s.Seen(at.Room):
	case w.aim.wander:
		w.wander(ctx, at, s)
	case w.aim.call != nil:
		w.answer(ctx, at, s)
	default:
		w.proceed(ctx, at, s)
	}
}

func (w *walker) rest(ctx feature.Context, d time.Duration) { w.until = ctx.Now().Add(d) }

// follow brings the rounds in line with the state, whoever has changed that.
func (w *walker) follow(ctx feature.Context) {
	mine := func(key string) bool {
		return w.state.Standings[key].Started && strings.EqualFold(w.state.Patrols[key].Helper, w.account.Key)
	}
	for key := range w.rounds {
		if !mine(key) {
			delete(w.rounds, key)
		}
	}
	for _, def := range w.state.All() {
		switch r := w.rounds[def.Key]; {
		case !mine(def.Key):
		case r == nil:
			w.rounds[def.Key] = &round{def: def}
		case !reflect.DeepEqual(r.def, def):
			r.def, r.cursor = def, r.cursor.Carry(r.def, def)
			if w.aim.round == r {
				w.callOff(ctx)
				w.until = time.Time{}
			}
		}
	}
	w.calls = slices.DeleteFunc(w.calls, func(c *call) bool {
		_, kept := interruptAt(c.round.def, c.Waypoint().Place())
		return !kept || !w.walkable(c.round) || ctx.Now().After(c.expires) && (c != w.aim.call || !w.busy)
	})
}

func (w *walker) walkable(r *round) bool {
	st := w.state.Standings[r.def.Key]
	return w.rounds[r.def.Key] == r && st.running() && st.Fault == ""
}

// choose returns the aim of the highest patrol that has something to do.
func (w *walker) choose(ctx feature.Context) aim {
	var ranked []*round
	for key, r := range w.rounds {
		if w.state.Standings[key].running() && w.hasAudience(ctx, r.def) {
			ranked = append(ranked, r)
		}
	}
	slices.SortFunc(ranked, func(a, b *round) int {
		return cmp.Or(cmp.Compare(b.def.Priority, a.def.Priority), cmp.Compare(a.def.Key, b.def.Key))
	})
	var fallback aim
	for _, r := range ranked {
		if i := slices.IndexFunc(w.calls, func(c *call) bool { return c.round.def.Priority >= r.def.Priority }); i >= 0 {
			return aim{round: w.calls[i].round, call: w.calls[i]}
		}
		if !w.walkable(r) {
			fallback = cmp.Or(fallback, aim{round: r, wander: true})
			continue
		}
		// A one-way patrol that has nothing left still has its end to record.
		peek := r.cursor
		if _, ok := peek.Next(r.def, w.eligible(ctx, r.def), func(int) int { return 0 }); ok || r.def.Repeat == patrol.OneWay && peek.Begun() {
			return aim{round: r}
		}
	}
	return fallback
}

// hasAudience reports whether anyone could see the patrol. Nobody's absence is worth an event a step.
func (w *walker) hasAudience(ctx feature.Context, def patrol.Patrol) bool {
	return slices.ContainsFunc(def.Rooms(w.Key), func(room string) bool { return len(w.moment(ctx, room).Members) > 0 })
}

// eligible passes over a room that is shut, except on a one-way patrol, which waits for it.
func (w *walker) eligible(ctx feature.Context, def patrol.Patrol) func(patrol.Waypoint) bool {
	return func(wp patrol.Waypoint) bool {
		room := w.absolute(wp).Room
		return (def.Repeat == patrol.OneWay || !w.isShut(ctx, room)) && (len(wp.If) == 0 || wp.If.Hold(w.moment(ctx, room)))
	}
}

// proceed heads for the round's next waypoint.
func (w *walker) proceed(ctx feature.Context, at patrol.Spot, s patrol.Survey) {
	r := w.aim.round
	i, ok := r.cursor.Next(r.def, w.eligible(ctx, r.def), ctx.Random)
	if !ok {
		ctx.Record(Stopped{Ref{r.def.Key}, true})
		return
	}
	w.head(ctx, at, r.def.Waypoints[i], s, func(arrived bool) {
		if arrived {
			w.rest(ctx, r.def.DwellAt(r.def.Waypoints[i]))
		}
		if arrived || r.def.Repeat != patrol.OneWay {
			r.cursor.Pass()
		}
	})
}

// assign hands the helper work, and then its outcome. calledOff says that the aim
// has changed since, or its patrol.
func (w *walker) assign(ctx feature.Context, work helper.Work, then func(o helper.Outcome, calledOff bool)) {
	sh := host.Shell(ctx)
	work.Pace = w.aim.round.def.PaceIn(work.Room)
	w.busy, w.calledOff = true, false
	sh.Send(w.account.Helper, helper.Assign{Work: work, Ref: name, Reply: sh.Expect(0, func(answer any) {
		o, _ := answer.(helper.Outcome)
		sh.SetCause(runtime.Cause{})
		w.follow(ctx)
		w.busy = false
		if !w.calledOff {
			w.rest(ctx, work.Pace)
		}
		then(o, w.calledOff)
		w.tend(ctx)
	})})
}

func (w *walker) callOff(ctx feature.Context) {
	if w.busy && !w.calledOff {
		w.calledOff = true
		host.Shell(ctx).Send(w.account.Helper, helper.CallOff{Ref: name})
	}
}
