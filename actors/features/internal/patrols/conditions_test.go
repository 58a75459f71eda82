package patrols_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/features/internal/patrols"
	"github.com/veratown-bot/veratown/bc/grid"
)

func (s *scene) inGarden(line string) {
	s.T.Helper()
	if _, err := s.Actors().Do(s.T.Context(), actors.Request{Room: "garden", Command: line, Wait: time.Minute}); err != nil {
		s.T.Fatal(err)
	}
}

func TestAWaypointAsksAboutItsOwnRoomsVariables(t *testing.T) {
	t.Parallel()
	s := newScene(t, 0)
	s.Say("!exit add gate 4,2 to garden 1,2", "exit back")
	s.Say("!var define alarm per:room type:flag", "Added")
	s.inGarden("var define weeds per:room")
	s.Say("!patrol add rounds 3,2 if:alram", "Did you mean alarm?")
	s.Say("!patrol add rounds 3,2 garden/3,2 if:weed>0", "Did you mean weeds?")
	s.Say("!patrol add rounds dwell:1s 3,2 if:alarm garden/3,2 if:weeds>0", "Added")
	s.Say("!patrol start rounds", "Started")
	s.standsStill(10 * time.Second)
	s.inGarden("var add weeds 1")
	s.visits("garden/3,2")
	s.Say("!var set alarm yes", "is yes")
	s.visits("plaza/3,2")
}

func TestAnInterruptAsksAboutTheMembersVariableInTheirRoom(t *testing.T) {
	t.Parallel()
	s := newScene(t, 0)
	s.Say("!exit add gate 4,2 to garden 1,2", "exit back")
	s.inGarden("location add pond xy:4,1")
	s.inGarden("var define wanted type:flag")
	s.Say("!patrol add rounds 3,2 garden/3,2", "Added")
	s.Say(`!patrol interrupt rounds garden/pond say:"Halt." if:wanted`, "wanted")
	s.Say("!patrol start rounds", "Started")
	visitor := s.Join("Visitor", "garden", 4, 0)
	for calls := range 2 {
		for y := range 2 {
			visitor.Place(grid.Point{X: 4, Y: y})
			s.Wait(2 * time.Second)
		}
		if got := recorded[patrols.Interrupted](s); len(got) != calls {
			t.Errorf("the interrupts are %+v, want %d", got, calls)
		}
		s.inGarden(fmt.Sprintf("var set wanted @%d yes", visitor.Number()))
	}
}

func TestAPatrolKeepsAChanceWhileItWalks(t *testing.T) {
	t.Parallel()
	s := newScene(t, 0)
	s.Say("!patrol add rounds dwell:1s 1,4 if:chance:50 6,4 if:chance:50", "Added")
	s.Say("!patrol start rounds", "Started")
	for range 2 {
		s.visits("plaza/1,4", "plaza/2,4")
		if !s.until(6*time.Second, func() bool { return s.at() == "plaza/6,4" }) {
			t.Fatalf("the guard stopped on the way, at %s", s.at())
		}
	}
}
