package store_test

import (
	"encoding/json"
	"testing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/store"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/events"
)

// A build that prunes keeps the events of a kind that it lacks, for a build that has it.
func TestAStagedEditOutlastsAPruningByABuildWithoutItsKind(t *testing.T) {
	e, staff := events.Event{Correlation: "apply"}, world.Group{Key: "staff"}
	without := store.NewState(store.NewRules(nil))
	without.Evolve(e, store.Staged{Edits: []store.Draft{store.DraftOf(feature.Save(staff))}})
	without.Evolve(e, store.Activated{})
	base, err := json.Marshal(without)
	if err != nil {
		t.Fatal(err)
	}

	with := store.NewState(store.NewRules([]feature.Feature{{Kinds: []feature.Kind{{Of: world.Group{}}}}}))
	if err := json.Unmarshal(base, with); err != nil {
		t.Fatal(err)
	}
	with.Evolve(e, feature.Saved{Definition: staff})
	if _, err := feature.Get[world.Group](with.Definitions, staff.Key); err != nil {
		t.Error(err)
	}
}
