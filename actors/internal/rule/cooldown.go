package rule

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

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
	errCooldown  = feature.Mistakef("A cooldown is a time such as 30s, 10m, 2h or 1d12h, up to 365d.")
	cooldownForm = regexp.MustCompile(`^(?:0|(?:(\d{1,4})d)?(?:(\d{1,5})h)?(?:(\d{1,6})m)?(?:(\d{1,8})s)?)$`)
	units        = []Cooldown{day, Cooldown(time.Hour), Cooldown(time.Minute), Cooldown(time.Second)}
)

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
	m := cooldownForm.FindStringSubmatch(strings.ToLower(strings.Join(strings.Fields(string(text)), "")))
	if m == nil || m[0] == "" {
		return errCooldown
	}
	var sum Cooldown
	for i, unit := range units {
		n, _ := strconv.Atoi(m[i+1]) // a unit that is left out counts 0
		sum += Cooldown(n) * unit
	}
	if sum > maxCooldown {
		return errCooldown
	}
	*c = sum
	return nil
}
