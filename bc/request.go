package bc

import (
	"encoding/json"
	"fmt"

	"github.com/veratown-bot/veratown/bc/internal/wire"
)

// A Request is a client event. Each has a type of BC's own name for it.
type Request interface {
	// ClientEvent returns the event's name on the wire.
	ClientEvent() string
}

// Encode returns the packet for r.
func Encode(r Request) (Packet, error) {
	payload, err := wire.Encode(r)
	if err != nil {
		return Packet{}, fmt.Errorf("encode %s: %w", r.ClientEvent(), err)
	}
	return Packet{Event: r.ClientEvent(), Payload: payload}, nil
}

// AccountLogin logs a link in, and evicts any other link of that account.
type AccountLogin struct{ AccountName, Password string }

// AccountUpdate replaces the account's fields that are set.
type AccountUpdate struct {
	OnlineSharedSettings *SharedSettings `bc:",omitempty"`
	// ItemPermission is as in a [Character]. The game's client knows it as
	// AllowedInteractions, and sends both.
	ItemPermission      *int `bc:",omitempty"`
	AllowedInteractions *int `bc:",omitempty"`
	// Description and LabelColor are the profile's. Nickname is a string, or null for none.
	Description *string         `bc:",omitempty"`
	LabelColor  *string         `bc:",omitempty"`
	Nickname    json.RawMessage `bc:",omitempty"`
	// A list that is empty but not nil clears the account's.
	FriendList []MemberNumber `bc:",omitempty"`
	Appearance []Item         `bc:",omitempty"`
	Raw        json.RawMessage
}

// AccountQuery asks for [OnlineFriends] or [EmailStatus].
type AccountQuery struct{ Query string }

// The queries that an [AccountQueryResult] can name.
const (
	OnlineFriends = "OnlineFriends"
	EmailStatus   = "EmailStatus"
	EmailUpdate   = "EmailUpdate" // the answer to [AccountUpdateEmail]
)

// ChatRoomJoin enters a room by name.
type ChatRoomJoin struct{ Name string }

// ChatRoomCreate makes a room and enters it. The creator is an admin only if
// the settings say so.
type ChatRoomCreate struct{ Settings }

// ChatRoomLeave leaves the room. Its value is ignored.
type ChatRoomLeave string

// ChatRoomCharacterMapDataUpdate reports the bot's own place. It can't move
// anyone else, and BC does not echo it.
type ChatRoomCharacterMapDataUpdate Placement

// ChatRoomAdmin is an admin's order: an "Update" of the Room, or an action such
// as "Kick" or "Promote" on a member. The server ignores it from anyone else.
type ChatRoomAdmin struct {
	// MemberNumber is 0 for an update.
	MemberNumber MemberNumber
	Action       string
	Room         *Settings `bc:",omitempty"`
	// These two are the members of a "Swap".
	TargetMemberNumber      MemberNumber `bc:",omitempty"`
	DestinationMemberNumber MemberNumber `bc:",omitempty"`
	Raw                     json.RawMessage
}

func (AccountLogin) ClientEvent() string   { return "AccountLogin" }
func (AccountUpdate) ClientEvent() string  { return "AccountUpdate" }
func (AccountQuery) ClientEvent() string   { return "AccountQuery" }
func (ChatRoomJoin) ClientEvent() string   { return "ChatRoomJoin" }
func (ChatRoomCreate) ClientEvent() string { return "ChatRoomCreate" }
func (ChatRoomLeave) ClientEvent() string  { return "ChatRoomLeave" }
func (ChatRoomAdmin) ClientEvent() string  { return "ChatRoomAdmin" }

func (ChatRoomCharacterMapDataUpdate) ClientEvent() string {
	return "ChatRoomCharacterMapDataUpdate"
}
