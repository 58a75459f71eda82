package member

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/bc"
)

// Leashed reports whether who, which may be nil, shows a leash that is held or
// tied. Their client then keeps them within two tiles of its other end. Some
// leashes never show this.
func Leashed(who *bc.Member) bool {
	return who != nil && slices.ContainsFunc(who.Character.Appearance, func(item bc.Item) bool {
		// Clients after R131 send a flag in place of the effect.
		p := gjson.ParseBytes(item.Property)
		return p.Get(`Effect.#(=="IsLeashed")`).Exists() || p.Get("IsLeashed").Type == gjson.True
	})
}
