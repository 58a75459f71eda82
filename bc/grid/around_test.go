package grid_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/veratown-bot/veratown/bc/grid"
)

func TestPlanAround(t *testing.T) {
	m, err := grid.ParseSketch(".......\n.......\n.......\n.......")
	if err != nil {
		t.Fatal(err)
	}
	terrain, from, goals := grid.Terrain{Map: m}, grid.Point{}, grid.RegionOf(grid.Point{X: 6})
	for _, tc := range []struct {
		name, avoid           string
		limit, steps, crossed int
	}{
		{"round", "rect:3,0,3,2", 80, 12, 0},
		{"just within the limit", "rect:3,0,3,2", 12, 12, 0},
		{"too far round", "rect:3,0,3,2", 11, 6, 1},
		{"no way round", "rect:3,0,3,3", 80, 6, 1},
		{"out of one and round the next", "rows:0:0-1,4;1:0-1,4", 80, 10, 1},
		{"into one", "xy:6,0", 80, 6, 1},
	} {
		avoid, _ := grid.ParseRegion(tc.avoid)
		route, err := terrain.PlanAround(from, goals, avoid, tc.limit)
		steps := len(route)
		crossed := len(slices.DeleteFunc(route, func(p grid.Point) bool { return !avoid.Contains(p) }))
		if err != nil || steps != tc.steps || crossed != tc.crossed {
			t.Errorf("%s: %d steps, %d to avoid, %v; want %d and %d", tc.name, steps, crossed, err, tc.steps, tc.crossed)
		}
		if n := testing.AllocsPerRun(1, func() { _, _ = terrain.PlanAround(from, goals, avoid, tc.limit) }); n > 2 {
			t.Errorf("%s: %v allocations", tc.name, n)
		}
	}
	if _, err := terrain.PlanAround(from, goals, grid.Region{}, 5); !errors.Is(err, grid.ErrNoRoute) {
		t.Errorf("past the limit: %v", err)
	}
}

func TestPlanAroundNothingIsPlan(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	point := func() grid.Point { return grid.Point{X: rng.IntN(grid.Size), Y: rng.IntN(grid.Size)} }
	for range 50 {
		terrain := grid.Terrain{Map: grid.NewMap(grid.Always, grid.Cell{Tile: 100, Object: grid.NoObject})}
		for range 600 {
			terrain.Occupied.Add(point())
		}
		from, goals := point(), grid.RegionOf(point(), point(), point())
		want, _ := terrain.Plan(from, goals)
		if got, _ := terrain.PlanAround(from, goals, grid.Region{}, grid.Size*grid.Size); !slices.Equal(got, want) {
			t.Fatalf("from %s to %s: %v, want %v", from, goals, got, want)
		}
	}
}

func TestGenerationFollowsTheWays(t *testing.T) {
	m := grid.NewMap(grid.Always, grid.Cell{Tile: 100, Object: grid.NoObject})
	again, err := grid.Read([]byte(m.Export()))
	if err != nil {
		t.Fatal(err)
	}
	if g := m.Generation(); g == 0 || g >= 1<<53 || g != again.Generation() {
		t.Errorf("the generation is %d, and %d after a round trip", g, again.Generation())
	}
	for _, other := range []*grid.Map{nil, m.With(grid.Change{Tile: 1000, Object: grid.NoObject}), grid.NewMap(grid.Hybrid, m.Cell(grid.Point{}))} {
		if other.Generation() == m.Generation() {
			t.Error("another map has the same generation")
		}
	}
}
