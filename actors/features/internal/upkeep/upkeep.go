// Package upkeep gives a room the settings that its configuration asks for. It
// does so once in each run, so that a reconnect undoes nothing of an admin's.
// What "room set" has changed stays over restarts too, until the configuration changes.
package upkeep

import (
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

const retryAfter = 30 * time.Second

type upkeep struct {
	state state
	// found are the settings as the bot first saw them.
	found *bc.Settings
	// asked is set from an attempt until it is time for another.
	asked bool
}

// New returns the feature.
func New() feature.Feature {
	u := &upkeep{}
	return feature.Feature{
		Name:    "upkeep",
		Summary: "Gives the room its configured settings.",
		Events:  []events.Data{Yielded{}},
		State:   &u.state,
		Start: func(ctx feature.Context) error {
			feature.On(ctx, func(e world.SettingChanged) { u.state.yield(ctx, e) })
			u.reconcile(ctx)
			return nil
		},
		Observe: func(ctx feature.Context, _ bc.Observation) { u.reconcile(ctx) },
	}
}

func (u *upkeep) reconcile(ctx feature.Context) {
	if u.asked || ctx.Room() == nil {
		return
	}
	if u.found == nil {
		u.found = &ctx.Room().Settings
	}
	if ctx.CanEdit() != nil {
		return
	}
	u.asked = true
	ctx.Configure(u.state.sparing(ctx, *u.found), func(o feature.Outcome) {
		if o.Err == nil {
			return
		}
		ctx.Logger().Warn("the room does not have its configured settings", "reason", o.Reason, "cause", o.Err)
		ctx.After(retryAfter, func() {
			u.asked = false
			u.reconcile(ctx)
		})
	})
}
