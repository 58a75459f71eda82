package host

import (
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/command"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/typing"
)

const (
	// hintEvery is how often a member is told that their whisper was no command.
	hintEvery = 10 * time.Minute
	// Only a limited number of a member's whispers without a "!" are answered in each window. Silence
	// then ends any exchange with another bot whose replies happen to be commands.
	maxUnmarked    = 30
	unmarkedWindow = time.Minute
)

// hearUnmarked takes a message that has no "!". A whisper needs none, and nor does "help" alone in chat.
func (h *core) hearUnmarked(m bc.ChatRoomMessage) {
	text, channel := command.Spoken(m)
	line := typing.Bare(text)
	switch {
	case line == "":
	case channel == feature.ByChat && h.asksForHelp(line):
		h.route(m.Sender, "help", channel)
	case channel == feature.ByWhisper:
		h.hearWhisper(m.Sender, h.translate(line, false), isFromBot(m.Content))
	}
}

func (h *core) asksForHelp(line string) bool {
	word, rest := typing.Head(line)
	return rest == "" && (word == "help" || h.vocabulary().lines[word] == "help")
}

// isFromBot reports whether a whisper leaves its first bracket open, as a bot's does. The game's client closes it.
func isFromBot(content string) bool {
	return strings.HasPrefix(content, "(") && !strings.Contains(content, ")")
}

func (h *core) hearWhisper(from bc.MemberNumber, line string, fromBot bool) {
	match, known := h.resolve(h.chat, from, line)
	switch now := h.sh.Now(); {
	case match.Urgent:
		h.route(from, line, feature.ByWhisper)
	case fromBot:
	case h.meansCommand(from, line, match, known):
		if h.unmarked.count(from, now, unmarkedWindow) <= maxUnmarked {
			h.route(from, line, feature.ByWhisper)
		}
	case !h.sh.Env.LogDown.Load() && h.hinted.count(from, now, hintEvery) == 1:
		h.sh.SetCause(h.causeOf(from, match))
		h.sh.Tell(from, "I am a bot, and that is none of my commands. Type /bot help for what you can use.")
	}
}

// meansCommand tells a whispered command, even a mistyped one, from talk such as "who are you?".
func (h *core) meansCommand(from bc.MemberNumber, line string, match command.Match, known bool) bool {
	word, rest := typing.Head(line)
	admin, builtIn := h.room.IsAdmin(from), h.chat.Begins(word)
	switch {
	case !known && builtIn:
		return rest == "" || h.usable(admin).Under(word).Closest(line) != ""
	case !known:
		return len(h.rivals(word, admin)) > 1
	}
	return !builtIn || len(match.Args) == 0 || match.Usage != "" && (admin || !match.Admin)
}
