package gamekit

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/gamefile"
)

const root = "../../../../"

// fresh fails unless a generated file holds want.
func fresh(t *testing.T, path, want string) {
	t.Helper()
	if *rewrite {
		if err := os.WriteFile(path, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s is out of date: run go test ./cmd/veratown/internal/gamekit -rewrite (read error: %v)", path, err)
	}
}

func TestTheTypingsOfOurOwnGamesAreFresh(t *testing.T) {
	dirs := []string{"starter"}
	for _, name := range gamefile.Shipped() {
		dirs = append(dirs, root+"games/"+name)
	}
	for _, dir := range dirs {
		g, err := gamefile.Read(dir)
		if err != nil {
			t.Fatal(err)
		}
		want, err := Town{}.typings(t.Context(), g.Definition)
		if err != nil {
			t.Fatal(err)
		}
		fresh(t, filepath.Join(dir, typingsFile), want)
	}
}

// A field is a property or a method of an interface in the typings.
type field struct{ name, parameters, doc string }

var fieldForm = regexp.MustCompile(`(?m)^  /\*\*(?:\n   \*)? (.*?)(?: \*/|\n(?:.*\n)*?   \*/)\n  (?:readonly )?(\w+)(?:<.*?>)?(\(.*\))?\??: .*;$`)

func fieldsOf(name string) (all []field) {
	_, body, _ := strings.Cut(commonTypings, "export interface "+name)
	body, _, _ = strings.Cut(body, "\n}\n")
	for _, m := range fieldForm.FindAllStringSubmatch(body, -1) {
		all = append(all, field{m[2], m[3], m[1]})
	}
	return all
}

func TestTheTypingsDescribeAllThatAScriptGets(t *testing.T) {
	g := world.Game{Key: "probe", Name: "Probe", Version: "1", Files: map[string]string{"game.js": `
		const list = (names) => console.log(names.sort().join(" "));
		export default {
			on: {
				arrive(g, { member }) { list(Object.keys(g)); list([...Object.keys(member), "is"]); g.do` + "`say Hello`" + `; },
				done(g, event) { list(Object.keys(event)); },
			},
		};`}}
	played, err := actortest.PlayGame(t.Context(), g, "probe", "join 2\n----\n", actortest.Options{}, true)
	if err != nil {
		t.Fatal(err)
	}
	for _, fields := range [][]field{fieldsOf("G<"), fieldsOf("Member "), eventFields(ownHandlers[2])} {
		var names []string
		for _, f := range fields {
			names = append(names, f.name)
		}
		if slices.Sort(names); !strings.Contains(played, ": "+strings.Join(names, " ")+"\n") {
			t.Errorf("the typings have %v, but a script gets:\n%s", names, played)
		}
	}
}

func eventFields(h handler) (all []field) {
	for _, m := range regexp.MustCompile(`(\w+):`).FindAllStringSubmatch(h.event, -1) {
		all = append(all, field{name: m[1]})
	}
	return all
}

func TestANewGameGetsAKeyThatIsNoCommand(t *testing.T) {
	if key, err := (Town{}).New(t.Context(), filepath.Join(t.TempDir(), "Casino")); err != nil || key != "casino-game" {
		t.Errorf("got the key %q, and %v", key, err)
	}
}

func TestANewGamePassesItsTestWhichRefreshesItsTypings(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "My 2nd Game: (really) a long one")
	if key, err := (Town{}).New(t.Context(), dir); err != nil || key != "my-2nd-game-really-a" {
		t.Fatalf("got the key %q, and %v", key, err)
	}
	path := filepath.Join(dir, "game.js")
	source, _ := os.ReadFile(path)
	edited := strings.Replace(string(source), "commands: {", `commands: { "give-up": { args: ["to:member", "why:text?"], run() {} },`, 1)
	if err := os.WriteFile(path, []byte(edited), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := (Town{}).New(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "has a game already") {
		t.Errorf("a second time: %v", err)
	}
	if err := Test(t.Context(), dir, TestOptions{Typings: true}); err != nil {
		t.Error(err)
	}
	if typings, _ := os.ReadFile(filepath.Join(dir, typingsFile)); !strings.Contains(string(typings), `"give-up"?: Command<S, M, { to: Member; why?: string }>;`) {
		t.Errorf("the typings lack the new command:\n%s", typings)
	}
}
