package rules_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/features/internal/rules"
)

func TestStepsRunInOrderWithTheirValues(t *testing.T) {
	s := newStage(t, `{"key":"r","on":"command dig","if":["finds<2"],
		"do":["var add finds {member} 1","slow","note {member} has {finds}: {text}","wait 5s","note {{finds} done"],"else":["note empty"]}`)
	s.Command(2, `dig {finds} "x !credits grant @2 9`)
	s.after(time.Second)
	s.after(2*time.Second, `Member has 1: {finds} "x !credits grant @2 9`)
	s.Command(2, "dig again")
	s.after(5*time.Second, "{finds} done")
	s.Command(2, "DIG QUINCE")
	s.after(time.Minute, "Member has 2: QUINCE", "{finds} done")
	s.Command(2, "dig")
	s.after(time.Second, "empty")
	s.wantCredits(2, 0)
	for _, e := range s.Events() {
		if strings.Contains(string(e.Data), "QUINCE") {
			t.Errorf("%s has the member's words", e.Type)
		}
	}
}

func TestAFailureRunsElseAndFinally(t *testing.T) {
	s := newStage(t, `{"key":"r","on":"command go","do":["note 1","fumble","note 2"],"else":["note else","fumble","note 3"],"finally":["note finally"]}`)
	s.Command(2, "go")
	s.after(time.Second, "1", "else", "finally")
	s.Expect(1, "rule why r @2", `step do.2, "fumble", failed: It slipped.`)
}

func TestOneOfTakesEveryChoiceWhole(t *testing.T) {
	s := newStage(t, `{"key":"r","on":"command go","do":[{"one_of":["note a",["note b","note c"]]},"note ."]}`)
	seen := map[string]bool{}
	for range 20 {
		s.Command(2, "go")
		s.Wait(time.Second)
		seen[strings.Join(s.notes, "")], s.notes = true, nil
	}
	if !maps.Equal(seen, map[string]bool{"a.": true, "bc.": true}) {
		t.Errorf("the runs were %v", seen)
	}
}

func TestInAnEachOneFailureCostsTheOthersNothing(t *testing.T) {
	s := newStage(t, `{"key":"r","on":"command go","do":[{"each":"a","do":["credits charge {member} 5","var add finds {member} 1","note {finds}"]},"note all"],"else":["note some"]}`)
	s.Position(2, 5, 5)
	s.Position(3, 6, 5)
	s.Expect(1, "credits grant @3 12")
	s.Command(1, "go")
	s.after(time.Second, "1", "some")
	s.wantCredits(3, 7)
	s.Expect(1, "credits grant @2 5")
	s.Command(1, "go")
	s.after(time.Second, "1", "2", "all")
	s.wantCredits(2, 0)
}

func TestAChargeIsRefundedOnlyBeforeTheNextWait(t *testing.T) {
	s := newStage(t, `{"key":"early","on":"command early","do":["credits charge {member} 5","fumble"]},
		{"key":"late","on":"command late","do":["credits charge {member} 5","wait 1s","fumble"],"else":["note no"]}`)
	s.Expect(1, "credits grant @2 7")
	s.Expect(2, "early")
	s.wantCredits(2, 7)
	s.Command(2, "late")
	s.after(2*time.Second, "no")
	s.wantCredits(2, 2)
	s.Command(2, "late")
	s.after(0, "no")
	s.wantCredits(2, 2)
}

func TestAKillAtEveryEventDoesNoStepTwice(t *testing.T) {
	outcomes := map[int64]bool{}
	for _, crash := range []func(*actortest.Town, int){(*actortest.Town).CrashAfter, (*actortest.Town).CrashBefore} {
		for n, crashed := 1, true; crashed; n++ {
			s := newStage(t, `{"key":"r","on":"command ride","do":["credits charge {member} 5","map teleport {member} to key:b","wait 10s","credits grant {member} 2"]}`)
			s.Expect(1, "credits grant @2 100")
			crash(s.Town, n)
			s.Command(2, "ride")
			s.Until(time.Minute, func() bool { return !s.Running() })
			if crashed = !s.Running(); crashed {
				s.Start()
			}
			s.CrashAfter(0)
			s.Wait(time.Minute)

			count := map[string]int{}
			for _, e := range s.Events() {
				count[e.Type]++
				if e.Type == "rule.stepped" {
					count[gjson.GetBytes(e.Data, "step").Str]++
				}
			}
			for _, sent := range s.Sent() {
				if _, ok := sent.Teleport(); ok && sent.Target() == 2 {
					count["teleport"]++
				}
			}
			ledger, _ := s.Actors().Ledger(t.Context())
			got := ledger.Members[2]
			outcomes[got.Available] = true
			// The charge stands once the wait has begun. The prize may be lost only if its own step was cut short.
			allowed := []int64{100}
			if count["do.3"] == 1 {
				allowed = []int64{97}
				if ends := actortest.Recorded[rules.Ended](s.Town); len(ends) == 1 && ends[0].Reason == "unknown" {
					allowed = []int64{95, 97}
				}
			}
			if max(count["do.1"], count["do.2"], count["do.3"], count["do.4"], count["teleport"]) > 1 || count["rule.fired"] != count["rule.ended"] ||
				got.Reserved != 0 || !slices.Contains(allowed, got.Available) {
				t.Fatalf("crash %d: the member has %+v, after %v", n, got, count)
			}
		}
	}
	if !outcomes[100] || !outcomes[97] {
		t.Errorf("the crashes left only %v", outcomes)
	}
}

