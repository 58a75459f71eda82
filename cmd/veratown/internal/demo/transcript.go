package demo

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
)

// A display shows the demo. Its methods are safe for concurrent use.
type display interface {
	say(entry)
	// still offers a moment worth keeping to a display that can't move.
	still(picture)
}

// A transcript is the display for files and pipes. It only ever appends.
type transcript struct {
	mu    sync.Mutex
	w     io.Writer
	color bool
	// failed is told of each write that fails.
	failed func(error)
}

func (t *transcript) say(e entry) {
	const width = 100
	lines := e.lines(width, t.color)
	if e.style == heading {
		lines = slices.Insert(lines, 0, "")
	}
	t.print(lines)
}

func (t *transcript) still(p picture) {
	drawing, legend := p.draw(t.color)
	for i, line := range p.roster(t.color) {
		if i+1 < len(drawing) {
			drawing[i+1] += "  " + line
		}
	}
	t.print(slices.Concat([]string{""}, drawing, legend, []string{""}))
}

func (t *transcript) print(lines []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, err := fmt.Fprintln(t.w, strings.Join(lines, "\n")); err != nil {
		t.failed(err)
	}
}

// both shows everything on two displays.
type both [2]display

func (b both) say(e entry)     { b[0].say(e); b[1].say(e) }
func (b both) still(p picture) { b[0].still(p); b[1].still(p) }
