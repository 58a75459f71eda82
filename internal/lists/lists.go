// Package lists has what the standard slices package lacks.
package lists

import "slices"

// Without returns a copy of list that has none of values.
func Without[T comparable](list []T, values ...T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(v T) bool { return slices.Contains(values, v) })
}
