package doors_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/features/internal/doors"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
)

const (
	admin, guest, other bc.MemberNumber = 1, 2, 3
	open, locked, steel uint16          = 4010, 4012, 4034
	tree                uint16          = 2040
	secret                              = "Zq48x21"
)

var vault = grid.Point{X: 10, Y: 10}

// A scene has the door "vault", a guest at its keypad, and an admin elsewhere.
type scene struct {
	*actortest.Town
	t    *testing.T
	room *bc.Room
	log  events.Log
}

// watcher returns a feature that keeps s.room up to date.
func (s *scene) watcher() []func() feature.Feature {
	return []func() feature.Feature{func() feature.Feature {
		return feature.Feature{Name: "x-watcher", Observe: func(_ feature.Context, o bc.Observation) {
			if o.Room != nil {
				s.room = o.Room
			}
		}}
	}}
}

func newScene(t *testing.T, commands ...string) *scene {
	s := &scene{t: t, log: memlog.New()}
	s.Town = actortest.New(t, actortest.Options{Features: s.watcher(), Log: s.log})
	s.Join(admin, 0, 0)
	s.Join(guest, 10, 11)
	for _, line := range append([]string{"door add vault xy:10,10", "door code vault guest " + secret}, commands...) {
		s.Command(admin, line)
	}
	s.Wait(3 * time.Second)
	s.Replies(admin)
	s.shows(locked)
	return s
}

func (s *scene) shows(want uint16) {
	s.t.Helper()
	if got := s.room.Map.Cell(vault).Object; got != want {
		s.t.Fatalf("the door's tile has %d, want %d\n%s", got, want, strings.Join(s.Trace(), "\n"))
	}
}

func (s *scene) paint(at grid.Point, object uint16) {
	s.SetMap(s.room.Map.With(grid.Change{At: at, Tile: s.room.Map.Cell(at).Tile, Object: object}))
}

func (s *scene) updates() (n int) {
	for _, p := range s.Sent() {
		if p.Event == "ChatRoomAdmin" {
			n++
		}
	}
	return n
}

func TestCodeOpensForTheOpenTimeAndLeavesNoTrace(t *testing.T) {
	s := newScene(t)
	s.Expect(guest, "code "+secret[1:], "Wrong code")
	s.Expect(guest, "code "+secret, "open for 10s")
	s.Wait(8 * time.Second)
	s.shows(open)
	s.Wait(time.Second)
	s.shows(locked)
	for _, line := range []string{"door show vault", "door code vault " + secret, "door code " + secret + " a b", "door code vault a b " + secret, "alias add in code " + secret} {
		s.Command(admin, line)
	}
	log, err := json.Marshal(s.Events())
	if all := fmt.Sprint(string(log), s.Sent(), s.Output()); err != nil || strings.Contains(strings.ToLower(all), strings.ToLower(secret)) {
		t.Errorf("the code has leaked, or: %v", err)
	}
}

func TestGuessesAreLimitedAcrossRejoinAndRestart(t *testing.T) {
	s := newScene(t)
	for range 5 {
		s.Expect(guest, "code 1", "Wrong code")
	}
	s.Leave(guest)
	s.Crash()
	s.Start()
	s.Join(guest, 10, 11)
	s.Expect(guest, "code "+secret, "Too many")
	s.Wait(10 * time.Minute)
	s.Expect(guest, "code "+secret, "is open")
}

func TestCodesExpireAndCanBeLimited(t *testing.T) {
	s := newScene(t, "door code vault day 77 expires:1m", "door code vault boss 88 for:admin")
	s.Expect(guest, "code 77", "is open")
	s.Wait(time.Minute)
	s.Expect(guest, "code 77", "Wrong code")
	s.Expect(guest, "code 88", "Wrong code")
	s.Expect(admin, "door code vault guest remove", "Removed")
	s.Expect(guest, "code "+secret, "Wrong code")
}

