package games

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors/feature"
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
	return o.checkOtherWords(g)
}

// wordsOf returns a command's words by language. They are the game's texts with a key like "draw.word".
func wordsOf(g world.Game, c Command) feature.Variants {
	words := g.Translations(c.Name+".word", c.Name)
	for language, word := range words {
		words[language] = strings.ToLower(word)
	}
	return words
}

// checkOtherWords refuses a word in some language that can't be typed, or that stands for two commands.
func (o Outline) checkOtherWords(g world.Game) error {
	meant := map[string]string{}
	for _, c := range o.withRules(g).Commands {
		meant[strings.ToLower(c.Name)] = c.Name
	}
	for _, c := range o.Commands {
		for _, word := range slices.Sorted(maps.Values(wordsOf(g, c))) {
			if !typing.IsKey(word) {
				return fmt.Errorf("the text %s.word is %s, but a command is one word of up to 40 letters and digits", c.Name, feature.Quote(word))
			} else if other := cmp.Or(meant[word], c.Name); other != c.Name {
				return fmt.Errorf("the text %s.word is %s, which stands for %s too", c.Name, feature.Quote(word), other)
			}
			meant[word] = c.Name
		}
	}
	return nil
}
