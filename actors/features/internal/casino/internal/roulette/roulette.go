// Package roulette is the rules of single-zero roulette. It has no state, and no
// randomness of its own.
package roulette

import (
	"slices"
	"strconv"
	"strings"
)

// Pockets is the size of the wheel: 0 to 36.
const Pockets = 37

// A Pocket is where the ball lands.
type Pocket int

// Spin draws a pocket. random must be uniform in [0, n).
func Spin(random func(n int) int) Pocket { return Pocket(random(Pockets)) }

var reds = []Pocket{1, 3, 5, 7, 9, 12, 14, 16, 18, 19, 21, 23, 25, 27, 30, 32, 34, 36}

// String returns the number and its colour, such as "17 black".
func (p Pocket) String() string {
	colour := "black"
	if p == 0 {
		colour = "green"
	} else if slices.Contains(reds, p) {
		colour = "red"
	}
	return strconv.Itoa(int(p)) + " " + colour
}

// A Bet is a set of pockets. Get one from [Parse].
type Bet struct {
	name   string
	covers []Pocket
}

// String returns the bet's one proper spelling, which the log stores.
func (b Bet) String() string { return b.name }

// Payout returns what comes back on stake, the stake included. Every bet is paid
// as if the wheel had no zero, which is all of the house's edge.
func (b Bet) Payout(stake int64, p Pocket) int64 {
	if !slices.Contains(b.covers, p) {
		return 0
	}
	return stake * int64((Pockets-1)/len(b.covers))
}

// outside holds the bets that cover more than one pocket, each with its proper
// spelling first. None covers zero.
var outside = []struct {
	names  []string
	covers func(Pocket) bool
}{
	{[]string{"red"}, func(p Pocket) bool { return slices.Contains(reds, p) }},
	{[]string{"black"}, func(p Pocket) bool { return !slices.Contains(reds, p) }},
	{[]string{"even", "evens"}, func(p Pocket) bool { return p%2 == 0 }},
	{[]string{"odd", "odds"}, func(p Pocket) bool { return p%2 == 1 }},
	{[]string{"1-18", "low", "1sthalf", "firsthalf"}, func(p Pocket) bool { return p <= 18 }},
	{[]string{"19-36", "high", "2ndhalf", "secondhalf"}, func(p Pocket) bool { return p > 18 }},
	{[]string{"1-12", "1st12", "1stdozen", "firstdozen", "dozen1"}, func(p Pocket) bool { return p <= 12 }},
	{[]string{"13-24", "2nd12", "2nddozen", "seconddozen", "dozen2"}, func(p Pocket) bool { return p > 12 && p <= 24 }},
	{[]string{"25-36", "3rd12", "3rddozen", "thirddozen", "dozen3"}, func(p Pocket) bool { return p > 24 }},
}

var tidy = strings.NewReplacer(" to ", "-", "–", "-", "—", "-", "−", "-", " ", "")

// Parse reads a bet, such as "17", "Red", "1–18" or "2nd dozen".
func Parse(text string) (Bet, bool) {
	text = strings.ToLower(strings.TrimSpace(text))
	name := tidy.Replace(text)
	for _, o := range outside {
		if slices.Contains(o.names, name) {
			b := Bet{name: o.names[0]}
			for p := Pocket(1); p < Pockets; p++ {
				if o.covers(p) {
					b.covers = append(b.covers, p)
				}
			}
			return b, true
		}
	}
	// Spaces count here, since "1 2" is not 12. And "00" is another wheel's pocket.
	name = strings.TrimSpace(strings.TrimPrefix(text, "number"))
	if name == "zero" {
		name = "0"
	}
	n, err := strconv.ParseUint(name, 10, 8)
	if err != nil || n >= Pockets || name == "00" {
		return Bet{}, false
	}
	return Bet{strconv.Itoa(int(n)), []Pocket{Pocket(n)}}, true
}
