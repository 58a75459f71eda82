package whisperer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/events"
)

// wantShown checks that each player, the others and an admin all see the ledger's balances.
func wantShown(t *testing.T, tn *actortest.Town, credits ...int64) {
	t.Helper()
	wantCredits(t, tn, credits...)
	for i, n := range players {
		tn.Expect(n, "credits", fmt.Sprintf("You have %d credits.", credits[i]))
		tn.Expect(admin, fmt.Sprintf("credits @%d", n), fmt.Sprintf("has %d credits.", credits[i]))
		tn.Expect(5, "credits top", fmt.Sprintf("%s: %d", n, credits[i]))
	}
}

func TestEveryBalanceIsTrueAfterAnUnguessedMessage(t *testing.T) {
	tn := newTown(t)
	submit(tn, 2)
	tn.Wait(posting)
	tn.Command(3, "whisperer guess @4")
	tn.Wait(round)
	want(t, tn.Said(), "the author stays unknown")
	wantShown(t, tn, 100, 98, 100, 100)
}

func TestTheLastGuessSettlesTheRoundThroughACrash(t *testing.T) {
	tn := newTown(t)
	submit(tn, 2)
	tn.Wait(posting)
	tn.Command(2, "whisperer guess @3")
	tn.Command(3, "whisperer guess @4")
	tn.Command(4, "whisperer guess @5")
	tn.CrashAfter(2) // the command, and then its payment
	tn.Command(5, "whisperer guess @2")
	tn.Start()
	wantShown(t, tn, 98, 98, 98, 106)
	want(t, tn.Said(), "it was Member #2")
}

func TestGuessingTimeLostToASleepIsRefunded(t *testing.T) {
	tn := newTown(t)
	submit(tn, 2)
	tn.Wait(posting)
	tn.Command(3, "whisperer guess @4")
	tn.Sleep(2 * round)
	wantCredits(t, tn, 100, 100, 100, 100)
	want(t, tn.Said(), "called off")
}

// These are the moves of earlier versions, which showed every player with 100.
func TestAPriceThatWasPaidInSecretIsReturned(t *testing.T) {
	tn := newTown(t)
	for _, moves := range [][]feature.Move{
		{feature.Reserve("secret:message", 2, 10), feature.Settle("secret:message", 0)},
		{feature.Reserve("secret:message", 2, 10), feature.Settle("secret:message", 0)},
		{feature.Reserve("secret:message", 3, 10), feature.Settle("secret:message", 0)},
		{feature.Reserve("secret:message", 3, 10)},
	} {
		if r, err := tn.Actors().Pay(t.Context(), events.ByCLI, feature.Operation{Moves: moves}); err != nil || r.Err != nil {
			t.Fatal(err, r.Err)
		}
	}
	for range 2 {
		tn.Crash()
		tn.Start()
		wantShown(t, tn, 100, 100, 100, 100)
	}
	tn.Expect(2, "credits history", "was granted 20 credits")
	if got := tn.Expect(admin, "credits history @2"); strings.Count(got, "\n") != 1 {
		t.Errorf("an admin reads %q", got)
	}
}
