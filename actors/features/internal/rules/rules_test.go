package rules_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/features/internal/rules"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/operate"
	"github.com/veratown-bot/veratown/internal/world"
	"github.com/veratown-bot/veratown/internal/world/place"
	"github.com/veratown-bot/veratown/internal/world/rule"
)

func TestLiveFactsAreNotLogged(t *testing.T) {
	tn := actortest.New(t, actortest.Options{})
	tn.Join(1, 0, 0)
	tn.Join(2, 4, 5)
	tn.Command(1, "location add hall xy:5,5")
	tn.Command(1, "rule add hall whisper:Hello unless:title:Maid unless:pose:Yoked if:wears:Hat if:lock if:arousal>1")
	tn.Sync("ChatRoomSyncCharacter", map[string]any{"Character": map[string]any{
		"MemberNumber": 2, "Title": "Duchess", "ActivePose": []string{"Kneel"}, "ArousalSettings": map[string]any{"Progress": 40},
		"Appearance": []any{map[string]any{"Group": "Hat", "Name": "Beret1", "Property": map[string]any{"LockedBy": "MetalPadlock"}}},
	}})
	tn.Position(2, 5, 5)
	tn.Command(1, "rule show hall @2")
	tn.Wait(time.Second)
	if got := tn.Replies(2); !slices.Equal(got, []string{"Hello"}) {
		t.Fatalf("the member heard %q", got)
	}
	written := tn.Output()
	for _, e := range tn.Events() {
		written = append(written, string(e.Data))
	}
	for _, fact := range []string{"Duchess", "Kneel", "Beret1", "Padlock", "Progress"} {
		if strings.Contains(strings.Join(written, "\n"), fact) {
			t.Errorf("%s is in the log", fact)
		}
	}
}

// The wallet's answer comes turns later, and must not let a second entry past the cooldown.
func TestQuickEntriesFireOnce(t *testing.T) {
	for seed := range uint64(8) {
		tn := actortest.New(t, actortest.Options{Seed: seed})
		tn.Join(1, 0, 0)
		tn.Command(1, "location add hall xy:5,5")
		tn.Command(1, "rule add hall whisper:Hello if:credits=0 cooldown:1h")
		tn.Pause(true)
		tn.Enter(2)
		for _, x := range []int{4, 5, 4, 5, 4, 5} {
			tn.Position(2, x, 5)
		}
		tn.Pause(false)
		tn.Wait(time.Second)
		if fired := actortest.Recorded[rules.Fired](tn); len(fired) != 1 {
			t.Errorf("seed %d: fired %v", seed, fired)
		}
	}
}

func TestAnAppliedWorldWorksAtOnce(t *testing.T) {
	tn := actortest.New(t, actortest.Options{})
	tn.Join(2, 5, 5)
	diff, err := operate.ApplyWorld(t.Context(), tn.Actors(), events.ByCLI, actortest.Room, world.World{
		Locations: []place.Location{{Key: "hall", Name: "Hall", Region: grid.RegionOf(grid.Point{X: 5, Y: 5}, grid.Point{X: 6, Y: 5})}},
		Rules:     []rule.Rule{{Key: "hello", Location: "hall", Whisper: "Hello"}},
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, x := range []int{6, 7, 6} {
		tn.Position(2, x, 5)
	}
	entries := actortest.Recorded[place.Entered](tn)
	if len(entries) != 2 || entries[0].Cause != place.Edit || !slices.Equal(tn.Replies(2), []string{"Hello"}) {
		t.Errorf("want an entry by edit, then one greeted; got %v after %v", entries, diff)
	}
}
