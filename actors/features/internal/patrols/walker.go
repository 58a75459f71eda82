package patrols

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

// A walker decides what one helper does while it has no task. It holds live state alone.
type walker struct {
	*patrols
	feature.Helper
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
	trouble  feature.Text
	shut     map[string]closure
}

// A round is a started patrol. def is the version that cursor counts in.
type round struct {
	def    Patrol
	cursor cursor
	// luck is how its waypoints' chances have fallen since drawn. It is kept until the next
	// waypoint is passed, so that the helper doesn't change its mind on the way.
	luck  world.Luck
	drawn time.Time
}

// redraw is how long a patrol with no waypoint due waits for new chances.
const redraw = 10 * time.Second

// An aim is a patrol's own round, one of its interrupts, or wandering in its stead.
// The zero aim is to stand still.
type aim struct {
	round  *round
	call   *call
	wander bool
}

// notice takes in how the helper is now.
func (w *walker) notice(ctx feature.Context, now feature.Helper) {
	if w.Room != "" || w.lost.IsZero() {
		w.lost = ctx.Now()
	}
	if now.Room != w.Room || now.Member != w.Member || len(now.Tasks) != len(w.Tasks) {
		w.doubt()
	}
	w.Helper = now
}

// advance gives the helper its next work, or calls off what no longer holds.
func (w *walker) advance(ctx feature.Context) {
	w.follow(ctx)
	if next := w.choose(ctx); next != w.aim {
		w.callOff(ctx)
		w.aim, w.until = next, time.Time{}
	}
	if w.aim.round == nil || w.busy || len(w.Tasks) > 0 || w.Assigned != nil || ctx.Now().Before(w.until) {
		return
	} else if w.Room == "" {
		w.fetch(ctx)
		return
	}
	// Whatever comes of this turn, the next is not at once.
	w.rest(ctx, w.aim.round.def.PaceIn(w.Room))
	s := newSurvey(ctx, w.Member)
	if !s.Linked(w.Room) {
		w.cross(ctx, w.Room, Exit{To: w.home}, s)
		return
	} else if w.At == nil || !s.Seen(w.Room) {
		return
	}
	at := spot{w.Room, *w.At}
	switch {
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
	mine := slices.DeleteFunc(enabled(ctx.Definitions()), func(def Patrol) bool {
		return !w.state.Standings[def.Key].Started || !strings.EqualFold(def.Helper, w.Key)
	})
	for key := range w.rounds {
		if !slices.ContainsFunc(mine, func(def Patrol) bool { return def.Key == key }) {
			delete(w.rounds, key)
		}
	}
	for _, def := range mine {
		switch r := w.rounds[def.Key]; {
		case r == nil:
			w.rounds[def.Key] = &round{def: def, drawn: ctx.Now()}
		case !reflect.DeepEqual(r.def, def):
			r.def, r.cursor = def, r.cursor.Carry(r.def, def)
			if w.aim.round == r {
				w.callOff(ctx)
				w.until = time.Time{}
			}
		}
	}
	w.calls = slices.DeleteFunc(w.calls, func(c *call) bool {
		kept := c.round.def.interruptsAt(c.Waypoint().Place())
		return !kept || !w.walkable(c.round) || ctx.Now().After(c.expires) && (c != w.aim.call || !w.busy)
	})
}

func (w *walker) walkable(r *round) bool {
	st := w.state.Standings[r.def.Key]
	return w.rounds[r.def.Key] == r && st.running() && st.Fault == ""
}

// choose returns the aim of the highest patrol that has something to do.
func (w *walker) choose(ctx feature.Context) aim {
	s := newSurvey(ctx, w.Member)
	var ranked []*round
	for key, r := range w.rounds {
		if w.state.Standings[key].running() && s.hasAudience(r.def) {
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
		if _, ok := peek.Next(r.def, w.eligible(s, r), func(int) int { return 0 }); ok || r.def.Repeat == OneWay && peek.Begun() {
			return aim{round: r}
		}
		if ctx.Now().Sub(r.drawn) >= redraw {
			r.luck, r.drawn = world.Luck{}, ctx.Now()
		}
	}
	return fallback
}

// hasAudience reports whether anyone could see the patrol. One that nobody sees rests, and logs no steps.
func (s survey) hasAudience(def Patrol) bool {
	return slices.ContainsFunc(def.Rooms(s.Home), func(room string) bool {
		return s.Seen(room) && slices.ContainsFunc(s.Sites[room].Room.Members, func(m *bc.Member) bool { return !s.ctx.Ours(m.Number) })
	})
}

// eligible passes over a room that is shut, except on a one-way patrol, which waits for it.
func (w *walker) eligible(s survey, r *round) func(Waypoint) bool {
	return func(wp Waypoint) bool {
		room := s.RoomOf(wp)
		subject := r.luck.Keep(wp.String(), s.subject(room, w.abroad[room]))
		return (r.def.Repeat == OneWay || !w.isShut(s, room)) && wp.If.HoldForAnyone(subject, w.balances)
	}
}

// proceed heads for the round's next waypoint.
func (w *walker) proceed(ctx feature.Context, at spot, s survey) {
	r := w.aim.round
	i, ok := r.cursor.Next(r.def, w.eligible(s, r), ctx.Random)
	if !ok {
		ctx.Record(Stopped{Ref{r.def.Key}, true})
		return
	}
	w.head(ctx, at, r.def.Waypoints[i], s, func(arrived bool) {
		if arrived {
			w.rest(ctx, r.def.DwellAt(r.def.Waypoints[i]))
		}
		if arrived || r.def.Repeat != OneWay {
			r.cursor.Pass()
			r.luck, r.drawn = world.Luck{}, ctx.Now()
		}
	})
}

// assign hands the helper work, and then its outcome. calledOff says that the aim
// has changed since, or its patrol.
func (w *walker) assign(ctx feature.Context, work feature.Work, then func(o feature.Task, calledOff bool)) {
	work.Pace = w.aim.round.def.PaceIn(work.Room)
	w.busy, w.calledOff = true, false
	ctx.Assign(w.Key, work, func(o feature.Task) {
		w.refresh(ctx)
		w.follow(ctx)
		w.busy = false
		if !w.calledOff {
			w.rest(ctx, work.Pace)
		}
		then(o, w.calledOff)
		w.tend(ctx)
	})
}

func (w *walker) callOff(ctx feature.Context) {
	if w.busy && !w.calledOff {
		w.calledOff = true
		ctx.CallOff(w.Key)
	}
}
