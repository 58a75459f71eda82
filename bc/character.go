package bc

import (
	"encoding/json"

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
	Raw          json.RawMessage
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