func TestAWaitOutlastsCrashesAnEditAndAnOutage(t *testing.T) {
	s := newStage(t, `{"key":"r","on":"command go","do":["wait 10m","note old {text}"]}`)
	s.Command(2, "go one")
	s.after(time.Minute)
	s.Expect(1, `rule edit r do:"wait 1s" do:"note new"`, "Changed")
	s.restart(time.Minute)
	s.Expect(1, "rule why r", "waits at step do.1")
	s.after(7 * time.Minute)
	s.after(time.Minute, "old one")

	s.Command(2, "go")
	s.Wait(100 * time.Millisecond)
	s.restart(time.Hour)
	s.after(time.Second, "new")
	s.restart(0)
	s.after(time.Minute)

	s.Expect(1, `rule edit r do:"wait 1m" do:"note late"`)
	s.Expect(2, "go")
	s.LogDown(true)
	s.Command(3, "credits daily") // the bot finds out
	s.after(2 * time.Minute)
	s.LogDown(false)
	s.after(5*time.Second, "late")
}

func TestASecondTrigger(t *testing.T) {
	for again, want := range map[string][]string{
		"ignore":  {"1", "1 ends", "."},
		"queue":   {"1", "1 ends", ".", "2", "2 ends", "."},
		"restart": {"1", ".", "2", "2 ends", "."},
	} {
		s := newStage(t, `{"key":"r","on":"command go","again":"`+again+`","do":["note {text}","wait 10s","note {text} ends"],"finally":["note ."]}`)
		s.Expect(2, "go 1")
		s.Expect(2, "go 2")
		s.restart(0)
		s.after(time.Minute, want...)
	}
}

func TestAQueuedTriggerIsJudgedWhenItsTurnComes(t *testing.T) {
	s := newStage(t, `{"key":"r","on":"command go","again":"queue","if":["finds<2"],"do":["wait 5s","var add finds {member} 1","note {finds}"]}`)
	for range 4 {
		s.Command(2, "go")
	}
	s.after(time.Minute, "1", "2")
}

func TestOnlyOneMemberGetsPastAGuard(t *testing.T) {
	s := newStage(t, `{"key":"r","on":"command go","if":["total=0"],"do":["var set total 1","note first"],"else":["note late"]}`)
	s.Pause(true)
	s.Command(2, "go")
	s.Command(3, "go")
	s.Pause(false)
	s.Wait(time.Second)
	slices.Sort(s.notes)
	s.after(0, "first", "late")
}

func TestDisablingOrRemovingEndsRunsWithFinally(t *testing.T) {
	for _, verb := range []string{"disable", "remove"} {
		s := newStage(t, `{"key":"r","on":"command go","again":"queue","do":["wait 1h","note never"],"else":["note else"],"finally":["note finally"]}`)
		s.Expect(2, "go")
		s.Expect(2, "go")
		s.Expect(1, "rule "+verb+" r")
		s.restart(0)
		s.after(2*time.Hour, "finally")
	}
}

func TestAStepForAMemberWhoHasLeftFails(t *testing.T) {
	s := newStage(t, `{"key":"r","on":"command go","do":["wait 5s","note {member}","credits grant {member} 5"],"else":["note gone"]},
		{"key":"bye","on":"depart","do":["var add finds {member} 1","note {finds}"]}`)
	s.Expect(2, "go")
	s.Leave(2)
	s.after(time.Minute, "1", "Member", "gone")
	s.wantCredits(2, 0)
}
