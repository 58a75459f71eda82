package member_test

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/testkit/moveclient"
	"github.com/veratown-bot/veratown/internal/testkit/testsize"
)

const pace = 200 * time.Millisecond

// A scene is a town that is ordered about by a token. When the test ends, its log
// must never show two members on one tile.
type scene struct {
	*actortest.Town
	t *testing.T
	m *grid.Map
}

// sketch adds an island for the bot to stand on.
func sketch(t *testing.T, rows ...string) *grid.Map {
	t.Helper()
	m, err := grid.ParseSketch(strings.Join(rows, "\n") + strings.Repeat("\n#", 10) + "\n@.......")
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func newScene(t *testing.T, seed uint64, rows ...string) *scene {
	s := &scene{t: t, m: sketch(t, rows...)}
	s.Town = actortest.New(t, actortest.Options{Seed: seed, Map: s.m})
	t.Cleanup(s.check)
	return s
}

func (s *scene) check() {
	at := map[bc.MemberNumber]grid.Point{}
	for _, e := range actortest.Recorded[coreevent.MemberMoved](s.Town) {
		for n, tile := range at {
			if n != e.Member && tile == *e.At && e.Source == coreevent.SourceCommand {
				s.t.Errorf("%s was put on %s with %s", e.Member, tile, n)
			}
		}
		at[e.Member] = *e.At
	}
}

func tiles(xy ...int) (all []grid.Point) {
	for pair := range slices.Chunk(xy, 2) {
		all = append(all, grid.Point{X: pair[0], Y: pair[1]})
	}
	return all
}

func (s *scene) try(move moveclient.Move) moveclient.Command {
	s.t.Helper()
	answer, err := moveclient.Do[moveclient.Command](s.t.Context(), s.Actors(), "token:test", actortest.Room, moveclient.Submit(move, ""))
	if r, ok := errors.AsType[*feature.Refusal](err); ok {
		return moveclient.Command{State: "rejected", Rejection: &moveclient.Rejection{Reason: r.Reason, Detail: r.Text}}
	} else if err != nil {
		s.t.Fatal(err)
	}
	s.Wait(0)
	return answer
}

func (s *scene) do(move moveclient.Move) moveclient.Command {
	s.t.Helper()
	c := s.try(move)
	if c.Rejection != nil {
		s.t.Fatalf("%+v: %v", move, c.Rejection)
	}
	return c
}

func walk(n bc.MemberNumber, x, y int) moveclient.Move {
	return moveclient.Move{Kind: "walk", Member: n, To: fmt.Sprintf("xy:%d,%d", x, y), Replan: new(true)}
}

func (s *scene) exact(xy ...int) moveclient.Move {
	return moveclient.Move{Kind: "route", Member: 2, Tiles: tiles(xy...), MapGeneration: s.m.Generation()}
}

// ends waits for every route to end, and returns how they did, by member.
func (s *scene) ends() string {
	s.t.Helper()
	var stops []events.RouteStopped
	for range 60 {
		s.Wait(2 * time.Second)
		if stops = actortest.Recorded[events.RouteStopped](s.Town); len(stops) == len(actortest.Recorded[events.RouteStarted](s.Town)) {
			slices.SortStableFunc(stops, func(a, b events.RouteStopped) int { return cmp.Compare(a.Member, b.Member) })
			var all []string
			for _, e := range stops {
				all = append(all, fmt.Sprintf("%s %s %s", e.Member, e.Reason, e.At))
			}
			return strings.Join(all, "; ")
		}
	}
	s.t.Fatalf("a route hangs; ended: %+v", stops)
	return ""
}

func (s *scene) want(ends string) {
	s.t.Helper()
	if got := s.ends(); got != ends {
		s.t.Errorf("the routes ended %q, want %q", got, ends)
	}
}

func TestABadExactRouteChangesNothing(t *testing.T) {
	s := newScene(t, 0, "......", "..#...")
	s.Join(2, 0, 0)
	s.Join(3, 1, 1)
	s.do(s.exact(0, 0, 1, 0, 2, 0))
	if c := s.do(s.exact(1, 0, 2, 0, 3, 0)); c.State != "queued" {
		t.Errorf("behind a step in flight, the order is %s", c.State)
	}
	stale := s.exact(0, 0, 1, 0)
	stale.MapGeneration++
	for _, tc := range []struct {
		move   moveclient.Move
		reason string
		index  int
	}{
		{s.exact(), "mistake", -1},
		{s.exact(make([]int, 2*257)...), "invalid", -1},
		{stale, "stale_map", -1},
		{s.exact(0, 1, 0, 0), "position_mismatch", 0},
		{s.exact(0, 0, -1, 0), "off_map", 1},
		{s.exact(0, 0, 1, 0, 0, 0), "repeated_tile", 2},
		{s.exact(0, 0, 1, 0, 3, 0), "not_adjacent", 2},
		{s.exact(1, 0, 2, 0, 2, 1), "blocked", 2},
		{s.exact(1, 0, 1, 1), "occupied", 1},
	} {
		r := s.try(tc.move).Rejection
		if r == nil || r.Reason != tc.reason {
			t.Fatalf("want %s, got %+v", tc.reason, r)
		}
		if tc.index >= 0 && (*r.Index != tc.index || *r.Tile != tc.move.Tiles[tc.index] || *r.ActualPosition != grid.Point{} || *r.ActualMap != s.m.Generation()) {
			t.Errorf("%s: the diagnostics are %+v", tc.reason, r)
		}
	}
	s.Obey(pace)
	s.Position(2, 1, 0)
	s.want("#2 replaced 1,0; #2 completed 3,0")
	if plans := actortest.Recorded[coreevent.RouteChanged](s.Town); len(plans) != 2 || plans[1].Generation != 2 {
		t.Errorf("the plans are %+v", plans)
	}
	if got := s.Replies(2); !slices.Contains(got, "I am moving you. Type /bot stop to stay.") {
		t.Errorf("the member was told %q", got)
	}
}

func TestAnExactRouteMayStartAtEitherEndOfAStep(t *testing.T) {
	for end, xy := range map[string][]int{"1,1": {0, 0, 1, 0, 1, 1}, "0,1": {0, 0, 0, 1}, "0,0": {0, 0}, "1,0": {1, 0}} {
		s := newScene(t, 0, "....", "....")
		s.Join(2, 0, 0)
		s.Obey(pace)
		s.do(walk(2, 3, 0))
		s.do(s.exact(xy...))
		s.want("#2 replaced 1,0; #2 completed " + end)
	}
}

func TestAStepThatLandsAfterACancelIsTheCommands(t *testing.T) {
	s := newScene(t, 0, "....")
	s.Join(2, 0, 0)
	c := s.do(walk(2, 3, 0))
	s.Command(2, "stop")
	s.Wait(time.Minute)
	s.Position(2, 1, 0)
	s.Position(2, 2, 0)
	var got []string
	moves := actortest.Recorded[coreevent.MemberMoved](s.Town)
	for _, e := range s.Events() {
		if e.Type == (coreevent.MemberMoved{}).EventType() {
			if moves[0].Member == 2 {
				got = append(got, fmt.Sprint(moves[0].Source, " ", e.Correlation == c.ID))
			}
			moves = moves[1:]
		}
	}
	if want := []string{"unknown false", "command true", "client false"}; !slices.Equal(got, want) {
		t.Errorf("the sources are %q, want %q", got, want)
	}
}

func TestStepsWaypointsAndBack(t *testing.T) {
	row, wall := strings.Repeat(".", 40), strings.Repeat("#", 39)
	s := newScene(t, 0, row, wall+".", row, "."+wall, row)
	s.Join(2, 0, 0)
	s.Obey(pace)
	back, far := moveclient.Move{Kind: "back", Member: 2}, walk(2, 0, 4)
	for reason, move := range map[string]moveclient.Move{
		"no_origin": back, "too_long": far,
		"off_map": {Kind: "step", Member: 2, Direction: "north"},
		"blocked": {Kind: "step", Member: 2, Direction: "south"},
	} {
		if r := s.try(move).Rejection; r == nil || r.Reason != reason {
			t.Errorf("want %s, got %+v", reason, r)
		}
	}
	logged := len(s.Events())
	far.Via = []string{"xy:39,1"}
	plan, err := moveclient.Do[moveclient.Plan](t.Context(), s.Actors(), "token:test", actortest.Room, moveclient.Preview(far))
	if err != nil || len(plan.Tiles) != 82 || len(s.Events()) != logged {
		t.Errorf("the preview is %+v, %v, and logged %d events", plan, err, len(s.Events())-logged)
	}
	s.do(moveclient.Move{Kind: "step", Member: 2, Direction: "east"})
	s.ends()
	s.do(moveclient.Move{Kind: "walk", Member: 2, To: "xy:1,0", Via: []string{"xy:3,0", "xy:0,0"}})
	s.ends()
	s.do(moveclient.Move{Kind: "teleport", Member: 2, To: "xy:0,4"})
	s.ends()
	s.Stop()
	s.Start()
	s.Position(2, 0, 4)
	s.do(back)
	s.want("#2 completed 1,0; #2 completed 1,0; #2 completed 0,4; #2 completed 1,0")
	if steps := len(actortest.Recorded[coreevent.RouteStepped](s.Town)); steps != 1+6+1+1 {
		t.Errorf("%d steps were taken", steps)
	}
}

func TestReplan(t *testing.T) {
	ring := []string{".....", ".###.", "....."}
	for name, tc := range map[string]struct {
		upset func(*scene)
		want  string
	}{
		"round a member": {func(s *scene) { s.Position(3, 2, 0) }, "completed 4,0"},
		"round a wall":   {func(s *scene) { s.SetMap(sketch(t, "..#..", ring[1], ring[2])) }, "completed 4,0"},
		"a short wait":   {func(s *scene) { s.Position(3, 4, 0); s.Wait(2 * time.Second); s.Position(3, 9, 9) }, "completed 4,0"},
		"too long a one": {func(s *scene) { s.Position(3, 4, 0) }, "obstructed 3,0"},
		"walled in":      {func(s *scene) { s.SetMap(sketch(t, "..#..")) }, "map_changed 1,0"},
		"a time-out":     {func(s *scene) { s.Obey(0) }, "timed_out 1,0"},
		"a mismatch":     {func(s *scene) { s.Position(3, 4, 0); s.Wait(time.Second); s.Position(2, 0, 2) }, "position_corrected 0,2"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, 0, ring...)
			s.Join(2, 0, 0)
			s.Join(3, 9, 9)
			s.Obey(pace)
			s.do(walk(2, 4, 0))
			tc.upset(s)
			s.want("#2 " + tc.want)
		})
	}
}

