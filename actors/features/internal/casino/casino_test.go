package casino_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/features/internal/casino"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/testkit/crashtest"
)

const purse = 1000

// open lets in the admin 1 and the member 2, each with a full purse.
func open(tn *actortest.Town) {
	tn.Enter(1)
	tn.Enter(2)
	tn.Command(1, "feature enable casino")
	tn.Command(1, "credits grant @1 1000")
	tn.Command(1, "credits grant @2 1000")
}

func newTable(t *testing.T) *actortest.Town {
	tn := actortest.New(t, actortest.Options{})
	open(tn)
	return tn
}

func last[D events.Data](tn *actortest.Town) (d D) {
	if all := actortest.Recorded[D](tn); len(all) > 0 {
		d = all[len(all)-1]
	}
	return d
}

func balance(tn *actortest.Town, n bc.MemberNumber) events.Balance {
	var ledger events.Ledger
	for _, moved := range actortest.Recorded[events.CreditsMoved](tn) {
		ledger.Post(moved.Entries)
	}
	return ledger.Members[n]
}

// deal plays rounds, for 10 each, until one is open in which every player has a
// move, and the first a pair if that is asked for.
func deal(t testing.TB, tn *actortest.Town, pair bool, players ...bc.MemberNumber) casino.Dealt {
	t.Helper()
	value := strings.NewReplacer("J", "10", "Q", "10", "K", "10", "♠", "", "♥", "", "♦", "", "♣", "")
	for range 100 {
		for _, line := range []string{"blackjack 10", "deal"} {
			for _, n := range players {
				tn.Command(n, line)
			}
		}
		dealt := last[casino.Dealt](tn)
		good := last[casino.Showdown](tn).Round != dealt.Round
		for i, h := range dealt.Hands {
			cards := strings.Fields(value.Replace(h.Cards))
			natural := slices.Contains(cards, "A") && slices.Contains(cards, "10")
			good = good && !natural && (i > 0 || !pair || cards[0] == cards[1] && cards[0] != "A")
		}
		if good {
			return dealt
		}
		tn.Wait(45 * time.Second)
	}
	t.Fatal("no such deal came")
	return casino.Dealt{}
}

// audit holds the log to what every ending promises: each round has one last
// event, a result shares its commit with its payments and its correlation with
// its round, and the balances are what the results alone say.
func audit(t *testing.T, tn *actortest.Town) {
	t.Helper()
	ends, want := map[int]int{}, map[bc.MemberNumber]int64{}
	for _, e := range actortest.Recorded[casino.Spun](tn) {
		ends[e.Round]++
		for _, b := range e.Bets {
			want[b.Member] += b.Payout - b.Stake
		}
	}
	for _, e := range actortest.Recorded[casino.Showdown](tn) {
		ends[e.Round]++
		for _, h := range e.Hands {
			want[h.Member] += h.Payout - h.Stake
		}
	}
	for _, e := range actortest.Recorded[casino.Voided](tn) {
		ends[e.Round]++
		for _, h := range e.Settled {
			want[h.Member] += h.Payout - h.Stake
		}
	}
	commands := map[int]string{}
	for _, e := range actortest.Recorded[casino.Opened](tn) {
		commands[e.Round] = e.Command
		if ends[e.Round] != 1 {
			t.Errorf("round %d ended %d times", e.Round, ends[e.Round])
		}
	}
	for _, moved := range actortest.Recorded[events.CreditsMoved](tn) {
		switch moved.Kind {
		case events.Grant:
			want[moved.Member] += moved.Amount
		case events.Forfeit:
			want[moved.Member] -= moved.Amount
		}
	}
	for n, credits := range want {
		if got := balance(tn, n); got != (events.Balance{Available: credits}) {
			t.Errorf("%s has %+v, and by the results %d", n, got, credits)
		}
	}
	unexplained := map[uint64]bool{}
	for _, e := range tn.Events() {
		var data struct {
			Kind  events.MoveKind
			Round int
		}
		_ = json.Unmarshal(e.Data, &data) // others' events may differ
		if e.Type == "wallet.moved" && data.Kind == events.Settle {
			unexplained[e.Commit] = true
		} else if e.Type == "casino.spun" || e.Type == "casino.showdown" {
			if !unexplained[e.Commit] {
				t.Errorf("round %d was not paid in the commit of its result", data.Round)
			}
			delete(unexplained, e.Commit)
		} else if e.Type == "casino.hand_settled" {
			delete(unexplained, e.Commit)
		}
		if data.Round > 0 && e.Correlation != commands[data.Round] {
			t.Errorf("%s is outside the story of round %d", e.Type, data.Round)
		}
	}
	if len(unexplained) > 0 {
		t.Errorf("the commits %v pay without a result", unexplained)
	}
}

