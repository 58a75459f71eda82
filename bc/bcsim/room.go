package bcsim

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/bc"
)

const (
	minLimit, defaultLimit, maxLimit = 2, 10, 20

	maxDescription = 300
	maxLabel       = 100 // a background, space or game
)

var (
	roomNamePattern = regexp.MustCompile(`^[ -~]{1,20}$`)
	leadingInteger  = regexp.MustCompile(`^[+-]?\d+`)
)

// A room has at least one member.
type room struct {
	name, space, game     string
	environment           string
	limit                 int
	admin, ban, whitelist []bc.MemberNumber
	visibility, access    value
	// The server relays these without looking inside.
	language, description, background, custom, blockCategory, mapData value

	creator *account
	created int64
	members []*session
}

func (s *Server) findRoom(name string) *room {
	name = strings.ToUpper(strings.TrimFunc(name, isSpace))
	for _, r := range s.rooms {
		if strings.ToUpper(r.name) == name {
			return r
		}
	}
	return nil
}

func (r *room) member(n bc.MemberNumber) *session { return findSession(r.members, n) }
func (r *room) private() bool                     { return !r.visibility.hasString("All") }
func (r *room) locked() bool                      { return !r.access.hasString("All") }

// admits reports whether m holds one of the roles.
func (r *room) admits(m *session, roles value) bool {
	return roles.hasString("All") ||
		roles.hasString("Admin") && slices.Contains(r.admin, m.number) ||
		roles.hasString("Whitelist") && slices.Contains(r.whitelist, m.number)
}

// emit sends to every member but except, which may be nil.
func (r *room) emit(except *session, event string, payload any) {
	p := packet(event, payload)
	for _, m := range r.members {
		if m != except {
			m.link.deliver(p)
		}
	}
}

// action tells the room what happened, by translation key.
func (r *room) action(sender *session, content string, dictionary ...dict) {
	r.emit(nil, "ChatRoomMessage", dict{"Sender": sender.number, "Content": content, "Type": "Action", "Dictionary": dictionary})
}

func (m *session) tag(name string) dict {
	return dict{"Tag": name, "Text": m.name, "MemberNumber": m.number}
}

func (r *room) properties(source *session) dict {
	return dict{
		"SourceMemberNumber": source.number,
		"Name":               r.name, "Description": r.description, "Background": r.background, "Custom": r.custom,
		"Language": r.language, "Space": r.space, "Game": r.game, "Limit": r.limit,
		"Admin": r.admin, "Ban": r.ban, "Whitelist": r.whitelist, "BlockCategory": r.blockCategory,
		"Visibility": r.visibility, "Access": r.access, "Private": r.private(), "Locked": r.locked(),
		"MapData": r.mapData,
	}
}

func (r *room) syncProperties(source *session) {
	r.emit(nil, "ChatRoomSyncRoomProperties", r.properties(source))
}

// syncWhole sends a newcomer the room.
func (r *room) syncWhole(m *session) {
	var characters []dict
	for _, other := range r.members {
		characters = append(characters, other.character())
	}
	d := r.properties(m)
	d["Character"] = characters
	m.link.emit("ChatRoomSync", d)
}

func roomName(o object) string { return strings.TrimFunc(o["Name"].str(), isSpace) }

func validTexts(o object) bool {
	return roomNamePattern.MatchString(roomName(o)) &&
		o["Description"].isStringUpTo(maxDescription) && o["Background"].isStringUpTo(maxLabel)
}

// creatable wants either the old or the new field for visibility, and not both for access.
func creatable(o object) bool {
	return validTexts(o) && o["Visibility"].isArray() != o["Private"].isBool() &&
		(!o["Access"].isArray() || !o["Locked"].isBool())
}

func label(v value) string { return choose(v.isStringUpTo(maxLabel), v.str(), "") }

func roomLimit(v value) int {
	if v.isString() {
		v = value(leadingInteger.FindString(strings.TrimFunc(v.str(), isSpace)))
	}
	n, _ := v.integer()
	return choose(n >= minLimit && n <= maxLimit, n, defaultLimit)
}

// apply takes the settings that creating and updating treat alike. Only the
// roles survive being left out.
func (r *room) apply(o object) {
	r.name, r.game, r.limit = roomName(o), label(o["Game"]), roomLimit(o["Limit"])
	r.language, r.description, r.background = o["Language"], o["Description"], o["Background"]
	r.custom, r.mapData = o["Custom"], o["MapData"]
	r.blockCategory = choose(o["BlockCategory"].isArray(), o["BlockCategory"], value("[]"))
	r.visibility = roles(o["Visibility"], o["Private"], value(`["Admin"]`), r.visibility)
	r.access = roles(o["Access"], o["Locked"], value(`["Admin","Whitelist"]`), r.access)
}

