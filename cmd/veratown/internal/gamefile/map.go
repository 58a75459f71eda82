package gamefile

import "strings"

// readMap gives the game the rows of its map.txt, if it has one.
func (g *Game) readMap() error {
	text, exists := g.files[mapFile]
	if !exists {
		return nil
	}
	if g.Definition.Map.Rows != nil {
		g.doc.Problemf("map/rows", "rows: the game also has a %s; keep one of the two", mapFile)
		return g.doc.Err()
	}
	g.Definition.Map.Rows = strings.Split(strings.TrimRight(text, " \n"), "\n")
	return nil
}
