package rules_test

import (
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/features/internal/rules"
)

func TestAStayFiresOnceAndOutlastsACrash(t *testing.T) {
	s := newStage(t, `{"key":"r","on":"stay a 1m","do":["note stayed"]}`)
	s.Position(2, 5, 5)
	s.Wait(50 * time.Second)
	s.Position(2, 4, 5)
	s.after(time.Minute)
	s.Expect(1, "rule why r", "did not stay long enough")

	s.Position(2, 5, 5)
	s.Wait(30 * time.Second)
	s.Position(2, 6, 5)
	s.restart(10 * time.Second)
	s.after(15 * time.Second)
	s.after(10*time.Second, "stayed")
	s.Expect(1, "location add other xy:1,1")
	s.restart(0)
	s.after(5 * time.Minute)
}

func TestAScheduleKeepsItsTimeAndMakesUpOneRun(t *testing.T) {
	s := newStage(t, `{"key":"r","on":"every 10m","do":["note tick"]}`)
	s.after(21*time.Minute, "tick", "tick")
	s.restart(5 * time.Minute)
	s.after(3 * time.Minute)
	s.after(2*time.Minute, "tick")
	s.restart(24 * time.Hour)
	s.after(time.Minute, "tick")
	s.Expect(1, "rule disable r")
	s.after(time.Hour)
}

func TestAnEveningIsMadeUpOnlyWithinAnHour(t *testing.T) {
	s := newStage(t, `{"key":"r","on":"at 0 20 * * * Europe/Berlin","do":["note evening"]}`) // it is 13:00 there
	s.after(6*time.Hour + 59*time.Minute)
	s.after(2*time.Minute, "evening")
	s.restart(24*time.Hour + 30*time.Minute)
	s.after(time.Minute, "evening")
	s.restart(26 * time.Hour)
	s.after(time.Minute)
	s.Expect(1, "rule why r", "fell due while I was away")
	s.after(22*time.Hour, "evening")
}

func TestATimeOfDayComesOnceWhenClocksChange(t *testing.T) {
	for _, day := range []string{"29 3", "25 10"} { // of 2026
		s := newStage(t, `{"key":"r","on":"at 30 2 `+day+` * Europe/Berlin","do":["note night"]}`)
		due := actortest.Recorded[rules.Scheduled](s.Town)[0].At
		if due.Year() != 2026 {
			t.Fatalf("it is due at %v", due)
		}
		s.restart(due.Sub(s.Now()) - time.Hour)
		s.after(5*time.Hour, "night")
	}
}

func TestWhileRunsDoAndThenFinally(t *testing.T) {
	s := newStage(t, `{"key":"r","while":["in:a","finds>0"],"do":["note on"],"finally":["note off"]}`)
	s.Position(2, 5, 5)
	s.after(5 * time.Second)
	s.Command(1, "var set finds @2 1")
	s.after(0, "on")
	s.Position(2, 6, 5)
	s.restart(time.Minute)
	s.Drop()
	s.after(time.Minute)
	s.Position(2, 4, 5)
	s.after(0, "off")
	s.Position(2, 5, 5)
	s.Crash()
	s.Leave(2)
	s.Start()
	s.after(time.Minute, "on", "off")
}

func TestWhileCanBeAboutTheRoom(t *testing.T) {
	s := newStage(t, `{"key":"r","while":["count:a>=2"],"do":["note crowded","wait 1h","note never"],"finally":["note calm"]}`)
	s.Position(2, 5, 5)
	s.Position(3, 6, 5)
	s.after(5*time.Second, "crowded")
	s.Leave(3)
	s.after(2*time.Hour, "calm")
}
