package variables_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/features/internal/variables"
	"github.com/veratown-bot/veratown/bc"
)

// A scene has admin 1, members 2 and 3, a location and four variables.
type scene struct {
	*actortest.Town
	t *testing.T
}

func newScene(t *testing.T, features ...func() feature.Feature) scene {
	t.Helper()
	s := scene{actortest.New(t, actortest.Options{Features: features}), t}
	for n := range 3 {
		s.Join(bc.MemberNumber(n+1), n, 0)
	}
	s.Expect(1, "location add hall rect:5,5,7,7", "Added")
	s.Expect(1, "var define finds", "finds: a number for each member")
	s.Expect(1, "var define pot per:room start:-2", `at first "-2"`)
	s.Expect(1, "var define motto per:room type:text", "Added")
	s.Expect(1, "var define seen type:flag", "Added")
	return s
}

func (s scene) name(n bc.MemberNumber) string {
	return strings.TrimSuffix(s.Actors().Name(n), " "+n.String())
}

func (s scene) do(command string, args map[string]any) (actors.Result, error) {
	return s.Actors().Do(s.t.Context(), actors.Request{Room: actortest.Room, Command: command, Args: args, Wait: time.Minute})
}

func TestValuesInChat(t *testing.T) {
	s := newScene(t)
	for _, step := range [][2]string{
		{"var show finds @2", "#2 is 0."},
		{"var add finds @2 1,000", "is 1000."},
		{"var add finds @2 -1003", "is -3."},
		{"var add pot +5", "pot is 3."},
		{"var set seen @3 ON", "is yes."},
		{"var set motto Be kind, and don't run: it's “wet”.", `motto is "Be kind, and don't run: it's “wet”.".`},
		{`var set motto "@2 is here"`, `motto is "@2 is here".`},
		{`var set motto ""`, `motto is "".`},
		{"var show finds", "#2 is -3."},
		{"var list", `now "3"`},
		{"var reset pot", "Reset pot."},
		{"var show pot", "pot is -2."},

		{"var add finds 1", "Each member has their own finds"},
		{"var add pot @2 1", "takes no member"},
		{"var set motto @2 is here", "in quotes"},
		{"var add finds @2 1.5", "a whole number"},
		{"var add seen @2 1", "only a number"},
		{"var set seen @2 maybe", "yes or no"},
		{"var set fnids @2 1", "Did you mean finds?"},
		{"var set pot 9007199254740991", "pot is 9007199254740991."},
		{"var add pot 1", "holds numbers from"},
		{"var top pot", "no ranking"},
		{"var define Member", "another key"},
		{"var define count", "another key"},
		{"var define lives start:many", "a whole number"},
	} {
		s.Expect(1, step[0], step[1])
	}
	s.Expect(2, "var show motto", "Only a room admin")
}

func TestValuesOutlastAbsenceCrashesAndUndoneChanges(t *testing.T) {
	s := newScene(t)
	s.Expect(1, "var set finds @2 7")
	s.Expect(1, "var set motto Quince")
	s.Leave(2)
	s.Expect(1, "var remove finds", "Removed")
	s.Crash()
	s.Start()
	s.Expect(1, "var show finds @2", "Not found")
	s.Expect(1, "undo", "finds")
	s.Expect(1, "var show finds @2", "is 7.")

	s.Expect(1, "var edit motto type:number", "Changed")
	s.Expect(1, "var show motto", "is 0.")
	s.Expect(1, "undo", "motto")
	s.Stop()
	s.Start()
	s.Expect(1, "var show motto", "Quince")

	s.Expect(1, "var remove finds")
	s.Expect(1, "var define finds", "!var reset finds clears them")
	for _, e := range s.Events() {
		if strings.Contains(string(e.Data), "Quince") {
			t.Errorf("%s has the text in the clear: %s", e.Type, e.Data)
		}
	}
}

func TestStepsTakeMembersNamesAndGuestsText(t *testing.T) {
	s := newScene(t)
	s.Expect(1, "var define winner per:room type:text")
	s.Expect(1, "var define rank type:text")
	s.Expect(1, `rule add claim on:"command claim" do:"var add finds {member} 1" do:"var set winner {member}" do:"var set motto {text}"`+
		` do:"var set rank {member} '{member} the brave'" do:"var add pot {finds}" do:"var show finds to:{member}"`, "Added")
	s.Expect(2, `claim @3 "{pot}" wins`, "#2 is 1.")
	s.Expect(1, "var show motto", `motto is "@3 "{pot}" wins".`)
	s.Expect(1, "var show winner", `winner is "`+s.name(2)+`".`)
	s.Expect(1, "var show rank @2", `is "`+s.name(2)+` the brave".`)
	s.Expect(1, "var show pot", "pot is -1.")

	s.Expect(1, `rule add bid on:"command bid" do:"var set pot {text}" else:"tell {member} A number, please."`, "Added")
	s.Expect(2, "bid @3 4", "A number, please.")
}

