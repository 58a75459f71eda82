// Package archive moves a town's events between a log and files: it exports,
// reads an export back, imports, prunes, and reads archives and log as one [History].
//
// An export is JSON Lines, gzipped or not, with one event a line. That of a pruned
// log begins with {"base":…}. Its first line also has "export_through", the
// position of its last event, by which a file that was cut short is known.
// Exports that follow on from one another, or overlap, can be joined, and read as one.
package archive

import (
	"bufio"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/logscan"
	"github.com/veratown-bot/veratown/internal/storage/archivefile"
	"github.com/veratown-bot/veratown/internal/wholefile"
)

// A Span is a run of a log that ends with a commit. It is an [events.Reader] with
// [events.Bases] that stays the same while the log grows.
type Span struct {
	log  events.Reader
	base events.Base
	head events.Head
}

// Whole returns all that log holds now.
func Whole(ctx context.Context, log events.Reader) (Span, error) {
	base, err := events.BaseOf(ctx, log)
	if err != nil {
		return Span{}, err
	}
	head, err := log.Head(ctx)
	return Span{log, base, head}, err
}

// Through returns what log held once it had the event at a position, from the nearest
// base on. If that is within a commit, the result is fit to be read, but not to be exported.
func Through(ctx context.Context, log events.Reader, position uint64) (Span, error) {
	s, err := Whole(ctx, log)
	if err == nil {
		s.base, err = logscan.BaseNear(ctx, log, position)
	}
	switch {
	case err != nil:
		return s, err
	case position < s.base.Head.Position:
		return s, fmt.Errorf("%w: the earliest moment left is position %d; --from-file reads an archive", events.ErrPruned, s.base.Head.Position)
	case position > s.head.Position:
		return s, fmt.Errorf("the log ends at position %d", s.head.Position)
	}
	head := s.base.Head
	if position > head.Position {
		for e, err := range s.Read(ctx, position) {
			if err != nil {
				return s, err
			}
			head = events.Head{Position: e.Position, Hash: e.Hash}
			break
		}
	}
	s.head = head
	return s, nil
}

// Base implements [events.Bases].
func (s Span) Base(context.Context) (events.Base, error) { return s.base, nil }

// Head implements [events.Reader].
func (s Span) Head(context.Context) (events.Head, error) { return s.head, nil }

// Read implements [events.Reader]. A gap that is in the log is the caller's to
// find, but one that pruning opens is an error.
func (s Span) Read(ctx context.Context, from uint64) iter.Seq2[events.Event, error] {
	return func(yield func(events.Event, error) bool) {
		next := max(from, s.base.Head.Position+1)
		if next > s.head.Position {
			return
		}
		for e, err := range s.log.Read(ctx, next) {
			if err == nil && e.Position != next {
				err = s.checkBase(ctx)
			}
			if !yield(e, err) || err != nil || e.Position >= s.head.Position {
				return
			}
			next = e.Position + 1
		}
		yield(events.Event{}, fmt.Errorf("the log no longer has event %d", next))
	}
}

func (s Span) checkBase(ctx context.Context) error {
	now, err := events.BaseOf(ctx, s.log)
	if err == nil && now.Head != s.base.Head {
		return fmt.Errorf("while it was being read, %w", events.ErrPruned)
	}
	return err
}

// Summary says what s holds.
func (s Span) Summary() Summary { return Summary{After: s.base.Head.Position, Head: s.head} }

// A Summary says which events were exported, imported or pruned.
type Summary struct {
	// After is the position before the first one, and Head is the last.
	After uint64      `json:"after"`
	Head  events.Head `json:"head"`
}

func (s Summary) String() string {
	switch n := s.Head.Position - s.After; n {
	case 0:
		return "no events"
	case 1:
		return fmt.Sprintf("1 event (%d)", s.Head.Position)
	default:
		return fmt.Sprintf("%d events (%d to %d)", n, s.After+1, s.Head.Position)
	}
}

// Write writes s to w as an export. It fails where the hash chain is broken: such
// a file could not be imported, and must not pass for a backup, or replace one.
func (s Span) Write(ctx context.Context, w io.Writer, zip bool) error {
	if zip {
		z := gzip.NewWriter(w)
		if err := s.Write(ctx, z, false); err != nil {
			return err
		}
		return z.Close()
	}
	out := bufio.NewWriterSize(w, 64<<10)
	err := s.lines(ctx, func(_ uint64, line []byte) error {
		_, err := out.Write(line)
		return err
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

// writeArchive is like WriteFile, but a gzipped file gets an index.
func (s Span) writeArchive(ctx context.Context, path string) error {
	if !gzipped(path) {
		return s.WriteFile(ctx, path, false)
	}
	return wholefile.Write(path, func(w io.Writer) error {
		out := archivefile.NewWriter(w)
		if err := s.lines(ctx, out.Add); err != nil {
			return err
		}
		return out.Finish(s.base.Head, s.head)
	})
}

func gzipped(path string) bool { return strings.HasSuffix(strings.ToLower(path), ".gz") }

// lines passes put each line of the export, with its event's position, or 0 for the base.
func (s Span) lines(ctx context.Context, put func(position uint64, line []byte) error) error {
	end := fmt.Sprintf(`,"export_through":%d}`+"\n", s.head.Position)
	finish := func(object []byte) []byte {
		object, end = append(object[:len(object)-1], end...), "}\n"
		return object
	}
	if s.base.Head.Position > 0 {
		object, err := json.Marshal(map[string]events.Base{"base": s.base})
		if err == nil {
			err = put(0, finish(object))
		}
		if err != nil {
			return err
		}
	}
	last := s.base.Head
	for e, err := range s.Read(ctx, 1) {
		if err != nil {
			return err
		}
		if e.Position != last.Position+1 || e.Hash != e.Sum(last.Hash) {
			return fmt.Errorf(`event %d is missing or was changed, so an export could not be imported; "veratown verify" says more, and "veratown events --json" copies the log as it is`, last.Position+1)
		}
		object, err := e.MarshalJSON()
		if err == nil {
			err = put(e.Position, finish(object))
		}
		if err != nil {
			return err
		}
		last = events.Head{Position: e.Position, Hash: e.Hash}
	}
	return nil
}

// WriteFile writes s durably to a file, which appears whole or not at all. It is
// gzipped if zip is set or its name says so.
func (s Span) WriteFile(ctx context.Context, path string, zip bool) error {
	zip = zip || gzipped(path)
	return wholefile.Write(path, func(w io.Writer) error { return s.Write(ctx, w, zip) })
}
