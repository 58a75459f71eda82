package host

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/actors/feature"
)

// A page of help fits the game's chat pane. A line longer than lineWidth counts as several.
const pageLines, lineWidth = 12, 100

// leaf returns the page of lines that args asks for, and says how to get the next. The English
// text decides where a page ends, so that a page has the same commands for every reader.
func leaf(lines []feature.Text, scope string, args []string) (feature.Text, error) {
	var pages [][]feature.Text
	used := 0
	for i, line := range lines {
		height := 0
		for part := range strings.SplitSeq(line.String(), "\n") {
			height += 1 + utf8.RuneCountInString(part)/lineWidth
		}
		// The last line may take the place of the one that would say how to get it.
		if i == 0 || used+height > pageLines && (i < len(lines)-1 || height > 2) {
			pages, used = append(pages, nil), 0
		}
		pages[len(pages)-1], used = append(pages[len(pages)-1], line), used+height
	}
	n := 1
	if len(args) > 0 {
		n, _ = strconv.Atoi(args[0]) // 0 if it is too large
	}
	if n < 1 || n > len(pages) {
		return feature.Text{}, feature.Mistakef("The pages run from 1 to %d.", len(pages))
	}
	page := feature.Lines(pages[n-1]...)
	if n < len(pages) {
		page = page.Add("\nPage %d of %d. Say !help %s for more.", n, len(pages), strings.TrimSpace(scope+" "+strconv.Itoa(n+1)))
	}
	return page, nil
}
