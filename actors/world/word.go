package world

import (
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
)

// WordOwner says what has a word of chat, such as "an alias in this room", or returns "" if it is free.
func WordOwner(in feature.Definitions, word string) string {
	if alias, _ := in.Find("alias", word); alias != nil {
		return "an alias in this room"
	}
	for _, f := range in.Features() {
		if slices.ContainsFunc(f.Commands, func(c feature.Command) bool {
			return c.Traits&feature.NoChat == 0 && strings.HasPrefix(c.Name+" ", word+" ")
		}) {
			return "a command of the feature " + f.Name
		}
	}
	return ""
}
