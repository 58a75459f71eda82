package grid

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var anyPoint = rapid.Custom(func(t *rapid.T) Point { return pointAt(rapid.IntRange(0, area-1).Draw(t, "index")) })

func wantError(t *testing.T, input string, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("%.60q: got the error %v, want one with %q", input, err, cause)
	}
}

func TestParsePoint(t *testing.T) {
	for in, want := range map[string]Point{"0,0": {}, "39,39": {39, 39}, " 3 , 5 ": {3, 5}, "08,010": {8, 10}} { //nolint:gocritic // the space is the case
		if got, err := ParsePoint(in); got != want || err != nil {
			t.Errorf("ParsePoint(%q) = %v, %v, want %v", in, got, err, want)
		}
	}
}

func TestPointJSON(t *testing.T) {
	const text = `{"at":[0,39],"tile":100,"object":4010}`
	var c Change
	if err := json.Unmarshal([]byte(text), &c); err != nil || c != (Change{Point{0, 39}, 100, 4010}) {
		t.Errorf("got %v, %v", c, err)
	}
	if got, err := json.Marshal(c); string(got) != text || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
	for _, in := range []string{`[1]`, `[1,2,3]`, `[1.5,2]`, `[null,2]`, `"1,2"`, `{"X":1,"Y":2}`} {
		wantError(t, in, json.Unmarshal([]byte(in), new(Point)), "two whole numbers")
	}
}

func TestParseRegionGivesTheSimplestForm(t *testing.T) {
	for in, want := range map[string]string{
		"XY: 3, 5":              "xy:3,5",
		"rect:3,5,3,5":          "xy:3,5",
		"Rect:4,1,2,6":          "rect:2,1,4,6",
		"rect:39,39,0,0":        "rect:0,0,39,39",
		"rows:2:1-3;3:3-1;":     "rect:1,2,3,3",
		"rows:5:1,2,3,7;4:0–39": "rows:4:0-39;5:1-3,7",
		"rows:1:1; 3 : 1":       "rows:1:1;3:1",
	} {
		if got, err := ParseRegion(in); got.String() != want || err != nil {
			t.Errorf("ParseRegion(%q) = %v, %v, want %s", in, got, err, want)
		}
	}
}

func TestParseErrorsNameTheCauseAndSuitChat(t *testing.T) {
	for in, cause := range map[string]string{
		"":                        "expected xy:",
		"circle:(1)":              "expected xy:",
		"xy:3":                    "expected 2 numbers",
		"xy:1,2,3":                "expected 2 numbers",
		"xy:3,":                   "y is missing",
		"xy:40,0":                 "x is off the map",
		"xy:0,-1":                 "y is off the map",
		"xy:(3,5)":                "x must be a whole number",
		"xy:3,5)\x1b":             "y must be a whole number",
		"xy:+3,5":                 "x must be a whole number",
		"xy:1.5,2":                "x must be a whole number",
		"xy:0x1,2":                "x must be a whole number",
		"xy:1 2,2":                "x must be a whole number",
		"xy:٣,2":                  "x must be a whole number",
		"rect:1,2,3":              "expected 4 numbers",
		"rect:1,2,3,40":           "y2 is off the map",
		"rows:":                   "at least one row",
		"rows:5":                  "expected a row",
		"rows:5:":                 "row 5: x is missing",
		"rows:5:-1":               "row 5: x is off the map",
		"rows:5:1-2-3":            "row 5: x must be a whole number",
		"xy:1," + manyNines(5000): "y is off the map",
	} {
		_, err := ParseRegion(in)
		wantError(t, in, err, cause)
		if err != nil && (strings.ContainsAny(err.Error(), ")\x1b") || len(err.Error()) > 120) {
			t.Errorf("%.60q: the error %q is not fit for chat", in, err)
		}
	}
}

func manyNines(n int) string { return strings.Repeat("9", n) }

func TestRegionIsASet(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		points := rapid.SliceOfDistinct(anyPoint, rapid.ID).Draw(t, "points")
		gone := anyPoint.Draw(t, "gone")
		r := RegionOf(append([]Point{{-1, 0}, {Size, 0}, {0, Size}, gone}, points...)...)
		r.Remove(gone)
		r.Remove(Point{-1, -1})

		want := slices.DeleteFunc(points, func(p Point) bool { return p == gone })
		slices.SortFunc(want, func(a, b Point) int { return a.index() - b.index() })
		if got := slices.Collect(r.All()); !slices.Equal(got, want) || r.Len() != len(want) || r.Contains(gone) {
			t.Fatalf("got %v of length %d, want %v", got, r.Len(), want)
		}
		back := RegionOf(gone)
		if text, _ := r.MarshalText(); back.UnmarshalText(text) != nil || back != r {
			t.Fatalf("%s came back as %v", text, back)
		}
	})
}
