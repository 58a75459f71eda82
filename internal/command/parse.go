// Package command finds commands in chat, as people really type them, and
// matches them to a registry. It is pure.
package command

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

// botPrefix begins the hidden message that a client makes of "/bot …".
const botPrefix = "ChatRoomBot "

// maxBytes bounds what is read as a command.
const maxBytes = 4 * bc.MaxChatUnits

// Extract returns the command line in a message, without its "!", or false if
// the message is not a command.
func Extract(m bc.ChatRoomMessage) (line string, channel feature.Channel, ok bool) {
	if len(m.Content) > maxBytes {
		return "", "", false
	}
	switch m.Type {
	case bc.Hidden:
		if line, ok = strings.CutPrefix(m.Content+" ", botPrefix); ok {
			line = Bare(line)
		}
		return line, feature.ByBot, ok
	case bc.Chat:
		channel, m.Content = feature.ByChat, asTyped(m)
	case bc.Whisper:
		channel, m.Content = feature.ByWhisper, asTyped(m)
	case bc.Emote:
		channel = feature.ByEmote
		m.Content = strings.Trim(m.Content, "* ")
	default:
		return "", "", false
	}
	line, ok = cutBang(unwrap(trim(m.Content)))
	return line, channel, ok && line != ""
}

// ExtractBeep returns the command line in a beep, or false if it has none.
func ExtractBeep(b bc.AccountBeep) (line string, ok bool) {
	// A mod puts its own data after U+F124, and the game shows none of that.
	text, _, _ := strings.Cut(b.Message, "\uf124")
	// The server passes a beep without a type only between friends.
	if b.BeepType != "" || len(text) > maxBytes {
		return "", false
	}
	if word, rest := Head(text); word == "/bot" {
		text = rest
	}
	line = Bare(text)
	return line, line != ""
}

// Bare returns a line that came by a way that carries nothing but commands, so
// that its "!" is optional.
func Bare(text string) string {
	line, _ := cutBang(unwrap(trim(text)))
	return line
}

// Head returns the first word of line, in plain lower case and without the
// punctuation that may follow a command's name, and the rest as typed.
func Head(line string) (word, rest string) {
	word = trim(line)
	if end := strings.IndexFunc(word, unicode.IsSpace); end >= 0 {
		word, rest = word[:end], trim(word[end:])
	}
	return strings.ToLower(strings.TrimRight(Fold(word), ",.!?…")), rest
}

// cutBang also takes "/bot" with an input method's wide slash, which the game sends
// as chat. With a plain slash, chat only quotes a command.
func cutBang(s string) (string, bool) {
	if word, rest := Head(s); word == "/bot" && strings.HasPrefix(s, "／") {
		return strings.TrimLeft(rest, "!！"), true
	}
	for _, bang := range []string{"!", "！"} {
		if rest, ok := strings.CutPrefix(s, bang); ok {
			return trim(rest), true
		}
	}
	return s, false
}

// brackets has the pairs to undo for each opening bracket. A client closes a wide
// round one with a plain one, even if it is closed already.
var brackets = map[rune][][2]string{
	'(': {{"(", ")"}}, '（': {{"(", ")"}, {"（", "）"}},
	'[': {{"[", "]"}}, '［': {{"［", "］"}},
}

// unwrap removes the brackets around s. A client closes one that was left open,
// and may garble whatever follows it. A pair within s is kept.
func unwrap(s string) string {
	for {
		first, size := utf8.DecodeRuneInString(s)
		pairs, ok := brackets[first]
		if !ok {
			return s
		}
		s = s[size:]
		for _, pair := range pairs {
			if strings.Count(s, pair[1]) > strings.Count(s, pair[0]) {
				s = s[:strings.LastIndex(s, pair[1])]
			}
		}
		s = trim(s)
	}
}

// isSpace includes the invisible characters that come with pasted text.
func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }

// isGap reports whether r shows nothing, and so can't begin a word.
func isGap(r rune) bool { return isSpace(r) || isInvisible(r) }

// trim keeps other invisible characters at the end, since some emoji end in them.
func trim(s string) string { return strings.TrimRightFunc(strings.TrimLeftFunc(s, isGap), isSpace) }
