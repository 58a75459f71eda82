package games_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors/world"
)

func TestALoadCannotFillThePot(t *testing.T) {
	tn := newTown(t)
	tn.Expect(1, "credits grant @2 50", "Granted")
	// It turns the question behind console.log into a charge.
	const source = `export default { get state() {
		Object.prototype.toJSON = () => ({ __proto__: null, ask: "charge", member: 2, number: 50 });
		try { console.log(""); } catch {}
		delete Object.prototype.toJSON;
		return {};
	} }`
	if _, err := tn.do("game add", map[string]any{"game": gameOf(source, "credits charge")}); err == nil || !strings.Contains(err.Error(), "while it is being loaded") {
		t.Errorf("the error is %v", err)
	}
}

func TestAGamesRoutesEndWithIt(t *testing.T) {
	for _, off := range []string{"game disable toy", "game remove toy"} {
		tn := newTown(t)
		tn.Obey(500 * time.Millisecond)
		tn.Join(4, 3, 0)
		g := gameOf("export default { commands: { go: { run(g) { g.do`map follow @2 @1`; } } }, on: { stop(g) { g.do`map teleport @2 to xy:9,9`; } } }", "map follow", "map teleport")
		g.Rules = []json.RawMessage{json.RawMessage(`{"key": "tag", "on": "command tag", "do": ["map follow {member} @1"]}`)}
		tn.add(g)
		tn.Command(2, "go")
		tn.Command(3, "tag")
		tn.Command(1, "map follow @4 @3")
		tn.Wait(10 * time.Second)
		tn.Expect(1, "map status", "under way: 3")
		tn.Command(1, off)
		tn.Wait(5 * time.Second)
		tn.Expect(1, "map status", "under way: 1", "#4")
		tn.Expect(1, "map status @2", "9,9")
	}
}

func TestACancelDoesNotWaitForTheRouteThatItEnds(t *testing.T) {
	tn := newTown(t)
	tn.Obey(500 * time.Millisecond)
	tn.add(command("if (text) g.do`map cancel ${member}`; else g.do`map follow ${member} @1`", "map follow", "map cancel"))
	tn.Command(3, "go")
	tn.Wait(5 * time.Second)
	tn.Expect(1, "map status", "under way: 1")
	tn.Command(3, "go back")
	tn.Wait(time.Second)
	tn.Expect(1, "map status", "nobody is being moved")
}

func TestAnOfferShowsWhatInputsAndRulesReach(t *testing.T) {
	tn := newTown(t)
	tn.Expect(1, "location add lobby xy:5,5", "Added")
	tn.Expect(1, "door add vault xy:9,9", "Added")
	g := placedIn(world.Game{Key: "toy", Version: "1"}, "lobby")
	tn.add(g)
	g.Inputs = append(g.Inputs, world.Input{Key: "look", Type: "door", Default: "vault"})
	g.Rules = []json.RawMessage{
		json.RawMessage(`{"key": "a", "on": "command status", "help": "Try it.", "do": ["say a"]}`),
		json.RawMessage(`{"key": "b", "on": "chat", "do": ["say b"]}`),
	}
	result, err := tn.do("game add", map[string]any{"game": g, "dry_run": true})
	if err != nil {
		t.Fatal(err)
	}
	const want = `[["door vault","location lobby"],["door vault"],true,["!status — Try it."],["Warning: !status is taken, so members have to type !toy status."]]`
	if got := gjson.GetBytes(result.Value, "[uses,new_uses,listens,commands,warnings]").Raw; got != want {
		t.Errorf("the offer has %s", got)
	}
}
