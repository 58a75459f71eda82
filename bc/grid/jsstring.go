package grid

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// BC keeps a layer in a JavaScript string, one id to a UTF-16 unit. Package
// encoding/json would turn a lone surrogate into U+FFFD and so change the map;
// this file converts without loss.

// JSON writes shortEscaped[i] as a backslash and shortEscapes[i].
const (
	shortEscapes = `"\bfnrt`
	shortEscaped = "\"\\\b\f\n\r\t"
)

// decodeString returns the units of a valid JSON string, quotes included.
// The result is not nil.
func decodeString(quoted []byte) []uint16 {
	s := quoted[1 : len(quoted)-1]
	units := make([]uint16, 0, min(len(s), area))
	for len(s) > 0 {
		r, size := utf8.DecodeRune(s)
		if r == '\\' {
			r, size = decodeEscape(s)
		}
		if utf16.IsSurrogate(r) {
			units = append(units, uint16(r))
		} else {
			units = utf16.AppendRune(units, r)
		}
		s = s[size:]
	}
	return units
}

// decodeEscape reads the valid escape sequence at the start of s.
func decodeEscape(s []byte) (r rune, size int) {
	if s[1] == 'u' {
		n, _ := strconv.ParseUint(string(s[2:6]), 16, 16)
		return rune(n), 6
	}
	if i := strings.IndexByte(shortEscapes, s[1]); i >= 0 {
		return rune(shortEscaped[i]), 2
	}
	return rune(s[1]), 2
}

// appendString appends units as the JSON string that JSON.stringify would write.
func appendString(b []byte, units []uint16) []byte {
	b = append(b, '"')
	for len(units) > 0 {
		r, size := nextRune(units)
		if i := strings.IndexRune(shortEscaped, r); i >= 0 {
			b = append(b, '\\', shortEscapes[i])
		} else if r < ' ' {
			b = fmt.Appendf(b, `\u%04x`, r)
		} else {
			b = appendRune(b, r)
		}
		units = units[size:]
	}
	return append(b, '"')
}

// jsonText converts a JSON document from UTF-16 to UTF-8.
func jsonText(units []uint16) []byte {
	b := make([]byte, 0, 2*len(units))
	for len(units) > 0 {
		r, size := nextRune(units)
		b, units = appendRune(b, r), units[size:]
	}
	return b
}

// nextRune returns the first character of units; a lone surrogate is itself.
func nextRune(units []uint16) (r rune, size int) {
	if len(units) > 1 {
		if pair := utf16.DecodeRune(rune(units[0]), rune(units[1])); pair != utf8.RuneError {
			return pair, 2
		}
	}
	return rune(units[0]), 1
}

// appendRune appends r as UTF-8, or as a JSON escape where UTF-8 has no form for it.
func appendRune(b []byte, r rune) []byte {
	if utf16.IsSurrogate(r) {
		return fmt.Appendf(b, `\u%04x`, r)
	}
	return utf8.AppendRune(b, r)
}
