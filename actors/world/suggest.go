package world

import (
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

func keysOf(in feature.Definitions, kind string) (keys []string) {
	for d := range in.List(kind) {
		keys = append(keys, feature.Save(d).Key)
	}
	return keys
}
