package world

import (
	"cmp"

	"github.com/veratown-bot/veratown/actors/feature"
)

// Translations returns one of the game's texts in each language that has it, on one line.
// Original stands for a missing English one.
func (g Game) Translations(key, original string) feature.Variants {
	all := feature.Variants{}
	for language, texts := range g.Texts {
		if text := feature.Plain(texts[key]); text != "" {
			all[language] = text
		}
	}
	if english := cmp.Or(all[English], original); english != "" {
		all[English] = english
	}
	return all
}

// Title returns its name for a reader. Other languages have it as the text "game.name".
func (g Game) Title() feature.Text { return feature.Textf("%s", g.Translations("game.name", g.Name)) }

// HelpText returns its help for a reader. Other languages have it as the text "game.help".
func (g Game) HelpText() feature.Text {
	if all := g.Translations("game.help", g.Help); len(all) > 0 {
		return feature.Textf("%s", all)
	}
	return feature.Text{}
}
