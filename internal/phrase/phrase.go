// Package phrase words the parts of an event's description, and takes formats apart for translation.
package phrase

import (
	"fmt"
	"strings"
)

// Words turns a code such as "target_left" into plain words.
func Words[S ~string](code S) string { return strings.ReplaceAll(string(code), "_", " ") }

// Count returns a number with its noun, such as "1 step" or "2 steps".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
