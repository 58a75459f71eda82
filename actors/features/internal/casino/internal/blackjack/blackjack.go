// Package blackjack is the rules of one round of blackjack. It has no clock, and
// no randomness of its own.
//
// The dealer checks for blackjack before anyone plays, and stands on every 17.
// Any two cards may be doubled, after a split too. Cards of equal value may be
// split, to four hands; split aces get one card each. There is no insurance and
// no surrender.
package blackjack

import (
	"slices"

	"github.com/veratown-bot/veratown/internal/phrase"
)

// MaxHands is how many hands splitting can give one seat.
const MaxHands = 4

// A Move is a player's decision on a hand.
type Move string

// The moves.
const (
	Hit    Move = "hit"
	Stand  Move = "stand"
	Double Move = "double"
	Split  Move = "split"
)

// Raises reports whether m takes another stake.
func (m Move) Raises() bool { return m == Double || m == Split }

// The reasons against a move. They read as the end of a sentence to the player.
var (
	ErrDone    = phrase.Errorf("you have no hand left to play")
	ErrDrawn   = phrase.Errorf("that is only for a hand of two cards")
	ErrNoPair  = phrase.Errorf("the two cards must have the same value")
	ErrTooMany = phrase.Errorf("four hands are the most")
)

// A Hand is one set of cards that is played against the dealer's.
type Hand struct {
	Cards   Cards
	Doubled bool
	split   bool
	stood   bool
}

// Natural reports whether h is a blackjack. 21 after a split is not one.
func (h Hand) Natural() bool { return !h.split && h.Cards.twoCard21() }

// Stakes returns how many of its seat's stakes ride on h.
func (h Hand) Stakes() int {
	if h.Doubled {
		return 2
	}
	return 1
}

// A Seat is one player's hands. Seats share nothing but the dealer, so they may
// play in any order.
type Seat struct{ Hands []Hand }

// Turn returns the index of the hand to play, or -1 if none is left.
func (s *Seat) Turn() int {
	return slices.IndexFunc(s.Hands, func(h Hand) bool { return !h.stood && h.Cards.Points() < 21 })
}

// Check returns the reason against m, if there is one.
func (s *Seat) Check(m Move) error {
	i := s.Turn()
	if i < 0 {
		return ErrDone
	}
	switch cards := s.Hands[i].Cards; {
	case m.Raises() && len(cards) != 2:
		return ErrDrawn
	case m == Split && cards[0].Value() != cards[1].Value():
		return ErrNoPair
	case m == Split && len(s.Hands) == MaxHands:
		return ErrTooMany
	}
	return nil
}

// Play makes a move that [Seat.Check] allows, and returns the cards that it drew.
func (s *Seat) Play(m Move, shoe Shoe) Cards {
	i := s.Turn()
	h := &s.Hands[i]
	switch m {
	case Hit, Double:
		h.Cards = append(h.Cards, shoe.draw())
		h.Doubled, h.stood = m == Double, m == Double
		return h.Cards[len(h.Cards)-1:]
	case Split:
		pair, drawn := h.Cards, Cards{shoe.draw(), shoe.draw()}
		aces := pair[0].Value() == 1
		s.Hands = slices.Replace(s.Hands, i, i+1,
			Hand{Cards: Cards{pair[0], drawn[0]}, split: true, stood: aces},
			Hand{Cards: Cards{pair[1], drawn[1]}, split: true, stood: aces})
		return drawn
	}
	h.stood = true
	return nil
}

// Fallback returns the move for a player who makes none, while a hand is left.
// It hits only where that can't hurt, and never raises the stake.
func (s *Seat) Fallback() Move {
	if s.Hands[s.Turn()].Cards.Points() <= 11 {
		return Hit
	}
	return Stand
}

// A Round is the cards on the table.
type Round struct {
	Seats []Seat
	// Dealer begins with the up card and the hole card.
	Dealer Cards
}

// Deal gives two cards to each seat in turn, and then to the dealer. If the
// dealer has blackjack, the round is over at once.
func Deal(seats int, shoe Shoe) *Round {
	r := &Round{Seats: make([]Seat, seats)}
	for i := range r.Seats {
		r.Seats[i].Hands = []Hand{{Cards: Cards{shoe.draw(), shoe.draw()}}}
	}
	r.Dealer = Cards{shoe.draw(), shoe.draw()}
	for i := range r.Seats {
		r.Seats[i].Hands[0].stood = r.Dealer.twoCard21()
	}
	return r
}

// Over reports whether every hand has been played.
func (r *Round) Over() bool {
	return !slices.ContainsFunc(r.Seats, func(s Seat) bool { return s.Turn() >= 0 })
}

// Finish plays the dealer's hand of a round that is over. The dealer draws only
// if some result depends on it.
func (r *Round) Finish(shoe Shoe) {
	contested := slices.ContainsFunc(r.Seats, func(s Seat) bool {
		return slices.ContainsFunc(s.Hands, func(h Hand) bool { return !h.Natural() && h.Cards.Points() <= 21 })
	})
	for contested && r.Dealer.Points() < 17 {
		r.Dealer = append(r.Dealer, shoe.draw())
	}
}

// An Outcome is how a hand did.
type Outcome string

// The outcomes.
const (
	Blackjack Outcome = "blackjack"
	Win       Outcome = "win"
	Push      Outcome = "push"
	Lose      Outcome = "lose"
	Bust      Outcome = "bust"
)

// Judge returns the outcome of a hand in a finished round, or of a bust or a blackjack in any.
func (r *Round) Judge(h Hand) Outcome {
	own, dealer := h.Cards.Points(), r.Dealer.Points()
	switch {
	case own > 21:
		return Bust
	case h.Natural() && !r.Dealer.twoCard21():
		return Blackjack
	case own > dealer || dealer > 21:
		return Win
	case own == dealer: // only a natural has 21 against a dealer's blackjack
		return Push
	}
	return Lose
}

// Payout returns what comes back on stake, the stake included. Credits are whole,
// so 3:2 on an odd stake is rounded down.
func (o Outcome) Payout(stake int64) int64 {
	switch o {
	case Blackjack:
		return 2*stake + stake/2
	case Win:
		return 2 * stake
	case Push:
		return stake
	}
	return 0
}
