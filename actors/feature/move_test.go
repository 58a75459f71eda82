package feature_test

import (
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// spawner teleports whoever says "!spawn" to 5,5.
func spawner() feature.Feature {
	spawn := func(ctx feature.Context, by feature.Caller, _ struct{}, done func(feature.Text, error)) error {
		order := feature.Order{Member: by.Member, Goal: grid.RegionOf(grid.Point{X: 5, Y: 5}), Mode: events.Teleport}
		ctx.Move(order, func(end events.RouteStopped, err error) { done(feature.Textf("%s at %s", end.Reason, end.At), err) })
		return nil
	}
	return feature.Feature{Name: "x-spawn", Commands: []feature.Command{feature.DefineLater("spawn", "Go back to the start.", spawn, feature.Personal)}}
}

func TestAFeatureMovesMembersOnlyWhileTheyCanStop(t *testing.T) {
	for _, unqualified := range []bool{false, true} {
		tn := actortest.New(t, actortest.Options{Features: []func() feature.Feature{spawner}, Unqualified: unqualified})
		tn.Join(1, 0, 0)
		tn.Obey(100 * time.Millisecond)
		if unqualified {
			tn.Expect(1, "spawn", "veratown qualify")
			continue
		}
		tn.Expect(1, "spawn", "Type /bot stop to stay", "completed at 5,5")
		tn.Expect(1, "feature disable movement")
		tn.Expect(1, "spawn", "while movement is disabled")
	}
}
