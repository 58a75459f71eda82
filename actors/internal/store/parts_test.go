package store_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/appearance"
	"github.com/veratown-bot/veratown/events"
)

// maze has a part of every kind.
const maze = `{"key":"maze","version":"1","at":"10,20","may":["door group"],
	"inputs":[{"key":"prize","type":"number","default":10}],
	"locations":[{"key":"cell","name":"Hall","region":"rect:1,1,2,2"}],
	"groups":[{"key":"players"}],
	"doors":[{"key":"gate","tile":"xy:3,3","access":["group:players","code"]}],
	"itemsets":[{"key":"sign","pieces":[{"group":"Hat","asset":"Beret1","craft":{"Name":"Private words"}}]}],
	"variables":[{"key":"finds"}],
	"rules":[{"key":"greet","on":"enter cell","if":["finds<3"],"do":["var add finds {member} {prize}","tell {member} You have {finds}."]}]}`

// with returns a game's JSON with more fields, which replace those that it has.
func with(game, fields string) string {
	var all map[string]json.RawMessage
	for _, text := range []string{game, "{" + fields + "}"} {
		if err := json.Unmarshal([]byte(text), &all); err != nil {
			panic(err)
		}
	}
	text, _ := json.Marshal(all)
	return string(text)
}

// A room has the admin 1 and the guest 2.
type room struct {
	*actortest.Town
	t   *testing.T
	cfg actors.Config
	log events.Log
}

func newRoom(t *testing.T) *room {
	r := &room{t: t}
	r.Town = actortest.New(t, actortest.Options{Configure: func(cfg *actors.Config) { r.cfg, r.log = *cfg, cfg.Log }})
	r.Join(1, 0, 0)
	r.Join(2, 1, 0)
	return r
}

// do gives a command from the shell, and returns its difference, or its problems as lines.
func (r *room) do(command string, args map[string]any) (diff world.Diff, problems string) {
	result, err := r.Actors().Do(r.t.Context(), actors.Request{Room: actortest.Room, Command: command, Args: args, Wait: time.Minute})
	if refusal, ok := errors.AsType[*feature.Refusal](err); ok && refusal.Details["problems"] != nil {
		for _, p := range refusal.Details["problems"].([]world.Problem) {
			problems += p.Path + " " + p.Text + "\n"
		}
		return diff, problems
	} else if err != nil {
		return diff, err.Error()
	}
	_ = json.Unmarshal(result.Value, &diff) // not every result has one
	return diff, ""
}

func (r *room) try(game string) (world.Diff, string) {
	return r.do("world apply", map[string]any{"world": json.RawMessage(`{"games":[` + game + `]}`), "add": true})
}

func (r *room) add(game string) world.Diff {
	r.t.Helper()
	diff, problems := r.try(game)
	if problems != "" {
		r.t.Fatal(problems)
	}
	return diff
}

func (r *room) shell(line string) {
	r.t.Helper()
	if _, problems := r.do(line, nil); problems != "" {
		r.t.Fatal(line, ": ", problems)
	}
}

func (r *room) export() world.File {
	r.t.Helper()
	worlds, err := actors.ReadWorlds(r.t.Context(), r.log, r.cfg)
	if err != nil {
		r.t.Fatal(err)
	}
	file, err := worlds.Export(actortest.Room)
	if err != nil {
		r.t.Fatal(err)
	}
	return file
}

// visit has the guest step onto a tile, and returns what they hear.
func (r *room) visit(x, y int) string {
	r.Position(2, 1, 0)
	r.Position(2, x, y)
	r.Wait(time.Second)
	return r.Hears(2)
}

func wantIn(t *testing.T, got string, want ...string) {
	t.Helper()
	for _, text := range want {
		if !strings.Contains(got, text) {
			t.Errorf("got %q, want %q in it", got, text)
		}
	}
}

func TestAGameMayGiveAnItemSetAsACode(t *testing.T) {
	r := newRoom(t)
	code, err := appearance.WriteCode([]bc.Item{{Group: "Hat", Name: "Beret1"}})
	if err != nil {
		t.Fatal(err)
	}
	game := strings.Replace(maze, `"itemsets":[`, `"itemsets":[{"key":"cap","code":"`+code+`"},`, 1)
	if _, problems := r.do("game add", map[string]any{"game": json.RawMessage(game)}); problems != "" {
		t.Fatal(problems)
	}
	r.Expect(1, "itemset show maze.cap", "Hat Beret1")
}

