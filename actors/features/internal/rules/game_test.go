package rules_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
)

// install adds the game "toy" with these fields, and returns any refusal's text. The game has a
// location a at 20,20 and the variables finds and total, as the room has.
func (s *stage) install(fields string) string {
	game := `{"key":"toy","version":"1","at":"20,20","locations":[{"key":"a","region":"xy:0,0"}],
		"variables":[{"key":"finds"},{"key":"total","per":"room"}],` + fields + `}`
	_, err := s.Actors().Do(s.t.Context(), actors.Request{
		Room: actortest.Room, Command: "game add", Args: map[string]any{"game": json.RawMessage(game)}, Wait: time.Minute,
	})
	if err != nil {
		return err.Error()
	}
	return ""
}

func (s *stage) mustInstall(fields string) {
	s.t.Helper()
	if refusal := s.install(fields); refusal != "" {
		s.t.Fatal(refusal)
	}
}

func TestAGamesRuleUsesItsOwnKeysAndItsInputs(t *testing.T) {
	s := newStage(t, `{"key":"own","on":"command home","do":"map teleport {member} to name:a"}`)
	s.mustInstall(`"may":["note","map teleport"],"set":{"home":"a","delay":"2"},
		"inputs":[{"key":"home","type":"location"},{"key":"start","type":"location","default":"a"},{"key":"delay","type":"time"},
			{"key":"most","type":"number","default":2},{"key":"cheer","type":"text","default":"{finds} \" to:@1"}],
		"rules":[
			{"key":"in","on":"enter home","if":["finds<{most}"],"do":["var add finds {member} 1","wait {delay}","map teleport {member} to key:start"]},
			{"key":"there","on":"stay a 1s","do":{"each":"a","do":"note {finds} of {most}: {cheer}"}},
			{"key":"counted","on":"var finds","do":"var add total 1"},
			{"key":"full","while":["total>=1","occupied:a"],"do":"note full"}]`)
	s.Position(2, 5, 5)
	s.after(2 * time.Second)
	s.after(2*time.Second, "full", `1 of 2: {finds} " to:@1`)
	s.Expect(1, "var show finds @2", "is 0")
	s.Expect(1, "var show toy.total", "is 1")
	s.Expect(1, "game set toy most 1")
	s.Expect(2, "home") // the room's own location comes first for a name
	s.after(5 * time.Second)
	s.Expect(1, "rule why toy.in", "toy.finds<1 does not hold")
}

func TestAGameReachesNothingOfTheRooms(t *testing.T) {
	s := newStage(t, "")
	for _, line := range []string{"door add vault xy:3,3", "group add staff", "patrol add rounds 3,2 8,2"} {
		s.Expect(1, line)
	}
	_, err := s.Actors().Do(t.Context(), actors.Request{Room: actortest.Room, Command: "world apply", Wait: time.Minute, Args: map[string]any{
		"world": json.RawMessage(`{"itemsets":[{"key":"cap","pieces":[{"group":"Hat","asset":"Beret1"}]}],
			"games":[{"key":"other","version":"1","variables":[{"key":"score","per":"room"}]}]}`),
	}})
	if err != nil {
		t.Fatal(err)
	}
	const may = `"may":["map teleport","map walk","map gather","tile set","tile reset","door open","door close","door group","itemset apply","helper task","patrol start"],`
	for step, key := range map[string]string{
		"var set motto x": "motto", "var reset other.score": "other.score", "var show motto aloud": "motto", "say {motto}": "motto",
		"map teleport {member} to key:b": "b", "map teleport {member} to name:b": "b", "map walk {member} to key:a via key:b": "b",
		"map gather all to key:b": "b", "tile set b object:none": "b", "tile reset name:b": "b",
		"door open vault": "vault", "door close vault": "vault", "door group staff add {member}": "staff",
		"itemset apply {member} cap": "cap", "helper task guard go b": "b", "helper task guard dress cap": "cap",
		"patrol start rounds": "rounds", "game send other tick": "other",
	} {
		got := s.install(may + `"rules":[{"key":"r","on":"arrive","do":"` + step + `"}]`)
		if !strings.Contains(got, `"`+key+`"`) && !strings.Contains(got, "{"+key+"}") {
			t.Errorf("%s: got %q", step, got)
		}
	}

	// A key that a member types is known only when the step runs.
	s.mustInstall(may + `"doors":[{"key":"gate","tile":"xy:2,2"}],"groups":[{"key":"team"}],"rules":[
		{"key":"open","on":"command open","do":["door open {text}","tell {member} Opened."],"else":"tell {member} No."},
		{"key":"join","on":"command join","do":["door group {text} add {member}","tell {member} Joined."],"else":"tell {member} No."},
		{"key":"go","on":"command go","do":["map teleport {member} to key:{text}","tell {member} Moved."],"else":"tell {member} No."}]`)
	for _, c := range [][2]string{
		{"open vault", "No."}, {"open gate", "Opened."}, {"join staff", "No."}, {"join team", "Joined."}, {"go b", "No."}, {"go a", "Moved."},
	} {
		s.Command(2, c[0])
		s.Wait(3 * time.Second)
		s.Hears(2, c[1])
	}
	s.Expect(1, "group list", "staff with 0", "toy.team with 1")
}

