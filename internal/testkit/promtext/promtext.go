// Package promtext reads what /metrics serves, for tests and benchmarks.
package promtext

import (
	"fmt"
	"strconv"
	"strings"
)

// Sums returns each metric in text, summed over its labels.
func Sums(text string) (map[string]float64, error) {
	sums := map[string]float64{}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		space := strings.LastIndexByte(line, ' ')
		value, err := strconv.ParseFloat(line[space+1:], 64)
		if space < 0 || err != nil {
			return nil, fmt.Errorf("%q is not a metric and its value", line)
		}
		sums[line[:strings.IndexAny(line, "{ ")]] += value
	}
	return sums, nil
}
