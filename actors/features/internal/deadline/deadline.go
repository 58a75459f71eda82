// Package deadline times a player's move, and tells whether the bot could hear them meanwhile.
package deadline

import (
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
)

// maxLateness is more than a busy machine delays a timer.
const maxLateness = 5 * time.Second

// A Lapse says why the bot may have missed commands before a deadline. The zero Lapse is none.
type Lapse struct {
	// LogDown is set if the log was down at any time. Members' commands are refused while it is.
	LogDown bool
	// Slept is set if the timer has fired so late that the machine must have slept.
	Slept bool
}

// After is [feature.Context.After] for a time that is held against players.
func After(ctx feature.Context, d time.Duration, f func(Lapse)) (cancel func()) {
	// Round drops the monotonic reading, which stands still in a sleep on some systems.
	due, outages := ctx.Now().Round(0).Add(d), ctx.Status().Outages
	return ctx.After(d, func() {
		status := ctx.Status()
		f(Lapse{LogDown: status.LogDown || status.Outages != outages, Slept: ctx.Now().Sub(due) > maxLateness})
	})
}
