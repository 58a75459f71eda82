package grid

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestEntryRules(t *testing.T) {
	const all = North | East | South | West
	for _, tt := range []struct {
		symbols string
		walker  Walker
		want    Headings
	}{
		{".:,~@O+bsgT", Walker{}, all},
		{"#*?!LABSG", Walker{}, 0},
		{"LA", Walker{Admin: true}, all},
		{"#?BSG", Walker{Admin: true}, 0},
		{"BG", Walker{Keys: Bronze | Gold}, all},
		{"SL", Walker{Keys: Bronze | Gold}, 0},
		{"!", Walker{Title: "Dragon"}, all},
		{"U", Walker{}, North},
		{"D", Walker{}, South},
		{">", Walker{}, all &^ West},
		{"<", Walker{}, all &^ East},
		{"^", Walker{}, all &^ South},
		{"v", Walker{}, all &^ North},
	} {
		for _, symbol := range tt.symbols {
			terrain := Terrain{Map: sketch(t, "...\n."+string(symbol)+".\n..."), Walker: tt.walker}
			to := Point{1, 1}
			var got Headings
			for _, m := range moves {
				if terrain.CanStep(Point{to.X - m.dx, to.Y - m.dy}, to) {
					got |= m.heading
				}
			}
			if got != tt.want || terrain.Passable(to) != (tt.want != 0) {
				t.Errorf("%+v enters %c heading %q, want %q; passable: %v", tt.walker, symbol, got, tt.want, terrain.Passable(to))
			}
		}
	}
}

func TestCanStepOnlyToAFreeNeighbour(t *testing.T) {
	terrain := Terrain{Map: sketch(t, "...\n..."), Occupied: RegionOf(Point{1, 0})}
	for _, to := range []Point{{0, 0}, {1, 0}, {2, 0}, {1, 1}, {-1, 0}} {
		if terrain.CanStep(Point{}, to) {
			t.Errorf("can step from 0,0 to %v", to)
		}
	}
}

func TestPlan(t *testing.T) {
	for name, tt := range map[string]struct {
		sketch string
		goal   Point
		want   string
	}{
		"already there":           {"#", Point{}, "[]"},
		"around a conveyor":       {".>.\n...", Point{2, 0}, "[0,1 1,1 2,1 2,0]"},
		"never through a pad":     {".T.", Point{2, 0}, "no route"},
		"onto a pad":              {".T.", Point{1, 0}, "[1,0]"},
		"off a pad":               {"T..", Point{1, 0}, "[1,0]"},
		"onto a conveyor's side":  {".<\n..", Point{1, 0}, "[0,1 1,1 1,0]"},
		"one-way door from below": {".U\n..", Point{1, 0}, "[0,1 1,1 1,0]"},
		"keys are left lying":     {".gG.", Point{3, 0}, "no route"},
		"goal off the map":        {"..", Point{-1, 0}, "no route"},
	} {
		route, err := Terrain{Map: sketch(t, tt.sketch)}.Plan(Point{}, RegionOf(tt.goal))
		got := fmt.Sprint(route)
		if err != nil {
			got = err.Error()
		}
		if got != tt.want {
			t.Errorf("%s: got %s, want %s", name, got, tt.want)
		}
	}
}

func TestOnlyConveyorsAndPadsCarry(t *testing.T) {
	terrain := Terrain{Map: sketch(t, ".#>TU")}
	for x, want := range []bool{false, false, true, true, false} {
		if got := terrain.Carries(Point{x, 0}); got != want {
			t.Errorf("Carries(%d,0) = %t", x, got)
		}
	}
}

func TestMembersShareTheTilesAtATeleporter(t *testing.T) {
	everywhere := rectangle(Point{}, Point{Size - 1, Size - 1})
	for _, tt := range []struct{ sketch, cellData, shared string }{
		{"T", `{}`, ""},
		{"T", `{"0":{"Type":"Teleporter","Shared":true}}`, "rect:0,0,1,1"},
		{"T", `{"0":{"Type":"Teleporter","Destination":{"X":5,"Y":0}}}`, "rows:0:0-1,4-6;1:0-1,4-6"},
		{"T", `{"0":{"Type":"Teleporter","Destination":{"X":"5","Y":0}}}`, "rect:0,0,1,1"},
		{".", `{"0":{"Type":"Teleporter","Destination":{"X":5,"Y":0}}}`, ""},
		{"T", `{"0":{"Type":"Sign"},"00":{"Type":"Teleporter"},"-1":{"Type":"Teleporter"},"1":7}`, ""},
		{"T", `"junk"`, ""},
	} {
		terrain := Terrain{Map: withFields(t, sketch(t, tt.sketch), `"CellData":`+tt.cellData), Occupied: everywhere}
		var shared Region
		for p := range everywhere.All() {
			if !terrain.Taken(p) {
				shared.Add(p)
			}
		}
		if shared.String() != tt.shared {
			t.Errorf("%s with %s shares %q, want %q", tt.sketch, tt.cellData, shared, tt.shared)
		}
	}

	m := withFields(t, sketch(t, "...\n#T#"), `"CellData":{"41":{"Type":"Teleporter"}}`)
	if route, err := (Terrain{Map: m, Occupied: RegionOf(Point{1, 0})}).Plan(Point{}, RegionOf(Point{2, 0})); len(route) != 2 {
		t.Errorf("past a member beside a pad: %v, %v", route, err)
	}
}

