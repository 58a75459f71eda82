package casino_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/features/internal/casino"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// timesSaid counts the bot's messages that hold text.
func timesSaid(tn *actortest.Town, text string) int {
	return len(slices.DeleteFunc(tn.Sent(), func(s actortest.Sent) bool { return !strings.Contains(string(s.Payload), text) }))
}

func total(tn *actortest.Town, n bc.MemberNumber) int64 {
	return balance(tn, n).Available + balance(tn, n).Reserved
}

func TestADecidedHandStandsThroughAnInterruption(t *testing.T) {
	// Each deals a round for 10 a hand, and reports whether the bot has told member 2
	// of that result while member 1 is still to play.
	hands := map[string]struct {
		play func(*actortest.Town) bool
		gain int64
	}{
		"bust": {func(tn *actortest.Town) bool {
			for range 8 {
				tn.Command(2, "hit")
			}
			return strings.Contains(strings.Join(tn.Replies(2), ""), "bust with")
		}, -10},
		"blackjack": {func(tn *actortest.Town) bool {
			return timesSaid(tn, "#2: "+last[casino.Dealt](tn).Hands[1].Cards+", blackjack.") > 0
		}, 15},
	}
	for name, interrupt := range map[string]func(*actortest.Town){
		"crash":   func(tn *actortest.Town) { tn.Crash(); tn.Start() },
		"panic":   func(tn *actortest.Town) { tn.Panic("feature/plaza/casino"); tn.Command(1, "casino") },
		"stop":    func(tn *actortest.Town) { tn.Stop(); tn.Start() },
		"disable": func(tn *actortest.Town) { tn.Command(1, "feature disable casino") },
	} {
		for result, hand := range hands {
			t.Run(result+" then "+name, func(t *testing.T) {
				tn := newTable(t)
				for range 200 {
					before := [2]int64{total(tn, 1), total(tn, 2)}
					tn.Replies(2)
					for _, line := range []string{"blackjack 10", "deal"} {
						tn.Command(1, line)
						tn.Command(2, line)
					}
					if !hand.play(tn) || last[casino.Showdown](tn).Round == last[casino.Dealt](tn).Round {
						tn.Wait(45 * time.Second)
						continue
					}
					interrupt(tn)
					if got := balance(tn, 2); got != (events.Balance{Available: before[1] + hand.gain}) {
						t.Errorf("the decided hand took its player from %d to %+v", before[1], got)
					}
					if name == "crash" || name == "panic" {
						if got := balance(tn, 1); got != (events.Balance{Available: before[0]}) || timesSaid(tn, "Every other stake is refunded") != 1 {
							t.Errorf("the open hand took its player from %d to %+v: %s", before[0], got, last[casino.Voided](tn).Describe())
						}
					}
					audit(t, tn)
					return
				}
				t.Fatal("no such hand came")
			})
		}
	}
}

func TestASpinIsPaidThroughAPanicOfTheWallet(t *testing.T) {
	tn := newTable(t)
	tn.Expect(2, "roulette red 5", "you bet")
	tn.Panic("wallet")
	tn.Expect(2, "spin", "the ball lands")
	audit(t, tn)
}

func TestAMoveStartsOverAfterASleep(t *testing.T) {
	tn := newTable(t)
	deal(t, tn, false, 2)
	tn.Sleep(time.Hour)
	tn.Hears(2, "could not hear you")
	tn.Expect(2, "stand", "the dealer has")
	audit(t, tn)
}

func TestPlayersHearOfASpinThatTheyMissed(t *testing.T) {
	const result = "the ball lands"
	var due time.Time
	for name, miss := range map[string]func(*actortest.Town){
		// After a sleep the timer fires first, and the result goes into a socket that is dead.
		"sleep": func(tn *actortest.Town) {
			tn.Until(time.Minute, func() bool { return timesSaid(tn, result) > 0 })
			tn.Drop()
		},
		"no link": func(tn *actortest.Town) {
			tn.Wait(due.Sub(tn.Now()) - time.Second)
			tn.Drop()
		},
		"no log": func(tn *actortest.Town) {
			tn.LogDown(true)
			tn.Wait(2 * time.Minute)
			tn.LogDown(false)
		},
		"crash": func(tn *actortest.Town) {
			tn.Wait(due.Sub(tn.Now()) - time.Second)
			tn.CrashAfter(1)
			tn.Wait(time.Second)
			tn.Start()
		},
		"away": func(tn *actortest.Town) {
			tn.Leave(1)
			tn.Leave(2)
			tn.Wait(time.Hour)
			tn.Enter(2)
		},
	} {
		for _, players := range [][]bc.MemberNumber{{2}, {1, 2}} {
			t.Run(fmt.Sprint(name, players), func(t *testing.T) {
				tn := newTable(t)
				tn.Wait(time.Minute)
				due = tn.Now().Add(30 * time.Second)
				for _, n := range players {
					tn.Expect(n, "roulette red 5", "you bet")
				}
				miss(tn)
				tn.Wait(time.Minute)
				tn.Stop()
				tn.Start()
				tn.Wait(time.Minute)
				want := 1
				if name == "sleep" {
					want = 2
				}
				audit(t, tn)
				if timesSaid(tn, result) != want {
					t.Errorf("the result was sent %d times, want %d", timesSaid(tn, result), want)
				}
			})
		}
	}
}

func TestAnOwedResultHasNamesAndTheLogHasNone(t *testing.T) {
	tn := newTable(t)
	tn.Expect(2, "roulette red 5", "you bet")
	tn.Leave(2)
	tn.Wait(time.Minute)
	tn.Crash()
	tn.Start()
	alice := map[string]any{"MemberNumber": 2, "Name": "Alice"}
	tn.Sync("ChatRoomSyncMemberJoin", map[string]any{"SourceMemberNumber": 2, "Character": alice})
	tn.Wait(time.Second)
	tn.Hears(2, "In case you missed it", "Alice #2: 5 on red")
	tn.Expect(2, "roulette odd 6", "you bet")
	tn.Expect(2, "spin", "Alice #2: 6 on odd")
	for _, e := range tn.Events() {
		if strings.Contains(string(e.Data), "Alice") {
			t.Errorf("%s has the name: %s", e.Type, e.Data)
		}
	}
}
