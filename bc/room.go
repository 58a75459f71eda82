package bc

import (
	"bytes"
	"slices"

	"github.com/veratown-bot/veratown/bc/grid"
)

// A Room is what one connection's syncs add up to. It is never changed once
// made, so any goroutine may keep one. A nil Room is "in no room", and has no
// members and no admins.
type Room struct {
	// Epoch numbers the connection that saw this room.
	Epoch uint64
	// Self is the bot.
	Self     MemberNumber
	Settings Settings
	// Map is nil if the room has none that can be read.
	Map *grid.Map
	// Members includes the bot.
	Members []*Member
	// Friends is the bot's own list: the login's, or the last that it has written.
	Friends []MemberNumber
	// Kept is set while the room differs from what the bot last saw, and none of its
	// admins has been in it since. It holds the settings that the town keeps as its own.
	Kept *Settings
}

// A Member is someone in a room.
type Member struct {
	Number MemberNumber
	// Character is their newest description, with every later pose, expression,
	// arousal and item sync folded in. Use Tile, not its MapData.
	Character *Character
	// Placed is set if Tile is where they last reported to be in this room.
	Placed bool
	Tile   grid.Point
	Keys   grid.Keys
}

// NewRoom returns the room that s describes, as member self sees it.
func NewRoom(epoch uint64, self MemberNumber, s ChatRoomSync) *Room {
	r := (&Room{Epoch: epoch, Self: self}).withSettings(s.Settings)
	for _, c := range s.Character {
		if c.MemberNumber <= 0 || r.Member(c.MemberNumber) != nil {
			continue
		}
		m := &Member{Number: c.MemberNumber, Character: &c}
		// The server keeps a report across rooms. On a map, those already here
		// have since replaced theirs; the bot has not.
		if c.MapData != nil && r.HasMap() && m.Number != self {
			m.place(*c.MapData)
		}
		r.Members = append(r.Members, m)
	}
	return r
}

// Apply returns the room after s, which is r itself if s changes nothing.
func (r *Room) Apply(s Sync) *Room {
	if r == nil {
		return nil
	}
	switch s := s.(type) {
	case ChatRoomSync:
		return r.resync(s)
	case ChatRoomSyncRoomProperties:
		return r.withSettings(s.Settings)
	case ChatRoomSyncMemberJoin:
		if n := s.Character.MemberNumber; n > 0 {
			next := r.without(n)
			next.Members = append(next.Members, &Member{Number: n, Character: &s.Character})
			return next
		}
	case ChatRoomSyncMemberLeave:
		if r.Member(s.SourceMemberNumber) != nil {
			return r.without(s.SourceMemberNumber)
		}
	case ChatRoomSyncCharacter:
		return r.withCharacter(s.Character)
	case ChatRoomSyncSingle:
		return r.withCharacter(s.Character)
	case ChatRoomSyncMapData:
		return r.edit(s.MemberNumber, func(m *Member) { m.place(s.MapData) })
	case ChatRoomSyncPose:
		return r.editCharacter(s.MemberNumber, func(c *Character) { c.ActivePose = s.Pose })
	case ChatRoomSyncExpression:
		return r.editCharacter(s.MemberNumber, func(c *Character) { c.express(s.Group, s.Name) })
	case ChatRoomSyncArousal:
		return r.editCharacter(s.MemberNumber, func(c *Character) { c.ArousalSettings.Progress = s.Progress })
	case ChatRoomSyncItem:
		return r.editCharacter(s.Item.Target, func(c *Character) { c.wear(s.Item.worn()) })
	case ChatRoomSyncReorderPlayers:
		return r.inOrder(s.PlayerOrder)
	}
	return r
}

// Wrote returns the room after the bot has written q. It folds in what the
// server always takes and never echoes, and is otherwise r itself.
func (r *Room) Wrote(q Request) *Room {
	if r == nil {
		return nil
	}
	switch q := q.(type) {
	case ChatRoomCharacterMapDataUpdate:
		return r.Apply(ChatRoomSyncMapData{MemberNumber: r.Self, MapData: Placement(q)})
	case ChatRoomCharacterPoseUpdate:
		return r.Apply(ChatRoomSyncPose{MemberNumber: r.Self, Pose: slices.Clone(q.Pose)})
	case ChatRoomCharacterExpressionUpdate:
		return r.Apply(ChatRoomSyncExpression{MemberNumber: r.Self, Group: q.Group, Name: q.Name})
	case AccountUpdate:
		if q.FriendList != nil {
			next := *r
			next.Friends = slices.Clone(q.FriendList)
			return &next
		}
	}
	return r
}

