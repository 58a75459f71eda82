package helper

import (
	"fmt"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/member"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/world/door"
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
	} else if j.legs++; j.legs > maxLegs {
		h.endWalk(j, failure(feature.Refuse(NoRoute, "The way kept changing.")))
		return
	}
	survey := Survey{Helper: h.Account.Number(), Goal: j.Goal, Location: j.Location, Opened: opened}
	h.ask(Desk, survey, answerTime, func(result any, err error) {
		leg, _ := result.(Leg)
		switch {
		case h.interrupted(j):
		case err != nil:
			h.setBack(j, failure(err))
		case leg.Arrived:
			h.arrive(j)
		case leg.Door != "":
			h.open(j, leg.Door)
		default:
			h.route(j, leg)
		}
	})
}

// interrupted ends j if it was told to, or if the helper has left its room.
func (h *core) interrupted(j *job) bool {
	if j.stopped != nil {
		h.endWalk(j, *j.stopped)
	} else if h.where() != j.in {
		h.finish(Outcome{Result: Failed, Reason: Offline, Detail: "I lost sight of the helper on its way."})
	}
	return h.job != j
}

func (h *core) open(j *job, key string) {
	if j.openings[key]++; j.openings[key] > 1+maxSetbacks {
		h.endWalk(j, Outcome{Result: Failed, Reason: DoorShut, Detail: "Door " + key + " kept locking before the helper was through."})
		return
	}
	h.ask("doors", door.Pass{Door: key, Member: h.Account.Number()}, answerTime, func(_ any, err error) {
		if err == nil {
			h.walk(j, key)
		} else if !h.interrupted(j) {
			h.endWalk(j, Outcome{Result: Failed, Reason: DoorShut, Detail: failure(err).Detail})
		}
	})
}

func (h *core) route(j *job, leg Leg) {
	n, room := h.Account.Number(), j.in.Actor
	ref := "helper:" + events.NewID(h.sh.Now(), h.sh.Env.Random())
	h.abort = func(sh *runtime.Shell) { sh.Send(room, member.Halt{Member: n, Ref: ref}) }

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
		order.Location, order.Post = j.Location, j.task != 0 && j.Kind == Go
	}
	h.sh.Send(room, order)
}

func (h *core) routeEnded(j *job, leg Leg, reason events.StopReason) {
	switch {
	case reason == events.Completed && leg.Last:
		h.arrive(j)
	case reason == events.Unwitnessed && leg.Last && j.Kind == Go:
		h.finish(Outcome{Result: Unconfirmed, Detail: "Its steps were sent, and nobody of ours was there to see it arrive."})
	case reason == events.Completed || reason == events.Unwitnessed:
		j.setbacks = 0
		h.walk(j, "")
	case h.interrupted(j):
	case reason == "" || reason == events.Restarted:
		h.endWalk(j, Outcome{Result: Interrupted, Reason: feature.Restarted, Detail: "Something went wrong inside the bot, and I won't repeat it."})
	case reason == events.Cancelled || reason == events.Replaced:
		h.endWalk(j, Outcome{Result: Cancelled, Reason: string(reason), Detail: "Another order stopped its walk."})
	default:
		h.setBack(j, Outcome{Result: Failed, Reason: string(reason), Detail: "The walk stopped."})
	}
}

// setBack plans anew if a moment may mend what o tells of, and otherwise ends j so.
func (h *core) setBack(j *job, o Outcome) {
	passing := o.Reason == Unplaced || o.Reason == string(events.MapChanged) || o.Reason == string(events.Obstructed)
	if j.setbacks++; !passing || j.setbacks > maxSetbacks {
		h.endWalk(j, o)
		return
	}
	pause := h.expect(setbackTime, func(any) { h.walk(j, "") })
	h.abort = func(sh *runtime.Shell) { sh.Answer(pause, nil) }
}

func (h *core) arrive(j *job) {
	if j.Kind != Cross {
		h.endWalk(j, Outcome{Result: Done})
	} else if !h.interrupted(j) {
		h.change(j)
	}
}

// endWalk ends a walk, and says where the room's bot sees the helper.
func (h *core) endWalk(j *job, o Outcome) {
	if at, placed := j.in.Now().Tile(h.Account.Number()); placed {
		if o.Detail != "" {
			o.Detail += " "
		}
		o.Detail += fmt.Sprintf("BC shows the helper at %s.", at)
	}
	h.finish(o)
}
