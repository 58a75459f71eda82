package typing

import (
	"fmt"
	"time"
)

// When says when t was, for a reader in any time zone.
func When(t, now time.Time) string {
	ago := "just now"
	switch d := now.Sub(t); {
	case d < -time.Minute:
		ago = "by a clock that has since been set back"
	case d >= 48*time.Hour:
		ago = fmt.Sprintf("%d days ago", d/(24*time.Hour))
	case d >= time.Hour:
		ago = fmt.Sprintf("%d h ago", d/time.Hour)
	case d >= time.Minute:
		ago = fmt.Sprintf("%d min ago", d/time.Minute)
	}
	return t.UTC().Format("Mon 2 Jan 15:04 UTC") + ", " + ago
}
