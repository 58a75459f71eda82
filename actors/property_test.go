package actors_test

import (
	"flag"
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
	"github.com/veratown-bot/veratown/internal/testsize"
)

var (
	seeds     = flag.Uint64("seeds", testsize.Pick[uint64](3, 12), "how many seeds TestRandomInterleavings tries")
	firstSeed = flag.Uint64("seed", 1, "the first of those seeds")
)

// The kit's rules do most of the judging. On top of them, routes must be sound,
// and the town must come out of any run with nothing stuck.
func TestRandomInterleavings(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Cleanup(func() {
				if t.Failed() {
					t.Logf("replay: go test ./actors -run TestRandomInterleavings -seed %d -seeds 1", seed)
				}
			})
			s := newStorm(t, seed)
			s.rage()
			s.calm()
			checkRoutes(t, s.Town)
			s.checkNothingIsStuck(t)
		})
	}
}

func TestSeedReplaysItsRun(t *testing.T) {
	var runs [2][]events.Event
	for i := range runs {
		s := newStorm(t, 7)
		s.rage()
		runs[i] = s.Events()
	}
	if !slices.EqualFunc(runs[0], runs[1], func(a, b events.Event) bool { return a.Hash == b.Hash }) {
		t.Error("two runs of one seed wrote different logs")
	}
}

// The yard is small, so that routes get in each other's way.
const (
	yardSize    = 4
	yardMembers = 4
)

// A storm does random things to a town.
type storm struct {
	*actortest.Town
	random *rand.Rand
	maps   [2]*grid.Map
	paused bool
}

func newStorm(t *testing.T, seed uint64) *storm {
	s := &storm{random: rand.New(rand.NewPCG(seed, 2)), maps: [2]*grid.Map{
		sketched(t, "....#...", "....#...", "....#...", "....#..."),
		sketched(t, "....#...", ".#>.#...", ".A..#...", "....#..."),
	}}
	s.Town = actortest.New(t, actortest.Options{Seed: seed, Map: s.maps[0]})
	for n := range yardMembers {
		s.Join(bc.MemberNumber(n+1), n, n)
	}
	s.Command(1, "location add corner rect:0,0,1,1")
	s.Obey(500 * time.Millisecond)
	return s
}

func oneOf[T any](s *storm, choices ...T) T { return choices[s.random.IntN(len(choices))] }

func (s *storm) rage() {
	for range 120 {
		if !s.Running() {
			s.restart()
		}
		if s.random.IntN(12) == 0 {
			s.fault()
		} else {
			s.act()
		}
		for range s.random.IntN(8) {
			s.Step()
		}
	}
}

func (s *storm) restart() {
	s.CrashAfter(0)
	s.LogDown(false)
	s.Start()
	s.Wait(0)
}

func (s *storm) act() {
	n, x, y := bc.MemberNumber(1+s.random.IntN(yardMembers)), s.random.IntN(yardSize), s.random.IntN(yardSize)
	switch roll := s.random.IntN(100); {
	case roll < 30:
		s.Command(1, fmt.Sprintf("map %s @%d to %s", oneOf(s, "walk", "walk", "teleport"), n,
			oneOf(s, fmt.Sprintf("xy:%d,%d", x, y), fmt.Sprintf("xy:%d,%d", y, x), "key:corner", "here")))
	case roll < 38:
		s.Command(oneOf(s, 1, n), oneOf(s, "stop", fmt.Sprint("map cancel @", int(n))))
	case roll < 42:
		s.Command(oneOf(s, 1, n), oneOf(s, "map status", "map status @2", "location show corner", "location edit corner here", "map wlak"))
	case roll < 48:
		s.Position(n, x, y)
	case roll < 50:
		s.Sync(oneOf(s, "ChatRoomSyncMapData", "ChatRoomSyncSingle", "ChatRoomSyncRoomProperties", "ChatRoomMessage"),
			oneOf[any](s, nil, "x", map[string]any{"MemberNumber": n, "MapData": map[string]any{"Pos": map[string]any{"X": 1.5}}}))
	case roll < 52:
		s.Leave(n)
	case roll < 56:
		s.Join(n, x, y)
	case roll < 60:
		s.SetAdmins(oneOf(s, []bc.MemberNumber{1}, []bc.MemberNumber{actortest.Bot}, []bc.MemberNumber{actortest.Bot, 1, n})...)
		s.Wait(oneOf(s, 0, 300*time.Millisecond))
		s.SetAdmins(actortest.Bot, 1)
	case roll < 62:
		s.SetMap(oneOf(s, s.maps[:]...))
	case roll < 66:
		s.Obey(time.Duration(oneOf(s, 0, 1, 500, 500, 500, 1000, 5000, 6000)) * time.Millisecond)
	case roll < 74:
		s.paused = !s.paused
		s.Pause(s.paused)
	case roll < 78:
		s.LogDown(false)
	default:
		s.Wait(time.Duration(oneOf(s, 0, 100, 500, 500, 500, 1000, 1000, 5000)) * time.Millisecond)
	}
}

