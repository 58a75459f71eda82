// Package features lists the built-in features. Each has a folder under internal, and
// is written against packages feature and world alone, as anyone's feature is.
package features

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/features/internal/audit"
	"github.com/veratown-bot/veratown/actors/features/internal/casino"
	"github.com/veratown-bot/veratown/actors/features/internal/comms"
	"github.com/veratown-bot/veratown/actors/features/internal/credits"
	"github.com/veratown-bot/veratown/actors/features/internal/doors"
	"github.com/veratown-bot/veratown/actors/features/internal/friends"
	"github.com/veratown-bot/veratown/actors/features/internal/games"
	"github.com/veratown-bot/veratown/actors/features/internal/groups"
	"github.com/veratown-bot/veratown/actors/features/internal/helpers"
	"github.com/veratown-bot/veratown/actors/features/internal/hotseat"
	"github.com/veratown-bot/veratown/actors/features/internal/keys"
	"github.com/veratown-bot/veratown/actors/features/internal/languages"
	"github.com/veratown-bot/veratown/actors/features/internal/locations"
	"github.com/veratown-bot/veratown/actors/features/internal/maps"
	"github.com/veratown-bot/veratown/actors/features/internal/members"
	"github.com/veratown-bot/veratown/actors/features/internal/moderation"
	"github.com/veratown-bot/veratown/actors/features/internal/mods"
	"github.com/veratown-bot/veratown/actors/features/internal/motd"
	"github.com/veratown-bot/veratown/actors/features/internal/movement"
	"github.com/veratown-bot/veratown/actors/features/internal/narration"
	"github.com/veratown-bot/veratown/actors/features/internal/outfits"
	"github.com/veratown-bot/veratown/actors/features/internal/patrols"
	"github.com/veratown-bot/veratown/actors/features/internal/rules"
	"github.com/veratown-bot/veratown/actors/features/internal/scenery"
	"github.com/veratown-bot/veratown/actors/features/internal/shower"
	"github.com/veratown-bot/veratown/actors/features/internal/travel"
	"github.com/veratown-bot/veratown/actors/features/internal/upkeep"
	"github.com/veratown-bot/veratown/actors/features/internal/variables"
	"github.com/veratown-bot/veratown/actors/features/internal/voice"
	"github.com/veratown-bot/veratown/actors/features/internal/welcome"
	"github.com/veratown-bot/veratown/actors/features/internal/whisperer"
	"github.com/veratown-bot/veratown/actors/script"
)

// All returns what makes each of them, in the order in which they start. Games' scripts run in engine.
func All(engine script.Engine) []func() feature.Feature {
	return []func() feature.Feature{
		locations.New,
		members.New, // after the locations, so that a member leaves those before they depart
		movement.New,
		audit.New,
		credits.New,
		motd.New,
		voice.New,
		languages.New,
		welcome.New,
		friends.New,
		comms.New,
		narration.New,
		keys.New,
		mods.New,
		upkeep.New,
		maps.New,
		scenery.New,
		moderation.New,
		groups.New,
		doors.New,
		outfits.New,
		variables.New,
		rules.New,
		func() feature.Feature { return games.New(engine) },
		shower.New,
		travel.New,
		patrols.New,
		casino.New,
		hotseat.New,
		whisperer.New,
		helpers.New,
	}
}
