package casino_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/actors/features/internal/casino/internal/blackjack"
	"github.com/veratown-bot/veratown/actors/features/internal/casino/internal/roulette"
	"github.com/veratown-bot/veratown/internal/testkit/testsize"
)

func TestRoulettePaysEveryBetOnEveryPocket(t *testing.T) {
	// One mark for each pocket from 0 to 36: what comes back on a stake of 1.
	want := map[string]string{
		"red":   "0" + "202020202002020202202020202002020202",
		"black": "0" + "020202020220202020020202020220202020",
		"odd":   "0" + strings.Repeat("20", 18),
		"even":  "0" + strings.Repeat("02", 18),
		"1-18":  "0" + strings.Repeat("2", 18) + strings.Repeat("0", 18),
		"19-36": "0" + strings.Repeat("0", 18) + strings.Repeat("2", 18),
		"1-12":  "0" + strings.Repeat("3", 12) + strings.Repeat("0", 24),
		"13-24": "0" + strings.Repeat("0", 12) + strings.Repeat("3", 12) + strings.Repeat("0", 12),
		"25-36": "0" + strings.Repeat("0", 24) + strings.Repeat("3", 12),
	}
	for n := range roulette.Pockets {
		want[strconv.Itoa(n)] = strings.Repeat("0", n) + "x" + strings.Repeat("0", 36-n)
	}
	const stake = 1_000_000_000
	for name, marks := range want {
		bet, ok := roulette.Parse(name)
		if !ok || bet.String() != name {
			t.Fatalf("Parse(%q) = %q, %t", name, bet, ok)
		}
		var sum int64
		for p := range roulette.Pocket(roulette.Pockets) {
			got := bet.Payout(stake, p)
			sum += got
			if got != stake*map[byte]int64{'2': 2, '3': 3, 'x': 36}[marks[p]] {
				t.Errorf("%s pays %d on %s", name, got, p)
			}
		}
		if sum != 36*stake {
			t.Errorf("%s returns %d for 37 stakes, not 36 of them", name, sum)
		}
	}
	if top := roulette.Spin(func(n int) int { return n - 1 }); top != 36 {
		t.Errorf("the wheel ends at %s", top)
	}
}

// stacked returns a shoe that gives these ranks, with T for a ten, and no more.
func stacked(t *testing.T, ranks string) blackjack.Shoe {
	ranks = strings.ReplaceAll(ranks, " ", "")
	t.Cleanup(func() {
		if ranks != "" {
			t.Errorf("%s was never drawn", ranks)
		}
	})
	return func(int) int {
		if ranks == "" {
			t.Fatal("one card too many was drawn")
		}
		card := strings.IndexByte("A23456789TJQK", ranks[0])
		ranks = ranks[1:]
		return card
	}
}

func net(r *blackjack.Round, stake int64) (sum int64) {
	for _, h := range r.Seats[0].Hands {
		sum += int64(h.Stakes()) * (r.Judge(h).Payout(stake) - stake)
	}
	return sum
}

func TestBlackjackHands(t *testing.T) {
	// The cards are the player's, the dealer's, and then the draws. The stake is 5.
	for name, tc := range map[string]struct {
		cards, moves string
		net          int64
	}{
		"3:2 is rounded down":          {"AK 65", "", 7},
		"two blackjacks tie":           {"AK TA", "", 0},
		"the dealer checks first":      {"56 AT", "", -5},
		"the dealer stands on soft 17": {"T8 A6", "stand", 5},
		"the dealer draws to 16":       {"TT T6 5", "stand", -5},
		"the dealer's ace turns hard":  {"T2 A5 TT", "stand", 5},
		"equal totals tie":             {"T9 T9", "stand", 0},
		"a bust loses at once":         {"T6 T6 T", "hit", -5},
		"21 needs no stand":            {"T6 TT 5", "hit", 5},
		"a double gets one card":       {"56 T7 2", "double", -10},
		"a double after a split":       {"88 T7 3T T", "split double stand", 15},
		"split aces get one card":      {"AA T7 A2", "split", -10},
		"21 after a split pays 1:1":    {"KT T7 AA", "split", 10},
	} {
		t.Run(name, func(t *testing.T) {
			shoe := stacked(t, tc.cards)
			r := blackjack.Deal(1, shoe)
			for m := range strings.FieldsSeq(tc.moves) {
				if err := r.Seats[0].Check(blackjack.Move(m)); err != nil {
					t.Fatalf("%s: %v", m, err)
				}
				r.Seats[0].Play(blackjack.Move(m), shoe)
			}
			if !r.Over() {
				t.Fatal("a hand is left to play")
			}
			r.Finish(shoe)
			if net(r, 5) != tc.net {
				t.Errorf("the net is %d, want %d", net(r, 5), tc.net)
			}
		})
	}
}

