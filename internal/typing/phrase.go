package typing

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// unspaced are the scripts that put no spaces between words.
var unspaced = []*unicode.RangeTable{unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar}

// IsUnspaced reports whether r is a letter of a script that puts no spaces between words.
func IsUnspaced(r rune) bool { return unicode.In(r, unspaced...) }

// A Phrase is a text in the form in which it is searched: plain, and in lower case.
type Phrase string

// PhraseOf returns text as a phrase.
func PhraseOf(text string) Phrase {
	return Phrase(strings.ReplaceAll(strings.ToLower(Plain(Fold(text))), "’", "'"))
}

// Has reports whether part is in p, and not just as a piece of a longer word. In a script
// without spaces, such as Chinese or Japanese, it may stand anywhere.
func (p Phrase) Has(part Phrase) bool {
	first, size := utf8.DecodeRuneInString(string(part))
	last, _ := utf8.DecodeLastRuneInString(string(part))
	for from := 0; part != ""; from += size {
		i := strings.Index(string(p[from:]), string(part))
		if i < 0 {
			break
		}
		from += i
		before, _ := utf8.DecodeLastRuneInString(string(p[:from]))
		after, _ := utf8.DecodeRuneInString(string(p[from+len(part):]))
		if !oneWord(before, first) && !oneWord(last, after) {
			return true
		}
	}
	return false
}

// oneWord reports whether two neighbours belong to one word of a script with spaces.
func oneWord(a, b rune) bool { return inSpacedWord(a) && inSpacedWord(b) }

func inSpacedWord(r rune) bool {
	// Unicode counts the Japanese mark for a long vowel as of no script.
	return unicode.In(r, unicode.L, unicode.N, unicode.M) && r != 'ー' && !IsUnspaced(r)
}
