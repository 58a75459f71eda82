package rule

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
)

// A Cooldown is how long a member is left alone, in whole seconds. Its text form
// is "0", or days, hours, minutes and seconds such as "90s" or "1d12h".
type Cooldown time.Duration

const (
	day         = Cooldown(24 * time.Hour)
	maxCooldown = 365 * day
)

var (
	errCooldown = feature.Mistakef("A cooldown is a time such as 30s, 10m, 2h or 1d12h, up to 365d.")
	units       = []Cooldown{day, Cooldown(time.Hour), Cooldown(time.Minute), Cooldown(time.Second)}
)

// Left returns what is left at now of a cooldown that began at a stored time, or 0.
// One that begins further ahead than it lasts was begun by a wrong clock, and is over.
func (c Cooldown) Left(began, now time.Time) time.Duration {
	passed := now.Sub(began)
	if passed.Abs() >= time.Duration(c) {
		return 0
	}
	return time.Duration(c) - passed
}

// String returns the text form.
func (c Cooldown) String() string {
	var b strings.Builder
	for i, unit := range units {
		if c >= unit {
			b.WriteString(strconv.Itoa(int(c/unit)) + "dhms"[i:i+1])
			c %= unit
		}
	}
	return cmp.Or(b.String(), "0")
}

// MarshalText returns the text form.
func (c Cooldown) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads the text form, in any case and spacing.
func (c *Cooldown) UnmarshalText(text []byte) error {
	d, ok := typing.Duration(string(text))
	if !ok || d%time.Second != 0 || Cooldown(d) > maxCooldown {
		return errCooldown
	}
	*c = Cooldown(d)
	return nil
}
