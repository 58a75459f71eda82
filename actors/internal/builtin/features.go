// Package builtin lists the features that every town has, and says how a town's
// log folds.
package builtin

import (
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/connection"
	"github.com/veratown-bot/veratown/actors/internal/features/audit"
	"github.com/veratown-bot/veratown/actors/internal/features/casino"
	"github.com/veratown-bot/veratown/actors/internal/features/comms"
	"github.com/veratown-bot/veratown/actors/internal/features/credits"
	"github.com/veratown-bot/veratown/actors/internal/features/doors"
	"github.com/veratown-bot/veratown/actors/internal/features/friends"
	"github.com/veratown-bot/veratown/actors/internal/features/help"
	"github.com/veratown-bot/veratown/actors/internal/features/helpers"
	"github.com/veratown-bot/veratown/actors/internal/features/hotseat"
	"github.com/veratown-bot/veratown/actors/internal/features/locations"
	"github.com/veratown-bot/veratown/actors/internal/features/maps"
	"github.com/veratown-bot/veratown/actors/internal/features/moderation"
	"github.com/veratown-bot/veratown/actors/internal/features/mods"
	"github.com/veratown-bot/veratown/actors/internal/features/motd"
	"github.com/veratown-bot/veratown/actors/internal/features/movement"
	"github.com/veratown-bot/veratown/actors/internal/features/outfits"
	"github.com/veratown-bot/veratown/actors/internal/features/patrols"
	"github.com/veratown-bot/veratown/actors/internal/features/rules"
	"github.com/veratown-bot/veratown/actors/internal/features/shower"
	"github.com/veratown-bot/veratown/actors/internal/features/status"
	"github.com/veratown-bot/veratown/actors/internal/features/travel"
	"github.com/veratown-bot/veratown/actors/internal/features/upkeep"
	"github.com/veratown-bot/veratown/actors/internal/features/whisperer"
	"github.com/veratown-bot/veratown/actors/internal/helper"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/member"
	"github.com/veratown-bot/veratown/actors/internal/person"
	"github.com/veratown-bot/veratown/actors/internal/room"
	"github.com/veratown-bot/veratown/actors/internal/scribe"
	"github.com/veratown-bot/veratown/actors/internal/shell"
	"github.com/veratown-bot/veratown/actors/internal/wallet"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/world"
)

// Factories returns the features of every room, in the order in which they start.
func Factories(extra []func() feature.Feature) []host.Factory {
	all := []host.Factory{
		help.New,
		status.New,
		locations.New,
		movement.New,
		audit.New,
		credits.New,
		motd.New,
		friends.New,
		comms.New,
		mods.New,
		upkeep.New,
		maps.New,
		moderation.New,
		doors.New,
		outfits.New,
		rules.New,
		shower.New,
		travel.New,
		patrols.New,
		casino.New,
		hotseat.New,
		whisperer.New,
		helpers.New,
	}
	for _, newFeature := range extra {
		all = append(all, func(*host.Services) feature.Feature { return newFeature() })
	}
	return all
}

// EventTypes returns a value of each event type that a town with these extra
// features records, for [events.NewCatalog].
func EventTypes(extra ...func() feature.Feature) []events.Data {
	types := append(events.CoreTypes(), host.EventTypes()...)
	types = append(types, world.Imported{}, world.ChipsImported{}, connection.Settled{}, connection.Posted{})
	types = append(append(types, person.EventTypes()...), member.OutfitCorrected{}, member.RouteAttempted{})
	types = append(types, helper.EventTypes()...)
	for _, factory := range Factories(extra) {
		types = append(types, factory(&host.Services{}).Events...)
	}
	return types
}

// Schema returns how the log of a town with these extra features folds.
func Schema(extra []func() feature.Feature) (scribe.Schema, error) {
	catalog, err := events.NewCatalog(EventTypes(extra...)...)
	byName := map[string]host.Factory{}
	for _, factory := range Factories(extra) {
		byName[factory(&host.Services{}).Name] = factory
	}
	return scribe.Schema{Catalog: catalog, Shared: []string{wallet.Stream, person.Stream}, NewState: func(stream string) shell.State {
		path := strings.Split(stream, "/")
		switch path[0] {
		case events.TownStream:
			return &TownState{}
		case wallet.Stream:
			if len(path) == 1 {
				return &wallet.State{}
			}
		case world.PeerStream:
			return &world.Past{}
		case person.Stream:
			if len(path) == 1 {
				return &person.State{}
			}
		case "connection":
			return &connection.State{}
		case "helper":
			if len(path) == 2 {
				return &helper.State{}
			}
			return &connection.State{}
		case "room":
			return &room.State{}
		case "member":
			return &member.State{}
		case "command":
			return host.NewState()
		case "feature":
			if factory := byName[path[len(path)-1]]; factory != nil {
				return host.StateOf(factory(&host.Services{}))
			}
		}
		return nil
	}}, err
}
