package grid

import (
	"regexp"
	"strings"
	"testing"
)

func drawing(t *testing.T, m *Map, opts DrawOptions) string {
	t.Helper()
	var b strings.Builder
	if err := Draw(&b, m, nil, opts); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestDrawShowsEverySymbol(t *testing.T) {
	m := sketch(t, ".:,~!#*@?\nO+LBSGUD#\nbsg<>^vT#")
	const want = `   0   2   4   6   8
 0 · · · ~~!!██▒▒|>??██
 1 [][][A[B[S[G[^[v████
 2 b¬s¬g¬<<>>^^vv()████
 3 ████████████████████

   ~~ water   !! lava   ▒▒ obstacle   |> spawn   ?? unknown   [] door
   [A admin door   [B bronze door   [S silver door   [G gold door
   [^ one-way door   b¬ bronze key   s¬ silver key   g¬ gold key   << conveyor
   () teleporter
`
	if got := drawing(t, m, DrawOptions{Legend: true}); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	colored := drawing(t, m, DrawOptions{Legend: true, Color: true})
	if plain := regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(colored, ""); plain != want || plain == colored {
		t.Errorf("colour should add escapes and nothing else; got\n%q", colored)
	}
}

func TestDrawCropsAroundMarksAndKeepsLabelsHarmless(t *testing.T) {
	got := drawing(t, NewMap(Always, Cell{100, NoObject}), DrawOptions{
		Marks: []Mark{
			{At: Point{10, 20}, Label: "\x1b[2J"},
			{At: Point{11, 20}, Label: "猫"},
			{At: Point{12, 20}, Label: "Éva"},
			{At: Point{-1, 99}, Label: "off"},
		},
		Route: []Point{{12, 20}, {13, 20}, {40, 40}},
		Show:  RegionOf(Point{14, 20}),
	})
	const want = `     10  12  14
19 · · · · · · ·
20 · ?[? Év● · ·
21 · · · · · · ·
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestDrawShowsAllOfAMapWithoutFeatures(t *testing.T) {
	for _, m := range []*Map{nil, NewMap(Always, Cell{100, NoObject})} {
		if got := strings.Count(drawing(t, m, DrawOptions{}), "\n"); got != Size+1 {
			t.Errorf("got %d lines", got)
		}
	}
}