func TestReplansAreBounded(t *testing.T) {
	s := newScene(t, 0, ".....", ".###.", ".....")
	s.Join(2, 0, 1)
	s.Join(3, 9, 9)
	s.Obey(pace)
	s.do(walk(2, 4, 1))
	for i := 0; i < 200 && len(actortest.Recorded[events.RouteStopped](s.Town)) == 0; i++ {
		plans := actortest.Recorded[coreevent.RouteChanged](s.Town)
		way := plans[len(plans)-1].Tiles
		s.Position(3, 2, way[len(way)-2].Y)
		s.Wait(2 * pace)
	}
	blocks := actortest.Recorded[coreevent.RouteObstructed](s.Town)
	if got := s.ends(); !strings.Contains(got, "obstructed") || len(blocks) != 21 || blocks[0].Direction != "east" {
		t.Errorf("the route ended %q after %d blocks", got, len(blocks))
	}
}

func TestFollow(t *testing.T) {
	s := newScene(t, 0, "........")
	s.Join(2, 0, 0)
	s.Join(3, 1, 0)
	s.Obey(pace)
	follow := moveclient.Move{Kind: "follow", Member: 2, Leader: 3, LimitSeconds: 20}
	s.do(follow)
	s.Wait(5 * time.Second)
	s.do(walk(3, 5, 0))
	s.ends()
	s.do(follow)
	s.Position(3, 30, 30)
	s.ends()
	s.Position(3, 5, 0)
	s.do(follow)
	s.Leave(3)
	s.want("#2 completed 4,0; #2 obstructed 4,0; #2 target_left 4,0; #3 completed 5,0")
}