func TestOffUntilEnabled(t *testing.T) {
	tn := actortest.New(t, actortest.Options{})
	tn.Enter(1)
	tn.Expect(1, "roulette red 5", "is off in this room")
	tn.Expect(1, "feature enable casino", "is on")
	tn.Expect(1, "help casino 2", "pays 35 to 1")
	tn.Expect(1, "roulette red 5", "Not enough credits: 0")
	tn.Expect(1, "casino", "!roulette red 1 starts a round")
}

func TestBetsAsPeopleTypeThem(t *testing.T) {
	tn := newTable(t)
	tn.Expect(1, "casino set betting:1m", "Set")
	for _, tc := range [][2]string{
		{"ROULETTE  Red 5", "5 on red"}, {"roulette 17 5", "5 on 17"}, {"roulette 5 on 17", "5 on 17"},
		{"roulette 5 black", "5 on black"}, {"bet 1–18 5 credits", "5 on 1-18"}, {"roulette bet 2nd dozen 5", "5 on 13-24"},
		{"roulette 19 - 36 5", "5 on 19-36"}, {"roulette “zero” 5", "5 on 0"}, {"bet 5", "5 on the next hand"},
	} {
		tn.Expect(2, tc[0], "you bet "+tc[1])
	}
	for _, tc := range [][2]string{
		{"roulette 37 5", "not a bet"}, {"roulette 00 5", "not a bet"}, {"roulette 1 2 5", "not a bet"}, {"roulette 5 on", "not a bet"},
		{"roulette red", "a bet and a stake"}, {"roulette red -5", "whole number"}, {"roulette 17 0", "whole number"},
		{"blackjack 1.5", "whole number"}, {"roulette 7 99999999999999999999", "more credits"}, {"roulette 7 9007199254740991", "from 1 to 500"},
		{"roulette odd 470", "you have bet 40"}, {"blackjack 5", "cancel first"}, {"hit me", "The cards come"},
	} {
		tn.Expect(2, tc[0], tc[1])
	}
	tn.Expect(2, "casino", "You have 5 on red, 5 on 17,")
	tn.Expect(2, "casino cancel", "40 credits back from roulette", "5 credits back from blackjack")
	tn.Wait(time.Minute)
	audit(t, tn)
	if balance(tn, 2).Available != purse {
		t.Error("cancelling kept a stake")
	}
}

func TestLimits(t *testing.T) {
	tn := newTable(t)
	tn.Expect(2, "casino set max:5", "Only a room admin")
	tn.Expect(1, "casino set min:600", "Nothing changed")
	tn.Expect(1, "casino set turn:1s", "at least 5s")
	tn.Expect(1, "casino set roulette turn:10", "no turns")
	tn.Expect(1, "casino set max:2,000,000,000", "No table takes")
	tn.Expect(2, "roulette red 1", "you bet")
	tn.Expect(1, "casino set Min 5 MAX: 1,000 betting:1m turn=20", "keeps its limits")
	tn.Expect(2, "roulette red 1", "you bet")
	tn.Crash()
	tn.Start()
	tn.Expect(2, "roulette red 1", "from 5 to 1000")
	tn.Expect(2, "blackjack", "60 s to bet, 20 s a move")

	tn.Pause(true)
	for _, line := range []string{"roulette red 1000", "blackjack 1000", "credits give @1 1000"} {
		tn.Command(2, line)
	}
	tn.Pause(false)
	if got := balance(tn, 2); got != (events.Balance{Reserved: purse}) {
		t.Errorf("three all-ins at once left %+v", got)
	}
}

func TestAFullRouletteTableIsOneCommitAndOneMessage(t *testing.T) {
	tn := newTable(t)
	tn.Expect(1, "casino set betting:5m", "Set")
	for n := bc.MemberNumber(2); n < 22; n++ {
		if n > 2 {
			tn.Enter(n)
		}
		tn.Command(n, "credits daily")
		for pocket := range 10 {
			tn.Command(n, fmt.Sprintf("roulette %d 1", int(n)+pocket))
		}
		if n > 2 {
			tn.Leave(n)
		}
	}
	tn.Expect(2, "roulette red 1", "10 bets")
	tn.Expect(1, "roulette red 1", "full")
	tn.Expect(2, "spin", "when the others are ready")
	tn.Wait(5 * time.Minute)
	audit(t, tn)
	if len(last[casino.Spun](tn).Bets) != 200 {
		t.Error("those who left were not settled")
	}
	told := slices.DeleteFunc(tn.Sent(), func(s actortest.Sent) bool { return !strings.Contains(string(s.Payload), "is lost") })
	if len(told) < 1 || len(told) > 4 { // a long message comes in parts
		t.Errorf("the result took %d packets", len(told))
	}
}

