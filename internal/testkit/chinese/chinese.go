// Package chinese checks replies that are meant to be in Chinese.
package chinese

import (
	"regexp"
	"testing"
)

// english finds two words in a row. Keys, names and codes stand alone.
var english = regexp.MustCompile(`[A-Za-z]{2,} [a-z]{2,}`)

// Only fails the test if text has English in it.
func Only(t testing.TB, text string) {
	t.Helper()
	if found := english.FindString(text); found != "" {
		t.Errorf("%q is not translated in:\n%s", found, text)
	}
}