func (s *storm) fault() {
	switch s.random.IntN(10) {
	case 0:
		s.Drop()
	case 1:
		s.Crash()
	case 2:
		s.CrashAfter(1 + s.random.IntN(5))
	case 3:
		s.Stop()
	case 4:
		s.LogDown(true)
		s.Wait(oneOf(s, 0, 0, 2*time.Second, 40*time.Second))
	default:
		s.Panic(oneOf(s, "member/", "member/", "member/plaza/2", "room/", "feature/", events.CommandStream(actortest.Room), "connection/"))
	}
}

// calm ends every fault, and gives the town the time to finish what it has begun.
func (s *storm) calm() {
	s.Panic("")
	s.CrashAfter(0)
	s.Pause(false)
	s.LogDown(false)
	if !s.Running() {
		s.restart()
	}
	s.Wait(3 * time.Minute)
}

// checkRoutes checks that a member has one route at a time, that it follows its
// plan, that its end tells the truth, and that every route has ended.
func checkRoutes(t *testing.T, tn *actortest.Town) {
	type route struct {
		events.RouteStarted
		tiles []grid.Point
		steps int
	}
	catalog, err := events.NewCatalog(events.CoreTypes()...)
	if err != nil {
		t.Fatal(err)
	}
	routes := map[string]*route{} // by stream
	for _, e := range tn.Events() {
		d, _ := catalog.Decode(e) // the kit has checked the known types
		r, sound := routes[e.Stream], true
		switch d := d.(type) {
		case events.RouteStarted:
			sound, routes[e.Stream] = r == nil, &route{RouteStarted: d}
		case events.RouteChanged:
			r.tiles = d.Tiles
		case events.ActionRequested:
			sound = !strings.HasPrefix(d.Kind, "map.") || r != nil
		case events.RouteStepped:
			sound = d.At == r.tiles[r.steps]
			r.steps++
		case events.RouteStopped:
			sound = d.Steps == r.steps && (d.Reason != events.Completed || d.At == d.Goal && r.steps == len(r.tiles))
			delete(routes, e.Stream)
		}
		if !sound {
			t.Errorf("event %d, %s %s, does not fit the route %+v", e.Position, e.Type, e.Data, r)
		}
	}
	for stream := range routes {
		t.Errorf("the route of %s hangs", stream)
	}
}

// checkNothingIsStuck has a newcomer visit every tile, which a leaked
// reservation would prevent, and then empties the room of members and actors.
func (s *storm) checkNothingIsStuck(t *testing.T) {
	const newcomer = 9
	s.SetAdmins(actortest.Bot, newcomer)
	s.Obey(time.Millisecond)
	s.Join(newcomer, 20, 20)
	for i := range yardSize * yardSize {
		tile := grid.Point{X: i % yardSize, Y: i / yardSize}
		s.Command(newcomer, fmt.Sprintf("map teleport @%d to xy:%s", newcomer, tile))
		s.Wait(time.Second)
		if got := strings.Join(s.Replies(newcomer), " "); !strings.Contains(got, "arrived at "+tile.String()) {
			t.Fatalf("the newcomer can't go to %s: %s", tile, got)
		}
	}
	for n := range bc.MemberNumber(newcomer) {
		s.Leave(n + 1)
	}
	if hasActor(s.Town) {
		t.Error("an actor has outlived its member")
	}
}
