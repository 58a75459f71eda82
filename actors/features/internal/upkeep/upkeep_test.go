package upkeep_test

import (
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
)

func TestSettingsAreGivenOnceInARun(t *testing.T) {
	configured := "A quiet square."
	tn := actortest.New(t, actortest.Options{Configure: func(cfg *actors.Config) { cfg.Rooms[0].Upkeep.Description = &configured }})
	has := func(want string) {
		t.Helper()
		tn.Wait(time.Minute)
		if got := tn.Actors().Room(actortest.Room).Settings.Description; got != want {
			t.Errorf("the description is %q, want %q", got, want)
		}
	}
	has(configured)
	tn.Join(1, 0, 0)
	tn.Set("Description", "An admin's.")
	tn.Command(1, "feature disable upkeep")
	tn.Command(1, "feature enable upkeep")
	has("An admin's.")
	tn.Stop()
	tn.Start()
	has(configured)
}
