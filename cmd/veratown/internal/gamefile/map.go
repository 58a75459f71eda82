package gamefile

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
)

// readMap gives the game what its map.txt has, if there is one: rows, or an export from /mapcopy.
func (g *Game) readMap() error {
	text, exists := g.files[mapFile]
	if !exists {
		return nil
	}
	layout := &g.Definition.Map
	if layout.Rows != nil {
		g.doc.Problemf("map/rows", "rows: the game also has a %s; keep one of the two", mapFile)
		return g.doc.Err()
	}
	if strings.TrimSpace(text) == "" {
		return fmt.Errorf("%s is empty; draw the game's piece of map in it, or delete it", g.pathOf(mapFile))
	}
	exported, notExport := grid.Read([]byte(text))
	if notExport == nil {
		return g.takeExport(exported)
	}
	for row := range strings.SplitSeq(strings.TrimRight(text, " \t\n"), "\n") {
		layout.Rows = append(layout.Rows, strings.TrimRight(row, " \t"))
	}
	if n := utf8.RuneCountInString(layout.Rows[0]); n > grid.Size {
		return fmt.Errorf("%s:1: a row can have %d characters, not %d. If this is from /mapcopy: %w", g.pathOf(mapFile), grid.Size, n, notExport)
	}
	return nil
}

// takeExport gives the game all that is drawn on m. The piece keeps its place, so that
// game.yaml can use the coordinates which its author saw while drawing.
func (g *Game) takeExport(m *grid.Map) error {
	if len(g.Definition.Map.Legend) > 0 {
		g.doc.Problemf("map/legend", "legend: %s is from /mapcopy, and so has no characters to explain; remove the legend", mapFile)
		return g.doc.Err()
	}
	layout, corner, err := world.LayoutOf(m)
	if err != nil {
		return fmt.Errorf("%s: %w", g.pathOf(mapFile), err)
	}
	for i, row := range layout.Rows {
		layout.Rows[i] = strings.Repeat(" ", corner.X) + row
	}
	layout.Rows = slices.Concat(make([]string, corner.Y), layout.Rows)
	g.Definition.Map = layout
	return nil
}
