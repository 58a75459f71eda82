package archive

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/veratown-bot/veratown/events"
)

// The limits on the length of a line.
const (
	MaxEventLine = 16 << 20
	maxBaseLine  = 1 << 30
)

// A line holds an event, or else a base.
type line struct {
	events.Event
	Base *events.Base `json:"base"`
	// Through is set on an export's first line.
	Through uint64 `json:"export_through"`
	number  int
	text    []byte // until the next line is read
}

func (l line) head() events.Head {
	if l.Base != nil {
		return l.Base.Head
	}
	return events.Head{Position: l.Position, Hash: l.Hash}
}

// scanLines passes more each line that is neither blank nor a repeat, until it returns false.
func scanLines(ctx context.Context, r io.Reader, more func(line) bool) error {
	text, err := decompressed(r)
	if err != nil {
		return err
	}
	lines := bufio.NewScanner(transform.NewReader(text, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(make([]byte, 64<<10), maxBaseLine)
	lines.Split(linearLines())
	var seen sequence
	number := 1
	for ; lines.Scan() && ctx.Err() == nil; number++ {
		text := bytes.TrimSpace(lines.Bytes())
		if len(text) == 0 {
			continue
		}
		l, err := parseLine(text)
		l.number, l.text = number, text
		fresh := false
		if err == nil {
			fresh, err = seen.take(l)
		}
		if err != nil {
			if lines.Err() != nil {
				break // a failed read cut the line short
			}
			return fmt.Errorf("line %d: %w", number, err)
		}
		l.Through = max(l.Through, seen.through) // a repeat may have said so
		if fresh && !more(l) {
			return nil
		}
	}
	switch err := errors.Join(ctx.Err(), lines.Err()); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d is longer than %d MiB", number, MaxEventLine>>20)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("line %d: the file is cut short", number)
	case err != nil:
		return fmt.Errorf("line %d: %w", number, err)
	case seen.last.head().Position < seen.through:
		return fmt.Errorf("the file is cut short after line %d: it ends with event %d, and was exported through %d",
			seen.last.number, seen.last.head().Position, seen.through)
	}
	return nil
}

// linearLines is [bufio.ScanLines], but does not search a long line again from its
// start after each read.
func linearLines() bufio.SplitFunc {
	searched := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		end := bytes.IndexByte(data[searched:], '\n')
		length := len(data)
		if end >= 0 {
			length = searched + end
		}
		if length > MaxEventLine && !bytes.HasPrefix(data, []byte(`{"base":`)) {
			return 0, nil, bufio.ErrTooLong
		}
		if end < 0 && !atEOF {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	}
}

func decompressed(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(r, 64<<10)
	magic, err := buffered.Peek(2)
	switch {
	case string(magic) == "\x1f\x8b":
		z, err := gzip.NewReader(buffered)
		if errors.Is(err, io.ErrUnexpectedEOF) {
			err = errors.New("the file is cut short")
		}
		return z, err
	case errors.Is(err, io.EOF):
		return bytes.NewReader(magic), nil
	}
	return buffered, err
}

func parseLine(text []byte) (line, error) {
	const expected = `expected one event a line, as "veratown export" writes them`
	var l line
	switch err := json.Unmarshal(text, &l); {
	case err != nil:
		return l, fmt.Errorf("%w; %s", err, expected)
	case l.Base != nil && (l.Position != 0 || l.Base.Head.Position == 0):
		return l, errors.New("the base is damaged")
	case l.Base != nil:
		l.Base.Time = l.Base.Time.UTC()
	case l.Position == 0 || l.Type == "" || l.Time.IsZero() || l.Data == nil:
		return l, errors.New("the position, type, time or data is missing; " + expected)
	}
	l.Time = l.Time.UTC()
	return l, nil
}

// A sequence follows the order of lines. Files that were joined may overlap, so it
// lets events come again.
type sequence struct {
	last line
	// since is the position before the unbroken run of events that ends with last.
	since uint64
	// through is where the lines must end, unless they were filtered.
	through uint64
	// repeated is the line before, if that was a repeat.
	repeated events.Head
}

// take reports whether l is new. A repeat that can be told from the original is an error.
func (s *sequence) take(l line) (fresh bool, err error) {
	at, last, before := l.head(), s.last.head(), s.repeated
	switch {
	case l.Base != nil && last.Position != 0 && (at.Position > last.Position || at.Position < s.since || at.Position == last.Position && at != last):
		return false, fmt.Errorf("this export goes on from event %d, which is not among the lines before; join only files that follow on from one another", at.Position)
	case at.Position > last.Position:
		if l.Base != nil {
			s.since, s.through = at.Position, 0
		} else if at.Position != last.Position+1 {
			s.since, s.through = at.Position-1, 0
		}
		s.last, s.repeated, s.through = l, events.Head{}, max(s.through, l.Through)
		return true, nil
	case l.Base != nil:
	case at.Position <= s.since && (s.last.Base != nil || at.Position < last.Position):
		return false, fmt.Errorf("position %d comes after %d; events must be in order", at.Position, last.Position)
	case at.Position == last.Position && (at != last || l.Sum("") != s.last.Sum("")),
		at.Position == before.Position+1 && l.Hash != "" && l.Hash != l.Sum(before.Hash):
		return false, fmt.Errorf("event %d comes a second time, and is not the same; join only files of one log", at.Position)
	}
	s.repeated, s.through = at, max(s.through, l.Through)
	return false, nil
}
