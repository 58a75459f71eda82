package gamekit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
)

// A handler is an entry of a game's "on".
type handler struct {
	// event lists the fields of what it gets, in TypeScript.
	name, event, doc string
}

// ownHandlers are called by no trigger.
var ownHandlers = []handler{
	{"start", "", "The game has been installed, enabled or reset. A restart of the bot is none of those."},
	{"stop", "", "The game is being disabled, reset or removed. Its timers end, and it can set none."},
	{"done", "id: number; command: string; member: Member | null; ok: boolean; reason: string | null",
		"A command of `g.do` has ended, and this is the member whom it was about. One member's commands run in order. After a crash the reason may be `\"unknown\"`."},
}

// details has what games get for the triggers that tell more than a member and a key.
var details = map[string]handler{
	"chat":       {event: "text: string", doc: "A member says something in open chat that is no command."},
	"emote":      {event: "text: string", doc: "A member emotes."},
	"arrive":     {},
	"depart":     {},
	"activity":   {event: "activity: string", doc: "A member does or undergoes an activity, such as `\"Nod\"`. It is called for each of the two."},
	"item":       {event: "group: string; item: string", doc: "A member has an item put on or changed, such as `\"Beret1\"` in `\"Hat\"`. It is `\"\"` if it came off."},
	"expression": {event: "group: string; expression: string", doc: "A member shows an expression, such as `\"Closed\"` in `\"Eyes\"`. It is `\"\"` if it has ended."},
	"pose":       {event: "poses: string[]", doc: "A member changes their pose. These are the new ones."},
	"dice": {event: "dice: string; result: string; total: number",
		doc: "A member rolls, as `\"2D6\"` with `\"2,5 = 7\"`, or flips `\"coin\"` with `\"Heads\"`. That is their client's own claim."},
}

// onlyForRules are the triggers that call no handler.
var onlyForRules = []string{"stay", "every", "at", "command"}

// keyTypes has the type of the keys of each kind of definition that a trigger or an input can name.
var keyTypes = map[string]string{"location": "LocationKey", "door": "DoorKey", "variable": "keyof Variables"}

// handlers lists all that the town calls.
func handlers(features []feature.Feature) (all []handler) {
	for _, f := range features {
		for _, t := range f.Triggers {
			if !slices.Contains(onlyForRules, t.Name) {
				all = append(all, handlerOf(t))
			}
		}
	}
	return append(all, ownHandlers...)
}

func handlerOf(t feature.Trigger) handler {
	h, known := details[t.Name]
	member := "member: Member"
	switch {
	case t.Of != "":
		h.event = fmt.Sprintf("%s: %s", property(t.Of), cmp.Or(keyTypes[t.Of], "string"))
	case !known:
		h.event = "text: string"
	}
	if t.Of == "variable" {
		member += " | null"
	}
	return handler{t.Name, strings.TrimSuffix(member+"; "+h.event, "; "), cmp.Or(h.doc, "A member "+strings.Replace(t.Summary, "that "+t.Of, "a "+t.Of, 1))}
}

// scriptable lists the commands that a game can give.
func scriptable(features []feature.Feature) (all []feature.Command) {
	for _, f := range features {
		for _, c := range f.Commands {
			if c.Traits&feature.Scriptable != 0 {
				all = append(all, c)
			}
		}
	}
	return all
}
