package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// A listing prints rows as they come, as a table or as JSON Lines. A table's
// columns fit the rows so far, and widen when they must.
type listing[T any] struct {
	out    *bufio.Writer
	keep   func(T) bool            // nil for every row
	json   func(T) ([]byte, error) // nil for a table
	header []string
	cells  func(T) []string

	count   int
	pending [][]string
	widths  []int
}

// tableLookahead is how many rows a table measures before it prints them.
const tableLookahead = 500

// printAll prints rows, or only the last few if last is not negative.
func (l *listing[T]) printAll(rows iter.Seq2[T, error], last int) error {
	var held []T
	for row, err := range rows {
		switch {
		case err != nil:
			return cmp.Or(err, l.flush())
		case l.keep != nil && !l.keep(row):
		case last >= 0:
			if held = append(held, row); len(held) > last {
				held = held[1:]
			}
		default:
			if err := l.add(row); err != nil {
				return err
			}
		}
	}
	for _, row := range held {
		if err := l.add(row); err != nil {
			return err
		}
	}
	return l.flush()
}

func (l *listing[T]) add(row T) error {
	l.count++
	if l.json != nil {
		line, err := l.json(row)
		if err == nil {
			_, err = l.out.Write(append(line, '\n'))
		}
		return err
	}
	if l.count == 1 {
		l.widths = make([]int, len(l.header))
		l.measure(l.header)
	}
	l.measure(l.cells(row))
	if len(l.pending) < tableLookahead {
		return nil
	}
	return l.flush()
}

func (l *listing[T]) measure(cells []string) {
	const widest = 60 // one odd cell must not push all later rows off the screen
	for i, cell := range cells {
		cells[i] = cmp.Or(inertText(cell), "-")
		l.widths[i] = max(l.widths[i], min(utf8.RuneCountInString(cells[i]), widest))
	}
	l.pending = append(l.pending, cells)
}

func (l *listing[T]) flush() error {
	for _, cells := range l.pending {
		last := len(cells) - 1
		for i, cell := range cells[:last] {
			fmt.Fprintf(l.out, "%-*s  ", l.widths[i], cell)
		}
		fmt.Fprintln(l.out, cells[last])
	}
	l.pending = l.pending[:0]
	return l.out.Flush()
}

// steersTerminal reports whether r can start an escape sequence, move the
// cursor, break the line or reorder it.
func steersTerminal(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxASCII && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// inertText spells out, as Go does, whatever in s could steer a terminal.
func inertText(s string) string {
	var b strings.Builder
	for _, r := range s {
		if steersTerminal(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// inertJSON escapes what JSON allows in a string but a terminal acts on. The
// result has the same value, in other bytes.
func inertJSON(text []byte) []byte {
	inert := make([]byte, 0, len(text)+1)
	for _, r := range string(text) {
		if r >= ' ' && steersTerminal(r) {
			inert = fmt.Appendf(inert, `\u%04x`, r)
		} else {
			inert = utf8.AppendRune(inert, r)
		}
	}
	return inert
}

func writesToTerminal(w io.Writer) bool {
	f, ok := fileOf(w)
	return ok && term.IsTerminal(int(f.Fd()))
}
