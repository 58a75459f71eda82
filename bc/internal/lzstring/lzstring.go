// Package lzstring implements the Base64 form of lz-string 1.4, the compression
// of exported maps and outfit codes. It works on UTF-16 units, as JavaScript does,
// so any string survives, well-formed or not.
//
// The stream is LZW with a dictionary that starts empty: a unit is spelled out
// the first time that it occurs, and is numbered just before the entry that it
// completes. Codes are as wide as the highest code that could come next, and are
// written low bit first into 6-bit symbols that fill from the high bit.
package lzstring

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

// The codes that are not dictionary entries.
const (
	codeLiteral8 = iota
	codeLiteral16
	codeEnd
	firstEntry
)

// The errors of [Decompress].
var (
	ErrCorrupt   = errors.New("the compressed text is damaged")
	ErrTruncated = errors.New("the compressed text is cut short")
	ErrTooLarge  = errors.New("the compressed text expands past the size limit")
)

// Compress returns what lz-string's compressToBase64 returns for text.
func Compress(text []uint16) string {
	type extension struct {
		prefix int // an entry, or 0 for the empty string
		unit   uint16
	}
	var (
		w    writer
		last extension // the newest entry
	)
	entries := map[extension]int{}
	next := firstEntry
	for len(text) > 0 {
		width := bits.Len(uint(next - 1))
		code, known := entries[extension{0, text[0]}]
		n := 1
		if known {
			for ; n < len(text); n++ {
				longer, ok := entries[extension{code, text[n]}]
				if !ok {
					break
				}
				code = longer
			}
			w.write(code, width)
		} else {
			w.literal(text[0], width)
			code = next
			if next > firstEntry {
				code, entries[last] = next-1, next
			}
			entries[extension{0, text[0]}] = code
			next++
		}
		if text = text[n:]; len(text) > 0 {
			last = extension{code, text[0]}
			entries[last] = next
		}
		next++
	}
	w.write(codeEnd, bits.Len(uint(next-1)))
	return w.finish()
}

// Decompress undoes [Compress]. It stops with [ErrTooLarge] before the result
// would pass limit units, so a small input cannot claim much memory. The "="
// padding is optional.
func Decompress(s string, limit int) ([]uint16, error) {
	r := reader{symbols: strings.TrimRight(s, "=")}
	for _, c := range r.symbols {
		if !strings.ContainsRune(alphabet, c) {
			return nil, fmt.Errorf("%w: it holds the character %q", ErrCorrupt, c)
		}
	}

	// Every entry has already been written out, so it is a range of out.
	type entry struct{ start, end int }
	var out []uint16
	entries := (&[firstEntry]entry{})[:] // the first codes stand for no entry
	for {
		start := len(out)
		code := r.read(bits.Len(uint(len(entries) - 1)))
		var literal int
		if code == codeLiteral8 || code == codeLiteral16 {
			literal = r.read(8 << code)
		}
		switch {
		case r.overrun():
			return nil, ErrTruncated
		case code >= len(entries), code == codeEnd && r.unread() > 6:
			return nil, ErrCorrupt
		case code == codeEnd:
			return out, nil
		case code < codeEnd:
			out = append(out, uint16(literal))
			entries = slices.Insert(entries, max(firstEntry, len(entries)-1), entry{start, start + 1})
		default:
			// Unit by unit, since the newest entry ends with the first unit copied.
			for i := entries[code].start; i < entries[code].end && len(out) <= limit; i++ {
				out = append(out, out[i])
			}
		}
		if len(out) > limit {
			return nil, ErrTooLarge
		}
		entries = append(entries, entry{start, len(out) + 1})
	}
}

type writer struct {
	symbols      []byte
	pending, has int // the bits of the unfinished symbol, and how many
}

func (w *writer) write(value, width int) {
	for i := range width {
		w.pending = w.pending<<1 | value>>i&1
		if w.has++; w.has == 6 {
			w.symbols = append(w.symbols, alphabet[w.pending])
			w.pending, w.has = 0, 0
		}
	}
}

func (w *writer) literal(unit uint16, width int) {
	code := codeLiteral8
	if unit > 0xFF {
		code = codeLiteral16
	}
	w.write(code, width)
	w.write(int(unit), 8<<code)
}

// finish pads as lz-string does: one to six zero bits, then up to three "=".
func (w *writer) finish() string {
	w.write(0, 6-w.has)
	return string(w.symbols) + "==="[:-len(w.symbols)&3]
}

// A reader gives zero bits past the end of its symbols; overrun tells.
type reader struct {
	symbols string
	at      int // in bits
}

func (r *reader) read(width int) int {
	value := 0
	for i := range width {
		if r.unread() > 0 {
			symbol := strings.IndexByte(alphabet, r.symbols[r.at/6])
			value |= symbol >> (5 - r.at%6) & 1 << i
		}
		r.at++
	}
	return value
}

func (r *reader) unread() int   { return 6*len(r.symbols) - r.at }
func (r *reader) overrun() bool { return r.unread() < 0 }
