package bcsim

import (
	"slices"
	"strings"
)

const maxQuery, maxResults = 20, 240

func (s *Server) search(m *session, o object) {
	if !o["Query"].isStringUpTo(maxQuery) {
		return
	}
	found := []dict{}
	for _, r := range slices.Backward(s.rooms) {
		if len(found) < maxResults && r.passesFilters(o) && r.showsTo(m, o) {
			found = append(found, r.listing(m))
		}
	}
	m.link.emit("ChatRoomSearchResult", found)
}

func oneOrMany(v value) []string {
	if v.isString() {
		return []string{v.str()}
	}
	return v.strings()
}

func (r *room) passesFilters(o object) bool {
	// An empty filter lets everything through.
	allows := func(filter value, list []string, v value) bool {
		return len(list) == 0 || !filter.truthy() || v.isString() && slices.Contains(list, v.str())
	}
	game := label(o["Game"])
	return slices.Contains(oneOrMany(o["Space"]), r.space) &&
		(game == "" || game == r.game) &&
		(o["FullRooms"].isTrue() || len(r.members) < r.limit) &&
		allows(o["Language"], oneOrMany(o["Language"]), r.language) &&
		allows(o["MapTypes"], o["MapTypes"].strings(), r.mapData.object()["Type"]) &&
		!slices.ContainsFunc(o["Ignore"].strings(), func(name string) bool { return strings.EqualFold(name, r.name) })
}

// showsTo compares the query as sent with the room in upper case, so a query in
// lower case finds nothing. A private room shows to whoever has its whole name.
func (r *room) showsTo(m *session, o object) bool {
	query, name := strings.TrimFunc(o["Query"].str(), isSpace), strings.ToUpper(r.name)
	matches := strings.Contains(name, query) ||
		o["SearchDescs"].isTrue() && strings.Contains(strings.ToUpper(r.description.str()), query)
	return matches && r.environment == m.environment && !slices.Contains(r.ban, m.number) &&
		(name == query || r.admits(m, r.visibility)) &&
		(o["ShowLocked"].truthy() || r.admits(m, r.access))
}

func (r *room) listing(m *session) dict {
	friends := []dict{}
	for _, other := range r.members {
		if owned := other.ownedBy(m.number); owned || m.friendsWith(other) {
			friends = append(friends, dict{"Type": choose(owned, "Submissive", "Friend"), "MemberNumber": other.number, "MemberName": other.name})
		}
	}
	mapType := r.mapData.object()["Type"]
	return dict{
		"Name": r.name, "Description": r.description, "Language": r.language, "Space": r.space, "Game": r.game,
		"Creator": r.creator.name, "CreatorMemberNumber": r.creator.number, "Creation": r.created,
		"MemberCount": len(r.members), "MemberLimit": r.limit, "Friends": friends, "BlockCategory": r.blockCategory,
		"Visibility": r.visibility, "Access": r.access, "Private": r.private(), "Locked": r.locked(),
		"MapType": choose(mapType.isNull(), encode("Never"), mapType), "CanJoin": r.admits(m, r.access),
	}
}