func TestWalkersWithNoRoomToPassEnd(t *testing.T) {
	s := newScene(t, 0, "......")
	s.Join(2, 0, 0)
	s.Join(3, 5, 0)
	s.Obey(pace)
	s.do(walk(2, 5, 0))
	s.do(walk(3, 0, 0))
	if got := s.ends(); strings.Count(got, "obstructed") != 2 {
		t.Errorf("the routes ended %q", got)
	}
}

// Walkers cross between two rooms by a corridor, from both sides. One from each
// side must both arrive. More must at least end, and keep to their own tiles.
func TestCorridor(t *testing.T) {
	for seed := range testsize.Pick[uint64](4, 400) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 7))
			length := 1 + rng.IntN(8)
			side := "..." + strings.Repeat("#", length) + "..."
			s := newScene(t, seed, side, side, strings.Repeat(".", length+6), side, side)
			s.Obey(time.Duration(20+rng.IntN(500)) * time.Millisecond)
			var moves []moveclient.Move
			pairs := 1 + int(seed%4/3)*(1+rng.IntN(3))
			for _, x := range [][2]int{{0, length + 5}, {length + 5, 0}} {
				from, to := rng.Perm(5), rng.Perm(5)
				for i := range pairs {
					n := bc.MemberNumber(2 + len(moves) + 10*rng.IntN(9))
					s.Join(n, x[0], from[i])
					moves = append(moves, walk(n, x[1], to[i]))
				}
			}
			for _, i := range rng.Perm(len(moves)) {
				s.do(moves[i])
				s.Wait(time.Duration(rng.IntN(300)) * time.Millisecond)
			}
			if got := s.ends(); pairs == 1 && strings.Count(got, "completed") != 2 {
				t.Errorf("the routes ended %q", got)
			}
		})
	}
}

// Member 3 has 79 moves to its waypoint, and would have 81 by way of the bay below it.
func TestGivingWayKeepsToTheLimitOfALeg(t *testing.T) {
	floor, wall := strings.Repeat(".", 40), strings.Repeat("#", 40)
	s := newScene(t, 0, floor, "#.#."+wall[5:]+".", wall[1:]+".", floor)
	s.Obey(pace)
	s.Join(3, 1, 0)
	s.Join(2, 2, 0)
	far := walk(3, 0, 3)
	far.Via = []string{"xy:1,3"}
	s.do(walk(2, 0, 0))
	s.do(far)
	s.want("#2 completed 0,0; #3 completed 0,3")
	for _, e := range actortest.Recorded[coreevent.RouteChanged](s.Town) {
		if moves := slices.Index(e.Tiles, grid.Point{X: 1, Y: 3}) + 1; moves > 80 {
			t.Errorf("plan %d takes %d moves to the waypoint", e.Generation, moves)
		}
	}
}