func TestBlackjackRefusesMoves(t *testing.T) {
	shoe := stacked(t, "22 T7 22 22 22 3 4")
	s := &blackjack.Deal(1, shoe).Seats[0]
	refused := func(m blackjack.Move, want error) {
		t.Helper()
		if err := s.Check(m); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", m, err, want)
		}
	}
	for range 3 {
		refused(blackjack.Split, nil)
		s.Play(blackjack.Split, shoe)
	}
	refused(blackjack.Split, blackjack.ErrTooMany)
	s.Play(blackjack.Hit, shoe)
	refused(blackjack.Double, blackjack.ErrDrawn)
	s.Play(s.Fallback(), shoe)
	for range 4 {
		s.Play(blackjack.Stand, shoe)
	}
	refused(blackjack.Hit, blackjack.ErrDone)
	s = &blackjack.Deal(1, stacked(t, "9T T7")).Seats[0]
	refused(blackjack.Split, blackjack.ErrNoPair)
}

// basic is basic strategy for an endless shoe.
func basic(s *blackjack.Seat, up int) blackjack.Move {
	cards := s.Hands[s.Turn()].Cards
	total, soft := cards.Total()
	against := func(r [2]int) bool { return r[0] <= up && up <= r[1] } // an ace is 1
	if pair := cards[0].Value(); s.Check(blackjack.Split) == nil && against(splits[pair]) && (pair != 9 || up != 7) {
		return blackjack.Split
	}
	switch {
	case len(cards) == 2 && (soft && against(softDoubles[total]) || !soft && against(hardDoubles[total])):
		return blackjack.Double
	case soft && (total > 18 || total == 18 && against([2]int{2, 8})):
		return blackjack.Stand
	case !soft && (total > 16 || total > 12 && against([2]int{2, 6}) || total == 12 && against([2]int{4, 6})):
		return blackjack.Stand
	}
	return blackjack.Hit
}

// The up cards against which to split a pair, or double a total.
var (
	splits      = [11][2]int{1: {1, 10}, 2: {2, 7}, 3: {2, 7}, 4: {5, 6}, 6: {2, 6}, 7: {2, 7}, 8: {1, 10}, 9: {2, 9}}
	hardDoubles = [21][2]int{9: {3, 6}, 10: {2, 9}, 11: {2, 10}}
	softDoubles = [21][2]int{13: {6, 6}, 14: {5, 6}, 15: {5, 6}, 16: {4, 6}, 17: {3, 6}, 18: {3, 6}}
)

// The figure is the Wizard of Odds', from "Expected Returns in Infinite-Deck
// Blackjack", for exactly these rules. The tolerance is three standard errors.
func TestBlackjackHasTheKnownEdge(t *testing.T) {
	const known = 0.511734 / 100
	rounds := testsize.Pick(400_000, 100_000_000)
	shoe := blackjack.Shoe(rand.New(rand.NewPCG(21, 1)).IntN)
	var sum, squares float64
	for range rounds {
		r := blackjack.Deal(1, shoe)
		for s := &r.Seats[0]; !r.Over(); {
			s.Play(basic(s, r.Dealer[0].Value()), shoe)
		}
		r.Finish(shoe)
		x := float64(net(r, 2)) / 2
		sum, squares = sum+x, squares+x*x
	}
	n := float64(rounds)
	edge := -sum / n
	standardError := math.Sqrt((squares/n - edge*edge) / n)
	t.Logf("the edge over %d rounds is %.4f%%, with a standard error of %.4f%%", rounds, 100*edge, 100*standardError)
	if math.Abs(edge-known) > 3*standardError {
		t.Errorf("the known edge is %.4f%%", 100*known)
	}
}

func TestTheShoeHoldsEveryCardOnce(t *testing.T) {
	var names []string
	for i := range 52 {
		names = append(names, blackjack.Deal(1, func(n int) int { return i % n }).Dealer[0].String())
	}
	slices.Sort(names)
	if len(slices.Compact(names)) != 52 {
		t.Errorf("the cards are %v", names)
	}
}
