package scenery_test

import (
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
)

func TestTilesFollowTheMapThatBecomesTheTowns(t *testing.T) {
	const disable, enable, set, reset = "game disable hut", "game enable hut", "tile set 1,1 floor:Tatami", "tile reset 1,1"
	const mat = "1,1=108/100"
	for _, c := range []struct {
		// The first is given in the town's room, and the second in a changed one with no admin in it.
		first, second string
		// What the map then shows, if the kept map returns, and if an admin accepts the changed room.
		returned, accepted string
	}{
		{enable, disable, "", ""},
		{disable, enable, laid, laid},
		{set, reset, mat, ""},
		{reset, set, "", mat},
	} {
		for _, returns := range []bool{true, false} {
			t.Run(c.second, func(t *testing.T) {
				tn := newTown(t, actortest.Options{})
				tn.add(hut())
				tn.after(disable, "")
				tn.Command(1, c.first)
				tn.Wait(3 * time.Second)
				kept := tn.room().Map
				tn.Leave(1)
				restart := func(description string) {
					tn.Set("Description", description)
					tn.Start()
					tn.Wait(3 * time.Second)
				}

				tn.Crash()
				restart("Changed")
				if _, err := tn.do(c.second, nil); err != nil || tn.room().Kept == nil {
					t.Fatalf("the town keeps %v apart, and the command gives %v", tn.room().Kept, err)
				}
				tn.Wait(3 * time.Second)
				tn.shows(c.accepted)

				want := c.accepted
				if returns {
					want = c.returned
					tn.Crash()
					tn.SetMap(kept)
					restart("")
				}
				tn.Join(1, 0, 0)
				tn.Wait(3 * time.Second)
				tn.shows(want)
				tn.Command(1, reset)
				tn.after("game remove hut", "")
			})
		}
	}
}
