package games

import (
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/internal/typing"
)

// checkWords refuses a command of the script that one of the game's rules listens for too.
func (o Outline) checkWords(g world.Game) error {
	for _, rule := range g.Rules {
		trigger, rest := typing.Head(gjson.GetBytes(rule, "on").Str)
		word, _ := typing.Head(typing.Bare(rest))
		for _, c := range o.Commands {
			if trigger == "command" && typing.Alike(c.Name, word) {
				return fmt.Errorf("commands.%s: the rule %.40s has that word too, and only one of them can", c.Name, gjson.GetBytes(rule, "key").Str)
			}
		}
	}
	return nil
}
