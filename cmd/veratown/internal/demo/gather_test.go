package demo

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/testkit/testsize"
)

// With VERATOWN_TEST_FULL=1 it runs 100 seeds. Those take 21 to 37 s of fake time, which is
// a median of 1.55 and at worst 1.86 times the ideal.
func TestAFullRoomIsGatheredInTheHall(t *testing.T) {
	var ratios []float64
	for seed := range testsize.Pick[uint64](5, 100) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { ratios = append(ratios, gatherInHall(t, seed+1)) })
	}
	slices.Sort(ratios)
	if len(ratios) > 0 {
		t.Logf("time over the ideal on %d seeds: median %.2f, worst %.2f", len(ratios), ratios[len(ratios)/2], ratios[len(ratios)-1])
	}
}

// gatherInHall returns the time that the gather took, over the longer of the
// longest walk and all the steps at the packet limit. Those are counted to the
// hall's nearest tile on an empty map, so no detour can loosen the bound.
func gatherInHall(t *testing.T, seed uint64) float64 {
	const (
		crowd     = 19
		step      = 500 * time.Millisecond
		perSecond = 11.67
		region    = "rect:1,1,5,5"
	)
	town, err := grid.ParseSketch(sketch)
	if err != nil {
		t.Fatal(err)
	}
	hall, err := grid.ParseRegion(region)
	if err != nil {
		t.Fatal(err)
	}
	var starts []grid.Point
	terrain, walk := grid.Terrain{Map: town}, map[grid.Point]int{}
	for i := range grid.Size * grid.Size {
		p := grid.Point{X: i % grid.Size, Y: i / grid.Size}
		if !terrain.Passable(p) {
			continue
		}
		if way, err := terrain.Plan(p, hall); err == nil {
			starts, walk[p] = append(starts, p), len(way)
		}
	}
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(starts), func(i, j int) { starts[i], starts[j] = starts[j], starts[i] })

	tn := actortest.New(t, actortest.Options{Seed: seed, Map: town})
	at, longest, total := map[bc.MemberNumber]grid.Point{}, 0, 0
	for i, p := range starts[:crowd] {
		n := bc.MemberNumber(i + 1)
		tn.Join(n, p.X, p.Y)
		at[n], longest, total = p, max(longest, walk[p]), total+walk[p]
	}
	tn.Obey(step)
	tn.Wait(5 * time.Second)
	for n := range at {
		tn.Replies(n)
	}

	began, replies := tn.Now(), []string{}
	tn.Command(1, "map gather all to "+region)
	tn.Until(10*time.Minute, func() bool {
		replies = append(replies, tn.Replies(1)...)
		return len(replies) > 1
	})
	took := tn.Now().Sub(began)
	tn.Wait(time.Minute)
	if replies = append(replies, tn.Replies(1)...); len(replies) != 2 || !strings.HasPrefix(replies[1], "Completed: gathered 19 members") {
		t.Errorf("the admin was told %q", replies)
	}

	// A member is on both tiles of a step, from its packet to their report.
	onTile, leaves := map[grid.Point]bc.MemberNumber{}, map[grid.Point]time.Time{}
	for n, p := range at {
		onTile[p] = n
	}
	for _, s := range tn.Sent() {
		to, ok := s.Teleport()
		if !ok {
			continue
		}
		n := s.Target()
		if onTile[to] != 0 || s.Time.Before(leaves[to]) || !terrain.CanStep(at[n], to) {
			t.Fatalf("%s was sent from %s to %s, which is taken or no step away", n, at[n], to)
		}
		onTile[at[n]], leaves[at[n]] = 0, s.Time.Add(step)
		onTile[to], at[n] = n, to
	}
	var held grid.Region
	for n, p := range at {
		held.Add(p)
		if !hall.Contains(p) {
			t.Errorf("%s is at %s, outside the hall", n, p)
		}
		if notices := tn.Replies(n); len(notices) > 1 {
			t.Errorf("%s was told %q", n, notices)
		}
	}
	if held.Len() != crowd {
		t.Errorf("the crowd stands on %d tiles", held.Len())
	}

	ideal := max(float64(longest)*step.Seconds(), float64(total)/perSecond)
	t.Logf("%v for an ideal of %.1fs, in %d routes", took, ideal, len(actortest.Recorded[events.RouteStarted](tn)))
	if took.Seconds() > 3*ideal {
		t.Error("that is over 3 times the ideal")
	}
	return took.Seconds() / ideal
}
