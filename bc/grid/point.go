// Package grid models a room's map: its cells, who may enter them, regions,
// and shortest routes.
//
// A [Map] holds ids, [Facts] say what the ids mean, and a [Terrain] puts the
// two together for one walker. Nothing here reads a clock or keeps changing
// state, so maps and facts may be shared between goroutines.
package grid

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/internal/phrase"
)

// Size is the width and the height of every map.
const Size = 40

// area is the number of tiles on a map.
const area = Size * Size

// A Point is a tile. X grows to the east and Y to the south.
// Its JSON form is [x,y].
type Point struct{ X, Y int }

// ParsePoint reads "x,y": two base-10 integers in 0..39, with optional spaces
// around each. Its errors are short and hold no ")", so they are fit for chat.
func ParsePoint(s string) (Point, error) {
	n, err := parseCoordinates(s, "x", "y")
	if err != nil {
		return Point{}, err
	}
	return Point{n[0], n[1]}, nil
}

// InBounds reports whether p lies on the map.
func (p Point) InBounds() bool { return p.X >= 0 && p.X < Size && p.Y >= 0 && p.Y < Size }

// Distance returns the number of steps from p to q on open ground.
func (p Point) Distance(q Point) int { return max(p.X-q.X, q.X-p.X) + max(p.Y-q.Y, q.Y-p.Y) }

// String returns "x,y".
func (p Point) String() string { return strconv.Itoa(p.X) + "," + strconv.Itoa(p.Y) }

// MarshalJSON returns [x,y].
func (p Point) MarshalJSON() ([]byte, error) { return []byte("[" + p.String() + "]"), nil }

// UnmarshalJSON accepts an array of exactly two integers, on the map or not.
// As is the convention, null leaves p alone.
func (p *Point) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	// Logs hold millions of tiles, all in this one form.
	if x, y, ok := bytes.Cut(data, []byte(",")); ok && len(x) > 1 && x[0] == '[' && bytes.HasSuffix(y, []byte("]")) {
		nx, errX := strconv.Atoi(string(x[1:]))
		ny, errY := strconv.Atoi(string(y[:len(y)-1]))
		if errX == nil && errY == nil {
			*p = Point{nx, ny}
			return nil
		}
	}
	var n []*int
	if err := json.Unmarshal(data, &n); err != nil || len(n) != 2 || n[0] == nil || n[1] == nil {
		return phrase.Errorf("a tile is two whole numbers like [3,5], not %s", quote(string(data)))
	}
	*p = Point{*n[0], *n[1]}
	return nil
}

// index is p's place in a layer. Its order is by Y, then X.
func (p Point) index() int { return p.Y*Size + p.X }

func pointAt(index int) Point { return Point{index % Size, index / Size} }

// parseCoordinates reads one comma-separated coordinate for each name.
func parseCoordinates(s string, names ...string) ([]int, error) {
	fields := strings.SplitN(s, ",", len(names)+1)
	if len(fields) != len(names) {
		return nil, phrase.Errorf("expected %d numbers as %s but got %s", len(names), strings.Join(names, ","), quote(s))
	}
	n := make([]int, len(names))
	for i, field := range fields {
		var err error
		if n[i], err = parseCoordinate(field, names[i]); err != nil {
			return nil, err
		}
	}
	return n, nil
}

func parseCoordinate(s, name string) (int, error) {
	s = strings.TrimSpace(s)
	if s == "" {
		return 0, phrase.Errorf("%s is missing", name)
	}
	digits, negative := strings.CutPrefix(s, "-")
	if digits == "" || strings.Trim(digits, "0123456789") != "" {
		return 0, phrase.Errorf("%s must be a whole number from 0 to %d, not %s", name, Size-1, quote(s))
	}
	n, err := strconv.Atoi(digits)
	if err != nil || negative || n >= Size {
		return 0, phrase.Errorf("%s is off the map: it must be from 0 to %d, not %s", name, Size-1, quote(s))
	}
	return n, nil
}

// quote makes someone's text safe to repeat in an error: short, free of
// control characters, and free of the ")" that would end a reply in BC's chat.
func quote(s string) string {
	const longest = 24
	short := fmt.Sprintf("%.*s", longest, s)
	if len(short) < len(s) {
		short += "…"
	}
	return strconv.Quote(strings.NewReplacer("(", "[", ")", "]").Replace(short))
}
