// Package keyed lists and looks up a room's definitions of one kind, which their
// book holds by key.
package keyed

import (
	"maps"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
)

// Sorted returns the definitions, ordered by key.
func Sorted[T any](all map[string]T) (list []T) {
	for _, key := range slices.Sorted(maps.Keys(all)) {
		list = append(list, all[key])
	}
	return list
}

// Exact returns the definition with exactly that key. Without one it refuses for
// that reason, and suggests a key that differs only in case.
func Exact[T any](all map[string]T, key, reason, noun string) (T, error) {
	def, ok := all[key]
	if ok {
		return def, nil
	}
	hint := ""
	for _, other := range slices.Sorted(maps.Keys(all)) {
		if strings.EqualFold(other, key) {
			hint = " Keys match exactly: did you mean " + other + "?"
		}
	}
	return def, feature.Refuse(reason, "Not found: no %s has the key %s.%s", noun, typing.Quote(key), hint)
}
