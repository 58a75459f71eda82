package games

import (
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

// From one cause, a game's own commands can set it off so often for one member, and give it so many results.
const maxRounds, maxResults = 10, 500

// rounds counts how often a game has set itself off.
type rounds map[round]tally

type round struct {
	correlation string
	member      bc.MemberNumber
}

type tally struct {
	count int
	at    time.Time
}

func (all rounds) add(cause feature.Cause, n bc.MemberNumber, now time.Time) int {
	if len(all) > 1000 {
		maps.DeleteFunc(all, func(_ round, t tally) bool { return now.Sub(t.at) > time.Minute })
	}
	key := round{cause.Correlation, n}
	all[key] = tally{all[key].count + 1, now}
	return all[key].count
}

// hear posts a firing to each game that has a handler for it, if it is about what that game knows.
func (f *games) hear(ctx feature.Context, firing feature.Firing) {
	if firing.Void != "" || firing.Trigger == "stay" || len(f.runners) == 0 {
		return
	}
	call := "on." + firing.Trigger
	for _, r := range f.all() {
		if !r.wanted || !r.record().Outline.has(call) {
			continue
		}
		event, known := r.details(firing)
		if !known {
			continue
		}
		o := occasion{call: call, event: event, member: firing.Member}
		if r.setsItselfOff(firing.Member) {
			o.fault = faultf(runaway, "its commands keep setting off %s", call)
		}
		r.post(o)
	}
}

// setsItselfOff counts an occasion that a game or a rule has caused, and reports whether it is one too many.
func (r *runner) setsItselfOff(n bc.MemberNumber) bool {
	cause := r.ctx.Cause()
	by := feature.Caller{By: cause.By}
	if by.Game() == "" && by.Rule() == "" {
		return false
	}
	// A move leaves some places and enters others, and a call about the room may be one of many.
	limit := 4 * maxRounds
	if n == 0 {
		limit = maxResults
	}
	return r.rounds.add(cause, n, r.ctx.Now()) > limit
}

// details returns what a handler gets for a firing.
func (r *runner) details(f feature.Firing) (event map[string]any, known bool) {
	event = map[string]any{"member": nil}
	if f.Member != 0 {
		event["member"] = f.Member
	}
	if kind := kindOfTrigger(r.ctx.Definitions(), f.Trigger); kind != "" {
		event[kind], known = r.game.OwnKey(kind, f.Key)
		return event, known
	}
	switch f.Trigger {
	case "arrive", "depart":
	case "activity":
		event["activity"] = f.Key
	case "item", "expression":
		event["group"], _, _ = strings.Cut(f.Key, "/")
		event[f.Trigger] = f.Text
	case "pose":
		event["poses"] = strings.Fields(strings.ReplaceAll(f.Key, ",", " "))
	case "dice":
		event["dice"], event["result"] = f.Key, f.Text
		event["total"], _ = strconv.Atoi(f.Text[strings.LastIndex(f.Text, " ")+1:]) // a coin counts 0
	default:
		event["text"] = f.Text
	}
	return event, true
}

// kindOfTrigger returns the kind of definition that a trigger's firings name, or "".
func kindOfTrigger(in feature.Definitions, name string) string {
	t, _ := findTrigger(in, name)
	return t.Of
}

func findTrigger(in feature.Definitions, name string) (feature.Trigger, bool) {
	for _, f := range in.Features() {
		for _, t := range f.Triggers {
			if t.Name == name {
				return t, true
			}
		}
	}
	return feature.Trigger{}, false
}
