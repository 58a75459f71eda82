package bc

import (
	"encoding/json"
	"slices"

	"github.com/veratown-bot/veratown/bc/grid"
)

// A Character is a member as a sync describes them.
type Character struct {
	MemberNumber MemberNumber `bc:",required"`
	ID           string
	Name         string
	Nickname     string     `bc:",omitempty"`
	Title        string     `bc:",omitempty"`
	MapData      *Placement `bc:",omitempty"`

	Appearance      []Item          `bc:",omitempty"`
	ActivePose      []string        `bc:",omitempty"`
	Reputation      []Reputation    `bc:",omitempty"`
	ArousalSettings ArousalSettings `bc:",omitempty"`
	Ownership       *Bond           `bc:",omitempty"`
	Lovership       []Bond          `bc:",omitempty"`

	// ItemPermission says who may change their items, from 0 (everyone) to 5
	// (nobody but an owner). If it is nil, the server takes 2.
	ItemPermission *int `bc:",omitempty"`
	// BlockItems and LimitedItems are nested by group and asset, or an older list.
	BlockItems   json.RawMessage `bc:",omitempty"`
	LimitedItems json.RawMessage `bc:",omitempty"`
	// WhiteList and BlackList name only those who were in the room at the time.
	WhiteList            []MemberNumber `bc:",omitempty"`
	BlackList            []MemberNumber `bc:",omitempty"`
	Difficulty           Difficulty     `bc:",omitempty"`
	OnlineSharedSettings SharedSettings `bc:",omitempty"`

	Raw json.RawMessage
}

// A Reputation is a character's score in one respect, such as "Dominant".
type Reputation struct {
	Type  string `bc:",required"`
	Value int
	Raw   json.RawMessage
}

// ArousalSettings hold a character's meter, unchecked: use [Character.Arousal].
type ArousalSettings struct {
	Progress float64
	Raw      json.RawMessage
}

// A Bond is a tie to an owner or a lover. Without a MemberNumber it is only an
// offer, or a tie to one of the game's own characters.
type Bond struct {
	MemberNumber MemberNumber `bc:",omitempty"`
	Name         string       `bc:",omitempty"`
	Stage        int          `bc:",omitempty"`
	Raw          json.RawMessage
}

// Difficulty is how strictly a character plays, from Level 0 to 3.
type Difficulty struct {
	Level int
	Raw   json.RawMessage
}

// Arousal returns the progress of c's meter, from 0 to 100.
func (c *Character) Arousal() int { return int(min(max(c.ArousalSettings.Progress, 0), 100)) }

// HasOwner reports whether another member owns c.
func (c *Character) HasOwner() bool { return c.Ownership != nil && c.Ownership.MemberNumber > 0 }

// HasLover reports whether another member is c's lover.
func (c *Character) HasLover() bool {
	return slices.ContainsFunc(c.Lovership, func(b Bond) bool { return b.MemberNumber > 0 })
}

// A Placement is what a client reports about itself on the map.
type Placement struct {
	Pos          *Position
	PrivateState PrivateState
	Raw          json.RawMessage
}

// A Position is a pair of whole coordinates, on the map or not.
type Position struct {
	X int `bc:",required"`
	Y int `bc:",required"`
}

// PrivateState holds a member's map keys. Despite its name, the whole room sees it.
type PrivateState struct {
	HasKeyBronze bool `bc:",omitempty"`
	HasKeySilver bool `bc:",omitempty"`
	HasKeyGold   bool `bc:",omitempty"`
	Raw          json.RawMessage
}

// At returns the placement of someone who stands on tile and holds no key.
func At(tile grid.Point) Placement { return Placement{Pos: &Position{X: tile.X, Y: tile.Y}} }

// Tile returns the reported tile, or false if the report names none on the map.
func (p Placement) Tile() (grid.Point, bool) {
	if p.Pos == nil {
		return grid.Point{}, false
	}
	if tile := (grid.Point{X: p.Pos.X, Y: p.Pos.Y}); tile.InBounds() {
		return tile, true
	}
	return grid.Point{}, false
}

func (s PrivateState) keys() grid.Keys {
	var keys grid.Keys
	if s.HasKeyBronze {
		keys |= grid.Bronze
	}
	if s.HasKeySilver {
		keys |= grid.Silver
	}
	if s.HasKeyGold {
		keys |= grid.Gold
	}
	return keys
}
