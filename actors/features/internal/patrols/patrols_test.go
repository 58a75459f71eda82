package patrols_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/features/internal/patrols"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/testkit/helpertest"
	"github.com/veratown-bot/veratown/internal/testkit/simtown"
	"github.com/veratown-bot/veratown/internal/testkit/testsize"
)

// The plaza has a vault behind the locked door at 7,2.
const (
	plaza = `
		@......#..
		.......#..
		.......L..
		.......#..
		.......#..`
	garden = `
		@.....
		......
		......
		......`
)

type scene struct{ *helpertest.Scene }

func newScene(t testing.TB, gardenLimit int) *scene {
	t.Helper()
	return &scene{helpertest.New(t, simtown.Room{Sketch: plaza}, simtown.Room{Sketch: garden, Limit: gardenLimit}, 1, actortest.Options{})}
}

func (s *scene) heard() string { return strings.Join(s.Replies(s.Admin.Number()), "\n") }

func (s *scene) at() string {
	tile, _ := s.Tile("guard")
	return fmt.Sprintf("%s/%s", s.Where("guard"), tile)
}

// until looks five times a second, which misses no step.
func (s *scene) until(limit time.Duration, done func() bool) bool {
	for end := s.Now().Add(limit); !done(); s.Wait(200 * time.Millisecond) {
		if !s.Now().Before(end) {
			return false
		}
	}
	return true
}

// visits waits for the guard to stand on each spot in turn.
func (s *scene) visits(spots ...string) {
	s.T.Helper()
	for _, spot := range spots {
		if !s.until(2*time.Minute, func() bool { return s.at() == spot }) {
			s.T.Fatalf("the guard is at %s, not %s\n%s", s.at(), spot, s.Command(s.Admin, "!patrol show"))
		}
	}
}

func (s *scene) standsStill(d time.Duration) {
	s.T.Helper()
	s.Wait(2 * time.Second)
	at, logged := s.at(), len(s.Events())
	if s.until(d, func() bool { return s.at() != at }) {
		s.T.Fatalf("the guard went from %s to %s", at, s.at())
	}
	for _, e := range s.Events()[logged:] {
		if !strings.Contains(e.Stream, "connection") {
			s.T.Errorf("standing still logged %s %s in %s", e.Type, e.Data, e.Stream)
		}
	}
}

func recorded[T events.Data](s *scene) []T { return actortest.Recorded[T](s.Town.Town) }

func TestAPatrolCrossesToAnotherRoomAndBack(t *testing.T) {
	t.Parallel()
	s := newScene(t, 0)
	const add = "!patrol add rounds dwell:1s 3,2 garden/3,2 pace:500ms pace:garden=2s"
	s.Say(add, "not joined: plaza has no exit to garden")
	s.Say("!exit add gate 4,2 to garden 1,2", "that room now has the exit back")
	s.Say(add, "Added")
	s.Say("!patrol start rounds", "Started")
	s.visits("plaza/3,2", "plaza/4,2", "garden/1,2", "garden/2,2")
	before := s.Now()
	s.visits("garden/3,2")
	if s.Now().Sub(before) < 1700*time.Millisecond {
		t.Errorf("a step in the garden took %s", s.Now().Sub(before))
	}
	s.visits("garden/1,2", "plaza/4,2", "plaza/3,2")
	if got := recorded[patrols.RoomChanged](s); len(got) != 2 || got[0].To != "garden" || got[1].To != "plaza" || got[0].Exit != "gate" {
		t.Errorf("the changes of room are %+v", got)
	}
}

func TestEachRoomsAdminsDecideWhoPatrolsIt(t *testing.T) {
	t.Parallel()
	s := newScene(t, 0)
	deputy, local := s.Join("Deputy", "garden", 5, 0), s.Join("Local", "plaza", 2, 0)
	s.Has(s.Command(local, "!patrol add mine 1,1"), "Only a room admin")
	s.Do(s.Admin.Promote(local.Number()))
	s.Has(s.Command(local, "!exit add gate 4,2 garden/1,2"), "once an admin of garden says there: !exit add gate xy:1,2 to plaza xy:4,2")
	s.Has(s.Command(local, "!patrol add visit garden/2,2"), "garden has no exit to plaza")
	s.Has(s.Command(deputy, "!patrol add theirs guard 2,2"), "The home of guard is room plaza")
	s.Has(s.Command(deputy, "!exit add gate xy:1,2 to plaza xy:4,2"), "Added")
	s.Has(s.Command(local, "!patrol add visit garden/2,2"), "Added")
	s.Say("!patrol start visit")
	s.visits("garden/2,2")
	s.Command(deputy, "!exit remove gate")
	if !s.until(time.Minute, func() bool { return s.Where("guard") == "plaza" }) {
		t.Fatal("the guard stayed in a room that no longer admits it")
	}
	s.Has(s.heard(), "Patrol visit can't be walked", "garden has no exit to plaza")
}

