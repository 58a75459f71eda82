package world

import (
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
)

// WordOwner says what has a word of chat, such as "an alias in this room", and says nothing if it is free.
func WordOwner(in feature.Definitions, word string) feature.Text {
	if alias, _ := in.Find("alias", word); alias != nil {
		return feature.Textf("an alias in this room")
	}
	if CommandWords(in)[word] == stopCommand { // which nothing of the room's comes before, in any language
		word = stopCommand
	}
	for _, f := range in.Features() {
		if slices.ContainsFunc(f.Commands, func(c feature.Command) bool {
			return c.Traits&feature.NoChat == 0 && strings.HasPrefix(c.Name+" ", word+" ")
		}) {
			return feature.Textf("a command of the feature %s", f.Name)
		}
	}
	return feature.Text{}
}

// nounOf returns the word for a kind that a game can have, or for the type of a variable.
func nounOf(name string) feature.Text {
	switch name {
	case "location":
		return feature.Textf("location")
	case "group":
		return feature.Textf("group")
	case "door":
		return feature.Textf("door")
	case "itemset":
		return feature.Textf("itemset")
	case "variable":
		return feature.Textf("variable")
	case "rule":
		return feature.Textf("rule")
	case "game":
		return feature.Textf("game")
	case "number":
		return feature.Textf("number")
	case "text":
		return feature.Textf("text")
	case "flag":
		return feature.Textf("flag")
	}
	return feature.Textf("%s", name)
}

// withState returns a definition's line, which says so if it is disabled.
func withState(line feature.Text, disabled bool) feature.Text {
	if disabled {
		return line.Add(", disabled")
	}
	return line
}
