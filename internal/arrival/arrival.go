// Package arrival tells when the client of a member who has joined a room has loaded it.
//
// On its first entry after a login, the game's client reports its tile, and then
// fetches the room's screen. Until that has come it drops every message and item
// change in silence, so a prompt greeting would be lost. It ends the gap by sending
// its own character.
package arrival

import (
	"strings"
	"time"

	"github.com/veratown-bot/veratown/bc"
)

// LoadTime is how long to wait for a sign that a client has loaded.
const LoadTime = 5 * time.Second

// Loads reports whether a joiner has to load the room. One that names no version of the game has no screen.
func Loads(c *bc.Character) bool { return c.OnlineSharedSettings.GameVersion != "" }

// Loaded returns the member whose client a sync shows to have loaded, or 0.
func Loaded(sync bc.Sync) bc.MemberNumber {
	switch s := sync.(type) {
	case bc.ChatRoomSyncSingle:
		return s.SourceMemberNumber
	case bc.ChatRoomMessage:
		// The server announces the entry in the joiner's name, and mods greet
		// each other unseen. Neither needs the screen.
		if s.Type != bc.Action && (s.Type != bc.Hidden || strings.HasPrefix(s.Content, "ChatRoomBot ")) {
			return s.Sender
		}
	}
	return 0
}