func TestAFullRoomIsSkippedAndSeldomTried(t *testing.T) {
	t.Parallel()
	s := newScene(t, 2)
	visitor := s.Join("Visitor", "garden", 5, 0)
	s.Say("!exit add gate 4,2 to garden 1,2")
	s.Say("!patrol add rounds dwell:30s 3,2 garden/2,2 pace:500ms")
	s.Say("!patrol start rounds")
	s.Wait(150 * time.Second)
	if got := recorded[patrols.RoomRefused](s); len(got) != 2 || got[0].Reason != "full" {
		t.Errorf("the refusals are %+v", got)
	}
	if heard := s.heard(); strings.Count(heard, "into room garden: full") != 1 {
		t.Errorf("the admin heard %q", heard)
	}
	s.Say("!patrol show", "Room garden: full. The next try is in")
	s.Do(visitor.Leave())
	s.Wait(time.Minute)
	s.visits("garden/2,2")
}

func TestDoorsAndMapChanges(t *testing.T) {
	t.Parallel()
	s := newScene(t, 0)
	const add = "!patrol add rounds dwell:1s 6,2 8,2 pace:500ms"
	s.Say(add, "no way for guard from waypoint 1, xy:6,2, to waypoint 2")
	s.Say(fmt.Sprintf("!door group staff add @%d", s.Number("guard")), "staff")
	s.Say("!door add vault xy:7,2 access:group:staff time:3s", "Added")
	s.Say(add, "Added")
	s.Say("!patrol start rounds")
	s.visits("plaza/8,2", "plaza/6,2")
	s.Say("!patrol pause rounds")
	s.Wait(5 * time.Second)
	if got := recorded[patrols.Invalidated](s); got != nil {
		t.Fatalf("a door that opened and closed gave %+v", got)
	}

	m := s.Actors().Room("plaza").Map
	floor, wall, at := m.Cell(grid.Point{X: 8, Y: 2}), m.Cell(grid.Point{X: 7}), grid.Point{X: 8, Y: 2}
	s.Say("!patrol resume rounds")
	s.Do(s.Admin.EditMap(grid.Change{At: at, Tile: wall.Tile, Object: wall.Object}))
	seen := map[string]bool{}
	s.until(time.Minute, func() bool { seen[s.at()] = true; return false })
	if heard := s.heard(); strings.Count(heard, "can't be walked. Waypoint 2, xy:8,2: Nobody can stand there.") != 1 || len(seen) < 3 {
		t.Fatalf("the guard was on %v, and the admin heard %q", seen, heard)
	}
	s.Say("!patrol show rounds", "started, invalid", "wanders in plaza")
	s.Do(s.Admin.EditMap(grid.Change{At: at, Tile: floor.Tile, Object: floor.Object}))
	s.visits("plaza/8,2")
	s.Has(s.heard(), "can be walked again")
}

func TestPrioritiesInterruptsAndEdits(t *testing.T) {
	t.Parallel()
	s := newScene(t, 0)
	visitor := s.Join("Visitor", "plaza", 5, 1)
	s.Say("!location add well xy:5,0")
	s.Say("!location add shed xy:6,1")
	s.Say("!patrol add rounds dwell:2s 2,3 4,3 pace:500ms")
	s.Say("!patrol add watch 6,3 if:occupied:shed unless admin priority:5 pace:500ms", "Added")
	s.Say(`!patrol interrupt rounds well say:“Mind the well, please!” cooldown:10m`, "Changed")
	s.Say("!patrol start rounds")
	s.Say("!patrol start watch", "is on patrol rounds")
	s.visits("plaza/2,3", "plaza/4,3")

	said := func() (n int) {
		for _, sent := range s.Sent() {
			if text := sent.String(); strings.Contains(text, "Mind the well") && !strings.Contains(text, "cooldown") {
				n++
			}
		}
		return n
	}
	s.Do(visitor.Walk(grid.Point{X: 5, Y: 0}))
	if !s.until(time.Minute, func() bool { return said() == 1 }) {
		t.Fatal("the guard said nothing")
	} else if tile, _ := s.Tile("guard"); tile.Distance(grid.Point{X: 5}) != 1 {
		t.Errorf("the guard spoke at %s", tile)
	}
	s.visits("plaza/2,3")
	s.Do(visitor.Walk(grid.Point{X: 5, Y: 1}), visitor.Pause(time.Second), visitor.Walk(grid.Point{X: 5, Y: 0}), visitor.Pause(time.Second), visitor.Walk(grid.Point{X: 6, Y: 1}))
	s.visits("plaza/6,3")
	s.standsStill(20 * time.Second)
	s.Say("!patrol edit rounds insert 2 3,4", "3 waypoints")
	s.Do(visitor.Leave())
	s.visits("plaza/3,4")
	if n := len(recorded[patrols.Interrupted](s)); n != 1 {
		t.Errorf("%d interrupts within one cooldown", n)
	}
}

