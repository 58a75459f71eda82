package world_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
)

func TestOffsetsAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]string{
		"3,4": "3,4", " 3, 4 ": "3,4", "XY: 3,4": "3,4", "３，４": "3,4", "3、4": "3,4", "−3,-39": "-3,-39",
		"": "", "3": "", "3 4": "", "3,4,5": "", "3,4x": "", "3.5,4": "", "40,0": "", "0,-40": "",
	} {
		var o world.Offset
		if err := o.UnmarshalText([]byte(text)); (err != nil) != (want == "") || err == nil && o.String() != want {
			t.Errorf("%q gives %v and %v, want %q", text, o, err, want)
		}
	}
}

func TestALayoutsCells(t *testing.T) {
	got, err := world.Layout{
		Legend: map[string]string{"树": "Object: oaktree", ".": "floor:Tatami", "w": "wall:Wall/MixedWood object:none"},
		Rows:   []string{"\uFEFF#.\r", "", " 树\u3000w \t"},
	}.Cells(nil)
	want := map[grid.Point]grid.Cell{
		{X: 0, Y: 0}: {Tile: 1030, Object: grid.NoObject}, {X: 1, Y: 0}: {Tile: 108},
		{X: 1, Y: 2}: {Object: 2040}, {X: 3, Y: 2}: {Tile: 1000, Object: grid.NoObject},
	}
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
}

func TestLayoutsThatAreRefused(t *testing.T) {
	for want, l := range map[string]world.Layout{
		`Row 2, column 3 of the map is "@"`:      {Rows: []string{"###", "#.@"}},
		"Row 1, column 1 of the map is a tab":    {Rows: []string{"\t#"}},
		"Row 1, column 41 of the map is outside": {Rows: []string{strings.Repeat("#", 41)}},
		"Row 41, column 1 of the map is outside": {Rows: append(make([]string, 40), "#")},
		"one character":                          {Legend: map[string]string{"ab": "floor:Tatami"}},
		`for "a": I know no floor or wall`:       {Legend: map[string]string{"a": "floor:Lino"}},
		`"Tatami" has no place there`:            {Legend: map[string]string{"a": "Tatami"}},
		"Say what to put there":                  {Legend: map[string]string{"a": ""}},
	} {
		if _, err := l.Cells(nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestALayoutOfAMapDrawsItAgain(t *testing.T) {
	blank := grid.NewMap(grid.Always, grid.Cell{Tile: 100, Object: grid.NoObject})
	if _, _, err := world.LayoutOf(blank); err == nil {
		t.Error("a blank map gives a layout")
	}
	m := blank.With(
		grid.Change{At: grid.Point{X: 7, Y: 4}, Tile: 1030, Object: grid.NoObject},
		grid.Change{At: grid.Point{X: 5, Y: 5}, Tile: 108, Object: 2040},
	)
	l, corner, err := world.LayoutOf(m)
	if got := strings.Join(l.Rows, "/"); err != nil || got != "..#/A.." {
		t.Fatalf("got %s and %v", got, err)
	}
	cells, err := l.Cells(nil)
	for at, cell := range cells {
		blank = blank.With(grid.Change{At: corner.Shift(at), Tile: cell.Tile, Object: cell.Object})
	}
	if err != nil || !blank.SameWays(m) {
		t.Errorf("the layout draws another map: %v and %v", cells, err)
	}
}
