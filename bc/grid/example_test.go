package grid_test

import (
	"fmt"
	"log"
	"os"

	"github.com/veratown-bot/veratown/bc/grid"
)

func ExampleTerrain_Plan() {
	m, err := grid.ParseSketch(`
		..#..
		..G..`)
	if err != nil {
		log.Fatal(err)
	}
	from, goal := grid.Point{X: 0, Y: 1}, grid.RegionOf(grid.Point{X: 3, Y: 0})

	fmt.Println(grid.Terrain{Map: m}.Plan(from, goal))
	fmt.Println(grid.Terrain{Map: m, Walker: grid.Walker{Keys: grid.Gold}}.Plan(from, goal))
	// Output:
	// [] no route
	// [1,1 2,1 3,1 3,0] <nil>
}

func ExampleParseRegion() {
	r, err := grid.ParseRegion("rows:2:4-6;3:4,5,6")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r, r.Len())
	r.Remove(grid.Point{X: 5, Y: 3})
	fmt.Println(r, r.Len())
	// Output:
	// rect:4,2,6,3 6
	// rows:2:4-6;3:4,6 5
}

func ExampleRead() {
	export := grid.NewMap(grid.Hybrid, grid.Cell{Tile: 210, Object: grid.NoObject}).Export()

	m, err := grid.Read([]byte(export))
	if err != nil {
		log.Fatal(err)
	}
	tile, _ := grid.Builtin().Tile(m.Cell(grid.Point{X: 3, Y: 5}).Tile)
	fmt.Println(m.Mode(), tile.Style)
	// Output: Hybrid Grass
}

func ExampleDraw() {
	m, err := grid.ParseSketch(`
		#######
		#..#.~#
		#..+..#`)
	if err != nil {
		log.Fatal(err)
	}
	from := grid.Point{X: 1, Y: 1}
	route, err := grid.Terrain{Map: m}.Plan(from, grid.RegionOf(grid.Point{X: 5, Y: 2}))
	if err != nil {
		log.Fatal(err)
	}
	opts := grid.DrawOptions{Route: route, Marks: []grid.Mark{{At: from, Label: "42"}}}
	if err := grid.Draw(os.Stdout, m, grid.Builtin(), opts); err != nil {
		log.Fatal(err)
	}
	// Output:
	//    0   2   4   6
	//  0 ██████████████
	//  1 ██42● ██· ~~██
	//  2 ██· ● ● ● ● ██
	//  3 ██████████████
}
