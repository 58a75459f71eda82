package feature_test

import (
	"fmt"
	"testing"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/events"
)

// Cheered is the feature's one event.
type Cheered struct{}

func (Cheered) EventType() string { return "x-cheer.given" }
func (Cheered) Describe() string  { return "Counted a cheer." }

// Cheers is its state: the events, folded.
type Cheers struct{ Count int }

func (c *Cheers) Evolve(events.Data) { c.Count++ }

func NewCheer() feature.Feature {
	cheers := &Cheers{}
	return feature.Feature{
		Name: "x-cheer", Summary: "Counts cheers.", OffByDefault: true,
		Events: []events.Data{Cheered{}}, State: cheers,
		Commands: []feature.Command{{
			Name: "cheer", Summary: "Cheer for the room.",
			Run: func(ctx feature.Context, call feature.Call) error {
				ctx.Record(Cheered{})
				call.Reply(fmt.Sprintf("Cheers so far: %d.", cheers.Count))
				return nil
			},
		}},
	}
}

func TestCheersOutlastACrash(t *testing.T) {
	town := actortest.New(t, actortest.Options{Features: []func() feature.Feature{NewCheer}})
	town.Enter(1) // an admin
	town.Enter(2)
	town.Command(1, "feature enable x-cheer")
	town.Command(1, "cheer")
	town.Crash()
	town.Start()
	town.Command(2, "cheer")
	if got := town.Replies(2); len(got) != 1 || got[0] != "Cheers so far: 2." {
		t.Errorf("the replies are %q", got)
	}
}
