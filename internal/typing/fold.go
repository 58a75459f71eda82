package typing

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// Fold returns the plain form of what an input method, a phone or a paste has
// altered. It is for names and numbers, and never for free text.
func Fold(s string) string { return withoutStop(norm.NFC.String(strings.Map(fold, s))) }

// Alike reports whether a and b differ only in case and in what [Fold] removes.
func Alike(a, b string) bool { return strings.EqualFold(Fold(a), Fold(b)) }

// fold returns the plain form of r, or -1 if r is invisible.
func fold(r rune) rune {
	if r < utf8.RuneSelf {
		return r
	}
	if usual := width.LookupRune(r).Folded(); usual != 0 {
		r = usual
	}
	switch {
	case isInvisible(r):
		return -1
	case unicode.IsSpace(r):
		return ' '
	case unicode.IsDigit(r):
		return plainDigit(r)
	case r == '、' || r == '،':
		return ','
	case r == '؛':
		return ';'
	case r == '。':
		return '.'
	case strings.ContainsRune("‐‑‒–—−", r):
		return '-'
	}
	return r
}

// plainDigit relies on Unicode keeping each script's digits together, from 0 to 9.
func plainDigit(r rune) rune {
	zero := r
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return '0' + (r-zero)%10
}

// isInvisible reports whether r is a zero-width character or a direction mark.
func isInvisible(r rune) bool { return r >= utf8.RuneSelf && unicode.Is(unicode.Cf, r) }

// withoutStop removes the full stop with which a phone ends a sentence.
func withoutStop(s string) string {
	if rest, ok := strings.CutSuffix(s, "."); ok && rest != "" && !strings.HasSuffix(rest, ".") {
		return rest
	}
	return s
}