func TestAGameComesAndGoesWithItsParts(t *testing.T) {
	r := newRoom(t)
	empty := r.export()
	if _, problems := r.do("game add", map[string]any{"game": json.RawMessage(maze)}); problems != "" {
		t.Fatal(problems)
	}
	commits := map[any]int{}
	for _, e := range r.Events() {
		if strings.HasSuffix(e.Type, ".saved") {
			commits[e.Commit]++
		}
		if strings.Contains(string(e.Data), "Private words") {
			t.Errorf("%s has an item's text in the clear", e.Type)
		}
	}
	if len(commits) != 1 {
		t.Errorf("the game was saved in these commits: %v", commits)
	}
	r.Expect(1, "location show maze.cell", "rect:11,21,12,22")
	r.Expect(1, "door show maze.gate", "13,23", "group:maze.players")
	r.Expect(1, "itemset show maze.sign", "Private words")
	r.Expect(1, "door code maze.gate guest 1234", "now has the code")
	wantIn(t, r.visit(11, 21), "You have 10.")

	r.Expect(1, "game disable maze", "now disabled")
	r.Expect(1, "door list", "maze.gate at 13,23, disabled")
	if got := r.visit(11, 21); got != "" {
		t.Errorf("a disabled game said %q", got)
	}
	r.Expect(1, "game enable maze", "now enabled")

	r.Expect(1, "rule add own at:maze.cell whisper:Mine", "Added")
	r.Expect(1, "game remove maze", "Removed game maze.", "rule own uses location maze.cell, and misses it now")
	r.Expect(1, "rule remove own")
	if got := r.export(); !reflect.DeepEqual(got, empty) {
		t.Errorf("the game has left %s", got)
	}
	r.Expect(1, "location list", "no locations")
}

func TestAPartChangesOnlyWithItsGame(t *testing.T) {
	r := newRoom(t)
	r.Expect(1, "var define maze.old", "Added")
	_, problems := r.try(maze)
	wantIn(t, problems, "games/0", "The room has its own variable maze.old")
	r.Expect(1, "var remove maze.old")
	r.add(maze)
	for _, line := range []string{
		"location edit maze.cell xy:5,5", "location remove maze.cell", "door disable maze.gate", "door access maze.gate admin",
		"rule disable maze.greet", "var remove maze.finds", "itemset remove maze.sign", "door group maze.players delete",
	} {
		r.Expect(1, line, "is a part of game maze")
	}
	for _, line := range []string{"location add maze.new xy:5,5", "door group maze.new add @2", "undo"} {
		r.Expect(1, line, "are those of game maze")
	}
	r.Expect(1, "door add own xy:5,5 access:group:maze.players", "Added")
	r.Expect(1, "game remove maze", "The door own uses group maze.players")
}

func TestUndoTakesBackAnAddAnUpgradeAndARemoval(t *testing.T) {
	r := newRoom(t)
	r.add(maze)
	r.Expect(1, "door group maze.players add @2", "Group maze.players: ")
	wantIn(t, r.visit(11, 21), "You have 10.")
	r.add(with(maze, `"version":"2","rules":[],"locations":[{"key":"yard","region":"xy:5,5"}]`))
	r.Expect(1, "game set maze prize 5", "is now")
	r.Expect(1, "game disable maze")
	r.Expect(1, "door group maze.players", "#2")
	r.Expect(1, "undo", "changed door maze.gate")
	r.Expect(1, "undo", "changed game maze")
	r.shell("game remove maze")
	r.Crash()
	r.Start()

	r.shell("undo")
	r.Expect(1, "door group maze.players", "#2")
	r.Expect(1, "var show maze.finds @2", "is 10")
	r.Expect(1, "location list", "maze.yard")
	r.shell("undo")
	if got := r.Expect(1, "location list", "maze.cell"); strings.Contains(got, "yard") {
		t.Errorf("the new version has left %q", got)
	}
	r.Expect(1, "rule list", "maze.greet")
	r.shell("undo") // although its group has changed since
	r.Expect(1, "group list", "no groups")
	r.Expect(1, "game list", "no games")
}

