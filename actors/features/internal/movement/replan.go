package movement

import (
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/events"
)

// Replan is a room's default for orders that say neither replan nor noreplan.
type Replan bool

func (Replan) Kind() string { return "replan" }

func (r Replan) String() string {
	if r {
		return "on"
	}
	return "off"
}

// ReplanSet records a room's default for orders that say neither replan nor noreplan.
type ReplanSet struct {
	On bool `json:"on"`
}

func (ReplanSet) EventType() string { return "move.replan_set" }
func (e ReplanSet) Describe() string {
	return "Turned replanning " + Replan(e.On).String() + " by default."
}

func (e ReplanSet) Edit() feature.Edit {
	if e.On {
		return feature.Save(Replan(true))
	}
	return feature.Remove(Replan(false))
}

var replanKind = feature.Kind{
	Of: Replan(false), Section: "replan", Single: true, Noun: "default for replanning",
	Title: "Replanning", About: "Whether a walk looks for another way when it is blocked, unless its order says.",
	Event: func(e feature.Edit) events.Data {
		return ReplanSet{On: e.Definition != nil}
	},
}

// replans returns what an order has asked for, or else the room's default.
func replans(ctx feature.Context, asked *bool) bool {
	if asked != nil {
		return *asked
	}
	on, _ := feature.Get[Replan](ctx.Definitions(), "") // without one it is off
	return bool(on)
}

type replanning struct {
	On bool `json:"on"`
}

func (r replanning) Text() feature.Text {
	if r.On {
		return feature.Textf("Replanning is on: a blocked walk waits or finds another way, unless its command says noreplan.")
	}
	return feature.Textf("Replanning is off: a blocked walk stops, unless its command says replan.")
}

func setReplan(ctx feature.Context, _ feature.Caller, args struct {
	On *bool `arg:"on,optional" usage:"on | off" help:"Without it, the setting is shown."`
}) (_ replanning, err error) {
	if args.On != nil {
		_, err = ctx.Change(feature.Save(Replan(*args.On)))
	}
	return replanning{replans(ctx, nil)}, err
}

func isReplan(word string) bool { return word == "replan" || word == "noreplan" }

// replanLast lets "replan" and "noreplan" stand anywhere, even before the member, and in any spelling.
func replanLast(words []string) []string {
	var rest, flags []string
	for _, word := range words {
		if flag := strings.ReplaceAll(strings.ToLower(word), "-", ""); isReplan(flag) {
			flags = append(flags, flag)
		} else {
			rest = append(rest, word)
		}
	}
	return append(rest, flags...)
}