// roles reads a list of roles, or else the flag that older clients send.
func roles(list, flag, restricted, previous value) value {
	switch {
	case list.isArray():
		return list
	case flag.isTrue():
		return restricted
	case flag.isBool() || previous == nil:
		return value(`["All"]`)
	}
	return previous
}

func membersOr(v value, fallback ...bc.MemberNumber) []bc.MemberNumber {
	if list, clean := v.members(); clean {
		return list
	}
	return append([]bc.MemberNumber{}, fallback...)
}

func (s *Server) createRoom(m *session, o object) {
	switch {
	case !creatable(o):
		m.link.emit("ChatRoomCreateResponse", "InvalidRoomData")
	case s.findRoom(roomName(o)) != nil:
		m.link.emit("ChatRoomCreateResponse", "RoomAlreadyExist")
	default:
		s.leave(m, "ServerLeave")
		r := &room{
			environment: m.environment, space: label(o["Space"]),
			admin: membersOr(o["Admin"], m.number), ban: membersOr(o["Ban"]), whitelist: membersOr(o["Whitelist"]),
			creator: m.account, created: s.now(), members: []*session{m},
		}
		r.apply(o)
		s.rooms, m.room = append(s.rooms, r), r
		m.link.emit("ChatRoomCreateResponse", "ChatRoomCreated")
		r.syncWhole(m)
	}
}

func (s *Server) join(m *session, name string) {
	r := s.findRoom(name)
	refusal := ""
	switch {
	case name == "":
		refusal = "InvalidRoomData"
	case r == nil || r.environment != m.environment:
		refusal = "CannotFindRoom"
	case len(r.members) >= r.limit:
		refusal = "RoomFull"
	case slices.Contains(r.ban, m.number):
		refusal = "RoomBanned"
	case !r.admits(m, r.access):
		refusal = "RoomLocked"
	case m.room == r:
		refusal = "AlreadyInRoom"
	}
	if refusal != "" {
		m.link.emit("ChatRoomSearchResponse", refusal)
		return
	}
	s.leave(m, "ServerLeave")
	r.members, m.room = append(r.members, m), r
	m.link.emit("ChatRoomSearchResponse", "JoinedRoom")
	r.emit(m, "ChatRoomSyncMemberJoin", dict{
		"SourceMemberNumber": m.number,
		"Character":          m.character(),
		"WhiteListedBy":      r.those(func(o *session) bool { return o.lists("WhiteList", m) }),
		"BlackListedBy":      r.those(func(o *session) bool { return o.openlyBlacklists(m) }),
	})
	r.syncWhole(m)
	r.action(m, "ServerEnter", m.tag("SourceCharacter"))
}

func (r *room) those(match func(*session) bool) []bc.MemberNumber {
	list := []bc.MemberNumber{}
	for _, m := range r.members {
		if match(m) {
			list = append(list, m.number)
		}
	}
	return list
}

// leave takes m out of its room, if any. Only those who stay are told.
func (s *Server) leave(m *session, reason string, dictionary ...dict) {
	r := m.room
	if r == nil {
		return
	}
	r.members, m.room = without(r.members, m), nil
	if len(r.members) == 0 {
		s.rooms = without(s.rooms, r)
		return
	}
	if dictionary == nil {
		dictionary = []dict{m.tag("SourceCharacter")}
	}
	r.action(m, reason, dictionary...)
	r.emit(nil, "ChatRoomSyncMemberLeave", dict{"SourceMemberNumber": m.number})
}

func (s *Server) updateRoom(m *session, o object) {
	r := m.room
	admin, adminOK := o["Admin"].members()
	ban, banOK := o["Ban"].members()
	if !validTexts(o) || !adminOK || !banOK {
		m.link.emit("ChatRoomUpdateResponse", "InvalidRoomData")
		return
	}
	// A room that changes only the case of its name collides with itself.
	if name := roomName(o); name != r.name && s.findRoom(name) != nil {
		m.link.emit("ChatRoomUpdateResponse", "RoomAlreadyExist")
		return
	}
	r.apply(o)
	r.admin, r.ban = admin, ban
	if o["Whitelist"].isArray() {
		r.whitelist, _ = o["Whitelist"].members()
	}
	m.link.emit("ChatRoomUpdateResponse", "Updated")
	r.action(m, "ServerUpdateRoom", m.tag("SourceCharacter"),
		dict{"Tag": "ChatRoomName", "Text": r.name},
		dict{"Tag": "ChatRoomLimit", "Text": strconv.Itoa(r.limit)},
		dict{"Tag": "ChatRoomPrivacy", "TextToLookUp": choose(r.private(), "Private", "Public")},
		dict{"Tag": "ChatRoomLocked", "TextToLookUp": choose(r.locked(), "Locked", "Unlocked")})
	r.syncProperties(m)
}
