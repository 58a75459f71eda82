package host

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/world/condition"
)

// Subject hands then what conditions can know about member n. Only with credits
// is the wallet asked; either way, nothing else reaches the feature in between.
func (s *Services) Subject(ctx feature.Context, n bc.MemberNumber, credits bool, then func(condition.Subject)) {
	subject := condition.Subject{Room: ctx.Room(), Member: n, Assets: s.Wardrobe.Facts, InGroup: func(key string) (in, exists bool) {
		_, err := s.Groups.ByKey(key)
		return s.Groups.Has(key, n), err == nil
	}}
	if !credits {
		then(subject)
		return
	}
	ctx.Balance(n, func(b events.Balance) {
		subject.Room, subject.Credits = ctx.Room(), &b.Available
		then(subject)
	})
}
