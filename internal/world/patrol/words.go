package patrol

import (
	"strings"
	"time"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/internal/world/door"
)

// A Span is a length of time, up to a day. Its text form is such as "500ms" or
// "1m30s"; a bare number counts seconds.
type Span time.Duration

func (s Span) String() string { return door.Duration(s).String() }

// MarshalText returns the text form.
func (s Span) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads the text form, in any case and spacing, and with a decimal comma too.
func (s *Span) UnmarshalText(text []byte) error {
	d, ok := typing.Seconds(string(text))
	if !ok || d > 24*time.Hour {
		return feature.Mistakef("%s is no length of time. Write it like 500ms, 10s or 5m, up to 24h.", typing.Quote(string(text)))
	}
	*s = Span(d.Round(time.Millisecond))
	return nil
}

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

var joiners = strings.NewReplacer("-", "", "_", "", " ", "")

// UnmarshalText reads an Order, or another common word for it.
func (o *Order) UnmarshalText(text []byte) error {
	switch joiners.Replace(strings.ToLower(string(text))) {
	case "inorder", "ordered", "sequential":
		*o = InOrder
	case "random", "randomly":
		*o = Random
	default:
		return feature.Mistakef("%s is no order. Write in-order or random.", typing.Quote(string(text)))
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
		return feature.Mistakef("%s is no way to repeat. Write loop, back-and-forth or one-way.", typing.Quote(string(text)))
	}
	return nil
}
