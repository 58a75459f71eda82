package typing

import (
	"strings"
	"unicode"
)

// Option splits "name:value", and lower-cases the name. An argument without a
// colon is all name.
func Option(arg string) (name, value string) {
	name, value, _ = strings.Cut(arg, ":")
	return strings.ToLower(name), value
}

// Plain returns a user's text on one line, with single spaces, and without the
// characters that steer a terminal or turn the text around.
func Plain(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return isSpace(r) || unicode.In(r, unicode.Cc, unicode.Bidi_Control)
	}), " ")
}

// Quote returns a user's text for a reply: in quotes, on one line, and short.
func Quote(text string) string {
	const most = 60
	runes := []rune(Plain(text))
	if len(runes) > most {
		runes = append(runes[:most], '…')
	}
	return `"` + string(runes) + `"`
}