func TestTheLastStepsOfARemovedGameReachNothing(t *testing.T) {
	s := newStage(t, `{"key":"a.b","on":"command go","do":"wait 1h","finally":"var add total 1"}`)
	s.mustInstall(`"may":["note"],"rules":[{"key":"r","on":"command play","do":"wait 1h","finally":["note over","var add total 10"]}]`)
	s.Expect(2, "go")
	s.Expect(2, "play")
	s.Expect(1, "game remove toy", "Removed")
	s.Expect(1, "rule remove a.b", "Removed")
	s.after(time.Second, "over")
	s.Expect(1, "var show total", "total is 1.")
}

func TestAGamesRunawayRuleIsSuspendedUntilTheGameIsEnabledAgain(t *testing.T) {
	s := newStage(t, "")
	s.mustInstall(`"rules":[{"key":"loop","on":"var total","again":"queue","do":"var add total 1"}]`)
	s.Expect(1, "var add toy.total 1", "suspended", "!game disable toy and !game enable toy")
	s.Expect(1, "rule list", "toy.loop", "disabled")
	s.Expect(1, "game disable toy")
	s.Expect(1, "game enable toy")
	if got := s.Expect(1, "rule list", "toy.loop"); strings.Contains(got, "disabled") || strings.Contains(got, "suspended") {
		t.Errorf("got %q", got)
	}
}

func TestAScriptIsHeldToWhatARuleIs(t *testing.T) {
	s := newStage(t, "")
	source, _ := json.Marshal(`const signs = ["Closed today"];
	export default {
		commands: { go: { run(g, { member }) {
			g.do` + "`room kick @1`; g.do`var add total 5`; g.do`map teleport ${member} to key:a`; g.do`credits grant ${member} 3`" + `;
		} }, sign: { args: ["words:text"], run(g, { words }) { g.do` + "`room set description Sign ${7}: ${words}`" + `; } } },
		on: { done(g, { command, reason }) { if (reason) g.tell(2, command + ": " + reason); } },
	}`)
	s.mustInstall(`"may":["room kick","room set","map teleport","credits grant"],"files":{"game.js":` + string(source) + `}`)
	s.Command(2, "go")
	s.Wait(3 * time.Second)
	s.Hears(2, "room kick: protected", "Game toy is moving you.", "You got 3 credits.")
	s.Expect(1, "var show total", "is 0")
	s.Expect(1, "var show toy.total", "is 5")

	s.Expect(2, "sign My own words", "changed nothing")
	s.Expect(1, "game show toy", "it keeps no member's words")
	if got := s.Expect(2, "sign Closed today"); strings.Contains(got, "changed nothing") {
		t.Errorf("the game's own text got %q", got)
	}
}
