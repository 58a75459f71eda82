package locations_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
)

// newWatchedHall has rules that tell the admin, member 1, who enters, leaves, stays and departs.
func newWatchedHall(t *testing.T, seed uint64) *actortest.Town {
	t.Helper()
	tn := newTown(t, actortest.Options{Seed: seed})
	for _, line := range []string{
		`enter on:"enter hall" do:"tell @1 enter"`, `leave on:"leave hall" do:"tell @1 leave"`,
		`stay on:"stay hall 1m" do:"tell @1 stay"`, `depart on:depart do:"tell @1 depart"`,
	} {
		tn.Expect(1, "rule add "+line, "Added")
	}
	return tn
}

// firedAfter waits, and checks all that the rules have told since the last check.
func firedAfter(t *testing.T, tn *actortest.Town, wait time.Duration, want ...string) {
	t.Helper()
	tn.Wait(wait)
	if got := tn.Replies(1); !slices.Equal(got, want) {
		t.Errorf("the rules told %q, want %q", got, want)
	}
}

func TestAStayFiresOnceAndOnlyIfUnbroken(t *testing.T) {
	tn := newWatchedHall(t, 0)
	tn.Position(2, 5, 5)
	firedAfter(t, tn, 59*time.Second, "enter")
	tn.Position(2, 4, 5)
	firedAfter(t, tn, 2*time.Minute, "leave")
	tn.Position(2, 5, 5)
	firedAfter(t, tn, 30*time.Second, "enter")
	tn.Position(2, 6, 5)
	firedAfter(t, tn, 31*time.Second, "stay")
	firedAfter(t, tn, 2*time.Minute)
	tn.Leave(2)
	firedAfter(t, tn, time.Second, "leave", "depart")
}

func TestASpawnTileStartsAStayButIsNoEntry(t *testing.T) {
	tn := newWatchedHall(t, 0)
	tn.Join(3, 6, 5)
	firedAfter(t, tn, 61*time.Second, "stay")
	tn.Expect(1, "rule why enter", "first seen there")
}

func TestTheTownsOwnAccountFiresNothing(t *testing.T) {
	tn := newWatchedHall(t, 0)
	for _, x := range []int{4, 5, 4} {
		tn.Position(actortest.Bot, x, 5)
		firedAfter(t, tn, 61*time.Second)
	}
}

// gaps each take the bot away, call meanwhile, and bring it back.
var gaps = map[string]func(tn *actortest.Town, meanwhile func()){
	"crash": func(tn *actortest.Town, meanwhile func()) { tn.Crash(); meanwhile(); tn.Start() },
	"stop":  func(tn *actortest.Town, meanwhile func()) { tn.Stop(); meanwhile(); tn.Start() },
	"link":  func(tn *actortest.Town, meanwhile func()) { tn.Drop(); meanwhile() },
}

func TestAGapFiresWhatDiffersOnce(t *testing.T) {
	for name, gap := range gaps {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(3) {
				tn := newWatchedHall(t, seed)
				tn.Position(2, 5, 5)
				firedAfter(t, tn, 30*time.Second, "enter")
				gap(tn, func() {})
				firedAfter(t, tn, 20*time.Second)
				firedAfter(t, tn, 11*time.Second, "stay") // a minute after the entry
				gap(tn, func() {})
				firedAfter(t, tn, 70*time.Second)

				gap(tn, func() { tn.Position(2, 4, 5) })
				firedAfter(t, tn, 10*time.Second, "leave")
				tn.Position(2, 5, 5)
				firedAfter(t, tn, time.Second, "enter")
				gap(tn, func() { tn.Leave(2) })
				firedAfter(t, tn, 70*time.Second, "leave", "depart")
				gap(tn, func() {})
				firedAfter(t, tn, 10*time.Second)
			}
		})
	}
}

func TestRulesThatStartLaterLearnOfAStay(t *testing.T) {
	for name, restart := range map[string]func(*actortest.Town){
		"enabled": func(tn *actortest.Town) {
			tn.Command(1, "feature disable rules")
			tn.Command(1, "feature enable rules")
		},
		"after a panic": func(tn *actortest.Town) {
			tn.Panic("feature/plaza/rules")
			tn.Say(1, bc.Chat, "This takes the panic.")
		},
	} {
		t.Run(name, func(t *testing.T) {
			tn := newWatchedHall(t, 0)
			tn.Position(2, 5, 5)
			tn.Wait(30 * time.Second)
			restart(tn)
			tn.Replies(1)
			firedAfter(t, tn, 28*time.Second)
			firedAfter(t, tn, 3*time.Second, "stay")
		})
	}
}

func TestAVisitEndsWhenItCanNoLongerBeWatched(t *testing.T) {
	for _, line := range []string{"feature disable locations", "location disable hall"} {
		tn := newWatchedHall(t, 0)
		tn.Position(2, 5, 5)
		firedAfter(t, tn, time.Second, "enter")
		tn.Expect(1, line, "leave")
		firedAfter(t, tn, 70*time.Second)
	}
}

func TestWalkingOutWhileTheLogIsDownIsNoStay(t *testing.T) {
	tn := newWatchedHall(t, 0)
	tn.Position(2, 5, 5)
	firedAfter(t, tn, time.Second, "enter")
	tn.LogDown(true)
	tn.Position(1, 1, 0)
	tn.Wait(20 * time.Second)
	tn.Position(2, 4, 5)
	tn.Wait(time.Minute)
	tn.LogDown(false)
	tn.Wait(30 * time.Second)
	tn.Position(1, 0, 0)
	tn.Wait(time.Second)
	if got := tn.Hears(1, "can't write my log"); !strings.HasSuffix(got, "\nleave") || strings.Contains(got, "\nstay") {
		t.Errorf("the admin heard %q", got)
	}
}
