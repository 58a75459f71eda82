package bc

import "encoding/json"

// Four events have one name in both directions, so each is a [Request] and a [Sync].

// AccountBeep is a private message across rooms. It arrives only if the
// recipient lists the sender as a friend, or if its BeepType is "Leash".
type AccountBeep struct {
	// MemberNumber is the other party: the recipient, or on arrival the sender.
	MemberNumber MemberNumber `bc:",required"`
	// BeepType is empty for a beep that a person is meant to read.
	BeepType string
	// Message is empty if it is not text, as with some mods; Raw then has it.
	Message string `bc:",omitempty"`
	// IsSecret hides the sender's room.
	IsSecret bool `bc:",omitempty"`

	// The server adds these.
	MemberName    string `bc:",omitempty"`
	ChatRoomName  string `bc:",omitempty"`
	ChatRoomSpace string `bc:",omitempty"`
	Private       bool   `bc:",omitempty"`
	Raw           json.RawMessage
}

// AccountOwnership takes a step in an ownership, or without an Action asks which
// step is open. From the server it is that Result, or the bot's new state.
type AccountOwnership struct {
	MemberNumber MemberNumber `bc:",omitempty"`
	Action       string       `bc:",omitempty"`

	Result         string `bc:",omitempty"`
	Owner          string `bc:",omitempty"`
	Ownership      *Bond  `bc:",omitempty"`
	ClearOwnership bool   `bc:",omitempty"`
	Raw            json.RawMessage
}

// AccountLovership is to lovers what [AccountOwnership] is to owners.
type AccountLovership struct {
	MemberNumber MemberNumber `bc:",omitempty"`
	Action       string       `bc:",omitempty"`

	Result    string `bc:",omitempty"`
	Lovership []Bond `bc:",omitempty"`
	Raw       json.RawMessage
}

// ChatRoomAllowItem asks whether the server lets the bot change a member's
// items, and is the answer, with AllowItem set if so.
type ChatRoomAllowItem struct {
	MemberNumber MemberNumber `bc:",required"`
	AllowItem    bool         `bc:",omitempty"`
	Raw          json.RawMessage
}

func (AccountBeep) ClientEvent() string       { return "AccountBeep" }
func (AccountOwnership) ClientEvent() string  { return "AccountOwnership" }
func (AccountLovership) ClientEvent() string  { return "AccountLovership" }
func (ChatRoomAllowItem) ClientEvent() string { return "ChatRoomAllowItem" }

func (AccountBeep) ServerEvent() string       { return "AccountBeep" }
func (AccountOwnership) ServerEvent() string  { return "AccountOwnership" }
func (AccountLovership) ServerEvent() string  { return "AccountLovership" }
func (ChatRoomAllowItem) ServerEvent() string { return "ChatRoomAllowItem" }