func TestDemotedBotOpensNothingAndBurnsNoCode(t *testing.T) {
	s := newScene(t, "door code vault visit 77 once")
	s.SetAdmins(admin)
	s.Expect(guest, "code 77", "could not open")
	s.Hears(admin, "not a room admin")
	s.SetAdmins(admin, actortest.Bot)
	s.Join(other, 9, 11)
	s.Pause(true)
	s.Command(guest, "code 77")
	s.Command(other, "code 77")
	s.Pause(false)
	s.Wait(time.Second)
	s.Hears(guest, "is open")
	s.Hears(other, "no longer valid")
	s.Expect(guest, "code 77", "Wrong code")

	s.SetAdmins(admin)
	s.Wait(20 * time.Second)
	s.Hears(admin, "can't lock")
	s.SetAdmins(admin, actortest.Bot)
	s.shows(locked)
}

func TestAccess(t *testing.T) {
	s := newScene(t, "door group staff add @3", "door access vault whitelist group:staff")
	s.Expect(guest, "door open", "may not")
	s.Expect(guest, "code "+secret, "takes no code")
	s.Join(other, 9, 11)
	s.Expect(other, "door open", "is open")
	s.Expect(guest, "door close", "may not")
	s.Expect(other, "door close", "is locked")
	s.Set("Whitelist", []bc.MemberNumber{guest})
	s.Expect(guest, "door open", "is open")
}

func TestInsideHoldsAndAutoOpens(t *testing.T) {
	s := newScene(t, "door edit vault inside:5,5,15,8 auto:10,9")
	s.Position(guest, 10, 9)
	s.Position(guest, 10, 8)
	s.Wait(2 * time.Second)
	s.shows(locked)
	s.Position(guest, 10, 9)
	s.Wait(time.Second)
	s.shows(open)
	s.Position(guest, 10, 6)
	s.Wait(time.Minute)
	s.shows(open)
	s.Position(guest, 20, 20)
	s.shows(locked)
}

func TestTwoDoorsOpenTogether(t *testing.T) {
	s := newScene(t, "door add side xy:11,10", "door code side guest "+secret)
	s.Command(guest, "code "+secret)
	s.shows(open)
	if got := s.room.Map.Cell(grid.Point{X: 11, Y: 10}).Object; got != open {
		t.Errorf("the second door has %d", got)
	}
}

func TestOnlyWhatIsNoDoorStaysOnTheTile(t *testing.T) {
	s := newScene(t)
	s.Command(guest, "code "+secret)
	s.paint(vault, tree)
	s.Wait(time.Minute)
	s.Hears(admin, "I leave it there")
	s.Expect(guest, "code "+secret, "could not open")
	s.shows(tree)
	for _, object := range []uint16{steel, open, grid.NoObject} {
		s.paint(vault, object)
		s.shows(locked)
	}
	s.Command(admin, "door remove vault")
	s.paint(vault, open)
	s.Wait(time.Minute)
	s.shows(open)
}

func TestAnUpdateThatCrossedTheLockLeavesNoDoorOpen(t *testing.T) {
	s := newScene(t)
	s.Command(guest, "code "+secret)
	s.shows(open)
	wall := grid.Point{X: 30, Y: 30}
	stale := s.room.Map.With(grid.Change{At: wall, Tile: 1000, Object: steel})
	s.Wait(11 * time.Second)
	s.shows(locked)

	s.SetMap(stale)
	s.Wait(time.Second)
	s.shows(locked)
	if got := s.room.Map.Cell(wall).Object; got != steel {
		t.Errorf("the admin's own change became %d", got)
	}
}

func TestPauseHoldsWritesAndEnds(t *testing.T) {
	s := newScene(t)
	s.Command(guest, "code "+secret)
	s.Command(admin, "door pause")
	before := s.updates()
	s.Wait(time.Minute)
	s.Stop()
	s.Start()
	s.Position(guest, 10, 11)
	s.Expect(guest, "code "+secret, "paused")
	s.Wait(8 * time.Minute)
	if s.updates() != before {
		t.Error("a write went out")
	}
	s.Wait(time.Minute)
	s.shows(locked)
	s.Command(admin, "door pause 1h")
	s.Command(admin, "door pause off")
	s.Expect(guest, "code "+secret, "is open")
}

