package coreevent

import (
	"encoding/json"
	"fmt"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/phrase"
)

// RoomEntered begins a visit to a room. The roster starts empty.
type RoomEntered struct {
	Name  string          `json:"name"`
	Self  bc.MemberNumber `json:"self"`
	Epoch uint64          `json:"epoch"`
}

// RoomExited ends a visit. Who is in the room is unknown until the next.
type RoomExited struct{}

// SettingsChanged holds the room's settings, without its map and admins.
type SettingsChanged struct {
	Settings json.RawMessage `json:"settings"`
}

// AdminsChanged holds the room's whole admin list.
type AdminsChanged struct {
	Admins []bc.MemberNumber `json:"admins"`
}

// RoomAdopted records that the operator or a trusted admin has adopted a room. They have taken the
// room of the town's name for the town's, as it stands. Admins are trusted from now on.
type RoomAdopted struct {
	Admins []bc.MemberNumber `json:"admins,omitempty"`
}

// MapSet holds a whole map: the first one seen, or one that differs in more
// than a few cells. Map is BC's MapData, and absent if the room has none.
type MapSet struct {
	Map json.RawMessage `json:"map,omitempty"`
}

// CellsChanged holds the cells of the map that changed.
type CellsChanged struct {
	Cells []grid.Change `json:"cells"`
}

// MemberJoined adds a member to the roster, with no position.
type MemberJoined struct {
	Member bc.MemberNumber `json:"member"`
}

// MemberLeft takes a member off the roster.
type MemberLeft struct {
	Member bc.MemberNumber `json:"member"`
	// Expelled is "kicked" or "banned", if the room's chat said so as they left, and Admin is who it named.
	// A member's own client can fake that line.
	Expelled string          `json:"expelled,omitempty"`
	Admin    bc.MemberNumber `json:"admin,omitempty"`
}

// MemberMoved records a change of position. It is history, never live state.
type MemberMoved struct {
	Member bc.MemberNumber `json:"member"`
	// At is absent if the member reported a tile that does not exist.
	At     *grid.Point `json:"at,omitempty"`
	Source MoveSource  `json:"source"`
}

// A MoveSource says what moved a member.
type MoveSource string

// The sources of a move.
const (
	// SourceCommand is a step of ours. The event's correlation is the command's ID.
	SourceCommand MoveSource = "command"
	// SourceClient is anything else that their client did, or let another admin do.
	SourceClient MoveSource = "client"
	// SourceUnknown is a first sighting.
	SourceUnknown MoveSource = "unknown"
)

func (RoomEntered) EventType() string     { return "room.entered" }
func (RoomExited) EventType() string      { return "room.exited" }
func (SettingsChanged) EventType() string { return "room.settings_changed" }
func (AdminsChanged) EventType() string   { return "room.admins_changed" }
func (RoomAdopted) EventType() string     { return "room.adopted" }
func (MapSet) EventType() string          { return "room.map_set" }
func (CellsChanged) EventType() string    { return "room.cells_changed" }
func (MemberJoined) EventType() string    { return "member.joined" }
func (MemberLeft) EventType() string      { return "member.left" }
func (MemberMoved) EventType() string     { return "member.moved" }

func (e RoomEntered) Describe() string   { return fmt.Sprintf("Entered %q as %s.", e.Name, e.Self) }
func (RoomExited) Describe() string      { return "No longer in the room." }
func (SettingsChanged) Describe() string { return "Saw new room settings." }
func (e AdminsChanged) Describe() string { return fmt.Sprintf("The admins are %v.", e.Admins) }
func (e CellsChanged) Describe() string  { return phrase.Count(len(e.Cells), "map cell") + " changed." }
func (e MemberJoined) Describe() string  { return e.Member.String() + " is in the room." }

func (e MemberLeft) Describe() string {
	if e.Expelled == "" {
		return e.Member.String() + " left."
	}
	return fmt.Sprintf("%s was %s by %s.", e.Member, e.Expelled, e.Admin)
}

func (e RoomAdopted) Describe() string {
	if len(e.Admins) == 0 {
		return "Adopted the room as it stands."
	}
	return fmt.Sprintf("Adopted the room, and its admins %v.", e.Admins)
}

func (e MapSet) Describe() string {
	if e.Map == nil {
		return "The room has no map."
	}
	return "Saw a new map."
}

func (e MemberMoved) Describe() string {
	switch {
	case e.At == nil:
		return e.Member.String() + " reported a tile that does not exist."
	case e.Source == SourceCommand:
		return fmt.Sprintf("%s was moved to %s.", e.Member, e.At)
	case e.Source == SourceClient:
		return fmt.Sprintf("%s went to %s.", e.Member, e.At)
	}
	return fmt.Sprintf("%s was first seen at %s.", e.Member, e.At)
}
