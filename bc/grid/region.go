package grid

import (
	"iter"
	"math/bits"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/internal/phrase"
)

// A Region is a set of tiles. It is a plain value: assignment copies it and ==
// compares it. The zero Region is empty. Points off the map are never in one.
type Region struct {
	rows [Size]uint64 // bit x of rows[y] is the tile x,y
}

// RegionOf returns the region that holds those of points that are on the map.
func RegionOf(points ...Point) Region {
	var r Region
	for _, p := range points {
		r.Add(p)
	}
	return r
}

// ParseRegion reads one of three forms, whose prefix may be in any case:
//
//	xy:X,Y                     one tile
//	rect:X1,Y1,X2,Y2           a rectangle, by any two opposite corners
//	rows:Y:X1-X2,X3;Y:X1-X2    spans and single tiles, row by row
//
// The result is never empty. Errors are fit for chat, like those of [ParsePoint].
func ParseRegion(s string) (Region, error) {
	form, rest, _ := strings.Cut(s, ":")
	switch strings.ToLower(strings.TrimSpace(form)) {
	case "xy":
		p, err := ParsePoint(rest)
		if err != nil {
			return Region{}, err
		}
		return RegionOf(p), nil
	case "rect":
		n, err := parseCoordinates(rest, "x1", "y1", "x2", "y2")
		if err != nil {
			return Region{}, err
		}
		return rectangle(Point{n[0], n[1]}, Point{n[2], n[3]}), nil
	case "rows":
		return parseRows(rest)
	}
	return Region{}, phrase.Errorf("expected xy:x,y or rect:x1,y1,x2,y2 or rows:y:x1-x2;y:x1-x2 but got %s", quote(s))
}

func parseRows(s string) (Region, error) {
	var r Region
	for row := range strings.SplitSeq(s, ";") {
		if strings.TrimSpace(row) == "" {
			continue
		}
		number, spans, ok := strings.Cut(row, ":")
		if !ok {
			return Region{}, phrase.Errorf("expected a row as y:x1-x2,x3 but got %s", quote(row))
		}
		y, err := parseCoordinate(number, "y")
		if err != nil {
			return Region{}, err
		}
		for text := range strings.SplitSeq(spans, ",") {
			mask, err := parseSpan(text)
			if err != nil {
				return Region{}, phrase.Errorf("row %d: %w", y, err)
			}
			r.rows[y] |= mask
		}
	}
	if r == (Region{}) {
		return Region{}, phrase.Errorf("rows: needs at least one row, like rows:5:2-4")
	}
	return r, nil
}

func parseSpan(s string) (uint64, error) {
	s = strings.ReplaceAll(strings.TrimSpace(s), "–", "-") // phones turn 2-4 into 2–4
	first, last, ok := strings.Cut(s, "-")
	if !ok || first == "" {
		first, last = s, s
	}
	a, err := parseCoordinate(first, "x")
	if err != nil {
		return 0, err
	}
	b, err := parseCoordinate(last, "x")
	if err != nil {
		return 0, err
	}
	return span(a, b), nil
}

// span returns the bits from a to b inclusive, in either order.
func span(a, b int) uint64 { return uint64(2)<<max(a, b) - uint64(1)<<min(a, b) }

// rectangle returns the tiles between two opposite corners, both on the map.
func rectangle(a, b Point) Region {
	var r Region
	for y := min(a.Y, b.Y); y <= max(a.Y, b.Y); y++ {
		r.rows[y] = span(a.X, b.X)
	}
	return r
}

// Contains reports whether p is in r.
func (r Region) Contains(p Point) bool { return r.has(p) }

// has is Contains without the copy of r, for inner loops.
// Overlaps reports whether r and other share a tile.
func (r Region) Overlaps(other Region) bool {
	for y := range r.rows {
		if r.rows[y]&other.rows[y] != 0 {
			return true
		}
	}
	return false
}

func (r *Region) has(p Point) bool { return p.InBounds() && r.rows[p.Y]>>p.X&1 != 0 }

// Add puts p in r, unless p is off the map.
func (r *Region) Add(p Point) {
	if p.InBounds() {
		r.rows[p.Y] |= 1 << p.X
	}
}

// Remove takes p out of r, if it is there.
func (r *Region) Remove(p Point) {
	if p.InBounds() {
		r.rows[p.Y] &^= 1 << p.X
	}
}

// Len returns the number of tiles in r.
func (r Region) Len() int {
	n := 0
	for _, row := range r.rows {
		n += bits.OnesCount64(row)
	}
	return n
}

// All yields the tiles of r by Y, then X.
func (r Region) All() iter.Seq[Point] {
	return func(yield func(Point) bool) {
		for y, row := range r.rows {
			for ; row != 0; row &= row - 1 {
				if !yield(Point{bits.TrailingZeros64(row), y}) {
					return
				}
			}
		}
	}
}

// bounds returns the north-west and south-east corners of the smallest
// rectangle around r, which must not be empty.
func (r Region) bounds() (nw, se Point) {
	nw = Point{Size, Size}
	for p := range r.All() {
		nw = Point{min(nw.X, p.X), min(nw.Y, p.Y)}
		se = Point{max(se.X, p.X), max(se.Y, p.Y)}
	}
	return nw, se
}

// String returns the simplest form that [ParseRegion] reads back as r: xy for
// one tile, rect for a full rectangle, and otherwise rows. The empty region is "".
func (r Region) String() string {
	if r == (Region{}) {
		return ""
	}
	switch nw, se := r.bounds(); {
	case nw == se:
		return "xy:" + nw.String()
	case r == rectangle(nw, se):
		return "rect:" + nw.String() + "," + se.String()
	}
	var rows []string
	for y, row := range r.rows {
		if row != 0 {
			rows = append(rows, strconv.Itoa(y)+":"+formatSpans(row))
		}
	}
	return "rows:" + strings.Join(rows, ";")
}

func formatSpans(row uint64) string {
	var spans []string
	for row != 0 {
		first := bits.TrailingZeros64(row)
		last := first + bits.TrailingZeros64(^(row >> first)) - 1
		text := strconv.Itoa(first)
		if last > first {
			text += "-" + strconv.Itoa(last)
		}
		spans = append(spans, text)
		row &^= span(first, last)
	}
	return strings.Join(spans, ",")
}

// MarshalText returns the text of [Region.String].
func (r Region) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText accepts what [ParseRegion] does, and "" for the empty region.
// On an error r is unchanged.
func (r *Region) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		*r = Region{}
		return nil
	}
	parsed, err := ParseRegion(string(text))
	if err != nil {
		return err
	}
	*r = parsed
	return nil
}
