package coreevent

import (
	"fmt"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/phrase"
)

// LoggedIn records that BC accepted a login.
type LoggedIn struct {
	Member bc.MemberNumber `json:"member"`
	Epoch  uint64          `json:"epoch"`
}

// ConnectionLost records the end of a link on which a login was tried.
type ConnectionLost struct {
	Epoch uint64 `json:"epoch"`
	// Reason is a short code, such as "duplicate_login".
	Reason string `json:"reason"`
}

// ForeignRoomFound records that the room of the town's name has admins who are not trusted.
type ForeignRoomFound struct {
	// Admins are the first 20 of them.
	Admins []bc.MemberNumber `json:"admins"`
}

func (ForeignRoomFound) EventType() string { return "connection.foreign_room" }
func (LoggedIn) EventType() string         { return "connection.logged_in" }
func (ConnectionLost) EventType() string   { return "connection.lost" }

func (e LoggedIn) Describe() string {
	return fmt.Sprintf("Logged in as %s on connection %d.", e.Member, e.Epoch)
}

func (e ConnectionLost) Describe() string {
	return fmt.Sprintf("Connection %d ended: %s.", e.Epoch, phrase.Words(e.Reason))
}

func (e ForeignRoomFound) Describe() string {
	return fmt.Sprintf("The room of the town's name is foreign: its admins %v are not trusted.", e.Admins)
}
