package command

import (
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/bc"
)

// asTyped returns what the sender of a chat message or a whisper typed, as far as
// that can be known. The game alters both outside round brackets. Muffling can't
// be undone, but some clients send the typed text with it. A mod may stutter that too.
func asTyped(m bc.ChatRoomMessage) string {
	for _, entry := range m.Dictionary {
		if original := gjson.GetBytes(entry, "Original").Str; original != "" && len(original) <= maxBytes {
			return unstutter(original)
		}
	}
	return unstutter(m.Content)
}

// unstutter turns "!m-map w-walk" into "!map walk". A stutter doubles the first
// letter of some words outside round brackets, and always that of the first word.
// So a text whose first word has no stutter is returned as it is.
func unstutter(text string) string {
	var kept []rune
	runes, firstWord, wordBegins, bracketed := []rune(text), true, true, false
	for i := 0; i < len(runes); i++ {
		switch r := runes[i]; {
		case r == ' ':
			firstWord, wordBegins = false, true
		case r == '(' || r == '（':
			bracketed = true
		case r == ')' || r == '）':
			bracketed = false
		case wordBegins && !bracketed && canStutter(r):
			wordBegins = false
			if i+2 < len(runes) && runes[i+1] == '-' && runes[i+2] == r {
				i += 2
			} else if firstWord {
				return text
			}
		}
		kept = append(kept, runes[i])
	}
	return string(kept)
}

// canStutter reports whether r is a letter of the English or the Russian alphabet.
func canStutter(r rune) bool {
	r = unicode.ToLower(r)
	return 'a' <= r && r <= 'z' || 'а' <= r && r <= 'я' || r == 'ё'
}
