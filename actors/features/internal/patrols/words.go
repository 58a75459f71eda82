package patrols

import (
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
)

// An Order says how the next waypoint is chosen.
type Order string

// The orders. The default is InOrder.
const (
	InOrder Order = "in-order"
	Random  Order = "random"
)

// A Repeat says what follows the last waypoint.
type Repeat string

// The kinds of repeat. The default is Loop.
const (
	Loop         Repeat = "loop"
	BackAndForth Repeat = "back-and-forth"
	OneWay       Repeat = "one-way"
)

// Text returns o's name.
func (o Order) Text() feature.Text {
	if o == Random {
		return feature.Textf("random")
	}
	return feature.Textf("in-order")
}

// Text returns r's name.
func (r Repeat) Text() feature.Text {
	switch r {
	case BackAndForth:
		return feature.Textf("back-and-forth")
	case OneWay:
		return feature.Textf("one-way")
	}
	return feature.Textf("loop")
}

var joiners = strings.NewReplacer("-", "", "_", "", " ", "")

// UnmarshalText reads an Order, or another common word for it.
func (o *Order) UnmarshalText(text []byte) error {
	switch joiners.Replace(strings.ToLower(string(text))) {
	case "inorder", "ordered", "sequential":
		*o = InOrder
	case "random", "randomly":
		*o = Random
	default:
		return feature.Mistakef("%s is no order. Write in-order or random.", feature.Quote(string(text)))
	}
	return nil
}

// UnmarshalText reads a Repeat, or another common word for it.
func (r *Repeat) UnmarshalText(text []byte) error {
	switch joiners.Replace(strings.ToLower(string(text))) {
	case "loop", "looping":
		*r = Loop
	case "backandforth", "pingpong", "bounce":
		*r = BackAndForth
	case "oneway", "once":
		*r = OneWay
	default:
		return feature.Mistakef("%s is no way to repeat. Write loop, back-and-forth or one-way.", feature.Quote(string(text)))
	}
	return nil
}