func TestStartedAndPausedOutlastACrash(t *testing.T) {
	t.Parallel()
	s := newScene(t, 0)
	restart := func() { s.Crash(); s.Start(); s.Ready() }
	s.Say("!patrol add rounds dwell:1s 2,3 5,3 one way")
	s.Say("!patrol start")
	s.visits("plaza/2,3", "plaza/3,3")
	s.Say("!patrol pause")
	restart()
	s.standsStill(10 * time.Second)
	s.Say("!patrol resume", "Resumed")
	restart()
	s.visits("plaza/2,3", "plaza/5,3")
	s.Wait(3 * time.Second)
	if got := recorded[patrols.Stopped](s); len(got) != 1 || !got[0].Finished {
		t.Errorf("the stops are %+v", got)
	}
}

func TestAPatrolYieldsToTasksAndRestsUnseen(t *testing.T) {
	t.Parallel()
	s := newScene(t, 0)
	s.Say("!patrol add rounds dwell:0 2,3 5,3 pace:500ms")
	s.Say("!patrol start")
	s.visits("plaza/2,3", "plaza/3,3")
	s.Say("!helper task guard room garden")
	s.until(time.Minute, func() bool { return s.Where("guard") == "garden" })
	s.visits("plaza/5,3")
	s.Panic("feature/plaza/patrols")
	s.visits("plaza/2,3", "plaza/5,3")
	s.Do(s.Admin.Leave())
	s.standsStill(10 * time.Second)
}

func TestCommandsAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	s := newScene(t, 0)
	s.Say(`!location add well xy:5,0 name:"Old Well"`)
	s.Say("!exit add Gate from 4, 2 to:Garden entry: 1,2", "Added exit Gate from 4,2 to 1,2 in garden")
	for i, c := range [][2]string{
		{"Guard 1,1; 2,2; 3,3 Back and forth", "3 waypoints, in-order, back-and-forth"},
		{"helper:guard xy: 1, 1, key:well, here at random", "3 waypoints, random, loop"},
		{`“old well” wait 5 then room:Garden 2,2 if not credits >= 10 pace 1,5s once`, "2 waypoints, in-order, one-way, dwell 10s, pace 1.5s"},
		{"1,1 2,2 3,3 pace:100ms", "from 500ms to 1m"},
		{"1,1 44,2", "Bad tiles"},
		{"1,1 cellar", `no location has the key "cellar"`},
		{"attic/1,1", `no room "attic". It has: plaza, garden`},
		{"1,1 if:occupied:cellar", `no location has the key "cellar"`},
		{"if:admin 1,1", "after the waypoint"},
		{"1,1 2,2 random back-and-forth", "can't go back and forth"},
		{"1,1 speed:3", `did not expect "speed:3"`},
		{"1,1 if:pose:Kneeel", "nothing of the name"},
		{"1,1 dwell:25h", "up to 24h"},
		{"guard", "1 to 32 waypoints"},
	} {
		s.Wait(2 * time.Second)
		s.Say(fmt.Sprintf("!Patrol ADD p%d %s", i, c[0]), c[1])
	}
	s.Say("!patrol show P2", "did you mean p2?")
	s.Say("!patrol show p2", "1. well, dwell 5s", "2. garden/xy:2,2, if not credits>=10")
}

