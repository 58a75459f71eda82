package actors_test

import (
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

// A program that waits until the bot is an admin, and then gives a command, must not be refused for lack of that.
func TestACommandSeesWhatItsCallerHasSeen(t *testing.T) {
	for seed := range uint64(10) {
		var judged *bc.Room
		tn := actortest.New(t, actortest.Options{Seed: seed, Features: []func() feature.Feature{func() feature.Feature {
			return feature.Feature{Name: "x-peek", Commands: []feature.Command{{Name: "peek", Summary: "Look at the room.", Run: func(ctx feature.Context, _ feature.Call) error {
				judged = ctx.Room()
				return nil
			}}}}
		}}})
		isAdmin := func(room *bc.Room) bool { return room.IsAdmin(room.Self) }
		self := tn.Actors().Room(actortest.Room).Self
		tn.SetAdmins(1)
		tn.Pause(true)
		tn.SetAdmins(1, self)
		for !isAdmin(tn.Actors().Room(actortest.Room)) {
			if !tn.Step() {
				t.Fatal("the promotion never came")
			}
		}
		if _, err := tn.Actors().Do(t.Context(), actors.Request{Room: actortest.Room, Command: "peek", Wait: time.Second}); err != nil {
			t.Fatal(err)
		}
		if !isAdmin(judged) {
			t.Errorf("seed %d: the command saw the room as it was before the promotion", seed)
		}
	}
}
