package actors_test

import (
	"github.com/veratown-bot/veratown/actors/internal/store"
)

// checkExports checks that each room exports to a file that changes nothing in it, and
// that applies to an empty room.
func (s *simulation) checkExports() {
	for _, key := range simAccounts[:2] {
		room := s.Actors().Definitions(key).(*store.Definitions)
		file, err := room.Export()
		if err != nil {
			s.t.Fatalf("rule world: %s has no export: %v", key, err)
		}
		if diff, edits := room.Plan(file, false); diff.Problems != nil || edits != nil {
			s.t.Errorf("rule world: the export of %s differs from it: %+v", key, diff)
		}
		if diff, _ := store.NewState(room.Rules).Definitions.Plan(file, false); diff.Problems != nil {
			s.t.Errorf("rule world: the export of %s does not apply to an empty room: %+v", key, diff.Problems)
		}
	}
}
