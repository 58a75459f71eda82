package rules

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/internal/typing"
)

// This file has what is special about a game's rule. In the room it has the room's keys in its
// trigger, its conditions and its "each". Its steps keep the game's, and are read in its scope.

// scopeOf returns the definitions as the steps of the rule with that key see them.
func scopeOf(in feature.Definitions, key string) feature.Definitions {
	return feature.Caller{By: "rule:" + key}.Scope(in)
}

// gameIn returns the game whose scope that is, if it is one's.
func gameIn(scope feature.Definitions) (world.Game, bool) {
	found, _ := scope.Find(world.Game{}.Kind(), feature.SeenBy(scope))
	g, ok := found.(world.Game)
	return g, ok
}

// inputIn returns the value of the input that a placeholder names.
func inputIn(scope feature.Definitions, name string) (value string, ok bool) {
	g, _ := gameIn(scope)
	input, ok := g.Input(name)
	return g.Value(input), ok && !input.IsKey()
}

// withInputs replaces the placeholders that name a game's inputs of some types, and leaves all others.
func withInputs(text string, g world.Game, types ...string) string {
	return placeholder.ReplaceAllStringFunc(text, func(found string) string {
		if input, ok := g.Input(strings.Trim(found, "{}")); ok && slices.Contains(types, input.Type) {
			return g.Value(input)
		}
		return found
	})
}

// PartOf reads one of a game's rules, and returns it as the room has it. A number or a time can't
// become a command, so such an input is put in at once, and works in a wait or a condition too.
func (rule) PartOf(g world.Game, in feature.Definitions, data json.RawMessage) (feature.Definition, error) {
	var r rule
	decoder := json.NewDecoder(bytes.NewBufferString(withInputs(string(data), g, "number", "time")))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&r); err != nil {
		return nil, feature.Mistakef("That is no rule: %v", err)
	}
	r.On, r.Help, r.Whisper = withInputs(r.On, g, "text"), withInputs(r.Help, g, "text"), whisper(withInputs(string(r.Whisper), g, "text"))
	for i, v := range r.Whispers {
		r.Whispers[i].Text = withInputs(v.Text, g, "text")
	}
	r = r.Tidy().(rule)
	n := renaming{game: g}
	var err error
	if r.Key, err = g.PartKey(r.Key); err != nil {
		return nil, err
	}
	r.On, r.Location, r.ItemSet = n.trigger(in, r.On), n.key("location", "location", r.Location), n.key("itemset", "itemset", r.ItemSet)
	r.If, r.While = n.conditions("if", r.If), whiles(n.conditions("while", world.Conditions(r.While)))
	n.steps(partDo, r.Do)
	n.steps(partElse, r.Else)
	n.steps(partFinally, r.Finally)
	r.Disabled = r.Disabled || g.Disabled
	if n.err != nil {
		return nil, fault(n.path, "", feature.Mistakef("rule %s: %v", r.Key, n.err))
	}
	return r, nil
}

// A renaming puts the room's keys in place of a game's. It keeps the first error, and where that is.
type renaming struct {
	game world.Game
	path string
	err  error
}

func (n *renaming) note(path string, err error) {
	if n.err == nil {
		n.path, n.err = path, err
	}
}

func (n *renaming) key(path, kind, key string) string {
	if key == "" {
		return ""
	}
	key, err := n.game.Resolve(kind, key)
	n.note(path, err)
	return key
}

func (n *renaming) conditions(path string, all world.Conditions) world.Conditions {
	all, err := n.game.InRoom(all)
	n.note(path, err)
	return all
}

// trigger leaves one that it can't read as it is, for the rule's check to explain.
func (n *renaming) trigger(in feature.Definitions, on string) string {
	words := typing.Split(on)
	if len(words) < 2 {
		return on
	}
	known, err := findTrigger(in, strings.ToLower(words[0].Text))
	if err != nil || known.Of == "" {
		return on
	}
	on = known.Name + " " + n.key("on", known.Of, words[1].Text)
	if len(words) > 2 {
		on += " " + words[2].Rest
	}
	return on
}

func (n *renaming) steps(path string, all steps) {
	for i := range all {
		s, at := &all[i], path+"/"+strconv.Itoa(i)
		s.Each = n.key(at, "location", s.Each)
		n.steps(at+"/do", s.Do)
		for j, choice := range s.OneOf {
			n.steps(at+"/one_of/"+strconv.Itoa(j), choice)
		}
	}
}

// mayGive refuses a command that a game's rule has no right to.
func mayGive(scope feature.Definitions, command string) error {
	if g, ok := gameIn(scope); ok && !g.Allows(command) {
		return feature.Refuse("not_allowed", "The game may not use %s. List it under may.", command)
	}
	return nil
}

// checkShortRights holds the short form to the rights of the steps that it stands for.
func (r rule) checkShortRights(scope feature.Definitions) error {
	needs := func(used bool, field, command string) error {
		if err := mayGive(scope, command); used && err != nil {
			return fault(field, "", err)
		}
		return nil
	}
	return cmp.Or(needs(r.ItemSet != "", "itemset", "itemset apply"), needs(r.Grant != 0, "grant", "key give"), needs(r.Take != 0, "take", "key take"))
}

// revival says how a suspended rule is switched on again.
func revival(in feature.Definitions, key string) feature.Text {
	if g, isPart := world.GameOf(in, key); isPart {
		return feature.Textf("!game disable %s and !game enable %s", g.Key, g.Key)
	}
	return feature.Textf("%s", "!rule enable")
}