// IsFriend reports whether the bot lists n as a friend.
func (r *Room) IsFriend(n MemberNumber) bool { return r != nil && slices.Contains(r.Friends, n) }

// Member returns the member with number n, or nil if they are not here.
func (r *Room) Member(n MemberNumber) *Member {
	if r == nil {
		return nil
	}
	for _, m := range r.Members {
		if m.Number == n {
			return m
		}
	}
	return nil
}

// Tile returns where n stands, or false if they are absent or have not reported.
func (r *Room) Tile(n MemberNumber) (grid.Point, bool) {
	if m := r.Member(n); m != nil && m.Placed {
		return m.Tile, true
	}
	return grid.Point{}, false
}

// IsAdmin reports whether the room's admin list has n.
func (r *Room) IsAdmin(n MemberNumber) bool {
	return r != nil && slices.Contains(r.Settings.Admin, n)
}

// IsWhitelisted reports whether the room's whitelist has n, and that of Kept too.
func (r *Room) IsWhitelisted(n MemberNumber) bool {
	return r != nil && slices.Contains(r.Settings.Whitelist, n) && (r.Kept == nil || slices.Contains(r.Kept.Whitelist, n))
}

// HasMap reports whether members can stand on a map here.
func (r *Room) HasMap() bool { return r != nil && r.Map != nil && r.Map.Mode() != grid.Never }

// Terrain returns the map as member n would walk it, with everyone else in the way.
func (r *Room) Terrain(n MemberNumber, facts *grid.Facts) grid.Terrain {
	t := grid.Terrain{Map: r.Map, Facts: facts, Walker: grid.Walker{Admin: r.IsAdmin(n)}}
	for _, m := range r.Members {
		if m.Number == n {
			t.Walker.Keys, t.Walker.Title = m.Keys, m.Character.Title
		} else if m.Placed {
			t.Occupied.Add(m.Tile)
		}
	}
	return t
}

func (m *Member) place(p Placement) {
	m.Tile, m.Placed = p.Tile()
	m.Keys = p.PrivateState.keys()
}

// resync takes a second full sync of the same visit. It can't place a member
// who has joined since the first and not yet reported.
func (r *Room) resync(s ChatRoomSync) *Room {
	next := NewRoom(r.Epoch, r.Self, s)
	next.Friends, next.Kept = r.Friends, r.Kept
	for _, m := range next.Members {
		if old := r.Member(m.Number); old != nil && (!old.Placed || m.Number == r.Self) {
			m.Placed, m.Tile, m.Keys = old.Placed, old.Tile, old.Keys
		}
	}
	return next
}

func (r *Room) withSettings(s Settings) *Room {
	next := *r
	next.Settings = s.own()
	if !bytes.Equal(s.MapData, r.Settings.MapData) {
		next.Map, _ = grid.ParseMapData(s.MapData) // an unreadable map is no map
	}
	return &next
}

func (r *Room) withCharacter(c Character) *Room {
	return r.edit(c.MemberNumber, func(m *Member) {
		m.Character = &c
		// Until their first report here, the server repeats one from another room.
		if m.Placed && c.MapData != nil && m.Number != r.Self {
			m.place(*c.MapData)
		}
	})
}

func (r *Room) without(n MemberNumber) *Room {
	next := *r
	next.Members = slices.DeleteFunc(slices.Clone(r.Members), func(m *Member) bool { return m.Number == n })
	return &next
}

// edit returns the room with change applied to a copy of member n, if n is here.
func (r *Room) edit(n MemberNumber, change func(*Member)) *Room {
	i := slices.IndexFunc(r.Members, func(m *Member) bool { return m.Number == n })
	if i < 0 {
		return r
	}
	next, m := *r, *r.Members[i]
	change(&m)
	next.Members = slices.Clone(r.Members)
	next.Members[i] = &m
	return &next
}

func (r *Room) editCharacter(n MemberNumber, change func(*Character)) *Room {
	return r.edit(n, func(m *Member) {
		c := *m.Character
		change(&c)
		m.Character = &c
	})
}

// inOrder puts those whom order leaves out last.
func (r *Room) inOrder(order []MemberNumber) *Room {
	rank := func(m *Member) int {
		if i := slices.Index(order, m.Number); i >= 0 {
			return i
		}
		return len(order)
	}
	next := *r
	next.Members = slices.SortedStableFunc(slices.Values(r.Members), func(a, b *Member) int { return rank(a) - rank(b) })
	return &next
}
