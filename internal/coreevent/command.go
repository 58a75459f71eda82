package coreevent

import (
	"fmt"

	"github.com/veratown-bot/veratown/internal/phrase"
)

// CommandReceived opens a command, which goes by this event's ID. It names the
// command alone: what was typed after it is chat, and stays out of the log.
type CommandReceived struct {
	// Command is the registered name, such as "map walk". A game's is its key and the word.
	Command string `json:"command"`
	// Channel is how it came, such as "whisper".
	Channel string `json:"channel"`
	// Admin says whether the sender was a room admin at that moment.
	Admin bool `json:"admin,omitempty"`
}

// The Channels of commands that no member gave.
const (
	// ChannelAPI is that of a token or the shell.
	ChannelAPI = "api"
	// ChannelTown is that of a feature or a helper.
	ChannelTown = "town"
)

// ChannelSealed is the Channel of a private command, since a whisper or a beep could tell who gave it.
const ChannelSealed = "sealed"

// CommandRefused records that a command was not carried out. One that is unknown or off has no command.received before it.
type CommandRefused struct {
	// Reason is a short code, such as "unauthorized" or "no_route".
	Reason string `json:"reason"`
	// Command is the name of one that is off.
	Command string `json:"command,omitempty"`
}

func (CommandReceived) EventType() string { return "command.received" }
func (CommandRefused) EventType() string  { return "command.refused" }

func (e CommandReceived) Describe() string {
	if e.Channel == ChannelAPI {
		return fmt.Sprintf("An API client asked for %q.", e.Command)
	}
	if e.Channel == ChannelTown {
		return fmt.Sprintf("The town itself asked for %q.", e.Command)
	}
	if e.Channel == ChannelSealed {
		return fmt.Sprintf("A member gave the private command !%s. Who that was is sealed.", e.Command)
	}
	who := "A member"
	if e.Admin {
		who = "A room admin"
	}
	return fmt.Sprintf("%s asked for !%s, by %s.", who, e.Command, e.Channel)
}

func (e CommandRefused) Describe() string {
	if e.Command != "" {
		return "Refused !" + e.Command + ": " + phrase.Words(e.Reason) + "."
	}
	return "Refused: " + phrase.Words(e.Reason) + "."
}
