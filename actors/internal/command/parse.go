// Package command finds commands in chat, as people really type them, and
// matches them to a registry. It is pure.
package command

import (
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/typing"
)

// botPrefix begins the hidden message that a client makes of "/bot …".
const botPrefix = "ChatRoomBot "

// maxBytes bounds what is read as a command.
const maxBytes = 4 * bc.MaxChatUnits

// Extract returns the command line in a message, without its "!", or false if
// the message is not a command.
func Extract(m bc.ChatRoomMessage) (line string, channel feature.Channel, ok bool) {
	if m.Type == bc.Hidden && len(m.Content) <= maxBytes {
		if line, ok = strings.CutPrefix(m.Content+" ", botPrefix); ok {
			line = typing.Bare(line)
		}
		return line, feature.ByBot, ok
	}
	line, channel = Spoken(m)
	line, ok = typing.Command(line)
	return line, channel, ok && line != ""
}

// Spoken returns what a member typed as chat, a whisper or an emote, and which of them
// it is. For any other message it returns nothing.
func Spoken(m bc.ChatRoomMessage) (text string, channel feature.Channel) {
	switch {
	case len(m.Content) > maxBytes:
	case m.Type == bc.Chat:
		return asTyped(m), feature.ByChat
	case m.Type == bc.Whisper:
		return asTyped(m), feature.ByWhisper
	case m.Type == bc.Emote:
		return strings.Trim(m.Content, "* "), feature.ByEmote
	}
	return "", ""
}

// ExtractBeep returns the command line in a beep, or false if it has none.
func ExtractBeep(b bc.AccountBeep) (line string, ok bool) {
	// A mod puts its own data after U+F124, and the game shows none of that.
	text, _, _ := strings.Cut(b.Message, "\uf124")
	// The server passes a beep without a type only between friends.
	if b.BeepType != "" || len(text) > maxBytes {
		return "", false
	}
	if word, rest := typing.Head(text); word == "/bot" {
		text = rest
	}
	line = typing.Bare(text)
	return line, line != ""
}