func TestAnExportHasTheGameAndNotItsParts(t *testing.T) {
	r := newRoom(t)
	r.add(maze)
	r.Expect(1, "rule add own at:maze.cell whisper:Mine", "Added")
	r.Expect(1, "door group maze.players add @2")
	file := r.export()
	if string(file["locations"]) != "[]" || strings.Contains(string(file["rules"]), "greet") || !strings.Contains(string(file["games"]), "Private words") {
		t.Errorf("the export is %s", file)
	}
	if diff, problems := r.do("world apply", map[string]any{"world": file}); problems != "" || diff.Changes != nil {
		t.Errorf("applied to itself: %v %s", diff, problems)
	}
	other := newRoom(t)
	if _, problems := other.do("world apply", map[string]any{"world": file}); problems != "" || !reflect.DeepEqual(other.export(), file) {
		t.Errorf("applied to an empty room: %s %s", other.export(), problems)
	}
	wantIn(t, other.visit(11, 21), "Mine", "You have 10.")
}

func TestANewVersionShowsWhatDiffersAndNoCode(t *testing.T) {
	r := newRoom(t)
	r.add(with(maze, `"files":{"game.js":"export default {} // first","old.js":""},"texts":{"en":{"won":"Won","lost":"Lost"}}`))
	diff := r.add(with(maze, `"version":"2","may":["tile set"],"files":{"game.js":"export default {} // second","lib/new.js":""},
		"texts":{"EN":{"won":"Won!","lost":"Lost"},"zh":{"won":"赢"}},"locations":[{"key":"cell","name":"Hall","region":"xy:1,1"}],"itemsets":[]`))
	want := `[{change game maze [files: added lib/new.js; changed game.js; removed old.js itemsets: changed locations: changed ` +
		`may: added tile set; removed door group texts: added cn/won; changed en/won version: "1" -> "2"]} ` +
		`{change location maze.cell [region: "rect:11,21,12,22" -> "xy:11,21"]} {remove item set maze.sign []}]`
	if got := fmt.Sprint(diff.Changes); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	for _, line := range []string{"history game maze", "game list", "game show maze", "game disable maze", "undo"} {
		if got := r.Expect(1, line, "maze"); strings.Contains(got, "export default") {
			t.Errorf("%s: %s", line, got)
		}
	}
}

