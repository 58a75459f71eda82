package scenery

import (
	"encoding/json"
	"fmt"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/grid"
)

// A Repaint is some tiles that all change in the same way. From and To are a floor's id and an
// object's. In To, 0 leaves one as it is.
type Repaint struct {
	Tiles grid.Region `json:"tiles"`
	From  look        `json:"from"`
	To    look        `json:"to"`
	// Door has the locked and the open object, if the tile gets a game's door.
	Door [2]uint16 `json:"door,omitzero"`
}

// Changing records what tiles hold and what they will get, before the update is sent.
type Changing struct {
	// Game is the key of the game that takes the tiles, if any does.
	Game     string    `json:"game,omitempty"`
	Repaints []Repaint `json:"repaints"`
}

// Settled records how an update has ended. It leaves out the tiles of which that is unknown.
type Settled struct {
	Done    grid.Region `json:"done,omitzero"`
	Dropped grid.Region `json:"dropped,omitzero"`
	// Pieces is set if the update was to lay games' pieces of map, or to put back their tiles.
	Pieces bool `json:"pieces,omitempty"`
}

// PieceChanged records that a game begins afresh on the map, or has ended. All the tiles that
// it has changed so far are to be put back.
type PieceChanged struct {
	Game string `json:"game"`
	// Stamp tells its piece of map from any other. It is absent once the game is off.
	Stamp string `json:"stamp,omitempty"`
}

// SetAside records that the bot is about to change tiles in a room whose map the town has not accepted.
type SetAside struct {
	// Map is the one that the town keeps meanwhile.
	Map json.RawMessage `json:"map,omitempty"`
}

// TakenUp records that the room's map is the town's again.
type TakenUp struct {
	// Returned is set if that is the kept map, and not the changed room's.
	Returned bool `json:"returned,omitempty"`
}

func (SetAside) EventType() string     { return "tile.set_aside" }
func (TakenUp) EventType() string      { return "tile.taken_up" }
func (Changing) EventType() string     { return "tile.changing" }
func (Settled) EventType() string      { return "tile.settled" }
func (PieceChanged) EventType() string { return "tile.piece_changed" }

func (e Changing) Describe() string {
	n := 0
	for _, r := range e.Repaints {
		n += r.Tiles.Len()
	}
	if e.Game != "" {
		return "Decided to change " + count(n).String() + " for game " + e.Game + "."
	}
	return "Decided to change " + count(n).String() + "."
}

func (e Settled) Describe() string {
	if e.Dropped.Len() > 0 {
		return fmt.Sprintf("Changed %s, and left %d unchanged.", count(e.Done.Len()), e.Dropped.Len())
	}
	return "Changed " + count(e.Done.Len()).String() + "."
}

func (e PieceChanged) Describe() string {
	if e.Stamp == "" {
		return "Decided to put back the tiles of game " + e.Game + "."
	}
	return "Decided to give game " + e.Game + " its place on the map."
}

func (SetAside) Describe() string { return "Set aside which tiles of the town's own map were changed." }

func (e TakenUp) Describe() string {
	if e.Returned {
		return "The town's own map is back, with the tiles that were changed on it."
	}
	return "The room's map is now the town's, with the tiles that were changed on it."
}

func count(tiles int) feature.Text { return feature.Count(tiles, "%d tile", "%d tiles") }

// add notes that the tile at changes as r says.
func (e *Changing) add(at grid.Point, r Repaint) {
	for i := range e.Repaints {
		if same := &e.Repaints[i]; same.From == r.From && same.To == r.To && same.Door == r.Door {
			same.Tiles.Add(at)
			return
		}
	}
	r.Tiles = grid.RegionOf(at)
	e.Repaints = append(e.Repaints, r)
}
