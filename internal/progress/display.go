package progress

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// patience is how long work may be silent before anything is shown.
	patience = 2 * time.Second
	// A bar is drawn every frame, and a plain line printed every lineEvery.
	frame     = 200 * time.Millisecond
	lineEvery = 10 * time.Second
	barWidth  = 20
)

// A Display shows the step that is under way: as a bar on a terminal, and otherwise
// as a line now and then.
type Display struct {
	out io.Writer

	mu     sync.Mutex
	steps  []*step
	began  time.Time // of the oldest step
	due    time.Time // when to show something next
	timer  *time.Timer
	closed bool

	// screen is held during each write, so that nothing is drawn into other output,
	// or over a pager that has stopped reading.
	screen  sync.Mutex
	bar     bool
	logger  *slog.Logger
	drawn   int  // the width of the bar on the screen
	midLine bool // other output, such as a question, has left a line open
}

// Show returns a context whose steps are shown on out, until the display is closed.
func Show(ctx context.Context, out io.Writer, terminal bool) (context.Context, *Display) {
	d := &Display{out: out, bar: terminal}
	return context.WithValue(ctx, stepKey{}, &step{display: d}), d
}

// LogTo sends the plain lines of ctx's display to a logger. With only set, no bar is drawn either.
func LogTo(ctx context.Context, logger *slog.Logger, only bool) {
	if s, ok := ctx.Value(stepKey{}).(*step); ok {
		s.display.screen.Lock()
		defer s.display.screen.Unlock()
		s.display.logger, s.display.bar = logger, s.display.bar && !only
	}
}

// Answered tells ctx's display that the user has answered a question, and so ended its line.
func Answered(ctx context.Context) {
	if s, ok := ctx.Value(stepKey{}).(*step); ok {
		s.display.screen.Lock()
		defer s.display.screen.Unlock()
		s.display.midLine = false
		s.display.putOff(patience)
	}
}

// Close erases the bar, and shows nothing more.
func (d *Display) Close() {
	d.mu.Lock()
	d.closed = true
	d.mu.Unlock()
	d.end(nil)
}

func (d *Display) begin(s *step) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return
	}
	if d.steps = append(d.steps, s); len(d.steps) == 1 {
		d.began, d.due = time.Now(), time.Now().Add(patience)
		d.timer = time.AfterFunc(patience, d.tick)
	}
}

func (d *Display) end(s *step) {
	d.mu.Lock()
	d.steps = slices.DeleteFunc(d.steps, func(other *step) bool { return other == s || d.closed })
	idle := len(d.steps) == 0
	if idle && d.timer != nil {
		d.timer.Stop()
	}
	d.mu.Unlock()
	if idle {
		d.screen.Lock()
		defer d.screen.Unlock()
		d.erase()
	}
}

// current returns the step to show and its gauge, or nil if nothing is due.
func (d *Display) current() (s *step, gauge Gauge, took time.Duration) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.steps) == 0 || time.Now().Before(d.due) {
		return nil, nil, 0
	}
	s, gauge = d.steps[len(d.steps)-1], func() (_, _ uint64) { return 0, 0 }
	if len(s.gauges) > 0 {
		gauge = *s.gauges[0]
	}
	return s, gauge, time.Since(d.began).Truncate(time.Second)
}

func (d *Display) tick() {
	if s, gauge, took := d.current(); s != nil {
		done, total := gauge()
		d.show(s.name, min(done, total), total, took)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.steps) > 0 {
		d.timer.Reset(frame)
	}
}

func (d *Display) show(name string, done, total uint64, took time.Duration) {
	var bar, share string
	if total > 0 {
		bar = fmt.Sprintf("[%-*s] ", barWidth, strings.Repeat("=", int(barWidth*done/total)))
		share = fmt.Sprintf("%d%%, ", 100*done/total)
	}
	line := fmt.Sprintf("%s: %s%v", name, share, took)
	var logger *slog.Logger
	d.screen.Lock()
	switch s, _, _ := d.current(); {
	case s == nil || d.midLine: // the work has ended or spoken meanwhile
	case d.bar:
		line = fmt.Sprintf("%s: %s%s%v", name, bar, share, took)
		d.drawn = max(d.drawn, len(line))
		fmt.Fprintf(d.out, "\r%-*s", d.drawn, line)
	default:
		d.putOff(lineEvery)
		if logger = d.logger; logger == nil {
			fmt.Fprintln(d.out, line)
		}
	}
	d.screen.Unlock()
	if logger != nil {
		logger.Info("still working", "on", line) // it writes through a Writer, which takes the lock
	}
}

func (d *Display) putOff(by time.Duration) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if due := time.Now().Add(by); due.After(d.due) {
		d.due = due
	}
}

func (d *Display) erase() {
	if d.drawn > 0 {
		fmt.Fprintf(d.out, "\r%*s\r", d.drawn, "")
		d.drawn = 0
	}
}

// A Writer is other output that may reach the display's screen. Each write erases the
// bar, which comes back only after a new silence.
type Writer struct {
	To      io.Writer
	Display *Display
}

func (w Writer) Write(p []byte) (int, error) {
	d := w.Display
	d.screen.Lock()
	defer d.screen.Unlock()
	defer d.putOff(patience)
	d.erase()
	if len(p) > 0 {
		d.midLine = p[len(p)-1] != '\n'
	}
	return w.To.Write(p)
}
