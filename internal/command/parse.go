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

// Extract returns the command line in a message, without its "!", or false if
// the message is not a command.
func Extract(m bc.ChatRoomMessage) (line string, channel feature.Channel, ok bool) {
	if len(m.Content) > 4*bc.MaxChatUnits {
		return "", "", false
	}
	switch m.Type {
	case bc.Hidden:
		if line, ok = strings.CutPrefix(m.Content+" ", botPrefix); ok {
			line = Bare(line)
		}
		return line, feature.ByBot, ok
	case bc.Chat:
		channel = feature.ByChat
	case bc.Whisper:
		channel = feature.ByWhisper
	case bc.Emote:
		channel = feature.ByEmote
		m.Content = strings.Trim(m.Content, "* ")
	default:
		return "", "", false
	}
	line, ok = cutBang(unwrap(trim(m.Content)))
	return line, channel, ok && line != ""
}

// Bare returns a line that came by a way that carries nothing but commands, so
// that its "!" is optional.
func Bare(text string) string {
	line, _ := cutBang(unwrap(trim(text)))
	return line
}

// Head returns the first word of line, in lower case and without the punctuation
// that may follow a command's name, and the rest as typed.
func Head(line string) (word, rest string) {
	word = trim(line)
	if end := strings.IndexFunc(word, isSpace); end >= 0 {
		word, rest = word[:end], trim(word[end:])
	}
	return strings.ToLower(strings.TrimRight(word, ",.!?…！")), rest
}

func cutBang(s string) (string, bool) {
	for _, bang := range []string{"!", "！"} {
		if rest, ok := strings.CutPrefix(s, bang); ok {
			return trim(rest), true
		}
	}
	return s, false
}

var closingBracket = map[rune]string{'(': ")", '[': "]", '（': "）"}

// unwrap removes the brackets around s. A client closes one that was left open,
// and may garble whatever follows it. A pair within s is kept.
func unwrap(s string) string {
	for {
		first, size := utf8.DecodeRuneInString(s)
		closing, ok := closingBracket[first]
		if !ok {
			return s
		}
		if s = s[size:]; strings.Count(s, closing) > strings.Count(s, string(first)) {
			s = s[:strings.LastIndex(s, closing)]
		}
		s = trim(s)
	}
}

// isSpace includes the invisible characters that come with pasted text.
func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }

func trim(s string) string { return strings.TrimFunc(s, isSpace) }

// A word is one argument, with the offset in its line at which it begins.
type word struct {
	text  string
	start int
}

const (
	doubleQuotes = `"“”„‟«»「」`
	singleQuotes = "'‘’‚"
)

// split cuts line into words. Quotes of any style keep spaces, at the start of a
// word or after a colon; one that is left open runs to the end. A space beside a
// colon, comma, semicolon or "@" doesn't split, so "xy: 5, 5" is one word.
func split(line string) []word {
	var words []word
	for rest := trim(line); rest != ""; rest = strings.TrimLeftFunc(rest, isSpace) {
		w := word{start: len(strings.TrimRightFunc(line, isSpace)) - len(rest)}
		w.text, rest = cutWord(rest)
		words = append(words, w)
	}
	return words
}

func cutWord(s string) (text, rest string) {
	var b strings.Builder
	for last := ':'; s != ""; {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case last == ':' && strings.ContainsRune(doubleQuotes+singleQuotes, r):
			var quoted string
			quoted, s = cutQuoted(s[size:], strings.ContainsRune(singleQuotes, r))
			b.WriteString(quoted)
			last = '"'
		case !isSpace(r):
			b.WriteString(s[:size])
			s, last = s[size:], r
		default:
			s = strings.TrimLeftFunc(s, isSpace)
			if s == "" || !strings.ContainsRune(":,;@", last) && !strings.ContainsRune(":,;", rune(s[0])) {
				return b.String(), s
			}
		}
	}
	return b.String(), ""
}

// cutQuoted returns what precedes the closing quote. A single quote closes only
// at the end of a word, since it is also the apostrophe.
func cutQuoted(s string, single bool) (quoted, rest string) {
	for i, r := range s {
		if !single && strings.ContainsRune(doubleQuotes, r) {
			return s[:i], s[i+utf8.RuneLen(r):]
		}
		if single && strings.ContainsRune(singleQuotes, r) {
			rest = s[i+utf8.RuneLen(r):]
			if next, _ := utf8.DecodeRuneInString(rest); rest == "" || isSpace(next) {
				return s[:i], rest
			}
		}
	}
	return s, ""
}
