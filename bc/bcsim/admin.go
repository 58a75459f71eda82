package bcsim

import (
	"slices"

	"github.com/veratown-bot/veratown/bc"
)

func (s *Server) administer(m *session, o object) {
	r, action := m.room, o["Action"].str()
	n, ok := o["MemberNumber"].member()
	reorders := action == "Swap" || action == "MoveLeft" || action == "MoveRight"
	switch target := r.member(n); {
	case !ok || !slices.Contains(r.admin, m.number) || target == m && !reorders:
	case action == "Update":
		s.updateRoom(m, o["Room"].object())
	case action == "Swap":
		r.swap(m, o)
	case target == nil:
		r.administerAbsent(m, action, n)
	case reorders:
		r.shift(m, target, action, o["Publish"].isTrue())
	default:
		s.administerPresent(m, action, target)
	}
}

func (s *Server) administerPresent(m *session, action string, target *session) {
	r := m.room
	source, subject := m.tag("SourceCharacter"), target.tag("TargetCharacterName")
	change := func(list *[]bc.MemberNumber, listed bool, content string) {
		if setListed(list, target.number, listed) {
			r.action(m, content, subject, source)
			r.syncProperties(m)
		}
	}
	switch action {
	case "Kick":
		target.link.emit("ChatRoomSearchResponse", "RoomKicked")
		s.leave(target, "ServerKick", source, subject)
	case "Ban":
		r.ban = append(r.ban, target.number)
		target.link.emit("ChatRoomSearchResponse", "RoomBanned")
		s.leave(target, "ServerBan", source, subject)
		r.syncProperties(m)
	case "Shuffle":
		s.rand.Shuffle(len(r.members), func(i, j int) { r.members[i], r.members[j] = r.members[j], r.members[i] })
		r.action(m, "ServerShuffle", source)
		r.syncOrder()
	case "Promote":
		change(&r.admin, true, "ServerPromoteAdmin")
	case "Demote":
		change(&r.admin, false, "ServerDemoteAdmin")
	case "Whitelist":
		change(&r.whitelist, true, "ServerRoomWhitelist")
	case "Unwhitelist":
		change(&r.whitelist, false, "ServerRoomUnwhitelist")
	}
}

// administerAbsent serves the only actions that reach someone outside the room.
func (r *room) administerAbsent(m *session, action string, n bc.MemberNumber) {
	changed := false
	switch action {
	case "Ban", "Unban":
		changed = setListed(&r.ban, n, action == "Ban")
	case "Whitelist", "Unwhitelist":
		changed = setListed(&r.whitelist, n, action == "Whitelist")
	}
	if changed {
		r.syncProperties(m)
	}
}

// setListed reports whether it had to change the list.
func setListed(list *[]bc.MemberNumber, n bc.MemberNumber, listed bool) bool {
	switch {
	case slices.Contains(*list, n) == listed:
		return false
	case listed:
		*list = append(*list, n)
	default:
		*list = without(*list, n)
	}
	return true
}

func (r *room) swap(m *session, o object) {
	a, _ := o["TargetMemberNumber"].member()
	b, _ := o["DestinationMemberNumber"].member()
	i, j := slices.Index(r.members, r.member(a)), slices.Index(r.members, r.member(b))
	if i < 0 || j < 0 || i == j {
		return
	}
	r.members[i], r.members[j] = r.members[j], r.members[i]
	r.syncOrder()
	r.action(m, "ServerSwap", dict{"SourceCharacter": m.number}, dict{"TargetCharacter": a}, dict{"TargetCharacter": b, "Index": 1})
}

func (r *room) shift(m, target *session, action string, publish bool) {
	i := slices.Index(r.members, target)
	j := i + choose(action == "MoveLeft", -1, 1)
	if j < 0 || j == len(r.members) {
		return
	}
	r.members[i], r.members[j] = r.members[j], r.members[i]
	if publish {
		r.action(m, "Server"+action, target.tag("TargetCharacterName"), m.tag("SourceCharacter"))
	}
	r.syncOrder()
}

func (r *room) syncOrder() {
	r.emit(nil, "ChatRoomSyncReorderPlayers", dict{"PlayerOrder": r.those(func(*session) bool { return true })})
}
