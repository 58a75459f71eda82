package actors

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/store"
	"github.com/veratown-bot/veratown/actors/world"
)

// A Snapshot is one room's definitions at one moment. == tells whether two are the same.
type Snapshot struct{ in *store.Definitions }

// Snapshot returns the newest of a room that the town runs. It never waits for an actor.
func (t *Town) Snapshot(room string) Snapshot {
	in, _ := t.Definitions(room).(*store.Definitions)
	return Snapshot{in}
}

// Definitions returns them for looking up.
func (s Snapshot) Definitions() feature.Definitions { return s.in }

// Survey checks every definition, and returns them by kind and key.
func (s Snapshot) Survey() []world.Standing { return s.in.Survey() }

// Export returns the room's world file. Its private parts stay sealed unless open is set.
func (s Snapshot) Export(open bool) (world.File, error) {
	if open {
		return s.in.Export()
	}
	return s.in.Sealed().Export()
}

// Try returns all the edits that one would bring about, and their warnings, or else its refusal. It changes nothing.
func (s Snapshot) Try(edit feature.Edit) (edits []feature.Edit, warnings []feature.Text, err error) {
	v := s.in.Judge([]feature.Edit{edit})
	return v.Edits, v.Warnings, v.Err()
}
