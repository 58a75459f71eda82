package cli

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/veratown-bot/veratown/events"
)

const maxEventLine = 16 << 20

// An eventFile reads events from JSON Lines, once. Positions must rise but may
// have gaps, so that a filtered listing can be read too.
type eventFile struct {
	name  string
	in    io.Reader
	close func()
}

func openEventFile(name string, stdin io.Reader) (*eventFile, error) {
	if name == "-" {
		return &eventFile{name: "standard input", in: stdin, close: func() {}}, nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	return &eventFile{name: name, in: file, close: func() { _ = file.Close() }}, nil
}

func (f *eventFile) Head(context.Context) (events.Head, error) {
	return events.Head{}, fmt.Errorf("%s: looking ahead to the last event: %w", f.name, errors.ErrUnsupported)
}

func (f *eventFile) Read(ctx context.Context, from uint64) iter.Seq2[events.Event, error] {
	return func(yield func(events.Event, error) bool) {
		err := f.scan(ctx, func(e events.Event) bool { return e.Position < from || yield(e, nil) })
		if err != nil {
			yield(events.Event{}, fmt.Errorf("%s: %w", f.name, err))
		}
	}
}

func (f *eventFile) scan(ctx context.Context, more func(events.Event) bool) error {
	text, err := decompressed(f.in)
	if err != nil {
		return err
	}
	lines := bufio.NewScanner(transform.NewReader(text, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxEventLine)
	lines.Split(linearLines())
	var previous uint64
	number := 1
	for ; lines.Scan() && ctx.Err() == nil; number++ {
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) == 0 {
			continue
		}
		e, err := parseEventLine(line, previous)
		if err != nil {
			if lines.Err() != nil {
				break // a failed read cut the line short
			}
			return fmt.Errorf("line %d: %w", number, err)
		}
		if !more(e) {
			return nil
		}
		previous = e.Position
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d is longer than %d MiB", number, maxEventLine>>20)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("line %d: the file is cut short", number)
	case err != nil:
		return err
	}
	return ctx.Err()
}

// linearLines is [bufio.ScanLines], but does not search a long line again from its
// start after each read.
func linearLines() bufio.SplitFunc {
	searched := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	}
}

func decompressed(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(r)
	magic, err := buffered.Peek(2)
	switch {
	case string(magic) == "\x1f\x8b":
		return gzip.NewReader(buffered)
	case errors.Is(err, io.EOF):
		return bytes.NewReader(magic), nil
	}
	return buffered, err
}

func parseEventLine(line []byte, previous uint64) (events.Event, error) {
	const expected = `expected one event a line, as "veratown events --json" prints them`
	var e events.Event
	switch err := json.Unmarshal(line, &e); {
	case err != nil:
		return e, fmt.Errorf("%w; %s", err, expected)
	case e.Position == 0 || e.Type == "" || e.Time.IsZero() || e.Data == nil:
		return e, errors.New("the position, type, time or data is missing; " + expected)
	case e.Position <= previous:
		return e, fmt.Errorf("position %d comes after %d; events must be in order, each once", e.Position, previous)
	}
	e.Time = e.Time.UTC()
	return e, nil
}