func TestAWrongRuleIsRefusedWhenSaved(t *testing.T) {
	s := newScene(t)
	for part, want := range map[string]string{
		`do:"var add finds 1"`:                "Each member has their own",
		`do:"var add finds {text}"`:           "Each member has their own",
		`do:"var add pot {member} {finds}"`:   "takes no member",
		`do:"var reset pot {member}"`:         "takes no member",
		`do:"var set pot {member}"`:           "a whole number",
		`do:"var set pot {seen}"`:             "a whole number",
		`do:"var set seen {member} {pot}"`:    "yes or no",
		`do:"var add motto {text}"`:           "only a number",
		`do:"var set {text} 1"`:               "key itself",
		`do:"var set pots {text}"`:            "Did you mean pot?",
		`do:"var top finds"`:                  "Nobody would hear",
		`do:"var show finds aloud"`:           "Give the member",
		`do:"var show pot to:{member} aloud"`: "either",
		`do:"say Hi" if:fnids<3`:              "Did you mean finds?",
		`do:"say Hi" if:admn`:                 "Did you mean admin?",
		`do:"say Hi" if:chanse:30`:            "Did you mean chance?",
		`do:"say Hi" if:in:hal`:               "Did you mean hall?",
		`do:"say Hi" if:count:Hall>1`:         "Did you mean hall?",
		`do:"say Hi" if:key:golt`:             "Did you mean gold?",
		`do:"say Hi" if:finds`:                "is a number",
		`do:"say Hi" if:finds=pot`:            "is a number",
		`do:"say Hi" if:motto>3`:              "is a text",
		`do:"say Hi" if:seen=2`:               "is a flag",
	} {
		s.Expect(1, `rule add wrong on:"command go" `+part, want)
	}
	s.Expect(1, `rule add tick on:"every 1h" if:finds<3 do:"say Hi"`, "has no member")
	s.Expect(1, `rule add tick on:"every 1h" if:pot<3 if:chance:5 if:count:hall>0 do:"say Hi"`, "Added")
}

func TestGuestsSeeAScoreboardThroughARule(t *testing.T) {
	s := newScene(t)
	s.Expect(1, `rule add scores on:"command scores" do:"var top finds to:{member}"`, "Added")
	s.Expect(2, "scores", "nobody yet")
	for _, score := range []string{"@1 -1", "@2 9", "@3 9"} {
		s.Expect(1, "var set finds "+score)
	}
	s.Leave(3)
	s.Expect(2, "scores", fmt.Sprintf("1. %s #2: 9\n1. %s #3: 9\n3. %s #1: -1", s.name(2), s.name(3), s.name(1)))
	s.Expect(1, "var top finds 1 lowest aloud")
	if said := s.Said(); !strings.HasSuffix(said, "Top finds:\n1. "+s.name(1)+" #1: -1") {
		t.Errorf("the room heard %q", said)
	}
	if _, err := s.do("var top finds to:@3", nil); err == nil {
		t.Error("telling a member who has left did not fail")
	}
}

func TestOnlyAChangeFiresAndItDoesSoBeforeTheResult(t *testing.T) {
	var heard []string
	s := newScene(t, func() feature.Feature {
		return feature.Feature{Name: "x-ear", Start: func(ctx feature.Context) error {
			feature.On(ctx, func(f feature.Firing) {
				if f.Trigger == "var" {
					value, _ := ctx.Variable(f.Key, f.Member)
					heard = append(heard, fmt.Sprintf("%s %d %s by %s", f.Key, f.Member, value, ctx.Cause().By))
				}
			})
			return nil
		}, Commands: []feature.Command{{Name: "bump", Run: func(ctx feature.Context, _ feature.Call) error {
			ctx.Run("var add pot 1", nil, func(json.RawMessage, error) { heard = append(heard, "result") })
			return nil
		}}}}
	})
	for _, line := range []string{"var set seen @2 yes", "var set seen @2 true", "var set seen @3 no", "var add pot 0", "var reset seen", "bump"} {
		s.Expect(1, line)
	}
	if want := []string{"seen 2 yes by member:1", "seen 2 no by member:1", "pot 0 -1 by member:1", "result"}; !slices.Equal(heard, want) {
		t.Errorf("heard %q, want %q", heard, want)
	}
}

