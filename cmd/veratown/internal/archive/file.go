package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"os"
	"sync"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/progress"
)

// A File is an export, or a listing from "veratown events --json", as an
// [events.Reader] with [events.Bases]. Each call reads it from its start. Positions
// must rise but may have gaps, so that a filtered listing can be read too.
type File struct {
	name  string
	in    io.ReaderAt
	close func()
}

// Open opens the named file, or stdin if the name is "-".
func Open(name string, stdin io.Reader) (*File, error) {
	if name == "-" {
		s := &spool{from: stdin}
		return &File{name: "standard input", in: s, close: s.close}, nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	switch info, err := file.Stat(); {
	case err != nil || info.IsDir():
		return nil, errors.Join(fmt.Errorf("%s is not a file", name), err, file.Close())
	case !info.Mode().IsRegular():
		s := &spool{from: file}
		return &File{name: name, in: s, close: func() { _ = file.Close(); s.close() }}, nil
	}
	return &File{name: name, in: file, close: func() { _ = file.Close() }}, nil
}

// Close releases the file.
func (f *File) Close() { f.close() }

// Base implements [events.Bases].
func (f *File) Base(ctx context.Context) (base events.Base, err error) {
	err = f.scan(ctx, func(l line) bool {
		if l.Base != nil {
			base = *l.Base
		}
		return false
	})
	return base, err
}

// Head implements [events.Reader].
func (f *File) Head(ctx context.Context) (head events.Head, err error) {
	err = f.scan(ctx, func(l line) bool {
		head = l.head()
		return true
	})
	return head, err
}

// Read implements [events.Reader]. An export that was cut short ends in an error.
func (f *File) Read(ctx context.Context, from uint64) iter.Seq2[events.Event, error] {
	return func(yield func(events.Event, error) bool) {
		err := f.scan(ctx, func(l line) bool { return l.Base != nil || l.Position < from || yield(l.Event, nil) })
		if err != nil {
			yield(events.Event{}, err)
		}
	}
}

func (f *File) scan(ctx context.Context, more func(line) bool) error {
	in := &meter{from: f.in}
	defer progress.Measure(ctx, in.gauge)()
	if err := scanLines(ctx, io.NewSectionReader(in, 0, math.MaxInt64), more); err != nil {
		return fmt.Errorf("%s: %w", f.name, err)
	}
	return nil
}

// spoolMemory is how much of a pipe is held in memory.
const spoolMemory = 4 << 20

// A spool lets a pipe be read many times. It takes only as much as is asked for,
// and keeps all but the start in a temporary file that has no name.
type spool struct {
	mu    sync.Mutex
	from  io.Reader
	err   error // what ended the pipe
	start []byte
	rest  *os.File
	size  int64
}

// ReadAt may return less than p holds with no error, as a pipe does. An
// [io.SectionReader] allows that.
func (s *spool) ReadAt(p []byte, at int64) (n int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch held := int64(len(s.start)); {
	case at < held:
		return copy(p, s.start[at:]), nil
	case at < s.size:
		return s.rest.ReadAt(p[:min(int64(len(p)), s.size-at)], at-held)
	case s.err != nil:
		return 0, s.err
	}
	n, s.err = s.from.Read(p)
	if err := s.keep(p[:n]); err != nil {
		n, s.err = 0, fmt.Errorf("keep a copy in a temporary file: %w", err)
	}
	return n, s.err
}

// Write fills a spool that has no pipe.
func (s *spool) Write(p []byte) (int, error) { return len(p), s.keep(p) }

func (s *spool) keep(p []byte) (err error) {
	if s.size < spoolMemory {
		s.start = append(s.start, p...)
	} else {
		if s.rest == nil {
			if s.rest, err = os.CreateTemp("", "veratown"); err != nil {
				return err
			}
			_ = os.Remove(s.rest.Name()) // some systems allow this only after Close
		}
		if _, err := s.rest.Write(p); err != nil {
			return err
		}
	}
	s.size += int64(len(p))
	return nil
}

func (s *spool) close() {
	if s.rest != nil {
		_, _ = s.rest.Close(), os.Remove(s.rest.Name())
	}
}