func TestTheWorldFile(t *testing.T) {
	t.Parallel()
	s := newScene(t, 0)
	apply := func(room, text string) error {
		defer s.Wait(2 * time.Second)
		_, err := s.Actors().Do(t.Context(), actors.Request{Room: room, Command: "world apply", Args: map[string]any{"world": json.RawMessage(text)}, Wait: time.Minute})
		return err
	}
	const rounds = `"patrols":[{"key":"rounds","helper":"guard","waypoints":[{"tile":"xy:3,2","dwell":"0"},{"room":"garden","tile":"xy:2,2"}]}]`
	s.Has(fmt.Sprint(apply("plaza", "{"+rounds+"}")), "Waypoint 2: no exit leads to room garden")
	must(t, apply("plaza", `{"exits":[{"key":"gate","tile":"xy:4,2","to":"garden","entry":"xy:1,2"}],`+rounds+"}"))
	s.Has(s.heard(), "garden has no exit to plaza")
	must(t, apply("garden", `{"exits":[{"key":"gate","tile":"xy:1,2","to":"plaza","entry":"xy:4,2"}]}`))
	s.Say("!patrol start rounds", "Started")
	s.visits("garden/2,2")
	must(t, apply("plaza", `{"patrols":[]}`))
	s.standsStill(12 * time.Second)
}

// BenchmarkADay scales ten minutes of a loop with legs of five steps up to a day.
// A step logs about six events: 205,000 a day with the defaults, and 1,030,000 at the fastest.
func BenchmarkADay(b *testing.B) {
	for name, options := range map[string]string{"defaults": "", "fastest": "dwell:0 pace:500ms"} {
		b.Run(name, func(b *testing.B) {
			const share = 24 * 6
			s := newScene(b, 0)
			s.Say("!patrol add rounds " + options + " 1,2 6,2")
			s.Say("!patrol start")
			var count, size, steps float64
			for b.Loop() {
				before := len(s.Events())
				s.Wait(24 * time.Hour / share)
				count, size, steps = 0, 0, 0
				for _, e := range s.Events()[before:] {
					line, _ := json.Marshal(e)
					count, size = count+1, size+float64(len(line))
					if e.Type == "route.stepped" {
						steps++
					}
				}
			}
			b.ReportMetric(steps*share, "steps/day")
			b.ReportMetric(count*share, "events/day")
			b.ReportMetric(size*share/1e6, "MB/day")
		})
	}
}

func TestATaskTakesTheHelperFromASlowPatrolAtOnce(t *testing.T) {
	s := newScene(t, 0)
	s.Say("!helper task guard go xy:1,3")
	s.visits("plaza/1,3")
	s.Say("!patrol add rounds 6,3 1,3 pace:20s")
	s.Say("!patrol start")
	s.visits("plaza/2,3")
	before := s.Now()
	s.visits("plaza/3,3")
	if s.Now().Sub(before) < 19*time.Second {
		t.Errorf("a step took %s", s.Now().Sub(before))
	}
	before = s.Now()
	s.Say("!helper task guard go xy:3,1")
	s.visits("plaza/3,1")
	if s.Now().Sub(before) > 5*time.Second {
		t.Errorf("a task of two steps took %s", s.Now().Sub(before))
	}
	s.visits("plaza/6,3")
	s.Has(s.Command(s.Admin, "!helper show guard"), "go to 3,1: done")
}

func TestAHelperThatIsStrandedInAnotherRoomComesHome(t *testing.T) {
	for name, strand := range map[string]func(*scene, *bcsim.Player){
		"its bot is gone": func(s *scene, deputy *bcsim.Player) { s.Do(deputy.Ban(s.Number("garden"))) },
		"locked out": func(s *scene, deputy *bcsim.Player) {
			s.Do(deputy.Update(map[string]any{"Access": []string{"Admin"}}), deputy.Kick(s.Number("guard")))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, 0)
			deputy := s.Join("Deputy", "garden", 5, 0)
			s.Say("!exit add gate 4,2 to garden 1,2")
			s.Say("!patrol add rounds dwell:5s 2,3 garden/3,2 pace:500ms")
			s.Say("!patrol start")
			s.visits("garden/3,2")
			strand(s, deputy)
			s.visits("plaza/2,3")
		})
	}
}