func TestAGamesMistakesAreNamedWithTheirPlace(t *testing.T) {
	r := newRoom(t)
	r.Expect(1, "location add lobby xy:1,1", "Added")
	r.Expect(1, "door add vault xy:30,30", "Added")
	r.add(`{"key":"race","version":"1","at":"5,5","map":{"rows":["###","# #"]}}`)
	r.Expect(1, "door add own xy:6,5", "on the map of game race")
	for _, c := range [][3]string{
		{`"key":"Maze"`, "key", "lower-case word"},
		{`"key":"a.b"`, "key", "no key for a game"},
		{`"key":"door"`, "key", "!door is a command"},
		{`"version":""`, "version", "needs a version"},
		{`"may":["say","tile sit"]`, "may/1", "Did you mean tile set?"},
		{`"may":["room ban"]`, "may/0", "No game can give !room ban"},
		{`"set":{"price":1}`, "set/price", "Did you mean prize?"},
		{`"set":{"prize":"many"}`, "set/prize", "is a number"},
		{`"set":{"prize":"NaN"}`, "set/prize", "is a number"},
		{`"set":{"prize":2.5}`, "rules/0/do/0", "rule maze.greet: Step do.1"},
		{`"inputs":[{"key":"prize","type":"number"}]`, "inputs/0", "--set prize=<number>"},
		{`"inputs":[{"key":"prize","type":"numbr","default":1}]`, "inputs/0", "Did you mean number?"},
		{`"inputs":[{"key":"finds","type":"text","default":"x"}]`, "inputs/0", "both an input and a variable"},
		{`"rules":[],"inputs":[{"key":"home","type":"location","default":"loby"}]`, "inputs/0", "Did you mean lobby?"},
		{`"texts":{"en":{"won":"{name} won"},"cn":{"won":"{nam}"}}`, "texts/cn/won", "{nam} in cn, but {name} in en"},
		{`"texts":{"cn":{"a":"b"},"zh":{"a":"b"}}`, "texts/zh", "listed twice"},
		{`"files":{"main.js":""}`, "files", "needs game.js"},
		{`"files":{"game.js":"","../x.js":""}`, "", "no path"},
		{`"files":{"game.js":"` + strings.Repeat("x", 257<<10) + `"}`, "files", "256 KiB"},
		{`"at":"38,20"`, "at", "off the map. Game maze would fit with --at 36,20."},
		{`"at":"4,4"`, "at", "Games maze and race both want the tile 5,5. Game maze would fit with --at "},
		{`"at":"30,30","map":{"rows":["#"]}`, "at", "would cover door vault"},
		{`"at":"27,27"`, "doors/0/tile", "Door vault is at 30,30 already"},
		{`"map":{"rows":["?"]}`, "map/rows/0", "legend lacks"},
		{`"variables":[{"key":"finds"},{"key":"finds"}]`, "variables/1", "listed twice"},
		{`"variables":[{"key":"member"}]`, "variables/0/key", "means something else"},
		{`"variables":[{"key":"` + strings.Repeat("v", 36) + `"}]`, "variables/0", "it can have 35 characters"},
		{`"groups":[]`, "doors/0/access", `no group "players"`},
		{`"itemsets":[{"key":"sign","pieces":[]}]`, "itemsets/0/pieces", "item set maze.sign: An item set has"},
		{`"rules":[{"key":"a","om":"arrive"}]`, "rules/0", `unknown field "om"`},
		{`"rules":[{"key":"a","on":"enter lobby","do":"say hi"}]`, "rules/0/on", `no location "lobby"`},
		{`"rules":[{"key":"a","on":"arrive","if":["find>1"],"do":"say hi"}]`, "rules/0/if", "Did you mean finds?"},
		{`"rules":[{"key":"a","on":"arrive","do":["say hi","credits grant {member} 1"]}]`, "rules/0/do/1", "may not use credits grant"},
		{`"rules":[{"key":"a","on":"arrive","else":{"one_of":["say hi",{"each":"lobby","do":"say hi"}]}}]`, "rules/0/else/0/one_of/1/0", `no location "lobby"`},
		{`"rules":[{"key":"cell","itemset":"sign"}]`, "rules/0/itemset", "may not use itemset apply"},
		{`"rules":[{"key":"cell","grant":"gold"}]`, "rules/0/grant", "may not use key give"},
	} {
		if _, got := r.try(with(maze, c[0])); !strings.HasPrefix(got, strings.TrimSuffix("games/0/"+c[1]+" ", "/ ")) || !strings.Contains(got, c[2]) {
			t.Errorf("%.80s: got %q, want %q at %s", c[0], got, c[2], c[1])
		}
	}
	r.Expect(1, "game disable race")
	r.add(with(maze, `"at":"4,4"`))
	r.Expect(1, "game enable race", "Games race and maze both want")
}

// A game that is too large for one commit is staged like any such change.
func TestACrashLeavesAllOfAGameOrNone(t *testing.T) {
	var rules []string
	for i := range 2 {
		steps := strings.Repeat(`,"say `+strings.Repeat("x", 990)+`"`, 190)
		rules = append(rules, fmt.Sprintf(`{"key":"r%d","on":"depart","do":[%s]}`, i, steps[1:]))
	}
	large, seen := json.RawMessage(with(maze, `"rules":[`+strings.Join(rules, ",")+`]`)), map[string]bool{}
	for _, commits := range []int{2, 3} { // just before its activation, and just after
		r := newRoom(t)
		r.CrashAfter(commits)
		r.do("world save", map[string]any{"kind": "game", "definition": large})
		r.Crash()
		r.Start()
		in := r.Actors().Definitions(actortest.Room)
		_, game := in.Find("game", "maze")
		_, rule := in.Find("rule", "maze.r1")
		_, variable := in.Find("variable", "maze.finds")
		seen[fmt.Sprint(game, rule, variable)] = true
	}
	if !reflect.DeepEqual(seen, map[string]bool{"0 0 0": true, "1 1 1": true}) {
		t.Errorf("the revisions of the game and two parts were %v", seen)
	}
}

func TestChangesOfAGameThatArriveTogetherAllCount(t *testing.T) {
	r := newRoom(t)
	r.add(maze)
	r.Pause(true)
	r.Command(1, "game set maze prize 3")
	r.Command(1, "game disable maze")
	r.Pause(false)
	r.Expect(1, "game show maze", "disabled", `prize: "3"`)
	r.Expect(1, "game disable maze", "disabled already")
	r.Expect(1, "game enable maze revision:1", "It is at revision 3")
}
