package travel

import (
	"maps"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

// luck is how the destinations' chances have fallen for one member. It lasts a minute, and
// through a quote and its journey, so that those agree and asking again gains nothing.
// Booking a teleport uses it up.
type luck struct {
	world.Luck
	until time.Time
}

func (t *travel) luckOf(ctx feature.Context, n bc.MemberNumber) *luck {
	maps.DeleteFunc(t.luck, func(of bc.MemberNumber, l *luck) bool { return ctx.Now().After(l.until) && t.journeys[of] == nil })
	if t.luck[n] == nil {
		t.luck[n] = &luck{until: ctx.Now().Add(quoteTime)}
	}
	return t.luck[n]
}
