package typing

import (
	"strings"
	"unicode/utf8"
)

// A Word is one argument.
type Word struct {
	Text string
	// Rest is the line from this word on, as it was typed.
	Rest string
}

const (
	doubleQuotes = `"“”„‟«»「」＂`
	singleQuotes = "'‘’‚＇"
)

// Split cuts line into words. Quotes of any style keep spaces, at the start of a
// word or after a colon or "@"; one that is left open runs to the end. A space beside a
// colon, comma, semicolon or "@" doesn't split, so "xy: 5, 5" is one word.
//
// Words are put in the plain form of [Fold], except for free text: what is in
// quotes, and what follows a label such as "name:".
func Split(line string) []Word {
	var words []Word
	line = strings.TrimRightFunc(line, isSpace)
	for rest, previous := trim(line), ""; rest != ""; rest = strings.TrimLeftFunc(rest, isGap) {
		w := Word{Rest: rest}
		w.Text, rest = cutWord(rest, strings.EqualFold(previous, "say"))
		words, previous = append(words, w), w.Text
	}
	return words
}

// IntroducesText reports whether label is that of an option whose value is free text.
func IntroducesText(label string) bool {
	switch strings.ToLower(strings.TrimRight(label, "0123456789")) {
	case "name", "say", "text", "whisper", "do", "else", "finally", "help":
		return true
	}
	return false
}

// cutWord takes the first word off s. With isText, it is free text from its start.
func cutWord(s string, isText bool) (text, rest string) {
	var b strings.Builder
	last := ':'
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if !isText || last == ':' && isInvisible(r) {
			r = fold(r)
		}
		switch {
		case r < 0:
			s = s[size:]
		case (last == ':' || last == '@') && strings.ContainsRune(doubleQuotes+singleQuotes, r):
			var quoted string
			quoted, s = cutQuoted(s[size:], strings.ContainsRune(singleQuotes, r))
			b.WriteString(quoted)
			last, isText = '"', false
		case !isSpace(r):
			isText = isText || r == ':' && IntroducesText(b.String())
			b.WriteRune(r)
			s, last = s[size:], r
		default:
			s = strings.TrimLeftFunc(s, isGap)
			next, _ := utf8.DecodeRuneInString(s)
			if s != "" && !strings.ContainsRune(":,;@", last) && !strings.ContainsRune(":,;", fold(next)) {
				return b.String(), s
			}
		}
	}
	if last == '.' && !isText {
		return withoutStop(b.String()), ""
	}
	return b.String(), ""
}

// cutQuoted returns what precedes the closing quote. A single quote closes only
// at the end of a word or a sentence, since it is also the apostrophe.
func cutQuoted(s string, single bool) (quoted, rest string) {
	for i, r := range s {
		if !single && strings.ContainsRune(doubleQuotes, r) {
			return s[:i], s[i+utf8.RuneLen(r):]
		}
		if single && strings.ContainsRune(singleQuotes, r) {
			rest = s[i+utf8.RuneLen(r):]
			if next, _ := utf8.DecodeRuneInString(rest); rest == "" || isGap(next) || rest == "." {
				return s[:i], rest
			}
		}
	}
	return s, ""
}
