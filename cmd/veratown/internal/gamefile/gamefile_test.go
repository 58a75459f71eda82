package gamefile_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/gamefile"
)

const head = "key: toy\nname: Toy\nversion: 1.0\n"

// files holds texts by their paths.
type files map[string]string

var toy = files{
	"game.yaml": head + `at: 3, 4
may:
inputs: [{key: code, type: text, default: 007}]
rules:
  - key: hello
    on: arrive
    do:
      - say Score: 5
texts:
  cn: {won: "{name} 赢了"}
`,
	"game.js":         "import './lib/deck.js';\nexport default {};\n",
	"lib/deck.js":     "// 牌\n",
	"map.txt":         "\n ##  \n#.#\n\n",
	"tests/round.txt": "1> !start\n",
	"README.md":       "A toy.\n",
}

// clutter is what a game's folder may also hold.
var clutter = files{
	"tests/helper.js": "", "node_modules/x/index.js": "", ".git/hook.js": "", "._game.js": "\x00", "data/town.key": "secret", "notes.txt": "",
}

func (f files) with(more files) files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

// mapped returns f with each path and each text changed.
func (f files) mapped(change func(name, text string) (string, string)) files {
	changed := files{}
	for name, text := range f {
		name, text = change(name, text)
		changed[name] = text
	}
	return changed
}

