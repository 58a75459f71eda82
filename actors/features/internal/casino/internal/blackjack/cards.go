package blackjack

import "strings"

// A Card is one of 52: thirteen times its suit, plus its rank from the ace up.
type Card uint8

// A Shoe is a source of numbers that are uniform in [0, n). It is endless: each
// card is drawn from a full deck, so no card says anything about the next, and
// the hole card is the only secret of a round.
type Shoe func(n int) int

func (s Shoe) draw() Card { return Card(s(52)) }

// Value returns the card's points, with 1 for an ace.
func (c Card) Value() int { return min(int(c%13)+1, 10) }

var (
	ranks = [...]string{"A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"}
	suits = [...]string{"♠", "♥", "♦", "♣"}
)

func (c Card) String() string { return ranks[c%13] + suits[c/13] }

// Cards are in the order in which they were drawn.
type Cards []Card

// Total returns the best total, and whether it counts an ace as 11.
func (cs Cards) Total() (total int, soft bool) {
	ace := false
	for _, c := range cs {
		total += c.Value()
		ace = ace || c.Value() == 1
	}
	if ace && total <= 11 {
		return total + 10, true
	}
	return total, false
}

// Points returns the best total.
func (cs Cards) Points() int {
	total, _ := cs.Total()
	return total
}

func (cs Cards) String() string {
	names := make([]string, len(cs))
	for i, c := range cs {
		names[i] = c.String()
	}
	return strings.Join(names, " ")
}

func (cs Cards) twoCard21() bool { return len(cs) == 2 && cs.Points() == 21 }
