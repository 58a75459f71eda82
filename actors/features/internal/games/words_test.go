package games_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// echoing returns a game that answers each of its words with its key, the word and what followed.
// A word that ends in "*" is for admins.
func echoing(key string, words ...string) world.Game {
	var commands strings.Builder
	for _, word := range words {
		word, admin := strings.CutSuffix(word, "*")
		fmt.Fprintf(&commands, `%[2]q: { help: "Do %[2]s.", admin: %[3]t, args: ["rest:text?"],
			run(g, { member, rest = "" }) { g.tell(member, "%[1]s got %[2]s " + rest + ";"); } },`, key, word, admin)
	}
	g := gameOf("export default { commands: {" + commands.String() + "} };")
	g.Key, g.Name = key, "The "+key
	return g
}

// placedIn gives g one of the room's locations.
func placedIn(g world.Game, location world.Value) world.Game {
	g.Inputs = []world.Input{{Key: "place", Type: "location", Default: location}}
	return g
}

func (tn town) says(n bc.MemberNumber, as bc.ChatType, text string, want ...string) string {
	tn.t.Helper()
	tn.Replies(n)
	tn.Say(n, as, text)
	tn.Wait(time.Second)
	return tn.Hears(n, want...)
}

func TestASharedWordGoesToTheGameThatTheMemberIsIn(t *testing.T) {
	tn := newTown(t)
	tn.Expect(1, "location add track rect:10,10,14,14", "Added")
	tn.Expect(1, "location add table rect:14,14,16,16", "Added")
	tn.add(placedIn(echoing("race", "start", "ready"), "track"))
	tn.add(placedIn(echoing("cards", "start", "draw", "ready*"), "table"))
	const question = "Which do you mean: !cards start or !race start?"
	ran := len(actortest.Recorded[coreevent.CommandReceived](tn.Town))
	tn.says(2, bc.Chat, "!start", question)
	if len(actortest.Recorded[coreevent.CommandReceived](tn.Town)) != ran {
		t.Error("a word that could mean either game was given to one")
	}

	tn.Expect(2, "draw", "cards got draw")
	tn.Expect(2, "start", "cards got start")
	tn.Expect(3, "start", question)
	tn.Position(2, 10, 10)
	tn.Expect(2, "start now", "race got start now;")
	tn.Expect(2, "cards start", "cards got start")
	tn.Position(2, 14, 14) // which is in both
	tn.Expect(2, "start", "cards got start")
	tn.Wait(30 * time.Minute)
	tn.Expect(2, "start", question)

	tn.Expect(3, "ready", "race got ready")
	tn.Expect(1, "ready", "!cards ready or !race ready")
	tn.Expect(2, "cards ready", "Only a room admin can use !cards ready.")
	tn.Leave(3)
	tn.Join(3, 2, 0)
	tn.Expect(3, "start", question)

	tn.Expect(1, `rule add go on:"command start" do:"tell {member} The room got it."`, "Added")
	tn.Expect(3, "start", "The room got it.")
	tn.Position(3, 16, 16)
	if got := tn.Expect(3, "start", "cards got start"); strings.Contains(got, "room") {
		t.Errorf("the room's rule heard a game's word: %q", got)
	}
	given := actortest.Recorded[coreevent.CommandReceived](tn.Town)
	if got := given[len(given)-2].Command; got != "cards start" { // the last is its tell
		t.Errorf("the log names the command %q", got)
	}

	tn.Expect(1, "game disable cards", "cards")
	tn.Expect(3, "start", "The room got it.")
	tn.Expect(3, "draw", "I don't know")
	tn.Expect(3, "cards start", "I don't know")
}

