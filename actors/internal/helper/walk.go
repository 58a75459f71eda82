package helper

import (
	"encoding/json"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/ground"
	"github.com/veratown-bot/veratown/actors/internal/member"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

const (
	// maxLegs bounds the routes and doors of one walk, whatever the map does meanwhile.
	maxLegs = 100
	// maxSetbacks is how often in a row a walk is planned anew, each after setbackTime.
	maxSetbacks = 3
	setbackTime = time.Second
	// checkTime is how often the wait for a route is renewed, since a panic of the
	// member's actor loses it.
	checkTime = 30 * time.Second
)

// walk takes the next leg of j's way. Opened is a door that it has just had opened.
func (h *core) walk(j *job, opened string) {
	if h.interrupted(j) {
		return
	}
	j.legs++
	if j.legs > maxLegs {
		h.endWalk(j, failure(feature.Refuse(ground.NoRoute, "The way kept changing.")))
		return
	}
	switch leg, err := h.nextLeg(j, opened); {
	case err != nil:
		h.setBack(j, failure(err))
	case leg.Arrived:
		h.arrive(j)
	case leg.Door != "":
		h.open(j, leg.Door)
	default:
		h.route(j, leg)
	}
}

func (h *core) nextLeg(j *job, opened string) (ground.Leg, error) {
	g := ground.Ground{Room: j.in.Now(), Member: h.Account.Number(), Definitions: j.in.Definitions.Load()}
	if g.Room == nil {
		return ground.Leg{}, feature.Refuse(feature.Disconnected, "The room's bot is not in it.")
	}
	goal, err := goalOf(j.Work, g.Definitions)
	if err != nil {
		return ground.Leg{}, err
	}
	return g.Leg(goal, opened)
}

// goalOf returns the tiles to which w leads.
func goalOf(w feature.Work, in feature.Definitions) (grid.Region, error) {
	if w.Goal != (grid.Region{}) {
		return w.Goal, nil
	}
	l, err := feature.Get[world.Location](in, w.Location)
	if l.Disabled {
		err = feature.Refuse("location_disabled", "Location %s is disabled. !location enable %s turns it on.", l.Key, l.Key)
	}
	return l.Region, err
}

// interrupted ends j if it was told to, or if the helper has left its room.
func (h *core) interrupted(j *job) bool {
	if j.stopped != nil {
		h.endWalk(j, *j.stopped)
	} else if h.where() != j.in {
		h.finish(Outcome{Result: Failed, Reason: offline, Words: feature.Textf("I lost sight of the helper on its way.")})
	}
	return h.job != j
}

func (h *core) open(j *job, key string) {
	j.openings[key]++
	if j.openings[key] > 1+maxSetbacks {
		h.endWalk(j, Outcome{Result: Failed, Reason: doorShut, Words: feature.Textf("Door %s kept locking before the helper was through.", key)})
		return
	}
	h.run("door pass", map[string]any{"key": key, "member": h.Account.Number()}, answerTime, func(_ json.RawMessage, err error) {
		if err == nil {
			h.walk(j, key)
		} else if !h.interrupted(j) {
			h.endWalk(j, Outcome{Result: Failed, Reason: doorShut, Words: failure(err).Words})
		}
	})
}

func (h *core) route(j *job, leg ground.Leg) {
	n, room := h.Account.Number(), j.in.Actor
	ref := "helper:" + events.NewID(h.sh.Now(), h.sh.Env.Random())
	h.abort = func(sh *runtime.Scope) { sh.Send(room, member.Halt{Member: n, Ref: ref}) }

	var await func()
	await = func() {
		h.sh.Send(room, member.Await{Member: n, Ref: ref, Reply: h.expect(checkTime, func(answer any) {
			if end, over := answer.(member.Ending); over {
				h.routeEnded(j, leg, end.Reason)
			} else {
				await()
			}
		})})
	}
	order := member.Order{
		Order: feature.Order{Member: n, Requester: j.requester, Goal: leg.Goal, Replan: true, Quiet: true, Hushed: true, Ref: ref},
		Avoid: leg.Avoid, Pace: j.Pace,
		Reply: h.expect(checkTime, func(answer any) {
			if err, refused := answer.(error); !refused {
				await()
			} else if !h.interrupted(j) {
				h.setBack(j, failure(err))
			}
		}),
	}
	if leg.Last {
		order.Location, order.Post = j.Location, j.task != 0 && j.Kind == feature.GoWork
	}
	h.sh.Send(room, order)
}

func (h *core) routeEnded(j *job, leg ground.Leg, reason events.StopReason) {
	switch {
	case reason == events.Completed && leg.Last:
		h.arrive(j)
	case reason == events.Unwitnessed && leg.Last && j.Kind == feature.GoWork:
		h.finish(Outcome{Result: Unconfirmed, Words: feature.Textf("Its steps were sent, and nobody of ours was there to see it arrive.")})
	case reason == events.Completed || reason == events.Unwitnessed:
		j.setbacks = 0
		h.walk(j, "")
	case h.interrupted(j):
	case reason == "" || reason == events.Restarted:
		h.endWalk(j, Outcome{Result: Interrupted, Reason: feature.Restarted, Words: feature.Textf("Something went wrong inside the bot, and I won't repeat it.")})
	case reason == events.Cancelled || reason == events.Replaced:
		h.endWalk(j, Outcome{Result: Cancelled, Reason: string(reason), Words: feature.Textf("Another order stopped its walk.")})
	default:
		h.setBack(j, Outcome{Result: Failed, Reason: string(reason), Words: feature.Textf("The walk stopped.")})
	}
}

// setBack plans anew if a moment may mend what o tells of, and otherwise ends j so.
func (h *core) setBack(j *job, o Outcome) {
	passing := o.Reason == ground.Unplaced || o.Reason == string(events.MapChanged) || o.Reason == string(events.Obstructed)
	j.setbacks++
	if !passing || j.setbacks > maxSetbacks {
		h.endWalk(j, o)
		return
	}
	pause := h.expect(setbackTime, func(any) { h.walk(j, "") })
	h.abort = func(sh *runtime.Scope) { sh.Answer(pause, nil) }
}

func (h *core) arrive(j *job) {
	if j.Kind != feature.RoomWork {
		h.endWalk(j, Outcome{Result: Done})
	} else if !h.interrupted(j) {
		h.change(j)
	}
}

// endWalk ends a walk, and says where the room's bot sees the helper.
func (h *core) endWalk(j *job, o Outcome) {
	if at, placed := j.in.Now().Tile(h.Account.Number()); placed {
		if !o.Words.IsZero() {
			o.Words = o.Words.Add(" ")
		}
		o.Words = o.Words.Add("BC shows the helper at %s.", at)
	}
	h.finish(o)
}