func TestNearest(t *testing.T) {
	terrain := Terrain{Map: sketch(t, ".#.\n.#.\n...")}
	for _, want := range []Point{{0, 1}, {2, 1}, {1, 2}, {0, 0}, {2, 0}, {0, 2}, {2, 2}} {
		got, ok := terrain.Nearest(Point{1, 1}, rectangle(Point{}, Point{5, 5}))
		if got != want || !ok {
			t.Fatalf("got %v, %v, want %v", got, ok, want)
		}
		terrain.Occupied.Add(got)
	}
	if got, ok := terrain.Nearest(Point{1, 1}, rectangle(Point{}, Point{5, 5})); ok {
		t.Errorf("a full region gave %v", got)
	}
}

// The reference relaxes distances with CanStep until nothing changes, and so
// shares no search logic with Plan.
func TestPlanAgreesWithBruteForce(t *testing.T) {
	const side = 6
	row := rapid.StringOfN(rapid.RuneFrom([]rune("........#UD>^TLB?")), side, side, -1)
	point := rapid.Custom(func(t *rapid.T) Point {
		return Point{rapid.IntRange(0, side-1).Draw(t, "x"), rapid.IntRange(0, side-1).Draw(t, "y")}
	})
	rapid.Check(t, func(rt *rapid.T) {
		rows := rapid.SliceOfN(row, side, side).Draw(rt, "rows")
		terrain := Terrain{
			Map:      sketch(t, strings.Join(rows, "\n")),
			Walker:   Walker{Admin: rapid.Bool().Draw(rt, "admin")},
			Occupied: RegionOf(rapid.SliceOfN(point, 0, 3).Draw(rt, "occupied")...),
		}
		from, goals := point.Draw(rt, "from"), RegionOf(rapid.SliceOfN(point, 1, 4).Draw(rt, "goals")...)
		mayLeave := func(p Point) bool { return p == from || !strings.ContainsRune(">^T", rune(rows[p.Y][p.X])) }

		cost := map[Point]int{from: 0}
		for changed := true; changed; {
			changed = false
			for p, c := range cost {
				for _, m := range moves {
					if old, ok := cost[m.from(p)]; (!ok || c+1 < old) && mayLeave(p) && terrain.CanStep(p, m.from(p)) {
						cost[m.from(p)], changed = c+1, true
					}
				}
			}
		}
		best, bestCost := Point{}, area
		for p := range goals.All() {
			if c, ok := cost[p]; ok && c < bestCost {
				best, bestCost = p, c
			}
		}

		route, err := terrain.Plan(from, goals)
		if bestCost == area {
			if !errors.Is(err, ErrNoRoute) {
				rt.Fatalf("got %v, %v, want no route", route, err)
			}
			return
		}
		tiles := slices.Concat([]Point{from}, route)
		if err != nil || len(route) != bestCost || tiles[len(route)] != best {
			rt.Fatalf("got %v, %v, want %d steps to %v", route, err, bestCost, best)
		}
		for i, to := range route {
			if !mayLeave(tiles[i]) || !terrain.CanStep(tiles[i], to) {
				rt.Fatalf("step %d of %v is not allowed", i, route)
			}
		}
	})
}

// BenchmarkPlan is the worst case: the search visits every tile of the map.
func BenchmarkPlan(b *testing.B) {
	terrain := Terrain{Map: NewMap(Always, Cell{100, NoObject}), Facts: Builtin()}
	goal := RegionOf(Point{Size - 1, Size - 1})
	b.ReportAllocs()
	for b.Loop() {
		if _, err := terrain.Plan(Point{}, goal); err != nil {
			b.Fatal(err)
		}
	}
}
