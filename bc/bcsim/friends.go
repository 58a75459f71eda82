package bcsim

import "slices"

func (m *session) lists(list string, other *session) bool {
	return m.live[list].hasMember(other.number)
}

func (m *session) friendsWith(other *session) bool {
	return m.lists("FriendList", other) && other.lists("FriendList", m)
}

func (s *Server) query(m *session, o object) {
	switch q := o["Query"].str(); q {
	case "EmailStatus":
		m.link.emit("AccountQueryResult", dict{"Query": q, "Result": m.email != ""})
	case "OnlineFriends":
		m.link.emit("AccountQueryResult", dict{"Query": q, "Result": s.onlineFriends(m)})
	}
}

// onlineFriends lists those bound to m first, then mutual friends in m's order.
func (s *Server) onlineFriends(m *session) []dict {
	found := []dict{}
	var bound []*session
	for _, other := range s.sessions {
		owned := other.ownedBy(m.number)
		if other.environment == m.environment && (owned || other.loves(m.number)) {
			bound = append(bound, other)
			found = append(found, other.whereabouts(choose(owned, "Submissive", "Lover")))
		}
	}
	friends, _ := m.live["FriendList"].members()
	for _, n := range friends {
		other := s.online(n)
		if other != nil && other.environment == m.environment && m.friendsWith(other) && !slices.Contains(bound, other) {
			found = append(found, other.whereabouts("Friend"))
		}
	}
	return found
}

func (m *session) whereabouts(relation string) dict {
	d := dict{"Type": relation, "MemberNumber": m.number, "MemberName": m.name, "MemberNickname": m.live["Nickname"]}
	r := m.room
	if r == nil {
		return d
	}
	if r.private() {
		d["Private"] = true
		if relation == "Friend" {
			return d
		}
	}
	d["ChatRoomSpace"], d["ChatRoomName"] = r.space, r.name
	d["ChatRoomMemberCount"], d["ChatRoomLimit"] = len(r.members), r.limit
	return d
}

func (s *Server) beep(m *session, o object) {
	n, _ := o["MemberNumber"].member()
	to := s.online(n)
	if to == nil || to.environment != m.environment {
		return
	}
	if !to.lists("FriendList", m) && !to.ownedBy(m.number) && o["BeepType"].str() != "Leash" {
		return
	}
	d := dict{
		"MemberNumber": m.number, "MemberName": m.name, "Message": o["Message"],
		"BeepType": nil, "ChatRoomSpace": nil, "ChatRoomName": nil, "Private": nil,
	}
	if o["BeepType"].truthy() {
		d["BeepType"] = o["BeepType"]
	}
	if r := m.room; r != nil && !o["IsSecret"].truthy() {
		d["ChatRoomSpace"], d["ChatRoomName"], d["Private"] = r.space, r.name, r.private()
	}
	to.link.emit("AccountBeep", d)
}
