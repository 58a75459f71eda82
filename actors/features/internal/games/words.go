package games

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/internal/typing"
)

// triggerOf returns the name of a rule's trigger, and the word after it.
func triggerOf(rule json.RawMessage) (trigger, word string) {
	trigger, rest := typing.Head(gjson.GetBytes(rule, "on").Str)
	word, _ = typing.Head(typing.Bare(rest))
	return trigger, word
}

// withRules returns o with what a game's rules listen for, as if the script did.
func (o Outline) withRules(g world.Game) Outline {
	o.Commands, o.On = slices.Clone(o.Commands), slices.Clone(o.On)
	for _, rule := range g.Rules {
		switch trigger, word := triggerOf(rule); {
		case trigger != "command":
			o.On = append(o.On, trigger)
		case !o.has("commands." + word):
			o.Commands = append(o.Commands, Command{Name: word, Help: gjson.GetBytes(rule, "help").Str})
		}
	}
	return o
}

// checkWords refuses a command of the script that one of the game's rules listens for too.
func (o Outline) checkWords(g world.Game) error {
	for _, rule := range g.Rules {
		trigger, word := triggerOf(rule)
		for _, c := range o.Commands {
			if trigger == "command" && typing.Alike(c.Name, word) {
				return fmt.Errorf("commands.%s: the rule %.40s has that word too, and only one of them can", c.Name, gjson.GetBytes(rule, "key").Str)
			}
		}
	}
	return nil
}
