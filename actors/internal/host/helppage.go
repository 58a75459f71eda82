package host

import (
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/internal/typing"
)

// A page of help fits the game's chat pane. A line wider than lineWidth counts as several.
const pageLines, lineWidth = 12, 100

// leaf returns the page of help that args asks for, and says how to get the next.
func leaf(help, scope string, args []string) (feature.Text, error) {
	var pages [][]string
	lines, used := strings.Split(help, "\n"), 0
	for i, line := range lines {
		height := 1 + width(line)/lineWidth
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
	page := feature.Textf("%s", strings.Join(pages[n-1], "\n"))
	if n < len(pages) {
		page = page.Add("\nPage %d of %d. Say !help %s for more.", n, len(pages), strings.TrimSpace(scope+" "+strconv.Itoa(n+1)))
	}
	return page, nil
}

// width counts a line's characters, and those of Chinese twice.
func width(line string) (n int) {
	for _, r := range line {
		if n++; typing.IsUnspaced(r) {
			n++
		}
	}
	return n
}
