package host

import (
	"fmt"
	"strconv"

	"github.com/veratown-bot/veratown/actors/feature"
)

// leaf returns the page of lines that args asks for, and says how to get the
// next by way of the command ask.
func leaf(lines []string, ask string, args []string) (string, error) {
	pages := []string{lines[0]}
	for _, line := range lines[1:] {
		if last := &pages[len(pages)-1]; len(*last)+len(line) < pageBytes {
			*last += "\n" + line
		} else {
			pages = append(pages, line)
		}
	}
	n := 1
	if len(args) > 0 {
		if n, _ = strconv.Atoi(args[0]); n < 1 || n > len(pages) {
			return "", feature.Mistakef("The pages run from 1 to %d.", len(pages))
		}
	}
	if n < len(pages) {
		return fmt.Sprintf("%s\nPage %d of %d. Say %s %d for more.", pages[n-1], n, len(pages), ask, n+1), nil
	}
	return pages[n-1], nil
}
