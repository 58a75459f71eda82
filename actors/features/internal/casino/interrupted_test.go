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
		play func(table) bool
		gain int64
	}{
		"bust": {func(tb table) bool {
			for range 8 {
				tb.Command(2, "hit")
			}
			return strings.Contains(strings.Join(tb.Replies(2), ""), "bust with")
		}, -10},
		"blackjack": {func(tb table) bool {
			return timesSaid(tb.Town, "#2: "+last[casino.Dealt](tb.Town).Hands[1].Cards+", blackjack.") > 0
		}, 15},
	}
	for name, interrupt := range map[string]func(table){
		"crash":   func(tb table) { tb.Crash(); tb.Start() },
		"panic":   func(tb table) { tb.Panic("feature/plaza/casino"); tb.Command(1, "casino") },
		"stop":    func(tb table) { tb.Stop(); tb.Start() },
		"disable": func(tb table) { tb.Command(1, "feature disable casino") },
	} {
		for result, hand := range hands {
			t.Run(result+" then "+name, func(t *testing.T) {
				tb := newTable(t)
				for range 200 {
					before := [2]int64{total(tb.Town, 1), total(tb.Town, 2)}
					tb.Replies(2)
					for _, line := range []string{"blackjack 10", "deal"} {
						tb.Command(1, line)
						tb.Command(2, line)
					}
					if !hand.play(tb) || last[casino.Showdown](tb.Town).Round == last[casino.Dealt](tb.Town).Round {
						tb.Wait(45 * time.Second)
						continue
					}
					interrupt(tb)
					if got := balance(tb.Town, 2); got != (events.Balance{Available: before[1] + hand.gain}) {
						t.Errorf("the decided hand took its player from %d to %+v", before[1], got)
					}
					if name == "crash" || name == "panic" {
						if got := balance(tb.Town, 1); got != (events.Balance{Available: before[0]}) || timesSaid(tb.Town, "Every other stake is refunded") != 1 {
							t.Errorf("the open hand took its player from %d to %+v: %s", before[0], got, last[casino.Voided](tb.Town).Describe())
						}
					}
					audit(t, tb.Town)
					return
				}
				t.Fatal("no such hand came")
			})
		}
	}
}

func TestASpinIsPaidThroughAPanicOfTheWallet(t *testing.T) {
	tb := newTable(t)
	tb.ask(2, "roulette red 5", "you bet")
	tb.Panic("wallet")
	tb.ask(2, "spin", "the ball lands")
	audit(t, tb.Town)
}

func TestAMoveStartsOverAfterASleep(t *testing.T) {
	tb := newTable(t)
	deal(t, tb.Town, false, 2)
	tb.Sleep(time.Hour)
	tb.heard(2, "could not hear you")
	tb.ask(2, "stand", "the dealer has")
	audit(t, tb.Town)
}

func TestPlayersHearOfASpinThatTheyMissed(t *testing.T) {
	const result = "the ball lands"
	for name, miss := range map[string]func(table){
		// After a sleep the timer fires first, and the result goes into a socket that is dead.
		"sleep": func(tb table) {
			tb.Until(time.Minute, func() bool { return timesSaid(tb.Town, result) > 0 })
			tb.Drop()
		},
		"no link": func(tb table) {
			tb.Wait(29 * time.Second)
			tb.Drop()
		},
		"no log": func(tb table) {
			tb.LogDown(true)
			tb.Wait(2 * time.Minute)
			tb.LogDown(false)
		},
		"crash": func(tb table) {
			tb.Wait(29 * time.Second)
			tb.CrashAfter(1)
			tb.Wait(time.Second)
			tb.Start()
		},
		"away": func(tb table) {
			tb.Leave(1)
			tb.Leave(2)
			tb.Wait(time.Hour)
			tb.Enter(2)
		},
	} {
		for _, players := range [][]bc.MemberNumber{{2}, {1, 2}} {
			t.Run(fmt.Sprint(name, players), func(t *testing.T) {
				tb := newTable(t)
				for _, n := range players {
					tb.ask(n, "roulette red 5", "you bet")
				}
				miss(tb)
				tb.Wait(time.Minute)
				tb.Stop()
				tb.Start()
				tb.Wait(time.Minute)
				want := 1
				if name == "sleep" {
					want = 2
				}
				if audit(t, tb.Town); timesSaid(tb.Town, result) != want {
					t.Errorf("the result was sent %d times, want %d", timesSaid(tb.Town, result), want)
				}
			})
		}
	}
}
