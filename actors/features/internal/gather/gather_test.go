package gather_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/features/internal/gather"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/testkit/testsize"
)

// On a connected map, any crowd fills any region as far as it goes, however
// unevenly its members walk, and though a blocked walk ends at once.
func TestEveryCrowdGetsIn(t *testing.T) {
	for seed := range testsize.Pick[uint64](25, 5000) {
		r := rand.New(rand.NewPCG(seed, 0))
		room, region := randomRoom(t, r)
		var members []bc.MemberNumber
		for _, m := range room.Members {
			members = append(members, m.Number)
		}
		now := time.Unix(1, 0)
		crowd := gather.New(gather.Config{Region: region, MaxMoves: 80, Replan: true}, room, members, now)
		routes := map[bc.MemberNumber][]grid.Point{}
		for ; ; now = now.Add(gather.Pause) {
			start, over := crowd.Advance(room, now)
			if over {
				break
			}
			for _, w := range start {
				if at, _ := room.Tile(w.Member); at != w.Tiles[0] || len(w.Tiles) < 2 || routes[w.Member] != nil {
					t.Fatalf("seed %d: %s, at %s with %v to go, was given %v", seed, w.Member, at, routes[w.Member], w.Tiles)
				}
				routes[w.Member] = w.Tiles[1:]
			}
			for _, m := range room.Members {
				tiles := routes[m.Number]
				if tiles == nil || r.IntN(4) == 0 {
					continue
				}
				reason := events.Obstructed
				if room.Terrain(m.Number, nil).CanStep(m.Tile, tiles[0]) {
					m.Tile, routes[m.Number], reason = tiles[0], tiles[1:], events.Completed
					if len(tiles) > 1 {
						continue
					}
				}
				delete(routes, m.Number)
				crowd.Ended(events.RouteStopped{Member: m.Number, Reason: reason, At: m.Tile}, now)
			}
		}
		crowd.Close()
		o := crowd.Outcome(room)
		if want := min(len(members), region.Len()); len(o.Inside) != want || slices.ContainsFunc(o.LeftOut, func(l gather.LeftOut) bool { return l.Cause != gather.Full }) {
			t.Errorf("seed %d: %d are inside after %v, want %d%s", seed, len(o.Inside), now.Sub(time.Unix(1, 0)), want, o.Excuses())
		}
	}
}

// randomRoom returns up to 19 members on the connected floor of a maze, and the
// part of that floor which lies in some rectangle.
func randomRoom(t *testing.T, r *rand.Rand) (*bc.Room, grid.Region) {
	const size = 10
	var sketch strings.Builder
	for y := range size {
		for x := range size {
			if x > 0 && y > 0 && r.IntN(3) == 0 {
				sketch.WriteByte('#')
			} else {
				sketch.WriteByte('.')
			}
		}
		sketch.WriteByte('\n')
	}
	room := &bc.Room{Map: parse(t, sketch.String())}
	var floor []grid.Point
	for i := range size * size {
		p := grid.Point{X: i % size, Y: i / size}
		if _, err := (grid.Terrain{Map: room.Map}).Plan(grid.Point{}, grid.RegionOf(p)); err == nil {
			floor = append(floor, p)
		}
	}
	var region grid.Region
	corner, w, h := floor[r.IntN(len(floor))], 1+r.IntN(7), 1+r.IntN(7)
	for _, p := range floor {
		if p.X >= corner.X && p.X < corner.X+w && p.Y >= corner.Y && p.Y < corner.Y+h {
			region.Add(p)
		}
	}
	for i, j := range r.Perm(len(floor))[:1+r.IntN(19)] {
		room.Members = append(room.Members, &bc.Member{Number: bc.MemberNumber(i + 1), Character: &bc.Character{}, Placed: true, Tile: floor[j]})
	}
	return room, region
}

func parse(t *testing.T, sketch string) *grid.Map {
	t.Helper()
	m, err := grid.ParseSketch(sketch)
	if err != nil {
		t.Fatal(err)
	}
	return m
}
