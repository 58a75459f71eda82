package rules

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/internal/typing"
)

// commandKey is the key of a command's firing. A game's word is not the room's, nor another game's.
func commandKey(game, word string) string { return game + " " + word }

// gameOf returns the key of the game that has def, or "".
func gameOf(in feature.Definitions, def rule) string {
	if g, owned := world.GameOf(in, def.Key); owned {
		return g.Key
	}
	return ""
}

// An offer is a word that enabled rules of the room, or of one game, listen for.
type offer struct {
	game, word string
	// words and help are by language. Where its rules differ, the first one's count.
	words, help feature.Variants
}

func offersIn(in feature.Definitions) (all []offer) {
	for def := range feature.All[rule](in) {
		if first, _ := typing.Head(def.On); def.Disabled || !strings.EqualFold(first, onCommand) {
			continue
		}
		t, err := triggerOf(in, def)
		if err != nil {
			continue
		}
		game := gameOf(in, def)
		i := slices.IndexFunc(all, func(o offer) bool { return o.word == t.key && o.game == game })
		if i < 0 {
			i, all = len(all), append(all, offer{game, t.key, feature.Variants{}, feature.Variants{}})
		}
		addMissing(all[i].words, t.words)
		addMissing(all[i].help, def.summaries())
	}
	return all
}

func addMissing(to feature.Variants, more []feature.Variant) {
	for _, v := range more {
		to[v.Language] = cmp.Or(to[v.Language], v.Text)
	}
}

// summaries returns a rule's help in each language that it has.
func (r rule) summaries() []feature.Variant {
	all := feature.SplitVariants(r.Help)
	if all == nil && r.Help != "" {
		return []feature.Variant{{Language: world.English, Text: r.Help}}
	}
	return all
}

// checkWords refuses a word in another language that stands for a different command too.
func (p *program) checkWords(in feature.Definitions) error {
	if len(p.trigger.words) == 0 {
		return nil
	}
	game := gameOf(in, p.rule)
	for _, o := range offersIn(in) {
		for _, v := range p.trigger.words {
			shared := v.Text == o.word || slices.Contains(slices.Collect(maps.Values(o.words)), v.Text)
			if shared && o.game == game && o.word != p.trigger.key {
				return feature.Mistakef("!%s stands for !%s already. Choose another word.", v.Text, o.word)
			}
		}
	}
	return nil
}

func (r *rules) offers(in feature.Definitions) (all []feature.Command) {
	for _, o := range offersIn(in) {
		c := feature.Command{Name: o.word, Game: o.game, Summary: o.help[world.English], Summaries: o.help, Traits: feature.Personal}
		c.Run = func(ctx feature.Context, call feature.Call) error {
			r.hear(ctx, feature.Firing{Trigger: onCommand, Key: commandKey(o.game, o.word), Member: call.From, Text: call.Text})
			return nil
		}
		all = append(all, c.InLanguages(o.words)...)
	}
	return all
}
