// Package starter is the small town that a first run offers.
package starter

import (
	_ "embed"
	"fmt"

	"go.yaml.in/yaml/v4"

	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/worldfile"
)

var (
	//go:embed town.yaml
	town string
	//go:embed map.yaml
	drawing []byte
)

// wall fills what the drawing leaves of the map.
var wall = grid.Cell{Tile: 1030, Object: grid.NoObject}

// Town returns the definitions, and the map that they are made for.
func Town() (world.File, *grid.Map, error) {
	file := worldfile.Parse(town)
	if err := file.Err(); err != nil {
		return nil, nil, err
	}
	var layout world.Layout
	if err := yaml.Unmarshal(drawing, &layout); err != nil {
		return nil, nil, fmt.Errorf("the starter town's map: %w", err)
	}
	cells, err := layout.Cells(nil)
	if err != nil {
		return nil, nil, fmt.Errorf("the starter town's map: %w", err)
	}
	var changes []grid.Change
	for at, cell := range cells {
		changes = append(changes, grid.Change{At: at, Tile: cell.Tile, Object: cell.Object})
	}
	return file.Sections, grid.NewMap(grid.Always, wall).With(changes...), nil
}
