package world

import (
	"strings"
	"testing"
)

func TestABoundedInputIsAWholeNumberWithinItsBounds(t *testing.T) {
	prize := Input{Key: "prize", Type: "number", Default: "10", Min: new(int64(0)), Max: new(int64(100))}
	for typed, ok := range map[Value]bool{"0": true, "100": true, "７": true, "-1": false, "101": false, "2.5": false, "ten": false} {
		err := Game{Inputs: []Input{prize}, Set: map[string]Value{"prize": typed}}.validateInputs()
		if (err == nil) != ok || err != nil && !strings.Contains(err.Error(), "a whole number from 0 to 100") {
			t.Errorf("prize=%s: %v", typed, err)
		}
	}
	prize.Type = "time"
	if err := (Game{Inputs: []Input{prize}}).validateInputs(); err == nil || !strings.Contains(err.Error(), "neither min nor max") {
		t.Errorf("a time with bounds: %v", err)
	}
}
