// Package typing reads text as people really type it, and makes their text safe to
// show. It is pure, and knows no command.
package typing

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Command returns text without its brackets and its "!", and whether it had a "!".
func Command(text string) (line string, ok bool) { return cutBang(unwrap(trim(text))) }

// Bare returns a line that came by a way that carries nothing but commands, so
// that its "!" is optional.
func Bare(text string) string {
	line, _ := Command(text)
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
