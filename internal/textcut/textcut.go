// Package textcut cuts a long text into parts that each fit one message.
package textcut

import (
	"cmp"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Parts returns text in parts of at most limit UTF-16 units. They end at a line or
// a word where they can, and always between whole characters.
func Parts(text string, limit int) []string {
	var parts []string
	for text != "" {
		n := fitting(text, limit)
		parts = append(parts, strings.TrimRight(text[:n], " \n"))
		text = strings.TrimLeft(text[n:], " \n")
	}
	return parts
}

// fitting returns the length in bytes of text's best prefix of at most limit units.
func fitting(text string, limit int) int {
	for i, r := range text {
		if limit -= utf16.RuneLen(r); limit >= 0 {
			continue
		}
		for _, gap := range []byte("\n ") {
			if at := strings.LastIndexByte(text[:i], gap); at > i/2 {
				return at
			}
		}
		return wholeCharacters(text, i)
	}
	return len(text)
}

// wholeCharacters moves a cut at byte n back out of any character that is drawn
// from several code points, such as a flag, unless that one fills all n bytes.
func wholeCharacters(text string, n int) int {
	for g := uniseg.NewGraphemes(text[:min(len(text), n+utf8.UTFMax)]); g.Next(); {
		if from, to := g.Positions(); to > n {
			return cmp.Or(from, n)
		}
	}
	return n
}