func TestAGamesKeyReachesItsWordsHoweverTheyAreTyped(t *testing.T) {
	tn := newTown(t)
	tn.Expect(1, "alias add go status", "now stands")
	tn.add(echoing("race", "start", "stop", "go", "开始"))
	for line, want := range map[string]string{
		"!race stop":        "race got stop ;",
		"!race go":          "race got go ;",
		"!RACE Start Now":   "race got start Now;",
		"!r-race s-start":   "race got start ;",
		"！ｒａｃｅ　ｓｔａｒｔ":       "race got start ;",
		"(!race start!)":    "race got start ;",
		"！开始。":              "race got 开始 ;",
		"！race　开始　你好":       "race got 开始 你好;",
		"!race strat":       "Did you mean !race start? Usage:\n!race start [<rest>",
		"!race fly 1234567": `I don't know "!race fly".`,
	} {
		tn.says(2, bc.Chat, line, want)
	}
	for _, taken := range []string{"stop", "go"} {
		if got := tn.Expect(2, taken); strings.Contains(got, "race got") {
			t.Errorf("the game took !%s: %q", taken, got)
		}
	}
	tn.Expect(2, "strat", "Did you mean !start?")
	tn.Expect(2, "rcae start", "Did you mean !race start?")
	if got := tn.Expect(2, "结束", "I don't know"); strings.Contains(got, "Did you mean") {
		t.Errorf("a word with nothing in common got a hint: %q", got)
	}

	tn.Expect(1, "alias add Start status", "can't be an alias")
	tn.Expect(1, "alias add race status", "is the key of a game")
	if _, err := tn.do("world save", map[string]any{"kind": "alias", "definition": json.RawMessage(`{"key": "Race", "for": "who"}`)}); err == nil {
		t.Error("a program gave an alias the game's key")
	}
	tn.Expect(1, "alias edit go who", "now stands")
}

func TestHelpListsAGamesCommandsUnderItsName(t *testing.T) {
	tn := newTown(t)
	race := echoing("race", "start", "stop", "ready", "rig*")
	race.Help = "Run past the four flags. Mind the traps."
	tn.add(race)
	tn.add(echoing("cards", "start"))
	const commands = "!race start [<rest>] — Do start.\n!race stop [<rest>] — Do stop.\n!ready [<rest>] — Do ready."
	tn.Expect(2, "help", "Game The cards — !help cards\n!cards start [<rest>] — Do start.\nGame The race — !help race\n"+commands+"\nOther commands:\n")
	for _, ask := range []string{"!race", "!Race help", "!help race"} {
		if got := tn.says(2, bc.Chat, ask); got != "Game The race\n"+race.Help+"\n"+commands {
			t.Errorf("%s: %q", ask, got)
		}
	}
	tn.Expect(1, "race", "!rig [<rest>]")
	tn.Expect(2, "help start", "!cards start", "!race start")
	tn.Expect(2, "help race ready", "!ready [<rest>] — Do ready.")
	tn.Expect(1, "game disable race", "race")
	tn.Expect(2, "help race", "You have no command")
	tn.Expect(2, "help cards", "\n!start [<rest>]")
}

func TestAGamesRulesHaveWordsAsItsScriptDoes(t *testing.T) {
	tn := newTown(t)
	withRules := func(g world.Game, words ...string) world.Game {
		for _, word := range words {
			g.Rules = append(g.Rules, json.RawMessage(fmt.Sprintf(
				`{"key": %[2]q, "on": "command %[2]s", "help": "Try it.", "do": ["tell {member} A rule of %[1]s got %[2]s."]}`, g.Key, word)))
		}
		return g
	}
	tn.add(withRules(world.Game{Key: "quiz", Name: "Quiz", Version: "1.0.0"}, "start", "status"))
	tn.add(withRules(echoing("race", "ready"), "start"))
	tn.Expect(2, "start", "!quiz start or !race start")
	tn.Expect(2, "ready", "race got ready")
	if got := tn.Expect(2, "start"); got != "A rule of race got start." {
		t.Errorf("!start: %q", got)
	}
	tn.Expect(2, "quiz status", "A rule of quiz got status.")
	tn.Expect(2, "quiz", "Game Quiz\n!quiz start — Try it.\n!quiz status — Try it.")

	_, err := tn.do("game add", map[string]any{"game": withRules(echoing("twice", "Start"), "start")})
	if err == nil || !strings.Contains(err.Error(), "the rule start has that word too") {
		t.Errorf("a word of both the script and a rule: %v", err)
	}
}
