package rules_test

import (
	"slices"
	"testing"
	"time"
)

func TestRestartingARunGetsNoGoodsForNothing(t *testing.T) {
	s := newStage(t, `{"key":"r","on":"command buy","again":"restart","do":["credits charge {member} 5","slow","note goods","wait 1m"],"else":["note no"]}`)
	s.Expect(1, "credits grant @2 7")
	s.Command(2, "buy")
	s.Wait(time.Second)
	s.Command(2, "buy")
	s.after(5*time.Second, "goods", "no")
	s.wantCredits(2, 2)
}

func TestAChargeBeforeAnEachIsRefundedByALaterFailure(t *testing.T) {
	for steps, want := range map[string]int64{
		`{"each":"a","do":["note hi"]},"fumble"`:          7,
		`{"each":"a","do":["fumble"]}`:                    7,
		`{"each":"a","do":["wait 1s","fumble"]}`:          2,
		`{"each":"a","do":["credits charge {member} 1"]}`: 1,
	} {
		s := newStage(t, `{"key":"r","on":"command go","do":["credits charge {member} 5",`+steps+`]}`)
		s.Position(2, 5, 5)
		s.Expect(1, "credits grant @2 7")
		s.Command(2, "go")
		s.Wait(5 * time.Second)
		s.wantCredits(2, want)
	}
}

func TestAnEachAfterAnOverdueWaitAwaitsTheRoom(t *testing.T) {
	s := newStage(t, `{"key":"r","on":"command go","do":["wait 10s",{"each":"a","do":["note found"]}]}`)
	s.Position(2, 5, 5)
	s.Expect(1, "go")
	s.restart(time.Minute)
	s.after(10*time.Second, "found")
}

func TestOnlyOneMemberGetsPastAGuardThatAsksForCredits(t *testing.T) {
	s := newStage(t, `{"key":"r","on":"stay a 5s","if":["total=0","credits>=1"],"do":["var set total 1","note first"],"else":["note late"]}`)
	s.Expect(1, "credits grant @2 7")
	s.Expect(1, "credits grant @3 7")
	s.Pause(true)
	s.Position(2, 5, 5)
	s.Position(3, 6, 5)
	s.Pause(false)
	s.Wait(10 * time.Second)
	slices.Sort(s.notes)
	s.after(0, "first", "late")
}

func TestAWhileRuleBeginsAgainAfterARestartInItsFinally(t *testing.T) {
	s := newStage(t, `{"key":"r","while":["in:a"],"do":["note in"],"finally":["wait 1m","note out"]}`)
	s.Position(2, 5, 5)
	s.after(2*time.Second, "in")
	s.Position(2, 0, 1)
	s.after(2 * time.Second)
	s.Crash()
	s.Position(2, 5, 5)
	s.Start()
	s.after(2*time.Minute, "out", "in")
}

func TestARemovedRulesRunKeepsItsStepsWhenTheKeyIsUsedAgain(t *testing.T) {
	s := newStage(t, `{"key":"r","on":"command go","do":["wait 1h"],"finally":["wait 1m","note old"]}`)
	s.Expect(2, "go")
	s.Expect(1, "rule remove r")
	s.Expect(1, `rule add r on:"command go" do:"wait 2m" do:"note new"`, "Added")
	s.Expect(3, "go")
	s.restart(0)
	s.after(time.Hour, "old", "new")
}
