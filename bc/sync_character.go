package bc

import "encoding/json"

// ChatRoomSyncReorderPlayers is the members' new order.
type ChatRoomSyncReorderPlayers struct {
	PlayerOrder []MemberNumber `bc:",required"`
	Raw         json.RawMessage
}

// ChatRoomSyncExpression is a member's new expression in one group.
type ChatRoomSyncExpression struct {
	MemberNumber MemberNumber `bc:",required"`
	Group        string       `bc:",required"`
	// Name is empty for the group's default.
	Name string `bc:",omitempty"`
	Raw  json.RawMessage
}

// ChatRoomSyncPose is all the poses that a member now holds.
type ChatRoomSyncPose struct {
	MemberNumber MemberNumber `bc:",required"`
	Pose         []string
	Raw          json.RawMessage
}

// ChatRoomSyncArousal is a member's meter. The server doesn't check its range.
type ChatRoomSyncArousal struct {
	MemberNumber  MemberNumber `bc:",required"`
	Progress      float64
	ProgressTimer float64
	Raw           json.RawMessage
}

// ChatRoomSyncItem is an item update that Source has sent. The target's client
// may still undo it, with a [ChatRoomSyncSingle].
type ChatRoomSyncItem struct {
	Source MemberNumber
	Item   ChatRoomCharacterItemUpdate `bc:",required"`
	Raw    json.RawMessage
}

// ChatRoomGameResponse is a [ChatRoomGame], with the server's random number in [0, 1).
type ChatRoomGameResponse struct {
	Sender MemberNumber `bc:",required"`
	Data   json.RawMessage
	RNG    float64
	Raw    json.RawMessage
}

func (ChatRoomSyncReorderPlayers) ServerEvent() string { return "ChatRoomSyncReorderPlayers" }
func (ChatRoomSyncExpression) ServerEvent() string     { return "ChatRoomSyncExpression" }
func (ChatRoomSyncPose) ServerEvent() string           { return "ChatRoomSyncPose" }
func (ChatRoomSyncArousal) ServerEvent() string        { return "ChatRoomSyncArousal" }
func (ChatRoomSyncItem) ServerEvent() string           { return "ChatRoomSyncItem" }
func (ChatRoomGameResponse) ServerEvent() string       { return "ChatRoomGameResponse" }
