package credits_test

import (
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/events"
)

func newTown(t *testing.T) *actortest.Town {
	town := actortest.New(t, actortest.Options{})
	town.Join(1, 0, 0)
	town.Join(2, 5, 5)
	town.Expect(1, "credits grant @2 7", "Granted")
	return town
}

func TestAChargeTakesAllOrNothing(t *testing.T) {
	town := newTown(t)
	town.Expect(2, "credits charge @2 1", "Only a room admin")
	town.Expect(1, "credits charge @2 0", "above 0")
	town.Expect(1, "credits charge @2 8", "Not enough credits: 7 available")
	if got := town.Hears(2); got != "" {
		t.Errorf("a refused charge was announced: %q", got)
	}
	town.Expect(1, "credits charge @2 5", "Charged 5 credits", "who has 2 credits.")
	town.Hears(2, "charged you 5 credits")
	town.Expect(1, "credits charge @2 2", "who has 0 credits.")
	town.Crash()
	town.Start()
	town.Expect(2, "credits", "0 credits.")
}

func TestARulesMovesNameIt(t *testing.T) {
	town := newTown(t)
	town.Expect(1, `rule add well on:"command wish" do:"credits grant {member} 5" do:"credits forfeit {member} 2"`, "Added")
	town.Expect(2, "wish", "You got 5 credits.", "You lost 2 credits.")
	var memos []string
	for _, moved := range actortest.Recorded[events.CreditsMoved](town) {
		memos = append(memos, moved.Memo)
	}
	if got := strings.Join(memos, "; "); got != "by admin #1; rule well; rule well" {
		t.Errorf("the memos are %q", got)
	}
}
