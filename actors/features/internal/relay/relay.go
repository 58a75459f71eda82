// Package relay lets the bot repeat a player's words, so that they can't pass for
// its own, run a command, or reach the log.
package relay

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/typing"
)

const (
	// MaxLength is the most characters in a [Quote].
	MaxLength = 200
	// maxMarks is the most accents on one letter. A taller pile covers other lines.
	maxMarks = 4
)

// A Quote is a player's words in double quotes: one line, with nothing invisible
// and nothing that looks like the closing quote.
type Quote string

// NewQuote returns text as a Quote, or a [feature.Refusal] that repeats none of it.
func NewQuote(text string) (Quote, error) {
	text = clean(text)
	// Quotes around the whole are the player's way to mark it, not part of it.
	if inner := strings.Trim(text, "'"); inner == "" || len(inner) == len(text)-2 && !strings.Contains(inner, " '") {
		text = strings.TrimSpace(inner)
	}
	if n := utf8.RuneCountInString(text); n == 0 {
		return "", feature.Mistakef("The text is missing.")
	} else if n > MaxLength {
		return "", feature.Refuse("too_long", "That is %d characters, and the limit is %d.", n, MaxLength)
	}
	return Quote(`"` + text + `"`), nil
}

func clean(text string) string {
	var kept []rune
	last, marks := ' ', 0
	for _, r := range typing.Plain(text) {
		switch {
		case r == '\u200c' || r == '\u200d':
			// Emoji and some scripts need a joiner. It hides nothing after such a character.
			if last < utf8.RuneSelf || unicode.Is(unicode.Cf, last) {
				continue
			}
		case r == '\u2800' || unicode.In(r, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point):
			continue
		case unicode.Is(unicode.M, r):
			if marks++; marks > maxMarks || last == ' ' || last == '\'' {
				continue
			}
		case unicode.Is(unicode.Quotation_Mark, r) || strings.ContainsRune(quoteLike, r):
			if r = '\''; last == r { // two would look like a double quote
				continue
			}
		default:
			marks = 0
		}
		kept, last = append(kept, r), r
	}
	return typing.Plain(string(kept))
}

const quoteLike = "`´′″‴‵‶‷ʹʺʻʼʽˮ˝˶׳״〃❛❜❝❞🙶🙷"

// Say sends text to one member or to [feature.Everyone], and leaves no trace of
// it in the log. Text must begin with the bot's own words, and may hold up to
// three Quotes. Then, which may be nil, learns whether it was sent.
func Say(ctx feature.Context, to bc.MemberNumber, text feature.Text, then func(sent bool)) {
	m := feature.Message{Type: bc.Whisper, To: to, Words: text, Redacted: true}
	if to == feature.Everyone {
		m.Type = bc.Chat
	}
	if then == nil {
		then = func(bool) {}
	}
	if err := feature.Say(ctx, m, func(o feature.Outcome) { then(o.Sent) }); err != nil {
		then(false)
	}
}

// Announce tells the room, if the bot is in one, a text that is all the bot's own.
// It is made as by [feature.Textf].
func Announce(ctx feature.Context, format string, args ...any) {
	if ctx.Room() != nil {
		text := feature.Textf(format, args...)
		_ = feature.Say(ctx, feature.Message{Type: bc.Chat, To: feature.Everyone, Words: text}, nil) // only an empty text is refused
	}
}
