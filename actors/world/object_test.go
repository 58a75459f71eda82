package world_test

import (
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
)

func TestAmbiguousStylesOfferChoices(t *testing.T) {
	facts, ambiguous := grid.Builtin(), 0
	for k := range facts.Objects() {
		if id, err := world.Object(facts, k.Style); err == nil && id != k.ID {
			t.Errorf("%s gave %d, though %d has that style too", k.Style, id, k.ID)
		} else if err != nil && k.Style != "" {
			ambiguous++
			if !strings.Contains(err.Error(), k.Type+"/"+k.Style) {
				t.Errorf("%s: %v", k.Style, err)
			}
		}
	}
	if ambiguous == 0 {
		t.Error("no style was ambiguous")
	}
}
