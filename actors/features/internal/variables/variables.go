// Package variables lets a room remember numbers, texts and flags, for each member or once.
package variables

import (
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

const maxVariables = 500

// trigger is fired when a value has changed.
const trigger = "var"

const help = `Example: !var define finds, and then in a rule: if:finds<3 do:"var add finds {member} 1" do:"tell {member} That makes {finds}."
A variable is a number for each member, from 0, unless it has per:room, type:text, type:flag or start:<value>.
To let guests see a scoreboard: !rule add scores on:"command scores" do:"var top finds to:{member}"`

type variables struct{ state *state }

// New returns the feature.
func New() feature.Feature {
	f := &variables{&state{}}
	kind := feature.Kind{
		Of: world.Variable{}, Section: "variables", Word: "var", Limit: maxVariables, Describe: f.describe,
		Title: "Variables", About: "Numbers, texts and flags that rules remember, for each member or for the room.",
	}
	// "var add" adds to a value, so the kind's own "add" has another name.
	define := kind.Commands("add")[0]
	define.Name, define.Summary = "var define", "Make a variable."
	list := kind.Commands("list")[0]
	list.Traits |= feature.Confidential // it shows the room's values
	const step = feature.Admin | feature.Scriptable
	const query = feature.Admin | feature.ReadOnly | feature.Confidential | feature.NoChat
	return feature.Feature{
		Name: "variables", Summary: "Numbers, texts and flags that the room remembers.", Help: help, AlwaysOn: true,
		Kinds:    []feature.Kind{kind},
		Triggers: []feature.Trigger{{Name: trigger, Usage: "<variable>", Summary: "has that variable changed. One of the room's has no member.", Of: "variable"}},
		Events:   []events.Data{Set{}, Reset{}},
		State:    f.state,
		Variable: f.lookUp,
		Commands: slices.Concat([]feature.Command{define}, kind.Commands("edit", "remove"), []feature.Command{
			list,
			feature.Define("var set", "Give it a value.", f.set, step),
			feature.Define("var add", "Add to a number. A negative one takes away.", f.add, step),
			feature.Define("var reset", "Put it back to its start, for one member or else for all.", f.reset, step),
			feature.DefineLater("var show", "Show its value.", f.show, step),
			feature.DefineLater("var top", "Show the members with the highest numbers.", f.top, step),
			feature.Define("var read", "Get the values of the room, and of the members who are in it.", f.read, query),
			feature.Define("var of", "Get all the values of one member, here or not.", f.of, query),
		}),
	}
}

// describe tells an admin what a variable holds, where they might not expect it.
func (f *variables) describe(ctx feature.Context, verb string, d feature.Definition) feature.Text {
	v := d.(world.Variable)
	switch t := f.state.Tables[v.Key]; {
	case verb == "list":
		if value, ok := f.lookUp(ctx, v.Key, 0); ok {
			return feature.Textf("%s, now %s", v, feature.Quote(value))
		}
		return feature.Textf("%s", v)
	case verb == "add" && t != nil && len(t.Values) > 0:
		return feature.Textf("%s. It has the values that it had when it was removed. !var reset %s clears them.", v, v.Key)
	}
	return feature.Textf("%s.", v)
}

// lookUp ignores n for a variable of the room.
func (f *variables) lookUp(ctx feature.Context, key string, n bc.MemberNumber) (string, bool) {
	t := f.state.Tables[key]
	switch {
	case t == nil:
		return "", false
	case t.Variable.Per == "room":
		n = 0
	case n == 0:
		return "", false
	}
	switch stored, isSet := t.Values[n]; {
	case !isSet:
		return t.Variable.Initial(), true
	case stored.Text == nil:
		return stored.Value, true
	default:
		text, err := ctx.Open(*stored.Text)
		return string(text), err == nil
	}
}

// valueOf is lookUp for a command, which has checked the key and the member.
func (f *variables) valueOf(ctx feature.Context, v world.Variable, n bc.MemberNumber) (string, error) {
	value, ok := f.lookUp(ctx, v.Key, n)
	if !ok {
		return "", feature.Refuse("unreadable", "That value of %s was sealed with another key than the town's. Set it again.", v.Key)
	}
	return value, nil
}
