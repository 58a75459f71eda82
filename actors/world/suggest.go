package world

import (
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/internal/typing"
)

// didYouMean returns a space and a question that names the choice for which word is a slip, or else otherwise.
func didYouMean(word string, choices []string, otherwise feature.Text) feature.Text {
	if meant := typing.Closest(word, choices); meant != "" {
		return feature.Textf(" Did you mean %s?", meant)
	}
	return otherwise
}

// hintAmong is didYouMean, but lists the choices if word is like none.
func hintAmong(word string, choices []string) feature.Text {
	if len(choices) == 0 {
		return feature.Textf(" There are: none.")
	}
	return didYouMean(word, choices, thereAre(choices))
}

func thereAre(choices []string) feature.Text {
	return feature.Textf(" There are: %s.", strings.Join(choices, ", "))
}

// keysOf returns the keys of a kind, as whoever sees in would write them.
func keysOf(in feature.Definitions, kind string) (keys []string) {
	for d := range in.List(kind) {
		keys = append(keys, strings.TrimPrefix(feature.Save(d).Key, feature.SeenBy(in)+"."))
	}
	return keys
}
