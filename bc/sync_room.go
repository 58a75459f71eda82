package bc

import "encoding/json"

// ChatRoomSearchResponse answers [ChatRoomJoin]. It also comes unasked, with
// [RoomKicked] or [RoomBanned], when the bot is put out.
type ChatRoomSearchResponse string

// The values of a [ChatRoomSearchResponse] that a client acts on.
const (
	JoinedRoom     ChatRoomSearchResponse = "JoinedRoom"
	AlreadyInRoom  ChatRoomSearchResponse = "AlreadyInRoom"
	CannotFindRoom ChatRoomSearchResponse = "CannotFindRoom"
	RoomFull       ChatRoomSearchResponse = "RoomFull"
	RoomLocked     ChatRoomSearchResponse = "RoomLocked"
	RoomBanned     ChatRoomSearchResponse = "RoomBanned"
	RoomKicked     ChatRoomSearchResponse = "RoomKicked"
)

// ChatRoomCreateResponse answers [ChatRoomCreate].
type ChatRoomCreateResponse string

// The values of a [ChatRoomCreateResponse] that a client acts on.
const (
	ChatRoomCreated  ChatRoomCreateResponse = "ChatRoomCreated"
	RoomAlreadyExist ChatRoomCreateResponse = "RoomAlreadyExist"
)

// ChatRoomUpdateResponse answers an admin's update of the room.
type ChatRoomUpdateResponse string

// ChatRoomMessage is chat of any type. Only Sender can be trusted, and it never
// says whether others got it too.
type ChatRoomMessage struct {
	Sender     MemberNumber `bc:",required"`
	Type       ChatType     `bc:",required"`
	Content    string       `bc:",required"`
	Dictionary []json.RawMessage
	Raw        json.RawMessage
}

// ChatRoomSync is the whole room, sent on entering it.
type ChatRoomSync struct {
	Settings
	Character []Character `bc:",required"`
}

// ChatRoomSyncRoomProperties is the room's settings after any change to them.
type ChatRoomSyncRoomProperties struct{ Settings }

// ChatRoomSyncCharacter is a member whose profile has changed.
type ChatRoomSyncCharacter struct {
	SourceMemberNumber MemberNumber
	Character          Character `bc:",required"`
	Raw                json.RawMessage
}

// ChatRoomSyncSingle is a member whose appearance was replaced.
type ChatRoomSyncSingle ChatRoomSyncCharacter

// ChatRoomSyncMemberJoin is a member who has entered. Their MapData, if any, is
// where they stood in the room that they came from.
type ChatRoomSyncMemberJoin ChatRoomSyncCharacter

// ChatRoomSyncMemberLeave names a member who has gone.
type ChatRoomSyncMemberLeave struct {
	SourceMemberNumber MemberNumber `bc:",required"`
	Raw                json.RawMessage
}

// ChatRoomSyncMapData is a member's own report of where they stand.
type ChatRoomSyncMapData struct {
	MemberNumber MemberNumber `bc:",required"`
	MapData      Placement
	Raw          json.RawMessage
}

// ChatRoomSearchResult answers [ChatRoomSearch].
type ChatRoomSearchResult []Listing

// A Listing is a room as a search shows it.
type Listing struct {
	Name        string `bc:",required"`
	Description string
	Language    string
	Space       string
	Creator     string
	MemberCount int
	MemberLimit int
	MapType     string
	CanJoin     bool
	Friends     []Friend
	Raw         json.RawMessage
}

func (ChatRoomSearchResult) ServerEvent() string       { return "ChatRoomSearchResult" }
func (ChatRoomSearchResponse) ServerEvent() string     { return "ChatRoomSearchResponse" }
func (ChatRoomCreateResponse) ServerEvent() string     { return "ChatRoomCreateResponse" }
func (ChatRoomUpdateResponse) ServerEvent() string     { return "ChatRoomUpdateResponse" }
func (ChatRoomMessage) ServerEvent() string            { return "ChatRoomMessage" }
func (ChatRoomSync) ServerEvent() string               { return "ChatRoomSync" }
func (ChatRoomSyncRoomProperties) ServerEvent() string { return "ChatRoomSyncRoomProperties" }
func (ChatRoomSyncCharacter) ServerEvent() string      { return "ChatRoomSyncCharacter" }
func (ChatRoomSyncSingle) ServerEvent() string         { return "ChatRoomSyncSingle" }
func (ChatRoomSyncMemberJoin) ServerEvent() string     { return "ChatRoomSyncMemberJoin" }
func (ChatRoomSyncMemberLeave) ServerEvent() string    { return "ChatRoomSyncMemberLeave" }
func (ChatRoomSyncMapData) ServerEvent() string        { return "ChatRoomSyncMapData" }
