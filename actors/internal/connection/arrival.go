package connection

import (
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
)

// loadTime is the longest that packets wait for a joiner's client to load.
const loadTime = 5 * time.Second

// arrivals are the members whose clients may still be loading the room.
//
// On its first entry after a login, the game's client reports its tile, and then
// fetches the room's screen. Until that has come it drops every message and item
// change in silence, so a prompt greeting would be lost. It ends the gap by sending
// its own character. A joiner that names no version of the game has no screen.
type arrivals map[bc.MemberNumber]*runtime.Timer

// noteArrival holds back a joiner's packets, until there is a sign that they listen.
func (c *core) noteArrival(sync bc.Sync) {
	switch s := sync.(type) {
	case bc.ChatRoomSyncMemberJoin:
		n := s.Character.MemberNumber
		c.admit(n)
		if s.Character.OnlineSharedSettings.GameVersion == "" || c.Directory.Ours(n) {
			return
		}
		c.loading[n] = &runtime.Timer{}
		c.loading[n].Set(c.sh, loadTime, func() {
			c.admit(n)
			c.pump()
		})
	case bc.ChatRoomSyncSingle:
		c.admit(s.SourceMemberNumber)
	case bc.ChatRoomSyncMemberLeave:
		c.admit(s.SourceMemberNumber)
	case bc.ChatRoomMessage:
		// The server announces the entry in the joiner's name, and mods greet
		// each other unseen. Neither needs the screen.
		if s.Type != bc.Action && (s.Type != bc.Hidden || isTyped(s)) {
			c.admit(s.Sender)
		}
	}
}

func isTyped(m bc.ChatRoomMessage) bool { return strings.HasPrefix(m.Content, "ChatRoomBot ") }

func (c *core) admit(n bc.MemberNumber) {
	if timer := c.loading[n]; timer != nil {
		timer.Stop()
		delete(c.loading, n)
	}
}
