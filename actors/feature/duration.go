package feature

import (
	"cmp"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/typing"
)

// A Duration is a length of time as people write it, such as "500ms", "90s" or
// "1d12h". Any number but 0 needs a unit.
type Duration time.Duration

func (d Duration) String() string {
	left := time.Duration(d)
	if 0 < left && left < time.Second {
		return left.String()
	}
	var text strings.Builder
	for i, unit := range []time.Duration{24 * time.Hour, time.Hour, time.Minute} {
		if left >= unit {
			text.WriteString(strconv.Itoa(int(left/unit)) + "dhm"[i:i+1])
			left %= unit
		}
	}
	if left > 0 {
		text.WriteString(strconv.FormatFloat(left.Seconds(), 'f', -1, 64) + "s")
	}
	return cmp.Or(text.String(), "0")
}

// wordsFor returns d with its units in r's language. English has the short form.
func (d Duration) wordsFor(r Reader) string {
	short := d.String()
	if cmp.Or(r.Language, "en") == "en" || d < Duration(time.Second) {
		return short
	}
	unit := func(t Text) string { return t.For(r) + " " }
	return strings.TrimSpace(strings.NewReplacer(
		"d", unit(Textf("%s d", "")), "h", unit(Textf("%s h", "")), "m", unit(Textf("%s min", "")), "s", unit(Textf("%s s", "")),
	).Replace(short))
}

// MarshalText returns the text of String.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads a length of time, in any case and spacing.
func (d *Duration) UnmarshalText(text []byte) error {
	length, ok := typing.Duration(string(text))
	if !ok {
		return Mistakef("%s is no length of time. Write it like 10s, 5m, 2h or 7d.", Quote(string(text)))
	}
	*d = Duration(length)
	return nil
}

// Seconds is a [Duration] that may also be written as a bare number of seconds.
type Seconds struct{ Duration }

// UnmarshalText reads a length of time, or a number.
func (s *Seconds) UnmarshalText(text []byte) error {
	if length, ok := typing.Seconds(string(text)); ok {
		s.Duration = Duration(length)
		return nil
	}
	return s.Duration.UnmarshalText(text)
}

// Cooldowns is a part of a feature's [State]. It holds, by key, how long a member is
// left alone, and since when each one has been. Only Evolve may change it.
type Cooldowns map[string]cooldown

type cooldown struct {
	Length Duration                      `json:"length"`
	Began  map[bc.MemberNumber]time.Time `json:"began,omitempty"`
}

// Set gives the cooldowns of key a length, those that are running too. With 0 they end.
func (c *Cooldowns) Set(key string, length Duration) {
	if length == 0 {
		delete(*c, key)
		return
	}
	if *c == nil {
		*c = Cooldowns{}
	}
	(*c)[key] = cooldown{length, (*c)[key].Began}
}

// maxCooldowns bounds how many run at once, of all keys.
const maxCooldowns = 5000

// Start begins member n's cooldown of key. Member 0 can stand for the whole room.
// If 5,000 are running, the oldest ends early.
func (c Cooldowns) Start(key string, n bc.MemberNumber, at time.Time) {
	of, ok := c[key]
	if !ok {
		return
	}
	if of.Began == nil {
		of.Began = map[bc.MemberNumber]time.Time{}
		c[key] = of
	}
	delete(of.Began, n)
	c.makeRoom(at)
	of.Began[n] = at
}

// makeRoom drops the cooldowns that are over, and the oldest if there are still too many.
func (c Cooldowns) makeRoom(now time.Time) {
	var (
		running, oldestKey = 0, ""
		oldest             bc.MemberNumber
		oldestAt           time.Time
	)
	for key, of := range c {
		maps.DeleteFunc(of.Began, func(n bc.MemberNumber, _ time.Time) bool { return c.Left(key, n, now) == 0 })
		for n, at := range of.Began {
			// Ties are broken, so that every fold of one log gives the same state.
			if running == 0 || cmp.Or(at.Compare(oldestAt), cmp.Compare(key, oldestKey), cmp.Compare(n, oldest)) < 0 {
				oldestKey, oldest, oldestAt = key, n, at
			}
			running++
		}
	}
	if running >= maxCooldowns {
		c.End(oldestKey, oldest)
	}
}

// End ends member n's cooldown of key.
func (c Cooldowns) End(key string, n bc.MemberNumber) { delete(c[key].Began, n) }

// Left returns what is left of member n's cooldown of key, or 0. One that begins
// further ahead than it lasts was begun by a wrong clock, and is over.
func (c Cooldowns) Left(key string, n bc.MemberNumber, now time.Time) time.Duration {
	length, passed := time.Duration(c[key].Length), now.Sub(c[key].Began[n])
	if passed.Abs() >= length {
		return 0
	}
	return length - passed
}