func TestLockedAtTheNextChanceButNotOnAnyone(t *testing.T) {
	for name, end := range map[string]func(*scene){
		"time":        func(*scene) {},
		"disable":     func(s *scene) { s.Command(admin, "door disable vault") },
		"remove":      func(s *scene) { s.Command(admin, "door remove vault") },
		"move":        func(s *scene) { s.Command(admin, "door edit vault xy:20,20") },
		"feature off": func(s *scene) { s.Command(admin, "feature disable doors") },
		"off and on":  func(s *scene) { s.Command(admin, "feature disable doors"); s.Command(admin, "feature enable doors") },
		"off, crash":  func(s *scene) { s.Command(admin, "feature disable doors"); s.Crash(); s.Start() },
		"stop":        func(s *scene) { s.Stop(); s.Start() },
		"drop":        func(s *scene) { s.Drop() },
		"panic":       func(s *scene) { s.Panic("feature/plaza/doors") },
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.Command(guest, "code "+secret)
			s.Position(guest, 10, 10)
			end(s)
			s.Wait(30 * time.Second)
			s.shows(open)
			s.Position(guest, 10, 9)
			s.Wait(2 * time.Second)
			s.shows(locked)
		})
	}
}

func TestStopLocksOnTheWayOut(t *testing.T) {
	s := newScene(t)
	s.Command(guest, "code "+secret)
	before := s.updates()
	s.Stop()
	if s.updates() != before+1 {
		t.Error("the door was left open")
	}
}

func TestCrashAfterEveryCommit(t *testing.T) {
	for n := 1; ; n++ {
		s := newScene(t)
		s.CrashAfter(n)
		s.Command(guest, "code "+secret)
		s.Wait(15 * time.Second)
		if s.Running() {
			s.CrashAfter(0)
			if n < 5 {
				t.Errorf("a cycle had only %d commits", n-1)
			}
			return
		}
		s.Start()
		s.Wait(2 * time.Second)
		s.shows(locked)
		if len(actortest.Recorded[doors.Closed](s.Town)) != len(actortest.Recorded[doors.Opening](s.Town))+1 {
			t.Errorf("crash %d: an opening was never closed", n)
		}
	}
}

func TestRoutesAndDoorWrites(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*scene)
		want   events.StopReason
	}{
		"ours, elsewhere": {func(s *scene) { s.Command(guest, "code "+secret) }, events.Completed},
		"ours, ahead":     {func(s *scene) { s.Command(admin, "door add gate xy:8,3") }, events.MapChanged},
		"ours, behind":    {func(s *scene) { s.Command(admin, "door add gate xy:1,3") }, events.Completed},
		"an admin's":      {func(s *scene) { s.paint(vault, open) }, events.MapChanged},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.Join(other, 0, 3)
			s.Obey(500 * time.Millisecond)
			s.Command(admin, "map walk @3 to xy:35,3")
			s.Wait(1700 * time.Millisecond)
			c.change(s)
			s.Wait(30 * time.Second)
			if got := actortest.Recorded[events.RouteStopped](s.Town); len(got) != 1 || got[0].Reason != c.want {
				t.Errorf("the route ended as %v, want %s", got, c.want)
			}
		})
	}
}

func TestNeverClosesOnAStepInFlight(t *testing.T) {
	s := newScene(t)
	s.Command(guest, "code "+secret)
	s.Wait(9 * time.Second)
	s.Command(admin, "map walk @2 to xy:10,8")
	s.Wait(2 * time.Second)
	s.shows(open)
	for y := 10; y >= 8; y-- {
		s.Position(guest, 10, y)
		s.Wait(time.Second)
	}
	s.shows(locked)
	if !slices.ContainsFunc(actortest.Recorded[events.RouteStopped](s.Town), func(e events.RouteStopped) bool { return e.Reason == events.Completed }) {
		t.Error("the door behind the member stopped their route")
	}
}

func TestStyleChangedDuringTheFirstWrite(t *testing.T) {
	s := &scene{t: t}
	s.Town = actortest.New(t, actortest.Options{Features: s.watcher()})
	s.Join(admin, 10, 11)
	s.Pause(true)
	s.Command(admin, "door add vault xy:10,10")
	s.Command(admin, fmt.Sprint("door edit vault locked:", steel))
	s.Pause(false)
	s.Wait(3 * time.Second)
	s.shows(steel)
}

func TestRestoringAMapThatWasSavedWithTheDoorOpen(t *testing.T) {
	s := newScene(t)
	s.Command(guest, "code "+secret)
	s.shows(open)
	s.Command(admin, "map save ajar")
	s.Wait(time.Minute)
	s.Command(admin, "map restore ajar")
	s.Wait(time.Minute)
	s.shows(locked)
}
