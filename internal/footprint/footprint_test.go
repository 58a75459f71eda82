package footprint

import (
	"maps"
	"testing"
	"time"
)

func TestWorksAtOnceAndRestsLate(t *testing.T) {
	g, changes := gauge{left: 1}, map[int]change{}
	for second := range 30 {
		used := 50 * time.Millisecond
		if second == 3 || second == 4 || second == 9 {
			used = 900 * time.Millisecond
		}
		if c := g.after(used); c != carryOn {
			changes[second] = c
		}
	}
	if want := map[int]change{0: rest, 3: work, 19: rest}; !maps.Equal(changes, want) {
		t.Errorf("by second, the changes were %v, want %v", changes, want)
	}
}
