package travel_test

import (
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/testkit/crashtest"
	"github.com/veratown-bot/veratown/internal/testkit/simtown"
)

// newHybrid returns a scene in a Hybrid room of the simulator. Both players are in
// character view, and the traveller is member 2.
func newHybrid(t *testing.T) (scene, *simtown.Town, *bcsim.Player) {
	tn := simtown.New(t, simtown.Options{Rooms: []simtown.Room{{Key: "plaza"}}, Town: actortest.Options{Configure: func(cfg *actors.Config) {
		data := &cfg.Rooms[0].Settings.MapData
		*data = []byte(strings.Replace(string(*data), string(grid.Always), string(grid.Hybrid), 1))
	}}})
	admin, traveller := tn.Join("Admin", "plaza", 0, 0), tn.Join("Deputy", "plaza", 1, 1)
	for _, line := range []string{"!location add dock xy:9,5", "!travel add dock fare:10 cooldown:1h", "!credits grant @2 50"} {
		tn.Command(admin, line)
	}
	return scene{t, tn.Town}, tn, traveller
}

func TestATripFromCharacterView(t *testing.T) {
	for name, meanwhile := range map[string]func(*simtown.Town){
		"nothing else": func(*simtown.Town) {},
		"a crash":      func(tn *simtown.Town) { tn.Crash(); tn.Start(); tn.Ready() },
	} {
		t.Run(name, func(t *testing.T) {
			s, tn, p := newHybrid(t)
			tn.Command(p, "!travel dock")
			s.Wait(10 * time.Second)
			s.Hears(2, "confirms it once you are in map view")
			meanwhile(tn)
			if got := tn.Command(p, "!travel dock"); !strings.Contains(got, "Open the map") {
				t.Errorf("a second trip from an unknown tile got %q", got)
			}
			tn.Do(p.SetView(bcsim.MapView))
			s.Hears(2, "You have arrived at dock.")
			s.has(40, 1)
		})
	}
}

func TestATripThatDidNotHappenIsRefunded(t *testing.T) {
	for name, b := range map[string]bcsim.Behaviour{
		"a leash that does not show": {LedBy: 1},
		"the bot is ignored":         {Ignores: []bc.MemberNumber{3}},
	} {
		t.Run(name, func(t *testing.T) {
			s, tn, p := newHybrid(t)
			tn.Do(p.SetView(bcsim.MapView))
			p.Behave(b)
			tn.Command(p, "!travel dock")
			s.Wait(10 * time.Second)
			tn.Do(p.Walk(grid.Point{X: 1, Y: 2}))
			s.Wait(time.Second)
			s.Hears(2, "did not take you to dock. Refunded: 10 credits.")
			s.has(50, 1)
			if got := tn.Command(p, "!travel"); strings.Contains(got, "again in") {
				t.Errorf("the cooldown runs: %q", got)
			}
		})
	}
}

func TestALeashedMemberIsRefused(t *testing.T) {
	for _, short := range []bool{false, true} {
		s, tn, p := newHybrid(t)
		tn.Do(p.Wear(bc.Item{Group: "ItemNeckRestraints", Name: "CollarLeash"}))
		tn.Command(p, "!travel dock")
		p.Behave(bcsim.Behaviour{LedBy: 1, Minimises: short})
		s.Wait(10 * time.Second)
		s.Hears(2, "would pull you back. Ask again once you are let go. Refunded: 10")
		if got := tn.Command(p, "!travel dock"); !strings.HasPrefix(got, "Your leash") {
			t.Errorf("the traveller heard %q", got)
		}
		s.has(50, 0)
		p.Behave(bcsim.Behaviour{})
		if got := tn.Command(p, "!travel dock"); !strings.HasPrefix(got, "Travelling") {
			t.Errorf("once let go, the traveller heard %q", got)
		}
	}
}

func TestAReportThatWasUnderWayIsNoMiss(t *testing.T) {
	s := newScene(t, actortest.Options{})
	s.Obey(500 * time.Millisecond)
	s.Expect(2, "travel dock", "Travelling")
	s.Wait(cast + 50*time.Millisecond)
	s.Position(2, 3, 2)
	s.Wait(10 * time.Second)
	s.Hears(2, "You have arrived at dock.")
	s.has(40, 1)
}

func TestACrashAtEveryPointOfAMiss(t *testing.T) {
	crashtest.Run(t, crashtest.Scenario{
		Setup: func(tn *actortest.Town) {
			setUp(tn)
			tn.Command(2, "travel dock")
			tn.Wait(10 * time.Second)
		},
		Play: func(tn *actortest.Town) { tn.Position(2, 2, 3) },
		Check: func(t *testing.T, tn *actortest.Town, _ bool) {
			if got := (scene{t, tn}).outcome(); got != "refunded" {
				t.Errorf("the fare is %s", got)
			}
		},
	})
}
