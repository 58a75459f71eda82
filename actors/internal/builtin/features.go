// Package builtin lists the features that every town has, and says how a town's
// log folds.
package builtin

import (
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/features"
	"github.com/veratown-bot/veratown/actors/internal/store"
	"github.com/veratown-bot/veratown/internal/peerlog"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/connection"
	"github.com/veratown-bot/veratown/actors/internal/helper"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/member"
	"github.com/veratown-bot/veratown/actors/internal/person"
	"github.com/veratown-bot/veratown/actors/internal/room"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/actors/internal/wallet"
	"github.com/veratown-bot/veratown/actors/internal/writer"
	"github.com/veratown-bot/veratown/actors/script"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// Running returns what makes the features of every room, in the order in which they start.
func Running(engine script.Engine, extra []func() feature.Feature) []func() feature.Feature {
	return slices.Concat([]func() feature.Feature{host.Help, host.Status}, features.All(engine), extra)
}

// Features is [Running] for features that are read or folded, and run no script.
func Features(extra []func() feature.Feature) []func() feature.Feature { return Running(nil, extra) }

// EventTypes returns a value of each event type that a town with these extra
// features records, for [events.NewCatalog].
func EventTypes(extra ...func() feature.Feature) []events.Data {
	return slices.Concat(
		coreevent.Types(), host.EventTypes(host.Describe(Features(extra))), person.EventTypes(), helper.EventTypes(),
		[]events.Data{peerlog.Imported{}, peerlog.ChipsImported{}, connection.Settled{}, connection.Posted{}, member.OutfitCorrected{}, member.RouteAttempted{}},
	)
}

// Rules returns the rules of the definitions of a town with these extra features.
func Rules(extra []func() feature.Feature) *store.Rules {
	return store.NewRules(host.Describe(Features(extra)))
}

// alsoFolds sends each edit to its room's definitions, whichever feature's stream it is in.
func alsoFolds(e events.Event, d events.Data) string {
	if _, edits := d.(store.Editor); edits {
		return store.Stream(coreevent.StreamRoom(e.Stream))
	}
	return ""
}

// Schema returns how the log of a town with these extra features folds.
func Schema(extra []func() feature.Feature) (writer.Schema, error) {
	catalog, err := events.NewCatalog(EventTypes(extra...)...)
	rules, byName := Rules(extra), map[string]func() feature.Feature{}
	for _, newFeature := range Features(extra) {
		byName[newFeature().Name] = newFeature
	}
	return writer.Schema{Catalog: catalog, Also: alsoFolds, Upgrade: upgrade, Shared: []string{wallet.Stream, person.Stream}, NewState: func(stream string) runtime.State {
		path := strings.Split(stream, "/")
		switch path[0] {
		case coreevent.TownStream:
			return &TownState{}
		case wallet.Stream:
			if len(path) == 1 {
				return &wallet.State{}
			}
		case peerlog.Stream:
			return &peerlog.Past{}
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
		case "world":
			return store.NewState(rules)
		case "command":
			return host.NewState()
		case "feature":
			if factory := byName[path[len(path)-1]]; factory != nil {
				return host.StateOf(factory())
			}
		}
		return nil
	}}, err
}
