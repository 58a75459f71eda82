package bcsim

import "slices"

const (
	maxContent = 2000
	// An appearance that comes with an expression counts only from this many items.
	minAppearance = 5
	// Permission level 2 lets in those whose reputation is at most this far behind.
	reputationMargin = 25
)

var messageTypes = []string{"Action", "Activity", "Chat", "Emote", "Hidden", "Status", "Whisper"}

// identity is what the server alone decides about a character.
func (m *session) identity() dict {
	d := dict{"ID": m.link.id, "MemberNumber": m.number, "Name": m.name, "Creation": m.created, "Lovership": m.describeLovers()}
	if m.owner != nil {
		d["Ownership"] = m.owner.describe(ownerStages)
	} else if m.live["Owner"] != nil {
		d["Ownership"] = nil
	}
	return d
}

// character is m as its room sees it.
func (m *session) character() dict {
	d := m.identity()
	for _, k := range slices.Concat(announcedFields, quietFields, []string{"ActivePose", "Difficulty", "Owner"}) {
		d[k] = m.live[k]
	}
	d["WhiteList"] = m.room.those(func(o *session) bool { return m.lists("WhiteList", o) })
	d["BlackList"] = m.room.those(m.openlyBlacklists)
	return d
}

// openlyBlacklists keeps the list secret at the permission levels that ignore it.
func (m *session) openlyBlacklists(other *session) bool {
	level, _ := m.live["ItemPermission"].number()
	return (level == 1 || level == 2) && m.lists("BlackList", other)
}

// announce sends m's character to its room, if any, except to source.
func (m *session) announce(source *session) {
	if m.room != nil {
		m.room.emit(source, "ChatRoomSyncCharacter", dict{"SourceMemberNumber": source.number, "Character": m.character()})
	}
}

// tellOthers relays a change of m's to the rest of its room, if any.
func (m *session) tellOthers(event string, d dict) {
	if m.room != nil {
		d["MemberNumber"] = m.number
		m.room.emit(m, event, d)
	}
}

func (m *session) chat(o object) {
	if !slices.Contains(messageTypes, o["Type"].str()) || !o["Content"].isStringUpTo(maxContent) {
		return
	}
	d := dict{"Sender": m.number, "Type": o["Type"], "Content": o["Content"].trimmed(), "Dictionary": o["Dictionary"]}
	if o["Target"].isNull() {
		m.room.emit(nil, "ChatRoomMessage", d)
		return
	}
	n, _ := o["Target"].member()
	if to := m.room.member(n); to != nil {
		to.link.emit("ChatRoomMessage", d)
	}
}

func (m *session) setPosition(v value) {
	if v.isComposite() {
		m.live["MapData"] = v
		m.tellOthers("ChatRoomSyncMapData", dict{"MapData": v})
	}
}

func (m *session) setPose(v value) {
	if v.isObject() {
		pose := encode(oneOrMany(v.object()["Pose"]))
		m.live["ActivePose"] = pose
		m.tellOthers("ChatRoomSyncPose", dict{"Pose": pose})
	}
}

func (m *session) setExpression(o object) {
	if o["Group"].str() == "" {
		return
	}
	if len(o["Appearance"].array()) >= minAppearance {
		m.live["Appearance"] = o["Appearance"]
	}
	m.tellOthers("ChatRoomSyncExpression", dict{"Name": o["Name"], "Group": o["Group"]})
}

func (m *session) setArousal(v value) {
	if !v.isComposite() || !m.live["ArousalSettings"].isComposite() {
		return
	}
	o, settings, change := v.object(), m.live["ArousalSettings"].object(), dict{}
	for _, k := range []string{"OrgasmCount", "OrgasmTimer", "Progress", "ProgressTimer"} {
		delete(settings, k)
		if o[k] != nil {
			settings[k], change[k] = o[k], o[k]
		}
	}
	m.live["ArousalSettings"] = encode(settings)
	m.tellOthers("ChatRoomSyncArousal", change)
}

// dress replaces the appearance of the member with the given socket id.
func (m *session) dress(o object) {
	r := m.room
	i := slices.IndexFunc(r.members, func(other *session) bool { return other.link.id == o["ID"].str() })
	if i < 0 || !o["Appearance"].isArray() || slices.Contains(r.ban, m.number) || !r.members[i].allowsItems(m) {
		return
	}
	target := r.members[i]
	target.store("Appearance", o["Appearance"])
	target.live["ActivePose"] = o["ActivePose"]
	r.emit(nil, "ChatRoomSyncSingle", dict{"SourceMemberNumber": m.number, "Character": target.character()})
}

// changeItem stores nothing, and relays even a change to someone who is absent.
func (m *session) changeItem(v value) {
	o := v.object()
	if _, ok := o["Target"].number(); !ok || !o["Group"].isString() || slices.Contains(m.room.ban, m.number) {
		return
	}
	n, _ := o["Target"].member()
	if target := m.room.member(n); target == nil || target.allowsItems(m) {
		m.room.emit(m, "ChatRoomSyncItem", dict{"Source": m.number, "Item": v})
	}
}

func (m *session) askAllowItem(o object) {
	n, _ := o["MemberNumber"].member()
	if target := m.room.member(n); target != nil {
		m.link.emit("ChatRoomAllowItem", dict{"MemberNumber": n, "AllowItem": target.allowsItems(m)})
	}
}

// allowsItems reports whether from may change what m wears.
func (m *session) allowsItems(from *session) bool {
	level, ok := m.live["ItemPermission"].number()
	if !ok {
		level = 2
	}
	if level <= 0 || from == m || m.ownedBy(from.number) {
		return true
	}
	lover, shunned := m.loves(from.number), m.lists("BlackList", from)
	trusted := lover || m.lists("WhiteList", from)
	switch level {
	case 1:
		return !shunned
	case 2:
		return !shunned && (trusted || from.reputation()+reputationMargin >= m.reputation())
	case 3:
		return trusted
	}
	return level == 4 && lover
}

func (m *session) reputation() int {
	for _, entry := range m.live["Reputation"].array() {
		o := entry.object()
		if _, ok := o["Value"].number(); ok && o["Type"].str() == "Dominant" {
			n, _ := o["Value"].integer()
			return n
		}
	}
	return 0
}
