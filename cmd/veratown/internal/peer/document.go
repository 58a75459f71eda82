package peer

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

type document bson.D

// get returns a field, or nil. What was typed in chat is stored in lower case,
// so any case will do; the right one wins, as it did in the other bot.
func (d document) get(name string) (found any) {
	for _, e := range d {
		if e.Key == name {
			return e.Value
		} else if strings.EqualFold(e.Key, name) {
			found = e.Value
		}
	}
	return found
}

func (d document) has(name string) bool { return d.get(name) != nil }

// null reports whether a field is there and holds null, which has takes for none.
func (d document) null(name string) bool {
	return !d.has(name) && slices.ContainsFunc(d, func(e bson.E) bool { return strings.EqualFold(e.Key, name) })
}

// repeated returns a field that d, or a document in it, has twice.
func (d document) repeated() string {
	seen := map[string]bool{}
	for _, e := range d {
		if seen[e.Key] {
			return e.Key
		}
		seen[e.Key] = true
		if inner, ok := e.Value.(bson.D); ok {
			if name := document(inner).repeated(); name != "" {
				return name
			}
		}
	}
	return ""
}

// A scan reads fields, and keeps the first thing wrong with them. Its errors
// hold no text of the document's, which might be a code.
type scan struct{ err error }

func (s *scan) failf(format string, args ...any) { s.err = cmp.Or(s.err, fmt.Errorf(format, args...)) }

// optional returns a field of type T, or the zero value if there is none.
func optional[T any](s *scan, d document, name, want string) T {
	v, ok := d.get(name).(T)
	if !ok && d.has(name) {
		s.failf("%s is not %s", name, want)
	}
	return v
}

func (s *scan) object(d document, name string) document {
	return document(optional[bson.D](s, d, name, "an object"))
}

// text also takes a whole number, which is what digits typed in chat become.
func (s *scan) text(d document, name string) string {
	if text, ok := d.get(name).(string); ok {
		return strings.TrimSpace(text)
	}
	if n, ok := whole(d.get(name)); ok {
		return strconv.FormatInt(n, 10)
	}
	return optional[string](s, d, name, "text")
}

func (s *scan) number(d document, name string) int64 {
	n, ok := whole(d.get(name))
	if d.null(name) {
		s.failf("%s is null", name)
	} else if !d.has(name) {
		s.failf("%s is missing", name)
	} else if !ok {
		s.failf("%s is not a whole number", name)
	}
	return n
}

func whole(v any) (int64, bool) {
	switch v := v.(type) {
	case int32:
		return int64(v), true
	case int64:
		return v, true
	case float64:
		return int64(v), v == math.Trunc(v) && math.Abs(v) <= 1<<53
	case bson.Decimal128:
		return whole(v.String())
	case string:
		n, err := strconv.ParseInt(strings.TrimSpace(v), 10, 64)
		return n, err == nil
	}
	return 0, false
}

func (s *scan) member(v any, name string) bc.MemberNumber {
	n, ok := whole(v)
	if !ok || n <= 0 || n > math.MaxInt32 {
		s.failf("%s holds something that is no member number", name)
	}
	return bc.MemberNumber(n)
}

func (s *scan) point(d document, x, y string) grid.Point {
	p := grid.Point{X: int(s.number(d, x)), Y: int(s.number(d, y))}
	if !p.InBounds() {
		s.failf("%s,%s is %s, which is off the map", x, y, p)
	}
	return p
}

func (s *scan) rectangle(topLeft, bottomRight grid.Point) grid.Region {
	if topLeft.X > bottomRight.X || topLeft.Y > bottomRight.Y {
		s.failf("the corners %s and %s are the wrong way round, so it held no tile", topLeft, bottomRight)
	}
	region, _ := grid.ParseRegion(fmt.Sprintf("rect:%s,%s", topLeft, bottomRight)) // point has checked them
	return region
}
