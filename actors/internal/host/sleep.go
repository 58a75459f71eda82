package host

import (
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
)

// maxLateness is more than a busy machine delays a timer.
const maxLateness = 5 * time.Second

// Overslept reports whether a timer that was due at deadline has fired so late that
// the machine must have slept, and the bot can't have heard anyone meanwhile.
func Overslept(ctx feature.Context, deadline time.Time) bool {
	// Round drops the monotonic reading, which stands still in a sleep on some systems.
	return ctx.Now().Round(0).Sub(deadline) > maxLateness
}
