package connection

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// Anyone can create a room of the town's name while it is free, with any admins,
// and BC doesn't say who did. So the connection shows the town a room only if the
// bot made it, or all its admins are trusted. Only an admin can change the admin
// list, so from then on everyone on it is trusted, and [bc.Room.IsAdmin] is the
// only test for rights that the rest of the town needs.

// trust is what a connection knows when it judges a room.
type trust struct {
	// last is the town's room, as the log has it.
	last events.RoomState
	// made is set if the room that comes next is one that the bot has just created.
	made bool
	// adopted is set from an adoption until the next room is judged.
	adopted bool
}

// firstVisit reports whether the log has never seen the room. The room that the
// bot then finds is the town's.
func (t *trust) firstVisit() bool { return t.last.Name == "" }

func (c *core) trusts(n bc.MemberNumber) bool {
	return slices.Contains(c.Admins, n) || slices.Contains(c.last.Admins, n) || c.Directory.Ours(n)
}

// untrusted returns the admins of room who are not trusted.
func (c *core) untrusted(room *bc.Room) []bc.MemberNumber {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(room.Settings.Admin))), c.trusts)
}

// vet returns what the town may see after sync, which has led to room: that room,
// or nil if it is foreign.
func (c *core) vet(room *bc.Room, sync bc.Sync) *bc.Room {
	if c.phase == visiting {
		room = c.foreign.room.Apply(sync)
	}
	if room == nil || c.isGuest() || c.room != nil {
		return room
	}
	return c.vetEntry(room, sync)
}

func (c *core) vetEntry(room *bc.Room, sync bc.Sync) *bc.Room {
	made := c.made
	c.made = false
	if made || c.firstVisit() {
		return room
	}
	if len(c.untrusted(room)) > 0 {
		c.adopted = false
		c.visitForeign(room, sync)
		return nil
	}
	kept, _ := c.lastSettings() // settings that can't be read differ from any
	if sameRoom(room, &kept) {
		return room
	}
	if !c.adopted && !c.hasAdmin(room) {
		c.logger.Warn("the room has changed while the bot was away, and none of its admins is in it. " +
			"The town keeps its own bans, settings and map until one comes. To keep the room's instead, run: " + c.adoptCommand(nil))
	}
	return withKept(room, &kept)
}

// review decides, after each sync, about a room that differs from the town's.
func (c *core) review(sync bc.Sync) {
	room, adopted := c.room, c.adopted
	if room == nil {
		return
	}
	c.adopted = false
	_, updated := sync.(bc.ChatRoomSyncRoomProperties)
	switch {
	case room.Kept == nil:
	case adopted || c.hasAdmin(room) || updated && sameRoom(room, room.Kept):
		c.publish(nil, withKept(room, nil))
	case c.shutsOutAdmins(room) && !slices.ContainsFunc(room.Members, func(m *bc.Member) bool { return !c.Directory.Ours(m.Number) }):
		// Only our own accounts keep this room from vanishing.
		c.evacuateHelpers()
		c.reconnect(foreignRoom, errors.New("the room shuts out the town's admins, so the bot makes it again"))
	}
}

// shutsOutAdmins reports whether room bans or has demoted a configured admin, or
// every person who is one of the town's admins.
func (c *core) shutsOutAdmins(room *bc.Room) bool {
	welcome := func(n bc.MemberNumber) bool { return room.IsAdmin(n) && !slices.Contains(room.Settings.Ban, n) }
	people := slices.DeleteFunc(slices.Clone(room.Kept.Admin), c.Directory.Ours)
	return len(people) > 0 && !slices.ContainsFunc(people, welcome) ||
		slices.ContainsFunc(c.Admins, func(n bc.MemberNumber) bool { return !c.Directory.Ours(n) && !welcome(n) })
}

// lastSettings returns the room's settings, admins and map as the log has them.
func (t *trust) lastSettings() (bc.Settings, error) {
	s, err := bc.ParseSettings(t.last.Settings)
	s.Admin, s.MapData = t.last.Admins, t.last.Map
	return s, err
}

// hasAdmin reports whether a person who is an admin of room is in it.
func (c *core) hasAdmin(room *bc.Room) bool {
	return slices.ContainsFunc(room.Members, func(m *bc.Member) bool { return room.IsAdmin(m.Number) && !c.Directory.Ours(m.Number) })
}

func withKept(room *bc.Room, kept *bc.Settings) *bc.Room {
	next := *room
	next.Kept = kept
	return &next
}

// sameRoom reports whether room has these settings, admins and map.
func sameRoom(room *bc.Room, s *bc.Settings) bool {
	m, _ := grid.ParseMapData(s.MapData) // an unreadable map is no map
	cells, other := grid.Diff(m, room.Map)
	return len(cells) == 0 && !other && slices.Equal(room.Settings.Admin, s.Admin) && reflect.DeepEqual(plain(room.Settings), plain(*s))
}

// plain returns the settings without admins and map, in a form that ignores the order of keys.
func plain(s bc.Settings) (value any) {
	data, _ := s.Plain() // they came from JSON
	_ = json.Unmarshal(data, &value)
	return value
}
