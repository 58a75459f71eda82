package world

import (
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/typing"
)

// An Access is one way through a door: a constant, or "group:<key>".
type Access string

// The kinds of access, besides groups.
const (
	Admins    Access = "admin"
	Whitelist Access = "whitelist" // the room's own, in BC
	ByCode    Access = "code"
)

// OfGroup returns the access of a group's members.
func OfGroup(key string) Access { return Access("group:" + key) }

// UnmarshalText reads an Access. Only a group's key is case-sensitive.
func (a *Access) UnmarshalText(text []byte) error {
	kind, key := typing.Option(strings.TrimSpace(string(text)))
	key = strings.TrimSpace(key)
	switch word := Access(strings.TrimSuffix(kind, "s")); {
	case kind == "group" && typing.IsKey(key):
		*a = OfGroup(key)
	case key == "" && (word == Admins || word == Whitelist || word == ByCode):
		*a = word
	default:
		return feature.Mistakef("%s is no kind of access. Write admin, whitelist, code or group:<key>.", feature.Quote(string(text)))
	}
	return nil
}

// Group returns the key of the group that a names, if it names one.
func (a Access) Group() (key string, ok bool) { return strings.CutPrefix(string(a), "group:") }

// Admits reports whether a covers member n without a code.
func (a Access) Admits(n bc.MemberNumber, room *bc.Room, in feature.Definitions) bool {
	if key, ok := a.Group(); ok {
		is, _ := inGroup(in, key, n)
		return is
	}
	return a == Admins && room.IsAdmin(n) || a == Whitelist && room.IsWhitelisted(n)
}
