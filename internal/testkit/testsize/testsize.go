// Package testsize lets a long test campaign run at two sizes: a quick one for
// every change, and the full one under `make test-full`.
package testsize

import "os"

// Pick returns full if VERATOWN_TEST_FULL is 1, and otherwise quick.
// A quick run must still reach every kind of case that a full one does.
func Pick[T any](quick, full T) T {
	if os.Getenv("VERATOWN_TEST_FULL") == "1" {
		return full
	}
	return quick
}
