package rules_test

import (
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/features/internal/rules"
	"github.com/veratown-bot/veratown/bc"
)

func TestRunawaysAreSuspendedAndNamed(t *testing.T) {
	for name, c := range map[string]struct{ rules, start, named string }{
		"moves": {
			`{"key":"p","on":"enter a","do":["map teleport {member} to key:b"]},{"key":"q","on":"enter b","do":["map teleport {member} to key:a"]}`,
			"map teleport @2 to key:a", "p, q",
		},
		"a variable": {`{"key":"p","on":"var total","do":["var add total 1"]}`, "var set total 1", "p"},
		"waits":      {`{"key":"p","on":"var total","again":"queue","do":["wait 1s","var add total 1"]}`, "var set total 1", "p"},
		"while":      {`{"key":"p","while":["total=1"],"do":["var set total 0"],"finally":["var set total 1"]}`, "var set total 1", "p"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, c.rules+`,{"key":"z","on":"command go","do":["note fine"]}`)
			s.Command(1, c.start)
			s.Wait(time.Minute)
			s.Hears(1, "kept setting each other off: "+c.named+".")
			if n := len(actortest.Recorded[rules.Fired](s.Town)); n < 2 || n > 10 {
				t.Errorf("%d runs began", n)
			}
			s.restart(0)
			s.Expect(1, "rule list", "I suspended it")
			s.Command(2, "go")
			s.after(time.Second, "fine")
			s.Expect(1, "rule enable p", "is now enabled")
		})
	}
}

func TestAMemberWhoPacesSuspendsNothing(t *testing.T) {
	s := newStage(t, `{"key":"p","while":["in:a"],"do":["var add total 1","slow"],"finally":["slow"]},{"key":"q","on":"enter a","again":"queue","do":["slow"]}`)
	for i := range 100 {
		s.Position(2, 4+i%2, 5)
		s.Wait(300 * time.Millisecond)
	}
	s.Wait(time.Minute)
	if got := actortest.Recorded[rules.Suspended](s.Town); got != nil {
		t.Errorf("suspended: %v", got)
	}
	s.Hears(1, "Rule q: a trigger was dropped, as 20 runs were queued already.")
}

func TestWhyAnswersForEveryObstacle(t *testing.T) {
	s := newStage(t, `{"key":"r","on":"enter a","if":["finds=0"],"cooldown":"1m","do":["outfit add {member} Hat Beret1","note dressed"]}`)
	s.Join(4, 5, 5)
	s.Expect(1, "rule why r @4", "No run since", "first seen")
	s.Position(2, 6, 5)
	s.after(time.Second)
	s.Hears(2, "/bot outfit allow")
	s.Position(2, 7, 5)
	s.Position(2, 6, 5)
	s.Expect(1, "rule why r @2", "step do.1", "outfit", "59s of its cooldown is left")
	s.Expect(1, "var set finds @3 1")
	for range 50 {
		s.Position(3, 5, 5)
		s.Position(3, 4, 5)
	}
	s.Expect(1, "rule why r", "step do.1", "the condition finds=0 does not hold")

	logged := len(actortest.Recorded[rules.Fired](s.Town))
	s.Expect(1, "rule try r @3", "Nothing would happen, as the condition finds=0 does not hold.")
	s.Expect(1, "rule try r @4", "do.1: outfit add Member Hat Beret1", "Step do.1 would fail, as they have not said !outfit allow.")
	if len(actortest.Recorded[rules.Fired](s.Town)) != logged {
		t.Error("a try has fired the rule")
	}
}

func TestACommandSaysWhyNothingHappens(t *testing.T) {
	s := newStage(t, `{"key":"r","on":"command go","if":["in:a"],"cooldown":"10s","help":"Go on.","do":["note go"]}`)
	s.Expect(2, "help go", "Go on.")
	s.Expect(2, "go", "Nothing happens.")
	s.Position(2, 5, 5)
	s.Expect(2, "go")
	s.Expect(2, "go", "Try again in 9s.")
	s.after(0, "go")
}

func TestAWrongRuleIsRefusedWhole(t *testing.T) {
	s := newStage(t, `{"key":"kept","on":"arrive","do":["note hi"]}`)
	for rule, want := range map[string]string{
		`"on":"arive","do":["note hi"]`:                                     "Did you mean arrive?",
		`"on":"enter nowhere","do":["note hi"]`:                             `no location has the key "nowhere"`,
		`"on":"stay a","do":["note hi"]`:                                    "no length of time",
		`"on":"at 0 25 * * *","do":["note hi"]`:                             "Bad schedule",
		`"on":"at 0 0 30 2 *","do":["note hi"]`:                             "never comes",
		`"on":"at 0 20 * * * Mars/Base","do":["note hi"]`:                   "no time zone",
		`"on":"command Credits","do":["note hi"]`:                           "is a command of the feature credits",
		`"on":"command stop","do":["note hi"]`:                              "is a command",
		`"on":"arrive","do":["note hi","tel {member} hi"]`:                  "Step do.2: \"tel {member} hi\" is no command. Did you mean tell?",
		`"on":"arrive","do":[{"one_of":["note a",["note b","wait 5"]]}]`:    "Step do.1.2.2",
		`"on":"arrive","do":["room promote {member}"]`:                      "can't be a step",
		`"on":"arrive","do":["outfit allow"]`:                               "can't be a step",
		`"on":"arrive","do":["note {fnds}"]`:                                "Did you mean {finds}?",
		`"on":"arrive","do":["credits grant {member}"]`:                     "The amount is missing",
		`"on":"arrive","do":["credits grant {member} lots"]`:                "not a whole number",
		`"on":"arrive","do":["credits grant 5 {member}"]`:                   "can't be the amount",
		`"on":"arrive","do":["door open gate"]`:                             "no door",
		`"on":"arrive","do":["room set description {text}"]`:                "The log would show {text}",
		`"on":"arrive","do":[{"each":"a","do":[{"each":"b","do":"slow"}]}]`: "inside another",
		`"on":"arrive","do":[{"oneof":["slow"]}]`:                           "is no step",
		`"on":"arrive","whisper":"Hi"`:                                      "with a location",
		`"on":"arrive","while":["in:a"],"do":["slow"]`:                      "only one of",
		`"while":["chance:5"],"do":["slow"]`:                                "under if:",
		`"on":"every 1m","do":["note {member}"]`:                            "needs a member",
		`"on":"var total","do":["note {finds}"]`:                            "needs a member",
		`"on":"every 1m","if":["admin"],"do":["slow"]`:                      "has no member",
	} {
		if got := s.apply(`{"key":"r",` + rule + `}`); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", rule, got, want)
		}
	}
	s.Expect(1, "rule list", "kept on arrive: 1 step")
}

func TestARuleFromChat(t *testing.T) {
	s := newStage(t, "")
	s.Expect(1, `rule add bin on:"emote search bin" if:in:a do:"note {member} finds: a spoon, 2." do:“note it’s {total}” else:"note no"`, "Added rule bin on emote search bin: 3 steps, if in:a.")
	s.Expect(1, "rule show bin", "do.1: note {member} finds: a spoon, 2.", "else.1: note no")
	s.Position(2, 5, 5)
	s.Say(2, bc.Emote, "goes to the BIN, to search it")
	s.after(time.Second, "Member finds: a spoon, 2.", "it’s 0")
	s.Expect(1, `rule edit bin on:"" while:in:a while:total=0 if:none else:""`, "bin while in:a and total=0: 2 steps.")
}
