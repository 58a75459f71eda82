package actors_test

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	kinds "github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
)

// saveLate has the admin open the settings screen while the gate is open. They save
// it some turns later, after whatever else has happened by then.
func (s *simulation) saveLate() {
	s.play("A", "door open gate")
	s.Wait(500 * time.Millisecond)
	s.players["A"].OpenSettings()
	s.threads[0] = append([]string{"A .wait", "A .save"}, s.threads[0]...)
}

// unlockedDoors lists the doors that the server does not show locked, whoever opened
// them. A door may wait for someone in its doorway, and gives way to other objects.
func (s *simulation) unlockedDoors() (unlocked []string) {
	for _, key := range simAccounts[:2] {
		room, _ := s.Server.Room(key)
		m, err := grid.ParseMapData(room.MapData)
		if err != nil {
			return append(unlocked, "no map in "+key)
		}
		for d := range feature.All[kinds.Door](s.Actors().Definitions(key)) {
			found := m.Cell(d.At()).Object
			kind, _ := grid.Builtin().Object(found)
			open := found == openDoor || !d.Disabled && found != lockedDoor && (found == grid.NoObject || kind.Type == "WallPath")
			if open && !slices.Contains(slices.Collect(maps.Values(room.Positions)), d.At()) {
				unlocked = append(unlocked, fmt.Sprintf("the object %d for the locked door %s in %s", found, d.Key, key))
			}
		}
	}
	return unlocked
}

// checkDoors checks that no door stays open unasked. Switching the doors off leaves
// their tiles to the admins, so it first switches them on.
func (s *simulation) checkDoors() {
	s.eventually(6, func() []string {
		unlocked := s.unlockedDoors()
		if len(unlocked) > 0 {
			s.whisper(s.players["A"], "plaza", "feature enable doors")
		}
		return append(s.mend(), unlocked...)
	})
}
