package actors_test

import (
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

const wrongBy = 365 * 24 * time.Hour

// aYearAhead runs f while the town's clock is wrong, and then puts it right.
func aYearAhead(tn *actortest.Town, f func()) {
	tn.JumpClock(wrongBy)
	f()
	tn.JumpClock(-wrongBy)
}

// answers fails the test unless a reply to member n's command contains want.
func answers(t *testing.T, tn *actortest.Town, n bc.MemberNumber, command, want string) {
	t.Helper()
	tn.Replies(n)
	tn.Command(n, command)
	if got := strings.Join(tn.Replies(n), "\n"); !strings.Contains(got, want) {
		t.Errorf("!%s got %q, want %q", command, got, want)
	}
}

func TestTimesFollowACorrectedClock(t *testing.T) {
	for _, restart := range []bool{false, true} {
		tn := actortest.New(t, actortest.Options{})
		aYearAhead(tn, func() { tn.Join(1, 0, 0) })
		if restart {
			tn.Crash()
			tn.Start()
		}
		tn.Wait(time.Minute)
		tn.Join(2, 3, 5)
		all := tn.Events()
		if last := all[len(all)-1]; !last.Time.Equal(tn.Now()) {
			t.Errorf("at %v, an event is of %v", tn.Now(), last.Time)
		}
		tn.JumpClock(-time.Second) // too little to record
		tn.Join(3, 4, 5)
		if recorded := actortest.Recorded[coreevent.ClockSetBack](tn); len(recorded) != 1 {
			t.Errorf("recorded %v", recorded)
		}
	}
}

func TestDailyCreditsOutliveAWrongClock(t *testing.T) {
	tn := actortest.New(t, actortest.Options{})
	tn.Join(2, 3, 5)
	tn.Join(3, 4, 5)
	answers(t, tn, 2, "credits daily", "You collected")
	aYearAhead(tn, func() {
		tn.Command(2, "credits daily")
		aYearAhead(tn, func() { tn.Command(2, "credits daily") })
	})
	answers(t, tn, 2, "credits daily", "already collected")
	answers(t, tn, 3, "credits daily", "You collected")
	tn.Wait(24 * time.Hour)
	answers(t, tn, 2, "credits daily", "You collected")
}

func TestARuleFiresAgainAfterAWrongClock(t *testing.T) {
	tn := actortest.New(t, actortest.Options{})
	tn.Join(1, 0, 0)
	tn.Join(2, 4, 5)
	tn.Command(1, "location add hall xy:5,5")
	tn.Command(1, "rule add hall whisper:Hello cooldown:1h")
	greeted := func() bool {
		tn.Position(2, 5, 5)
		tn.Position(2, 4, 5)
		return strings.Contains(strings.Join(tn.Replies(2), "\n"), "Hello")
	}
	aYearAhead(tn, func() {
		if !greeted() {
			t.Fatal("the rule did not fire")
		}
	})
	tn.Wait(time.Hour)
	if !greeted() {
		t.Error("the cooldown goes by the wrong clock")
	}
	tn.JumpClock(-time.Minute)
	if greeted() {
		t.Error("a small correction ended the cooldown")
	}
}
