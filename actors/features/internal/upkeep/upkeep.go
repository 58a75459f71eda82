// Package upkeep gives a room the settings that its configuration asks for. It
// does so once in each run, so that a reconnect undoes nothing of an admin's.
package upkeep

import (
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/roomedit"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

const retryAfter = 30 * time.Second

type upkeep struct {
	*host.Services
	found *bc.Settings // as the bot first saw them
	busy  bool
}

// New returns the feature.
func New(s *host.Services) feature.Feature {
	u := &upkeep{Services: s}
	return feature.Feature{
		Name:    "upkeep",
		Summary: "Gives the room its configured settings.",
		Start: func(ctx feature.Context) error {
			u.reconcile(ctx)
			return nil
		},
		Observe: func(ctx feature.Context, _ bc.Observation) { u.reconcile(ctx) },
	}
}

func (u *upkeep) reconcile(ctx feature.Context) {
	room := ctx.Room()
	if u.Wanted == nil || u.busy || room == nil {
		return
	}
	if u.found == nil {
		u.found = &room.Settings
	}
	if !room.IsAdmin(room.Self) {
		return
	}
	wanted, found := *u.Wanted, *u.found
	if s := room.Settings; !wanted.Apply(found, &s) {
		u.Wanted = nil
		return
	}
	u.busy = true
	ctx.Do(u.Edits.Action(edit(wanted, found)), func(o feature.Outcome) {
		err := roomedit.Trouble(o)
		if err != nil {
			ctx.Logger().Warn("the room does not have its configured settings", "reason", o.Reason, "cause", err)
		}
		// To repeat what BC refused would change nothing.
		if err == nil || o.Sent && o.Status == events.Failed || o.Reason == feature.Unsendable {
			u.Wanted = nil
			return
		}
		ctx.After(retryAfter, func() {
			u.busy = false
			u.reconcile(ctx)
		})
	})
}

func edit(wanted roomedit.Wanted, found bc.Settings) roomedit.Edit {
	var before bc.Settings
	return roomedit.Edit{
		Kind: "room.settings", Summary: "give the room its configured settings",
		Apply: func(room *bc.Room, s *bc.Settings) error {
			before = room.Settings
			wanted.Apply(found, s)
			return nil
		},
		Shown: func(room *bc.Room) bool {
			return wanted.Holds(found, before, room.Settings)
		},
	}
}
