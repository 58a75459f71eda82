package fare

import (
	"time"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
)

// A Cast is the wait before a teleport. Its text form is such as "1.8s" or
// "500ms"; a bare number counts seconds.
type Cast time.Duration

const (
	defaultCast = Cast(1800 * time.Millisecond)
	maxCast     = Cast(time.Minute)
)

// MarshalText returns the text form.
func (c Cast) MarshalText() ([]byte, error) { return []byte(time.Duration(c).String()), nil }

// UnmarshalText reads the text form, in any case and spacing, and with a decimal comma too.
func (c *Cast) UnmarshalText(text []byte) error {
	d, ok := typing.Seconds(string(text))
	if !ok || Cast(d) > maxCast {
		return feature.Mistakef("A cast time is such as 1.8s or 500ms, from 0 to 1m.")
	}
	*c = Cast(d.Round(time.Millisecond))
	return nil
}
