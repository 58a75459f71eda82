package events

import (
	"encoding/json"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// RoomState is a room's stream, folded: the room as the log last saw it.
// The zero value is a room that was never seen.
type RoomState struct {
	// Epoch is that of the visit under way, or 0 between visits.
	Epoch    uint64            `json:"epoch,omitempty"`
	Name     string            `json:"name,omitempty"`
	Self     bc.MemberNumber   `json:"self,omitempty"`
	Settings json.RawMessage   `json:"settings,omitempty"`
	Admins   []bc.MemberNumber `json:"admins,omitempty"`
	// Map is BC's MapData, for [grid.ParseMapData].
	Map json.RawMessage `json:"map,omitempty"`
	// Members is the roster, with nil for a member whose tile is unknown.
	Members map[bc.MemberNumber]*grid.Point `json:"members,omitempty"`
}
