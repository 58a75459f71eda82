package host

import (
	"context"
	"fmt"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/events"
)

const (
	lookupTime = 5 * time.Second
	// maxLookups bounds one feature's queries under way.
	maxLookups = 20
)

// LookBack runs a query of the past off the actor, and hands then its events. If
// that fails, it refuses call.
func LookBack(ctx feature.Context, call feature.Call, query func(context.Context) ([]events.Event, error), then func([]events.Event)) {
	in := instanceOf(ctx)
	if in.lookups >= maxLookups {
		call.Refuse(feature.Refuse("busy", "Too many are asking about the past just now. Try again in a moment."))
		return
	}
	in.lookups++
	in.sh.Go(lookupTime, func(ctx context.Context) any {
		found, err := query(ctx)
		if err != nil {
			return err
		}
		return found
	}, func(result any) {
		in.lookups--
		if found, ok := result.([]events.Event); ok {
			then(found)
			return
		}
		in.Logger().Warn("a query of the past failed", "error", result)
		call.Refuse(feature.Refuse("history_unavailable", "I can't read the history just now. Try again later."))
	})
}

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
