package bcsim

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// week is the wait, in milliseconds, before a harder difficulty or a bond's next stage.
const week = 7 * 24 * 60 * 60 * 1000

// maxDepth is how deep the game's database nests, and so how deep updates are followed.
const maxDepth = 100

var nicknamePattern = regexp.MustCompile(`^[-'\pL\p{Nd}\pZ]+$`)

// What AccountUpdate does with a field depends on the lists that name it.
var (
	readOnlyFields = []string{
		"AccountName", "ActivePose", "AssetFamily", "ChatRoom", "Creation", "DelayedAppearanceUpdate",
		"DelayedGameUpdate", "DelayedSkillUpdate", "Difficulty", "Email", "Environment", "ID", "Inventory",
		"LastLogin", "Lovership", "MemberNumber", "Name", "Ownership", "Password", "Pose", "Socket", "_id",
	}
	// The room sees these, and is told when they change.
	announcedFields = []string{
		"BlockItems", "Crafting", "Description", "FavoriteItems", "InventoryData", "ItemPermission",
		"LabelColor", "LimitedItems", "MapData", "Nickname", "OnlineSharedSettings", "Reputation", "Title",
	}
	// The room sees these, but only with the next sync.
	quietFields = []string{"Appearance", "ArousalSettings", "Game"}
	memberLists = []string{"BlackList", "FriendList", "WhiteList"}
)

func (m *session) update(v value) {
	fields := withoutOperators(v, maxDepth).object()
	for _, k := range readOnlyFields {
		delete(fields, k)
	}
	if nick := fields["Nickname"]; !nick.isNull() && (utf8.RuneCountInString(nick.str()) > 20 || !nicknamePattern.MatchString(nick.str())) {
		delete(fields, "Nickname")
	}
	if lover := fields["Lover"].str(); strings.HasPrefix(lover, "NPC-") && len(m.lovers) < maxLovers {
		delete(fields, "Lover")
		m.addNPCLover(lover)
	}
	announce := false
	for _, k := range slices.Sorted(maps.Keys(fields)) {
		v := fields[k]
		announced := slices.Contains(announcedFields, k)
		announce = announce || announced || k == "WhiteList" || k == "BlackList"
		switch {
		case k == "Nickname",
			!v.isNull() && (announced || slices.Contains(quietFields, k)),
			v.isArray() && slices.Contains(memberLists, k):
			m.live[k] = v
		}
		if k != "MapData" && strings.Count(k, ".") < maxDepth {
			m.saved.setPath(k, v)
		}
	}
	if announce {
		m.announce(m)
	}
}

// setPath stores v as the game's database does: "a.b" is field b of object a.
func (o object) setPath(path string, v value) {
	key, rest, nested := strings.Cut(path, ".")
	if nested {
		inner := o[key].object()
		inner.setPath(rest, v)
		v = encode(inner)
	}
	o[key] = v
}

// withoutOperators drops the keys that a database would take for operators.
func withoutOperators(v value, depth int) value {
	switch {
	case depth == 0 || !bytes.Contains(v, []byte(`"$`)):
	case v.isObject():
		kept := object{}
		for k, field := range v.object() {
			if !strings.HasPrefix(k, "$") {
				kept[k] = withoutOperators(field, depth-1)
			}
		}
		return encode(kept)
	case v.isArray():
		items := v.array()
		for i, item := range items {
			items[i] = withoutOperators(item, depth-1)
		}
		return encode(items)
	}
	return v
}

func (m *session) updateEmail(o object) {
	old, next := o["EmailOld"].str(), o["EmailNew"].str()
	ok := o.allStrings("EmailOld", "EmailNew") && (next == "" || validEmail(next)) &&
		(m.email == "" || strings.EqualFold(strings.TrimFunc(old, isSpace), m.email))
	if ok {
		m.email = next
	}
	m.link.emit("AccountQueryResult", dict{"Query": "EmailUpdate", "Result": ok})
}

func (m *session) setDifficulty(v value, now int64) {
	level, ok := v.number()
	since := m.created
	if t, changed := m.live["Difficulty"].object()["LastChange"].number(); changed {
		since = int64(t)
	}
	if ok && level >= 0 && level <= 3 && (level <= 1 || since+week < now) {
		m.store("Difficulty", encode(dict{"Level": level, "LastChange": now}))
	}
}

// store changes a field for this login and the next.
func (m *session) store(key string, v value) { m.live[key], m.saved[key] = v, v }
