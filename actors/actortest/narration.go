package actortest

import "strings"

// Narration returns a narration's text, without the star that hides the bot's name.
func (s Sent) Narration() (string, bool) {
	text, nameless := strings.CutPrefix(s.get("Content").Str, "*")
	return text, nameless && s.get("Type").Str == "Emote"
}
