package bc

import (
	"encoding/json"

	"github.com/veratown-bot/veratown/bc/internal/wire"
)

// ChatRoomSearch lists rooms.
type ChatRoomSearch struct {
	// Query is part of a name, in upper case: the server folds only the name.
	Query string
	Space string
	// Language and Game match any if they are empty.
	Language    string
	Game        string   `bc:",omitempty"`
	FullRooms   bool     `bc:",omitempty"`
	ShowLocked  bool     `bc:",omitempty"`
	SearchDescs bool     `bc:",omitempty"`
	MapTypes    []string `bc:",omitempty"`
	Ignore      []string `bc:",omitempty"`
	Raw         json.RawMessage
}

// ChatRoomCharacterUpdate replaces a member's whole appearance and pose.
type ChatRoomCharacterUpdate struct {
	// ID is [Character.ID], not the member's number.
	ID         string
	Appearance []Item
	ActivePose []string
	Raw        json.RawMessage
}

// ChatRoomCharacterExpressionUpdate sets one of the bot's expressions.
type ChatRoomCharacterExpressionUpdate struct {
	Group string
	Name  string `bc:",omitempty"`
	// Appearance, with five items or more, replaces the server's copy.
	Appearance []Item `bc:",omitempty"`
	Raw        json.RawMessage
}

// ChatRoomCharacterPoseUpdate replaces the bot's poses.
type ChatRoomCharacterPoseUpdate struct {
	Pose []string
	Raw  json.RawMessage
}

// ChatRoomCharacterArousalUpdate sets the bot's meter.
type ChatRoomCharacterArousalUpdate struct {
	Progress      float64
	ProgressTimer float64
	Raw           json.RawMessage
}

// ChatRoomCharacterItemUpdate changes one group of a member, and without a Name
// empties it. Unlike in an appearance, Difficulty is added to the asset's own.
type ChatRoomCharacterItemUpdate struct {
	Target MemberNumber `bc:",required"`
	Item
}

// worn returns the item as an appearance would list it.
func (u ChatRoomCharacterItemUpdate) worn() Item {
	if u.Raw != nil {
		u.Raw = wire.Without(u.Raw, "Target")
	}
	return u.Item
}

// ChatRoomGame has the server relay an object to the whole room, the bot included.
type ChatRoomGame struct {
	GameProgress string `bc:",omitempty"`
	Raw          json.RawMessage
}

func (ChatRoomSearch) ClientEvent() string          { return "ChatRoomSearch" }
func (ChatRoomCharacterUpdate) ClientEvent() string { return "ChatRoomCharacterUpdate" }
func (ChatRoomCharacterExpressionUpdate) ClientEvent() string {
	return "ChatRoomCharacterExpressionUpdate"
}
func (ChatRoomCharacterPoseUpdate) ClientEvent() string    { return "ChatRoomCharacterPoseUpdate" }
func (ChatRoomCharacterArousalUpdate) ClientEvent() string { return "ChatRoomCharacterArousalUpdate" }
func (ChatRoomCharacterItemUpdate) ClientEvent() string    { return "ChatRoomCharacterItemUpdate" }
func (ChatRoomGame) ClientEvent() string                   { return "ChatRoomGame" }
