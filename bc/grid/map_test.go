package grid

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func parse(t testing.TB, mapData string) *Map {
	t.Helper()
	m, err := ParseMapData(json.RawMessage(mapData))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func sketch(t testing.TB, text string) *Map {
	t.Helper()
	m, err := ParseSketch(text)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// withFields returns m with more members in its MapData.
func withFields(t testing.TB, m *Map, members string) *Map {
	t.Helper()
	return parse(t, strings.TrimSuffix(string(m.MapData()), "}")+","+members+"}")
}

func TestMapDataLosesNothing(t *testing.T) {
	m := parse(t, `{"Z": [1e400, "\ud800"], "Objects": 7, "tiles": "x",
		"Tiles": "d\ud800\u0064😀\udc00\"\\\/\n\u0001", "Type": "Hybrid", "Fog": false}`)
	const want = `{"Type":"Hybrid","Tiles":"d\ud800d😀\udc00\"\\/\n\u0001",` +
		`"Fog":false,"Objects":7,"Z":[1e400,"\ud800"],"tiles":"x"}`
	if got := string(m.MapData()); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	for x, id := range []uint16{'d', 0xd800, 'd', 0xd83d, 0xde00, 0xdc00, '"', '\\', '/', '\n', 1, 0} {
		if got := m.Cell(Point{x, 0}); got != (Cell{Tile: id}) {
			t.Errorf("cell %d is %v, want tile %d", x, got, id)
		}
	}
}

func TestParseMapDataRefuses(t *testing.T) {
	for in, cause := range map[string]string{
		``:                  "not valid JSON",
		`null`:              "not a JSON object",
		`["Always"]`:        "not a JSON object",
		`{"type":"Always"}`: "no Type",
		`{"Type":"always"}`: `the Type "always"`,
		`{"Type":3}`:        `the Type "3"`,
	} {
		_, err := ParseMapData(json.RawMessage(in))
		wantError(t, in, err, cause)
	}
}

func TestIncompleteMapsAreNeitherWalkedNorFilledIn(t *testing.T) {
	tiles := `{"Type":"Always","Tiles":"` + strings.Repeat("d", area) + `"`
	for _, m := range []*Map{nil, parse(t, `{"Type":"Never"}`), parse(t, tiles+`}`), parse(t, tiles+`,"Objects":"d"}`)} {
		if m.Complete() || m.With(Change{Point{39, 39}, 100, 100}).Complete() {
			t.Errorf("%.40s is complete", m.MapData())
		}
		if route, err := (Terrain{Map: m}).Plan(Point{}, RegionOf(Point{1, 0})); err == nil {
			t.Errorf("%.40s has the route %v", m.MapData(), route)
		}
	}
}

func TestChangesSurviveDiffAndEveryEncoding(t *testing.T) {
	id := rapid.OneOf(rapid.Uint16(), rapid.Uint16Range(0xdbfe, 0xdc01))
	change := rapid.Custom(func(t *rapid.T) Change {
		return Change{anyPoint.Draw(t, "at"), id.Draw(t, "tile"), id.Draw(t, "object")}
	})
	before := withFields(t, sketch(t, "..."), `"Effects":"AQ==","Fog":false`)
	original := before.MapData()
	rapid.Check(t, func(t *rapid.T) {
		after := before.With(rapid.SliceOf(change).Draw(t, "changes")...)
		want := after.MapData()
		if cells, other := Diff(before, after); other || !slices.Equal(before.With(cells...).MapData(), want) {
			t.Fatalf("Diff gave %v, %v", cells, other)
		}
		for _, file := range []string{string(want), after.Export()} {
			if m, err := Read([]byte(file)); err != nil || !slices.Equal(m.MapData(), want) {
				t.Fatalf("%.20s… did not come back: %v", file, err)
			}
		}
		if !slices.Equal(before.MapData(), original) {
			t.Fatal("With changed its receiver")
		}
	})
}

func TestDiffAndSameWays(t *testing.T) {
	base := sketch(t, "T..")
	pad := func(setting string) *Map {
		return withFields(t, base, `"CellData":{"0":{"Type":"Teleporter",`+setting+`}}`)
	}
	for name, tt := range map[string]struct {
		before, after   *Map
		cells           int
		other, sameWays bool
	}{
		"no maps":    {nil, nil, 0, false, true},
		"first map":  {nil, base, 0, true, false},
		"map erased": {base, nil, 0, true, false},
		"equal":      {base, sketch(t, "T.."), 0, false, true},
		"a cell":     {base, sketch(t, "T#."), 1, false, false},
		"mode":       {NewMap(Always, Cell{}), NewMap(Hybrid, Cell{}), 0, true, false},
		"cut short":  {NewMap(Always, Cell{}), parse(t, `{"Type":"Always"}`), 0, true, false},
		"lighting":   {base, withFields(t, base, `"Effects":"AQ==","Fog":false`), 0, true, true},
		"a sign":     {base, withFields(t, base, `"CellData":{"1":{"Type":"Sign"}}`), 0, true, true},
		"respelled":  {pad(`"A":"<","B":1`), pad(`"B":1,"A":"\u003c"`), 0, false, true},
		"pad colour": {pad(`"Color":"red"`), pad(`"Color":"blue"`), 0, true, true},
		"pad moved":  {pad(`"Destination":{"X":1,"Y":0}`), pad(`"Destination":{"X":2,"Y":0}`), 0, true, false},
	} {
		cells, other := Diff(tt.before, tt.after)
		if same := tt.before.SameWays(tt.after); len(cells) != tt.cells || other != tt.other || same != tt.sameWays {
			t.Errorf("%s: cells %v, other %v, same ways %v", name, cells, other, same)
		}
	}
}

func TestSpawn(t *testing.T) {
	for text, want := range map[string]Point{"..@\n@..": {2, 0}, "...": {20, 20}} {
		if got := sketch(t, text).Spawn(Builtin()); got != want {
			t.Errorf("%q spawns at %v, want %v", text, got, want)
		}
	}
}

func TestParseSketchRefuses(t *testing.T) {
	for in, cause := range map[string]string{
		" \n":                         "empty", //nolint:gocritic // the space is the case
		"..\n.x":                      `'x' at 1,1`,
		strings.Repeat(".", Size+1):   "reaches 40,0",
		strings.Repeat(".\n", Size+1): "reaches 0,40",
	} {
		_, err := ParseSketch(in)
		wantError(t, in, err, cause)
	}
}
