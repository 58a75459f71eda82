package typing

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Closest returns the choice that word is a slip for, or "".
func Closest(word string, choices []string) (best string) {
	least := min(3, len(word))
	for _, choice := range choices {
		if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(choice)); d < least {
			best, least = choice, d
		}
	}
	return best
}
