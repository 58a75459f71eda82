package world

import (
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/veratown-bot/veratown/actors/feature"
)

// didYouMean returns a space and a question that names the choice for which word is a slip, or "".
func didYouMean(word string, choices []string) (question string) {
	least := min(3, len(word))
	for _, choice := range choices {
		if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(choice)); d < least {
			question, least = " Did you mean "+choice+"?", d
		}
	}
	return question
}

func keysOf(in feature.Definitions, kind string) (keys []string) {
	for d := range in.List(kind) {
		keys = append(keys, feature.Save(d).Key)
	}
	return keys
}