func TestALockedOrMissingRoomIsSkippedUntilItIsBack(t *testing.T) {
	access := func(who string) func(*scene, *bcsim.Player) {
		return func(s *scene, deputy *bcsim.Player) { s.Do(deputy.Update(map[string]any{"Access": []string{who}})) }
	}
	for reason, c := range map[string]struct{ shut, open func(*scene, *bcsim.Player) }{
		"locked": {access("Admin"), access("All")},
		"missing": {
			func(s *scene, deputy *bcsim.Player) { s.Do(deputy.Ban(s.Number("garden")), deputy.Leave()) },
			func(s *scene, _ *bcsim.Player) { s.Stop(); s.Start() },
		},
	} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, 0)
			deputy := s.Join("Deputy", "garden", 5, 0)
			s.Say("!exit add gate 4,2 to garden 1,2")
			s.Say("!patrol add rounds dwell:15s 3,2 garden/2,2 3,3 pace:500ms", "Added")
			c.shut(s, deputy)
			s.Say("!patrol start rounds")
			s.Wait(40 * time.Second)
			s.visits("plaza/3,3")
			if got := recorded[patrols.RoomRefused](s); len(got) != 1 || got[0].Reason != reason || recorded[patrols.RoomChanged](s) != nil {
				t.Errorf("the refusals are %+v", got)
			}
			if heard := s.heard(); strings.Count(heard, "into room garden: "+reason) != 1 {
				t.Errorf("the admin heard %q", heard)
			}
			if testsize.Pick(false, true) {
				c.open(s, deputy)
				s.visits("garden/2,2")
			}
		})
	}
}

func TestALoopCannotGoBackThroughAOneWayDoor(t *testing.T) {
	t.Parallel()
	s := newScene(t, 0)
	s.Say(fmt.Sprintf("!door group staff add @%d", s.Number("guard")))
	s.Say("!door add vault xy:7,2 keypad:6,1 access:group:staff", "Added")
	const add = "!patrol add rounds 5,2 9,2"
	s.Say(add, "no way for guard from waypoint 2")
	s.Say("!door edit vault inside:8,0,9,4")
	s.Say(add, "Added")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheStandardVerbs(t *testing.T) {
	t.Parallel()
	s := newScene(t, 0)
	s.Say("!exit add gate 4,2 to garden 1,2")
	s.Say("!exit edit gate entry:2,2", "Changed exit gate from 4,2 to 2,2 in garden.")
	s.Say("!exit edit gate 7,0", "Nobody can stand on xy:7,0")
	s.Say("!undo")
	s.Say("!exit show gate", "from 4,2 to 1,2 in garden.")
	_, err := s.Ask("patrol add", map[string]any{"key": "rounds", "route": "dwell:0 2,3 5,3 pace:500ms"})
	must(t, err)
	_, err = s.Ask("patrol edit", map[string]any{"key": "rounds", "revision": 7, "change": "random"})
	s.Has(fmt.Sprint(err), "has changed since revision 7")
	s.Say("!patrol start")
	s.visits("plaza/5,3")
	s.Say("!patrol disable rounds")
	s.standsStill(5 * time.Second)
	s.Say("!patrol list", "disabled; started")
	s.Say("!patrol enable rounds")
	s.visits("plaza/2,3", "plaza/5,3")
}

func TestAPatrolIsMendedInSeveralEdits(t *testing.T) {
	t.Parallel()
	s := newScene(t, 0)
	s.Say("!location add well xy:5,0")
	s.Say("!location add shed xy:6,1")
	s.Say("!patrol add rounds well shed 2,3")
	s.Say("!location remove well", "patrol rounds uses location well")
	s.Say("!location remove shed")
	s.Say("!patrol edit rounds drop 1", "2 waypoints", "It is disabled until")
	s.Say("!patrol start", "is disabled")
	s.Say("!patrol edit rounds drop 1", "1 waypoint")
	s.Say("!patrol enable rounds", "can be walked again")
}

func TestAnInterruptInAnotherRoom(t *testing.T) {
	t.Parallel()
	s := newScene(t, 0)
	deputy := s.Join("Deputy", "garden", 5, 0)
	s.Command(deputy, "!location add pond xy:5,1")
	s.Say("!exit add gate 4,2 to garden 1,2")
	s.Say("!patrol add rounds 3,2 pace:500ms")
	s.Say(`!patrol interrupt rounds garden/pond say:"No fishing." if:admin`, "Changed")
	s.Say("!patrol start")
	s.Do(deputy.Walk(grid.Point{X: 5, Y: 1}))
	s.visits("garden/1,2", "plaza/3,2")
	if got := recorded[patrols.Interrupted](s); len(got) != 1 || got[0].Place != "garden/pond" {
		t.Errorf("the interrupts are %+v", got)
	}
	s.Has(s.Command(deputy, "!feature disable patrols"), "patrols")
	s.Wait(2 * time.Second)
	s.Has(s.heard(), "garden has no exit to plaza")
	s.Has(s.Command(deputy, "!feature enable patrols"), "patrols")
	s.Wait(2 * time.Second)
	s.Has(s.Command(deputy, "!location remove pond"), "Removed")
	s.Wait(2 * time.Second)
	s.Has(s.heard(), `no location has the key "pond"`)
}
