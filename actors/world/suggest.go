package world

import (
	"cmp"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/internal/typing"
)

// didYouMean returns a space and a question that names the choice for which word is a slip, or "".
func didYouMean(word string, choices []string) string {
	if meant := typing.Closest(word, choices); meant != "" {
		return " Did you mean " + meant + "?"
	}
	return ""
}

// hintAmong is didYouMean, but lists the choices if word is like none.
func hintAmong(word string, choices []string) string {
	return cmp.Or(didYouMean(word, choices), " There are: "+cmp.Or(strings.Join(choices, ", "), "none")+".")
}

// keysOf returns the keys of a kind, as whoever sees in would write them.
func keysOf(in feature.Definitions, kind string) (keys []string) {
	for d := range in.List(kind) {
		keys = append(keys, strings.TrimPrefix(feature.Save(d).Key, feature.SeenBy(in)+"."))
	}
	return keys
}
