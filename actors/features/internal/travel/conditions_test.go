package travel_test

import (
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
)

func TestADestinationCanAskAboutVariablesAndTheTime(t *testing.T) {
	s := newScene(t, actortest.Options{})
	s.Expect(1, "var define stamps", "Added")
	hours := s.Now().UTC().Add(-time.Hour).Format("15:04") + "-" + s.Now().UTC().Add(time.Hour).Format("15:04")
	s.Expect(1, "travel edit dock if:stamps>=2 if:time:"+hours, "Changed")
	s.Expect(2, "travel dock", "requires: stamps>=2")
	s.Expect(1, "var set stamps @2 2")
	s.Expect(2, "travel dock", "Travelling")
}

func TestAQuoteAndItsConfirmationHaveTheSameLuck(t *testing.T) {
	s := newScene(t, actortest.Options{})
	s.SetMap(floor(t, "rect:0,10,39,10"))
	s.Expect(1, "travel edit dock fare:0 cooldown:0 if:chance:50", "Changed")
	lucky := 0
	const tries = 16
	for range tries {
		listed := !strings.Contains(s.Expect(2, "travel"), "requires")
		s.Wait(40 * time.Second)
		if !listed {
			s.Expect(2, "travel to dock", "requires: chance:50")
			s.Wait(30 * time.Second)
			continue
		}
		lucky++
		s.Expect(2, "travel to dock", "teleport to dock")
		s.Wait(50 * time.Second)
		s.Expect(2, "travel yes", "Travelling")
		s.Expect(2, "stop", "called off")
	}
	if lucky == 0 || lucky == tries {
		t.Errorf("the chance held %d times in %d", lucky, tries)
	}
}
