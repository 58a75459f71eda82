package feature_test

import (
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
)

func TestAStateIsReadFromOutsideTheTown(t *testing.T) {
	log := memlog.New()
	town := actortest.New(t, actortest.Options{Log: log, Features: []func() feature.Feature{NewCheer}})
	town.Enter(1)
	town.Command(1, "feature enable x-cheer")
	town.Command(1, "cheer")
	town.Command(1, "cheer")
	town.Wait(time.Second)
	stream := events.FeatureStream(actortest.Room, "x-cheer")

	states, err := actors.States(t.Context(), log, NewCheer)
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := states[stream].(*Cheers); got == nil || got.Count != 2 {
		t.Errorf("the feature's state is %#v", states[stream])
	}
	if got, _ := states[events.RoomStream(actortest.Room)].(*events.RoomState); got == nil || got.Self != actortest.Bot {
		t.Errorf("the room's state is %#v", got)
	}
	if states, err = actors.States(t.Context(), log); err != nil || states[stream] != nil {
		t.Errorf("without the feature, its state is %#v; error: %v", states[stream], err)
	}
}
