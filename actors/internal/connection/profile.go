package connection

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

// The game's item permissions that an account may be given. A permission says only
// who may change that account, and has no bearing on what it may do to others.
const (
	allButBlacklist = 1
	ownerOnly       = 5
)

// updateProfile gives the account the settings that it lacks, before it enters a room.
func (c *core) updateProfile(account bc.LoginResponse) {
	var update bc.AccountUpdate
	shared := account.OnlineSharedSettings
	// Clients put a warning icon on a member who names no version of the game.
	if shared.GameVersion == "" {
		shared.GameVersion = c.Facts.Release()
		update.OnlineSharedSettings = &shared
	}
	c.version.shared = shared
	// A dressable account keeps any other level that its operator has chosen in the game.
	switch closed := account.ItemPermission == ownerOnly; {
	case closed && c.Dressable:
		update.ItemPermission = new(allButBlacklist)
	case !closed && !c.Dressable:
		update.ItemPermission = new(ownerOnly)
	}
	update.AllowedInteractions = update.ItemPermission
	if update.OnlineSharedSettings == nil && update.ItemPermission == nil {
		return
	}
	c.sh.Do(feature.Action{
		Kind: "session.profile", Summary: "set the game version and the item permission", Class: control,
		Prepare: c.onLink(c.epoch, func() bc.Request { return update }),
	}, nil)
}

// checkOutfit tells the operator, once in a run, of an account that has never been dressed.
func (c *core) checkOutfit(account bc.LoginResponse) {
	if !account.Dressed() && !c.saidUndressed {
		c.saidUndressed = true
		c.logger.Warn("the account has never been dressed, so players see no proper character", "account", c.Account,
			"fix", "stop the bot, log in to that account in a browser, choose its looks, log out, and start the bot again")
	}
}
