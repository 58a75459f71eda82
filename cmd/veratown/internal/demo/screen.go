package demo

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"
)

// promptRows are the screen's last rows. They belong to the line editor, and
// scroll on their own; a redraw never touches them, and puts the cursor back.
const promptRows = 2

// A screen is the display for a terminal, all of which it takes over.
type screen struct {
	out     *os.File
	editor  *term.Terminal // nil if nobody types
	restore func() error

	mu            sync.Mutex
	view          view
	width, height int
	painted       []string
	closed        bool
}

// openScreen takes over out and, unless it is nil, in.
func openScreen(in, out *os.File, color bool) (*screen, error) {
	s := &screen{out: out, view: view{color: color}, restore: func() error { return nil }}
	enter := "\x1b[?1049h\x1b[?25l" // the alternate screen, with no cursor
	if in != nil {
		state, err := term.MakeRaw(int(in.Fd()))
		if err != nil {
			return nil, fmt.Errorf("reading from the terminal: %w", err)
		}
		s.restore = func() error { return term.Restore(int(in.Fd()), state) }
		s.editor = newEditor(in, out)
		enter = "\x1b[?1049h"
	}
	fmt.Fprint(out, enter)
	s.redraw(picture{})
	return s, nil
}

// newEditor returns a line editor, with the mayor's prompt.
func newEditor(in io.Reader, out io.Writer) *term.Terminal {
	return term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{in, out}, string(mayor)+"> ")
}

// close gives the terminal back as it was.
func (s *screen) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	_, err := fmt.Fprint(s.out, "\x1b[r\x1b[2J\x1b[?25h\x1b[?1049l")
	return errors.Join(err, s.restore())
}

func (s *screen) say(e entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.view.chat = append(s.view.chat, e)
	s.paint()
}

func (s *screen) still(picture) {}

func (s *screen) redraw(p picture) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.view.picture = p
	s.paint()
}

// paint writes the rows that have changed, in one write.
func (s *screen) paint() {
	if s.closed {
		return
	}
	width, height, err := term.GetSize(int(s.out.Fd()))
	if err != nil || width == 0 || height == 0 {
		width, height = 80, 24
	}
	if width != s.width || height != s.height {
		s.resize(width, height)
	}
	var b strings.Builder
	rows := s.view.layout(width, height-promptRows)
	for i, row := range rows {
		if i >= len(s.painted) || row != s.painted[i] {
			fmt.Fprintf(&b, "\x1b[%dH\x1b[2K%s", i+1, row)
		}
	}
	s.painted = rows
	if b.Len() > 0 {
		// Wrapping is off meanwhile, so that a narrow terminal cuts a row short.
		fmt.Fprint(s.out, "\x1b7\x1b[?7l"+b.String()+"\x1b[?7h\x1b8")
	}
}

func (s *screen) resize(width, height int) {
	s.width, s.height, s.painted = width, height, nil
	if s.editor == nil {
		fmt.Fprint(s.out, "\x1b[2J")
		return
	}
	_ = s.editor.SetSize(width, height) // fails only if the terminal has gone
	fmt.Fprintf(s.editor, "\x1b[2J\x1b[%d;%dr\x1b[%[2]dH", height-promptRows+1, height)
}

// readLine returns the next line typed, or io.EOF for Ctrl-C and Ctrl-D.
func (s *screen) readLine() (string, error) {
	line, err := s.editor.ReadLine()
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil && !s.closed {
		s.view.read = len(s.view.chat)
		fmt.Fprintf(s.editor, "\x1b[%dH\x1b[J\x1b[%dH", s.height-promptRows+1, s.height)
	}
	return line, err
}