func TestConditions(t *testing.T) {
	s := newScene(t)
	for _, line := range []string{"var set finds @2 2", "var set motto Late Night", "var set seen @2 yes"} {
		s.Expect(1, line)
	}
	s.Expect(2, "outfit allow")
	s.Position(1, 6, 6)
	s.Sync("ChatRoomSyncMapData", map[string]any{"MemberNumber": 2, "MapData": map[string]any{
		"Pos": map[string]int{"X": 5, "Y": 5}, "PrivateState": map[string]bool{"HasKeyGold": true},
	}})
	s.Expect(1, `rule add ask on:"command ask" do:"tell {member} Holds." else:"tell {member} Fails."`, "Added")
	// Each has the answers for members 2 and 3.
	for condition, want := range map[string]string{
		"in:hall": "Holds Fails", "consents": "Holds Fails", "key:gold": "Holds Fails", "key:silver": "Fails Fails",
		"count:hall=2": "Holds Holds", "count:hall>=3": "Fails Fails", "chance:100": "Holds Holds", "chance:0": "Fails Fails",
		"finds<2": "Fails Holds", "finds != 0": "Holds Fails", "pot >= -2": "Holds Holds", "seen": "Holds Fails", "not seen": "Fails Holds",
		"seen=off": "Fails Holds", `'motto="late night"'`: "Holds Holds", "motto=night": "Fails Fails", `motto!=""`: "Holds Holds",
	} {
		s.Expect(1, "rule edit ask if:"+condition, "Changed")
		for i, answer := range strings.Fields(want) {
			if got := s.Expect(bc.MemberNumber(i+2), "ask"); !strings.Contains(got, answer) {
				t.Errorf("%s for member %d: %q, want %s", condition, i+2, got, answer)
			}
		}
	}
}

func TestADepartingMembersVariablesAreKnownButHoldNoLonger(t *testing.T) {
	s := newScene(t)
	s.Expect(1, `rule add bye on:depart if:seen do:"say {member} had {finds}."`, "Added")
	s.Expect(1, `rule add lamp while:seen do:"say On." finally:"say Off."`, "Added")
	s.Expect(1, "var set seen @2 yes")
	s.Leave(2)
	s.Leave(3)
	s.Wait(10 * time.Second)
	if said := s.Said(); strings.Count(said, "On.") != 1 || strings.Count(said, "Off.") != 1 || strings.Count(said, " had 0.") != 1 {
		t.Errorf("the room heard %q", said)
	}
}

func TestAFilesStartMayBeANumberOrABoolean(t *testing.T) {
	s := newScene(t)
	apply := func(list string) error {
		_, err := s.do("world apply", map[string]any{"world": json.RawMessage(`{"variables":[` + list + `]}`)})
		return err
	}
	for _, wrong := range []string{`{"key":"a","per":"team"}`, `{"key":"a","type":"list"}`, `{"key":"a","start":1.5}`, `{"key":"a","type":"text","start":[]}`} {
		if apply(wrong) == nil {
			t.Errorf("%s was taken", wrong)
		}
	}
	if err := apply(`{"key":"lives","start":3},{"key":"lit","per":"room","type":"flag","start":true}`); err != nil {
		t.Fatal(err)
	}
	s.Expect(1, "var show lives @2", "is 3.")
	s.Expect(1, "var show lit", "lit is yes.")
}

func TestAFullRoomRefusesMoreValuesAndKeepsThoseItHas(t *testing.T) {
	s := newScene(t, func() feature.Feature {
		return feature.Feature{Name: "x-filler", Commands: []feature.Command{{Name: "fill", Run: func(ctx feature.Context, call feature.Call) error {
			var next func(n int)
			next = func(n int) {
				ctx.Run("var set", map[string]any{"key": "essay", "member": n, "value": strings.Repeat("🙂", 2000)}, func(_ json.RawMessage, err error) {
					if err != nil {
						call.Reply(err.Error())
					} else if n < 3000 {
						next(n + 1)
					}
				})
			}
			next(1)
			return nil
		}}}}
	})
	s.Expect(1, "var define essay type:text")
	s.Expect(1, "fill", "16 MiB in all")
	if n := len(actortest.Recorded[variables.Set](s.Town)); n < 2000 {
		t.Errorf("only %d values were taken", n)
	}
	s.Expect(1, "var set essay @1 Short.", `is "Short."`)
	s.Expect(1, "var reset essay", "for everyone")
	s.Expect(1, "var set essay @5000 More.", `is "More."`)
}
