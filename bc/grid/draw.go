package grid

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Mark labels one tile of a drawing, most often with who stands there.
type Mark struct {
	At Point
	// Label is cut to two characters. Those that might not fill exactly one
	// column of a terminal are drawn as "?".
	Label string
	// Highlight sets the mark apart from the others, in a colour drawing.
	Highlight bool
}

// DrawOptions say what [Draw] adds to the bare map.
type DrawOptions struct {
	Route  []Point
	Marks  []Mark // drawn over the route; on a shared tile the last one shows
	Show   Region // tiles that the crop must keep
	Only   Region // if not empty, the crop is the rectangle around these tiles
	Color  bool   // use ANSI escapes for 256 colours
	Legend bool   // explain the symbols that appear, below the map
}

// Draw writes m for a terminal, in one call to w, with two columns to a tile
// and the coordinates along the top and left. It crops away the plain
// surroundings, but never a mark, the route or opts.Show, unless
// opts.Only says where to crop.
func Draw(w io.Writer, m *Map, f *Facts, opts DrawOptions) error {
	var c canvas
	for i := range c {
		c[i] = lookOf(m.Cell(pointAt(i)), orBuiltin(f))
	}
	keep := c.features()
	for p := range opts.Show.All() {
		keep.Add(p)
	}
	for _, p := range opts.Route {
		c.overlay(p, lookRoute)
		keep.Add(p)
	}
	for _, mark := range opts.Marks {
		c.overlay(mark.At, mark.look())
		keep.Add(mark.At)
	}
	nw, se := frame(keep)
	if opts.Only != (Region{}) {
		nw, se = opts.Only.bounds()
	}

	var b strings.Builder
	b.WriteString(axis(nw.X, se.X, opts.Color))
	for y := nw.Y; y <= se.Y; y++ {
		b.WriteString(lookAxis.with(fmt.Sprintf("%2d ", y)).paint(opts.Color))
		b.WriteString(paintRow(c[y*Size:][nw.X:se.X+1], opts.Color))
	}
	if opts.Legend {
		b.WriteString(c.legend(rectangle(nw, se), opts.Color))
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// A canvas holds a look for each point's index.
type canvas [area]look

// features returns the tiles that do not look like the surroundings, which are
// whatever is commonest along the edge of the map.
func (c *canvas) features() Region {
	var plain look
	count := map[look]int{}
	for i, l := range c {
		if p := pointAt(i); min(p.X, p.Y) == 0 || max(p.X, p.Y) == Size-1 {
			if count[l]++; count[l] > count[plain] {
				plain = l
			}
		}
	}
	var r Region
	for i, l := range c {
		if l != plain {
			r.Add(pointAt(i))
		}
	}
	return r
}

func (c *canvas) overlay(p Point, l look) {
	if p.InBounds() {
		c[p.index()] = l.on(c[p.index()])
	}
}

// legend names each symbol within shown once, over as many lines as it takes.
func (c *canvas) legend(shown Region, color bool) string {
	const indent, width = "   ", 2 * Size
	var (
		b      strings.Builder
		named  []string
		column = width
	)
	for p := range shown.All() {
		l := c[p.index()]
		if l.name == "" || slices.Contains(named, l.name) {
			continue
		}
		named = append(named, l.name)
		n := len(indent) + utf8.RuneCountInString(l.text+" "+l.name)
		if column += n; column > width {
			b.WriteString("\n")
			column = n
		}
		b.WriteString(indent + l.paint(color) + " " + l.name)
	}
	if len(named) > 0 {
		b.WriteString("\n")
	}
	return b.String()
}

// frame returns the corners of keep with a margin of one tile, or of the whole
// map if keep is empty.
func frame(keep Region) (nw, se Point) {
	if keep == (Region{}) {
		return Point{}, Point{Size - 1, Size - 1}
	}
	nw, se = keep.bounds()
	return Point{max(nw.X-1, 0), max(nw.Y-1, 0)}, Point{min(se.X+1, Size-1), min(se.Y+1, Size-1)}
}

// axis numbers every other column, since two-digit neighbours would run together.
func axis(west, east int, color bool) string {
	var b strings.Builder
	for x := west; x <= east; x++ {
		if x%2 == 0 {
			fmt.Fprintf(&b, "%-2d", x)
		} else {
			b.WriteString("  ")
		}
	}
	return "   " + lookAxis.with(strings.TrimRight(b.String(), " ")).paint(color) + "\n"
}

// paintRow sets the colours once for each run of tiles that share them.
func paintRow(row []look, color bool) string {
	var b strings.Builder
	for len(row) > 0 {
		run := row[0]
		for row = row[1:]; len(row) > 0 && row[0].fg == run.fg && row[0].bg == run.bg; row = row[1:] {
			run.text += row[0].text
		}
		b.WriteString(run.paint(color))
	}
	return strings.TrimRight(b.String(), " ") + "\n"
}

func (m Mark) look() look {
	label := []rune(fmt.Sprintf("%-2.2s", m.Label))
	for i, r := range label {
		if !narrow(r) {
			label[i] = '?'
		}
	}
	if m.Highlight {
		return lookHighlight.with(string(label))
	}
	return lookMark.with(string(label))
}

// narrow reports whether r is known to fill one column: the letters and digits
// of the European alphabets, and the rest of printable ASCII.
func narrow(r rune) bool {
	const endOfCyrillic = 0x530
	return r >= ' ' && r <= '~' || r < endOfCyrillic && unicode.IsLetter(r)
}
