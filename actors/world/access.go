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

// ParseAccess reads an Access. Only a group's key is case-sensitive.
func ParseAccess(text string) (Access, error) {
	kind, key := typing.Option(strings.TrimSpace(text))
	a := Access(text)
	switch {
	case kind == "group":
		a = OfGroup(strings.TrimSpace(key))
	case key == "":
		a = Access(strings.TrimSuffix(kind, "s"))
	}
	if a.validate() != nil {
		return "", badAccess(text)
	}
	return a, nil
}

// UnmarshalText reads what [ParseAccess] does.
func (a *Access) UnmarshalText(text []byte) (err error) {
	*a, err = ParseAccess(string(text))
	return err
}

func (a Access) validate() error {
	if key, ok := a.Group(); ok && typing.IsKey(key) || a == Admins || a == Whitelist || a == ByCode {
		return nil
	}
	return badAccess(string(a))
}

func badAccess(text string) error {
	return feature.Mistakef("%s is no kind of access. Write admin, whitelist, code or group:<key>.", feature.Quote(text))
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
