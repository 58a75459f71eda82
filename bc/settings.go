package bc

import (
	"bytes"
	"encoding/json"

	"github.com/veratown-bot/veratown/bc/internal/wire"
)

// Settings are all that an admin can set about a room. An update replaces them
// whole, so change a copy of the newest ones: Raw carries the unknown fields.
type Settings struct {
	Name        string `bc:",required"`
	Description string
	Background  string
	// Language must be present: real clients leave a room without one.
	Language      string
	Space         string
	Game          string
	Limit         int
	Admin         []MemberNumber
	Ban           []MemberNumber
	Whitelist     []MemberNumber
	BlockCategory []string
	// Visibility and Access list roles: "All", "Admin" and "Whitelist".
	Visibility []string
	Access     []string
	MapData    json.RawMessage `bc:",omitempty"`
	Raw        json.RawMessage
}

// own returns s without what a sync adds around the settings. Private and Locked
// are the old forms of Visibility and Access; the server refuses both together.
func (s Settings) own() Settings {
	if s.Raw != nil {
		s.Raw = wire.Without(s.Raw, "Character", "SourceMemberNumber", "Private", "Locked")
		s.MapData = bytes.Clone(s.MapData) // or it would keep the whole sync alive
	}
	return s
}

// Plain returns s as JSON, without the map and the admins.
func (s Settings) Plain() (json.RawMessage, error) {
	object, err := wire.Encode(s.own())
	return wire.Without(object, "MapData", "Admin"), err
}

// ParseSettings reads settings from JSON, such as that of [Settings.Plain].
func ParseSettings(data json.RawMessage) (Settings, error) {
	var s Settings
	err := wire.Decode(data, &s)
	return s.own(), err
}