func TestNoWayOutOfADealtHand(t *testing.T) {
	for name, tc := range map[string]struct {
		end    func(*actortest.Town)
		forced casino.Reason
	}{
		"silence": {func(tn *actortest.Town) { tn.Wait(45 * time.Second) }, "timed_out"},
		"leaving": {func(tn *actortest.Town) { tn.Leave(2); tn.Wait(45 * time.Second) }, "timed_out"},
		"cancel":  {func(tn *actortest.Town) { tn.Expect(2, "casino cancel", "stake stays"); tn.Wait(45 * time.Second) }, "timed_out"},
		"disable": {func(tn *actortest.Town) { tn.Command(1, "feature disable casino") }, "disabled"},
		"stop":    {func(tn *actortest.Town) { tn.Stop() }, "stopped"},
	} {
		t.Run(name, func(t *testing.T) {
			tn := newTable(t)
			dealt := deal(t, tn, false, 1, 2)
			tn.Expect(1, "stand", "still playing")
			tn.Expect(1, "hit", "no hand left")
			tn.Expect(1, "blackjack 5", "are out")
			tn.Expect(2, "roulette red 7", "you bet")
			tc.end(tn)
			audit(t, tn)
			end, move := last[casino.Showdown](tn), last[casino.Played](tn)
			if end.Round != dealt.Round || move.Forced != tc.forced || end.Hands[1].Points < 12 || end.Hands[1].Points > 21 {
				t.Errorf("%s %s", move.Describe(), end.Describe())
			}
			if void := last[casino.Voided](tn); tc.forced != "timed_out" && void.Reason != tc.forced {
				t.Errorf("the roulette bet was not refunded: %+v", void)
			}
			if !slices.ContainsFunc(tn.Sent(), func(s actortest.Sent) bool { return strings.Contains(string(s.Payload), "I finished the open hands") }) {
				t.Error("the room was not told")
			}
		})
	}
}

func TestAHandWaitsOutADroppedLinkAndAShortAbsence(t *testing.T) {
	tn := newTable(t)
	deal(t, tn, false, 2)
	tn.Leave(2)
	tn.Enter(2)
	tn.Wait(time.Second)
	tn.Drop()
	tn.Wait(50 * time.Second)
	tn.Hears(2, "could not hear you")
	tn.Expect(2, "Stand", "the dealer has")
	audit(t, tn)
}

func TestAMoveStartsOverAfterALogOutageThatHasEnded(t *testing.T) {
	tn := newTable(t)
	deal(t, tn, false, 2)
	tn.LogDown(true)
	tn.Command(1, "casino")
	tn.Wait(25 * time.Second)
	tn.LogDown(false)
	tn.Wait(25 * time.Second)
	tn.Hears(2, "could not hear you")
	tn.Expect(2, "stand", "the dealer has")
	audit(t, tn)
}

func TestBetsWithWordsAroundThem(t *testing.T) {
	tn := newTable(t)
	for _, tc := range [][2]string{
		{"bet on red 5", "5 on red"}, {"roulette 17 for 6", "6 on 17"}, {"bet roulette odd 7", "7 on odd"},
		{"bet blackjack 8", "8 on the next hand"}, {"bet 9 on Blackjack", "9 on the next hand"}, {"blackjack for 10", "10 on the next hand"},
	} {
		tn.Expect(2, tc[0], "you bet "+tc[1])
		tn.Expect(2, "casino cancel", "back")
	}
	tn.Expect(2, "bet 5 on roulette", "not a bet")
	tn.Expect(2, "bet roulette 5", "a bet and a stake")
}

func TestDoubleAndSplitNeedTheirStake(t *testing.T) {
	tn := newTable(t)
	deal(t, tn, true, 2)
	moves := len(actortest.Recorded[casino.Played](tn))
	tn.Command(1, "credits forfeit @2")
	tn.Command(1, "credits grant @2 9")
	tn.Expect(2, "double down", "Not enough credits: 9")
	tn.Expect(2, "split", "Not enough credits: 9")
	if len(actortest.Recorded[casino.Played](tn)) != moves {
		t.Error("a refused move drew a card")
	}
	tn.Command(1, "credits grant @2 11")
	tn.Expect(2, "split", "Hand 2")
	tn.Expect(2, "double", "dealer")
	tn.Wait(time.Minute)
	audit(t, tn)
	if end := last[casino.Showdown](tn); len(end.Hands) != 2 || end.Hands[0].Stake+end.Hands[1].Stake != 30 {
		t.Error(end.Describe())
	}
}

