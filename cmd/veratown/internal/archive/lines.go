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
}

func (l line) head() events.Head {
	if l.Base != nil {
		return l.Base.Head
	}
	return events.Head{Position: l.Position, Hash: l.Hash}
}

// scanLines passes more each line that is not blank, until it returns false.
func scanLines(ctx context.Context, r io.Reader, more func(line) bool) error {
	text, err := decompressed(r)
	if err != nil {
		return err
	}
	lines := bufio.NewScanner(transform.NewReader(text, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(make([]byte, 64<<10), maxBaseLine)
	lines.Split(linearLines())
	var previous line
	var through uint64 // where the file must end, unless it is a filtered one
	number := 1
	for ; lines.Scan() && ctx.Err() == nil; number++ {
		text := bytes.TrimSpace(lines.Bytes())
		if len(text) == 0 {
			continue
		}
		l, err := parseLine(text, previous.head())
		if err != nil {
			if lines.Err() != nil {
				break // a failed read cut the line short
			}
			return fmt.Errorf("line %d: %w", number, err)
		}
		l.number = number
		if !more(l) {
			return nil
		}
		if l.Through != 0 || l.Position != previous.head().Position+1 {
			through = l.Through
		}
		previous = l
	}
	switch err := errors.Join(ctx.Err(), lines.Err()); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d is longer than %d MiB", number, MaxEventLine>>20)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("line %d: the file is cut short", number)
	case err != nil:
		return fmt.Errorf("line %d: %w", number, err)
	case previous.head().Position < through:
		return fmt.Errorf("the file is cut short after line %d: it ends with event %d, and was exported through %d",
			previous.number, previous.head().Position, through)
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

func parseLine(text []byte, previous events.Head) (line, error) {
	const expected = `expected one event a line, as "veratown export" writes them`
	var l line
	switch err := json.Unmarshal(text, &l); {
	case err != nil:
		return l, fmt.Errorf("%w; %s", err, expected)
	case l.Base != nil && (l.Position != 0 || l.Base.Head.Position == 0):
		return l, errors.New("the base is damaged")
	case l.Base != nil && previous.Position != 0 && l.Base.Head != previous:
		return l, fmt.Errorf("this export goes on from event %d, which is not the line before; join only files that follow on from one another", l.Base.Head.Position)
	case l.Base != nil:
		l.Base.Time = l.Base.Time.UTC()
	case l.Position == 0 || l.Type == "" || l.Time.IsZero() || l.Data == nil:
		return l, errors.New("the position, type, time or data is missing; " + expected)
	case l.Position <= previous.Position:
		return l, fmt.Errorf("position %d comes after %d; events must be in order, each once", l.Position, previous.Position)
	}
	l.Time = l.Time.UTC()
	return l, nil
}
