// Package terminal fits text to a terminal's columns, and prepares Windows' console.
package terminal

import (
	"strings"

	"golang.org/x/text/width"
)

// Wrap breaks text into lines of at most so many columns, at spaces where it can, and indents
// all lines but the first.
func Wrap(text string, columns int, indent string) (lines []string) {
	columns = max(columns, 2*len(indent)+4)
	rest := []rune(text)
	for fit := fitting(rest, columns); fit < len(rest); fit = fitting(rest, columns) {
		cut := fit
		for i := fit; i > max(fit/2, len(indent)); i-- {
			if rest[i] == ' ' {
				cut = i
				break
			}
		}
		lines = append(lines, string(rest[:cut]))
		rest = []rune(indent + strings.TrimLeft(string(rest[cut:]), " "))
	}
	return append(lines, string(rest))
}

// fitting returns how many characters of text fit in so many columns. A Chinese one takes two.
func fitting(text []rune, columns int) int {
	for i, r := range text {
		columns--
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			columns--
		}
		if columns < 0 {
			return i
		}
	}
	return len(text)
}