func (f files) read() (*gamefile.Game, error) {
	folder := fstest.MapFS{}
	for name, text := range f {
		folder[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return gamefile.ReadFS("toy", folder)
}

func (f files) write(t *testing.T) (dir string) {
	dir = t.TempDir()
	for name, text := range f {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return dir
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(filepath.ToSlash(err.Error()), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

func wantToy(t *testing.T, g *gamefile.Game, err error) {
	t.Helper()
	must(t, err)
	want := world.Game{
		Key: "toy", Name: "Toy", Version: "1.0", At: world.Offset{X: 3, Y: 4},
		Inputs: []world.Input{{Key: "code", Type: "text", Default: "007"}},
		Rules:  []json.RawMessage{[]byte(`{"key":"hello","on":"arrive","do":["say Score: 5"]}`)},
		Map:    world.Layout{Rows: []string{"", " ##", "#.#"}},
		Texts:  map[string]map[string]string{"cn": {"won": "{name} 赢了"}},
		Files:  map[string]string{"game.js": toy["game.js"], "lib/deck.js": toy["lib/deck.js"]},
	}
	if !reflect.DeepEqual(g.Definition, want) || !maps.Equal(g.Tests, files{"tests/round.txt": "1> !start\n"}) {
		t.Errorf("got %#v with the tests %q, want %#v", g.Definition, g.Tests, want)
	}
}

func fromWindows(name, text string) (string, string) {
	text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
	return strings.NewReplacer("game.yaml", "Game.YML", "game.js", "Game.js", "map", "Map", "tests", "Tests").Replace(name), text
}

func TestEveryFormOfAGameReadsAlikeAndPacksAlike(t *testing.T) {
	dir := toy.with(clutter).write(t)
	first, err := gamefile.Read(dir)
	wantToy(t, first, err)
	name, packed, err := first.Pack()
	must(t, err)
	if got := slices.Sorted(maps.Keys(unzipped(t, packed))); name != "toy-1.0.zip" || !slices.Equal(got, slices.Sorted(maps.Keys(toy))) {
		t.Errorf("%s has %q", name, got)
	}

	within := func(folder string) func(name, text string) (string, string) {
		return func(name, text string) (string, string) { return folder + name, text }
	}
	backslashed := func(name, text string) (string, string) { return strings.ReplaceAll(name, "/", `\`), text }
	for form, path := range map[string]string{
		"its game.yaml":   filepath.Join(dir, "game.yaml"),
		"a BOM":           toy.mapped(func(name, text string) (string, string) { return name, "\ufeff" + text }).write(t),
		"from Windows":    toy.mapped(fromWindows).write(t),
		"its own zip":     saved(t, packed),
		"a Windows zip":   saved(t, zipOf(t, toy.with(clutter).mapped(within("\xd3\xce\xcf\xb7/")).mapped(backslashed))),
		"a macOS zip":     saved(t, zipOf(t, toy.mapped(within("toy/")).with(files{"toy/": "", "__MACOSX/toy/._game.yaml": "\x00"}))),
		"a zip from tar":  saved(t, zipOf(t, toy.mapped(within("./")))),
		"a zip, and more": saved(t, zipOf(t, toy.mapped(within("repo/toy/")).with(files{"repo/build.js": ""}))),
	} {
		t.Run(form, func(t *testing.T) {
			g, err := gamefile.Read(path)
			wantToy(t, g, err)
			if _, again, _ := g.Pack(); !bytes.Equal(again, packed) {
				t.Error("it packs to other bytes")
			}
		})
	}
}

func TestMistakesNameTheirFileAndLine(t *testing.T) {
	yaml := func(text string) files { return files{"game.yaml": head + text} }
	for want, game := range map[string]files{
		`toy has no game.yaml`:                                 {"game.js": ""},
		`"game.yaml.txt": a game has no use for this file`:     {"game.yaml.txt": head},
		`it needs the name game.js`:                            yaml("").with(files{"game.js.txt": ""}),
		`"game.yml": another file also counts as "game.yaml"`:  yaml("").with(files{"game.yml": head}),
		`"a\x1b.js": not every system`:                         yaml("").with(files{"a\x1b.js": ""}),
		`"big.js": with this file the game has over 8 MiB`:     yaml("").with(files{"big.js": strings.Repeat(" ", 8<<20+1)}),
		`toy/game.js:2: this is not UTF-8`:                     yaml("").with(files{"game.js": "//\n// caf\xe9"}),
		`toy/game.yaml:4: aliases: this is for the whole room`: yaml("aliases: []"),
		`toy/game.yaml:4: motd: this is for the whole room`:    yaml("MOTD:\n  text: Hello"),
		`toy/game.yaml:4: set: an owner sets`:                  yaml("set: {prize: 5}"),
		`toy/game.yaml:4: files: a game's modules`:             yaml("files: {}"),
		`toy/game.yaml:4: disabled: an owner`:                  yaml("disabled: true"),
		`toy/game.yaml:4: unknown key "rule"; did you mean`:    yaml("rule: []"),
		`toy/game.yaml:4: help: a # starts a comment`:          yaml("help: #1 game"),
		`toy/game.yaml:5: rule r has no trigger`:               yaml("rules:\n- {key: r, do: say Hi}"),
		`toy/game.yaml:7: unknown key "doo"`:                   yaml("rules:\n- key: r\n  on: arrive\n  doo: say Hi"),
		`toy/game.yaml:7: texts: want a single value`:          yaml("texts:\n  en:\n    a: Hi\n    b: {name}"),
		`toy/game.yaml:5: rows: write each as an item`:         yaml("map:\n  rows: |\n    ..\n    .."),
		`toy/game.yaml:4: rows: the game also has a map.txt`:   yaml("map: {rows: ['.']}").with(files{"map.txt": "."}),
		`toy/map.txt is empty`:                                 yaml("").with(files{"map.txt": "\n"}),
		`toy/map.txt:1: a row can have 40 characters, not 60`:  yaml("").with(files{"map.txt": drawnMap().Export()[:60]}),
		`toy/game.yaml:4: legend: map.txt is from /mapcopy`:    yaml("map: {legend: {x: object:none}}").with(files{"map.txt": drawnMap().Export()}),
	} {
		_, err := game.read()
		wantError(t, err, want)
	}
}

func TestATownsRefusalGetsItsLines(t *testing.T) {
	g, err := toy.read()
	must(t, err)
	err = g.Explain(&feature.Refusal{Details: map[string]any{"problems": []world.Problem{
		{Path: "games/0/rules/0/do/0", Text: "step"}, {Path: "games/0/map/rows/2", Text: "row"}, {Path: "games/0/set/code", Text: "value"},
	}}})
	wantError(t, err, "toy/game.yaml:11: step\ntoy/map.txt:3: row\n--set: value")
	wantError(t, g.Explain(&feature.Refusal{Text: "lib/deck.js:1: no", Details: map[string]any{"file": "lib/deck.js"}}), "toy/lib/deck.js:1: no")
}

var wall = grid.Change{At: grid.Point{X: 7, Y: 5}, Tile: 1000, Object: grid.NoObject}

func drawnMap() *grid.Map {
	return grid.NewMap(grid.Always, grid.Cell{Tile: 100, Object: grid.NoObject}).With(wall)
}

func TestAnExportedMapKeepsItsCoordinates(t *testing.T) {
	g, err := files{"game.yaml": head, "map.txt": drawnMap().Export() + "\r\n"}.read()
	must(t, err)
	cells, err := g.Definition.Map.Cells(nil)
	must(t, err)
	if !maps.Equal(cells, map[grid.Point]grid.Cell{wall.At: {Tile: wall.Tile, Object: wall.Object}}) {
		t.Errorf("it draws %v", cells)
	}
}

func TestALinkCannotLeaveTheFolder(t *testing.T) {
	outer := files{"toy/game.yaml": head, "toy/a.js": "// a", "secret/key.js": "secret"}.write(t)
	dir := filepath.Join(outer, "toy")
	must(t, os.Symlink("a.js", filepath.Join(dir, "game.js")))
	must(t, os.Symlink("../secret", filepath.Join(dir, "lib")))
	g, err := gamefile.Read(dir)
	must(t, err)
	if !maps.Equal(g.Definition.Files, files{"a.js": "// a", "game.js": "// a"}) {
		t.Errorf("its modules are %q", g.Definition.Files)
	}
	must(t, os.Symlink("lib/key.js", filepath.Join(dir, "key.js")))
	_, err = gamefile.Read(dir)
	wantError(t, err, `"key.js": a link can only be`)
}

func TestAPathComesBeforeAShippedGame(t *testing.T) {
	t.Chdir(files{"race/game.yaml": head}.write(t))
	for name, want := range map[string]string{"race": "toy", "Cards": "cards"} {
		g, err := gamefile.Read(name)
		must(t, err)
		if g.Definition.Key != want {
			t.Errorf("%s is the game %s, want %s", name, g.Definition.Key, want)
		}
	}
	_, err := gamefile.Read("chess")
	wantError(t, err, "the games that ship are: cards, levers, race")
}
