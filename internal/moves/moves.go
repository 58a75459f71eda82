// Package moves holds what the members' actors and the features that move members have in common.
package moves

import (
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/phrase"
)

// Feature is the name of the feature that has the commands to move and stop members.
const Feature = "movement"

// NotQualified says why nobody is moved on a server where that has not been checked.
var NotQualified = phrase.Errorf("Movement is off until it has been checked on this server. " + //nolint:errname // it is a text that can be translated
	"My operator turns it on from the console's Movement page, or with: veratown qualify --targets <member>,<member>")

// The limits of an order.
const (
	// MaxSteps is the longest way that is planned: a walk, a leg, or a plan to follow.
	MaxSteps = 80
	// MaxVia is the most waypoints.
	MaxVia = 8
	// MaxFollow is the longest time for which a leader is followed.
	MaxFollow = time.Hour
)

// Steps returns "1 step" or "n steps".
func Steps(n int) string {
	if n == 1 {
		return "1 step"
	}
	return fmt.Sprintf("%d steps", n)
}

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
