// Package directory is a town's directory of its rooms and its accounts: the way by
// which an actor of one room finds a helper, a witness or another room.
//
// The lists and their exported fields are fixed before any actor runs, and all
// else is atomic, so a Town is safe for concurrent use. A nil Town is empty.
package directory

import (
	"strings"
	"sync/atomic"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/actors/internal/store"
	"github.com/veratown-bot/veratown/bc"
)

// A Town lists one town's rooms and accounts.
type Town struct {
	rooms   []*Room
	helpers []*Account
}

// New returns the directory of these rooms and helpers.
func New(rooms []*Room, helpers []*Account) *Town { return &Town{rooms, helpers} }

// A Room is one of the rooms that the town runs.
type Room struct {
	// Key names the room in the log, and Name in the configuration.
	Key, Name string
	// Actor is the room's actor, which takes the messages of package member.
	Actor, Host *runtime.Ref
	// Bot is the account that observes the room and takes its commands.
	Bot *Account
	// Definitions are the room's newest.
	Definitions atomic.Pointer[store.Definitions]
	// Reserved is nil until the room has told it.
	Reserved atomic.Pointer[Reserved]
	// Problems are those that its features report.
	Problems Problems
}

// Now returns the room as its bot sees it, or nil while the bot is not in it.
func (r *Room) Now() *bc.Room { return r.Bot.Room.Load() }

// An Account is one of the town's BC accounts: a room's bot, or a helper.
type Account struct {
	// Key is the helper's key, or for a room's bot the room's.
	Key string
	// Home is the key of the room that it joins first.
	Home       string
	Connection *runtime.Ref
	// Helper is the helper's actor. It is nil for a room's bot.
	Helper *runtime.Ref
	// Standing is the newest that a helper's actor has told about itself, or nil.
	Standing atomic.Pointer[feature.Helper]
	Gauges
}

// Rooms returns the rooms in the configuration's order. Don't change the slice.
func (c *Town) Rooms() []*Room {
	if c == nil {
		return nil
	}
	return c.rooms
}

// Helpers returns the helpers in the configuration's order. Don't change the slice.
func (c *Town) Helpers() []*Account {
	if c == nil {
		return nil
	}
	return c.helpers
}

// Accounts yields the rooms' bots, then the helpers.
func (c *Town) Accounts(yield func(*Account) bool) {
	for _, r := range c.Rooms() {
		if !yield(r.Bot) {
			return
		}
	}
	for _, a := range c.Helpers() {
		if !yield(a) {
			return
		}
	}
}

// Room returns the room with that key, or nil.
func (c *Town) Room(key string) *Room {
	for _, r := range c.Rooms() {
		if r.Key == key {
			return r
		}
	}
	return nil
}

// Helper returns the helper with that key, in any case, or nil.
func (c *Town) Helper(key string) *Account {
	for _, a := range c.Helpers() {
		if strings.EqualFold(a.Key, key) {
			return a
		}
	}
	return nil
}

// Member returns the account that has logged in as n, or nil if n is not ours.
func (c *Town) Member(n bc.MemberNumber) *Account {
	for a := range c.Accounts {
		if n != 0 && a.Number() == n {
			return a
		}
	}
	return nil
}

// Ours reports whether n is one of the town's own accounts.
func (c *Town) Ours(n bc.MemberNumber) bool { return c.Member(n) != nil }

// Witness returns another account that is in the room with that key now and
// sees member n there, or nil. It prefers the room's bot.
func (c *Town) Witness(key string, n bc.MemberNumber) *Account {
	for a := range c.Accounts {
		if in, room := a.Where(); in == key && room.Self != n && room.Member(n) != nil {
			return a
		}
	}
	return nil
}
