package host

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/wallet"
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
	// Anyone can watch a condition's result, so it must not depend on a secret stake.
	wallet.Shown(Shell(ctx), s.Wallet, n, func(shown map[bc.MemberNumber]events.Balance, err error) {
		if subject.Room = ctx.Room(); err == nil {
			subject.Credits = new(shown[n].Available)
		}
		then(subject)
	})
}