func TestAnInterruptedRoundShowsItsHoleCardOnlyThen(t *testing.T) {
	for name, interrupt := range map[string]func(*actortest.Town){
		"crash": func(tn *actortest.Town) { tn.Crash(); tn.Start() },
		"panic": func(tn *actortest.Town) { tn.Panic("feature/plaza/casino"); tn.Command(2, "casino") },
	} {
		t.Run(name, func(t *testing.T) {
			tn := newTable(t)
			dealt := deal(t, tn, false, 2)
			for _, e := range tn.Events() {
				data := string(e.Data)
				if strings.Contains(data, fmt.Sprintf(`"round":%d,`, dealt.Round)) && strings.ContainsAny(data, "♠♥♦♣") {
					if len(strings.FieldsFunc(data, func(r rune) bool { return strings.ContainsRune("♠♥♦♣", r) })) != 4 {
						t.Errorf("more than three cards are in the log: %s", data)
					}
				}
			}
			interrupt(tn)
			tn.Hears(2, "void, as the bot restarted")
			audit(t, tn)
			if void := last[casino.Voided](tn); void.Round != dealt.Round || !strings.ContainsAny(void.Drawn, "♠♥♦♣") {
				t.Errorf("got %+v", void)
			}
			if next := deal(t, tn, false, 2); len(next.Hole.Box) != len(dealt.Hole.Box) || next.Round <= dealt.Round {
				t.Errorf("after %+v came %+v", dealt, next)
			}
		})
	}
}

func TestWinningsBeyondWhatATownHoldsVoidTheRound(t *testing.T) {
	tn := newTable(t)
	tn.Expect(1, fmt.Sprintf("credits grant @2 %d", int64(events.MaxCredits-2*purse)), "Granted")
	// Each stake is more than all that the house has won before it.
	tn.Expect(1, "casino set max:1,000,000,000", "Set")
	for stake := 1; stake < 1e9 && last[casino.Voided](tn).Round == 0; stake *= 2 {
		tn.Expect(2, fmt.Sprintf("roulette red %d", stake), "you bet")
		tn.Command(2, "spin")
	}
	audit(t, tn)
	if void := last[casino.Voided](tn); void.Reason != "unpayable" || !strings.HasSuffix(void.Drawn, " red") {
		t.Errorf("got %+v", void)
	}
}

func TestACrashAtEveryPointOfRoulette(t *testing.T) {
	crashtest.Run(t, crashtest.Scenario{
		Setup: open,
		Play: func(tn *actortest.Town) {
			tn.Command(1, "roulette 17 3")
			tn.Command(2, "roulette red 10")
			tn.Wait(30 * time.Second)
		},
		Check: func(t *testing.T, tn *actortest.Town, crashed bool) {
			audit(t, tn)
			if !crashed && len(last[casino.Spun](tn).Bets) != 2 {
				t.Error("the wheel never spun")
			}
		},
	})
}

func TestACrashAtEveryPointOfBlackjack(t *testing.T) {
	play := func(tn *actortest.Town) {
		tn.Command(2, "blackjack 10")
		tn.Wait(15 * time.Second)
		tn.Command(2, "split")
		tn.Command(2, "double")
		tn.Wait(45 * time.Second)
	}
	full := func(tn *actortest.Town) bool {
		hands := last[casino.Showdown](tn).Hands
		return len(hands) == 2 && hands[0].Stake == 20
	}
	// The cards follow from the seed, so look for one that has the split and the double.
	for seed := range uint64(200) {
		opts := actortest.Options{Seed: seed}
		tn := actortest.New(t, opts)
		open(tn)
		play(tn)
		if full(tn) {
			crashtest.Run(t, crashtest.Scenario{Options: opts, Setup: open, Play: play, Check: func(t *testing.T, tn *actortest.Town, crashed bool) {
				audit(t, tn)
				if !crashed && !full(tn) {
					t.Errorf("the round was another: %s", last[casino.Showdown](tn).Describe())
				}
			}})
			return
		}
	}
	t.Fatal("no seed deals a pair")
}
