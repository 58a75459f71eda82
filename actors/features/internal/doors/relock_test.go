package doors_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/features/internal/doors"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/query/audit"
)

func TestLateSaveLeavesNoDoorOpen(t *testing.T) {
	for name, c := range map[string]struct{ before, after func(*yard) }{
		"running":  {func(*yard) {}, func(*yard) {}},
		"stopped":  {func(y *yard) { y.Stop() }, func(y *yard) { y.Start(); y.Ready() }},
		"log down": {func(y *yard) { y.LogDown(true) }, func(*yard) {}},
		"disabled": {func(y *yard) { y.says(y.admin, "door disable gate", "disabled") }, func(*yard) {}},
		"paused": {func(y *yard) { y.says(y.admin, "door pause 1m", "I change nothing") }, func(y *yard) {
			y.Wait(55 * time.Second)
			y.shows(gate, open)
			y.Wait(5 * time.Second)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			y := newYard(t)
			y.opens(secret)
			y.Do(y.admin.OpenSettings())
			y.Wait(18 * time.Second)
			y.shows(gate, locked)
			c.before(y)
			y.Do(y.admin.SaveSettings(map[string]any{"Description": "late"}))
			c.after(y)
			y.Wait(time.Second)
			y.shows(gate, locked)
			y.LogDown(false)
			y.Hears(y.admin.Number(), "so I lock it again")
			if got := y.Actors().Room("plaza").Settings.Description; got != "late" {
				t.Errorf("the admin's own change became %q", got)
			}
		})
	}
}

func TestLateSaveFromBeforeTheDoorWasAdded(t *testing.T) {
	y := newYard(t)
	y.Do(y.admin.OpenSettings())
	y.says(y.admin, "door add side xy:9,5", "Added")
	y.says(y.admin, "door add hatch xy:6,1", "Added")
	y.Wait(time.Minute)
	y.Do(y.admin.SaveSettings(nil))
	y.shows(grid.Point{X: 9, Y: 5}, locked)
	y.shows(grid.Point{X: 6, Y: 1}, locked)
}

func TestLateSaveDoesNotCutTheOpenTimeShort(t *testing.T) {
	y := newYard(t, "door code gate visit 77 once")
	y.Do(y.admin.OpenSettings())
	y.opens("77")
	y.Wait(2 * time.Second)
	y.Do(y.admin.SaveSettings(nil))
	y.Wait(7 * time.Second)
	y.shows(gate, open)
	y.Wait(2 * time.Second)
	y.shows(gate, locked)
}

func TestLockedOnTimeWhileTheLogIsDown(t *testing.T) {
	for name, fail := range map[string]func(*scene){
		"known to be down": func(s *scene) {
			s.LogDown(true)
			s.Position(admin, 1, 0) // logging this fails
			s.Wait(10 * time.Second)
		},
		"failing on the lock's own request": func(s *scene) {
			s.Wait(9 * time.Second)
			s.LogDown(true)
			s.Wait(time.Second)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, "door add side xy:20,20 auto:20,21")
			s.Command(guest, "code "+secret)
			fail(s)
			s.Join(other, 20, 22)
			s.Position(other, 20, 21)
			s.Wait(time.Second)
			s.shows(locked)
			s.Wait(time.Minute)
			if got := s.room.Map.Cell(grid.Point{X: 20, Y: 20}).Object; got != locked {
				t.Errorf("the other door became %d without a log", got)
			}
			before := len(actortest.Recorded[doors.Closed](s.Town))
			s.LogDown(false)
			if !slices.Contains(actortest.Recorded[doors.Closed](s.Town)[before:], doors.Closed{Door: "vault", At: vault}) {
				t.Error("the lock was not logged afterwards")
			}
			s.Stop()
			s.verifies()
		})
	}
}

func TestAnOpeningThatWaitsForTheLogHoldsUpNoLock(t *testing.T) {
	s := newScene(t, "door add side xy:20,20")
	s.Command(guest, "code "+secret)
	s.Wait(5 * time.Second)
	s.LogDown(true)
	s.Command(admin, "door open side")
	s.Wait(6 * time.Second)
	s.shows(locked)
	if got := s.room.Map.Cell(grid.Point{X: 20, Y: 20}).Object; got != locked {
		t.Errorf("the other door became %d without a log", got)
	}
}

func TestStopLocksWhileTheLogIsDown(t *testing.T) {
	y := newYard(t)
	y.opens(secret)
	y.LogDown(true)
	y.Stop()
	y.shows(gate, locked)
}

func (s *scene) verifies() {
	s.t.Helper()
	catalog, err := events.NewCatalog(actors.EventTypes()...)
	if err == nil {
		_, err = audit.Verify(s.t.Context(), s.log, catalog, audit.Options{})
	}
	if err != nil {
		s.t.Error(err)
	}
}

func TestSteppingInAsTheDoorLocks(t *testing.T) {
	// The door locks 9.8 s after opens returns, and a step takes 200 ms and is reported 500 ms later.
	for _, early := range []time.Duration{250 * time.Millisecond, 400 * time.Millisecond, 550 * time.Millisecond} {
		t.Run(fmt.Sprint(early), func(t *testing.T) {
			y := newYard(t, "door code gate visit 77 once")
			y.opens("77")
			y.Wait(9750*time.Millisecond - early)
			y.Do(y.guest.Walk(gate))
			y.Wait(2 * time.Second)
			y.shows(gate, open)
			y.Do(y.guest.Walk(grid.Point{X: 3, Y: 7}))
			y.Wait(5 * time.Second)
			y.shows(gate, locked)
		})
	}
}

func TestNoDoorOpensForWhoeverStepsInMuchLater(t *testing.T) {
	s := newScene(t)
	s.Command(guest, "code "+secret)
	s.Wait(10 * time.Second)
	s.Position(admin, 10, 10) // admins walk through a locked door
	s.Position(admin, 10, 9)
	s.Wait(3 * time.Second)
	s.shows(locked)
	s.Position(guest, 10, 10)
	s.Wait(time.Second)
	s.shows(locked)
}

func TestDoorsThatWaitTogetherAreOneUpdate(t *testing.T) {
	s := newScene(t, "door add side xy:11,10", "door code side guest "+secret)
	updates := s.updates()
	once := func(what string) {
		t.Helper()
		if n := s.updates() - updates; n != 1 {
			t.Errorf("%s took %d updates", what, n)
		}
		updates = s.updates()
	}
	s.Command(guest, "code "+secret)
	once("opening two doors")
	s.Wait(time.Minute)
	once("locking them")

	var want []world.Door
	for i := range 200 {
		want = append(want, world.Door{Key: fmt.Sprint("d", i), Tile: grid.RegionOf(grid.Point{X: i % 40, Y: 20 + 2*(i/40)})})
	}
	blocked := want[7].At()
	s.paint(blocked, tree)
	s.apply(want)
	s.Wait(time.Minute)
	once("applying 200 doors")
	for _, d := range want {
		if got := s.room.Map.Cell(d.At()).Object; got != locked && d.At() != blocked || got != tree && d.At() == blocked {
			t.Fatalf("door %s has %d", d.Key, got)
		}
	}
	s.Hears(admin, "Something else is at "+blocked.String())
}
