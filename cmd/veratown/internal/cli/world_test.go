package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/control"
)

const (
	sampleWorld = "testdata/world.yaml"
	samplePeer  = "../peer/testdata"
)

func (w storedTown) applies(status int, want, text string, flags ...string) {
	w.Helper()
	path := filepath.Join(w.dir, "world.yaml")
	w.must(os.WriteFile(path, []byte(text), 0o600))
	w.says(status, want, append([]string{"world", "apply", path}, flags...)...)
}

// exports checks that the room's export has each section of a file, word for word.
func (w storedTown) exports(file string, flags ...string) {
	w.Helper()
	got := w.says(0, "", append([]string{"world", "export"}, flags...)...)
	sections := func(text string) []string { return regexp.MustCompile(`(?m)^\S.*\n( .*\n)*`).FindAllString(text, -1) }
	for _, section := range sections(file) {
		if !slices.Contains(sections(got), section) {
			w.Errorf("the export lacks\n%s\nIt is\n%s", section, got)
		}
	}
}

func TestWorldApplyAndExport(t *testing.T) {
	for _, mode := range []string{"stopped", "running"} {
		t.Run(mode, func(t *testing.T) {
			w := newStoredTown(t, "")
			text := w.read(sampleWorld)
			w.applies(0, "6 to add", text, "--dry-run")
			w.says(1, "no event log", "world", "export")
			if mode == "running" {
				w.start()
			}
			w.applies(2, "--room must be one of: plaza", text, "--room=other")
			w.applies(0, "6 added", text)
			w.exports(text)
			log := w.says(0, "", "export")
			w.applies(0, "Nothing to change", "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"))
			w.applies(0, "remove door vault\n", "doors: []", "--dry-run")
			if w.says(0, "", "export") != log {
				t.Error("the log has changed")
			}
			w.applies(0, `time: "20s" -> "30s"`, strings.Replace(text, "20s", "30s", 1))
			w.applies(0, "0 added, 0 changed, 1 removed", "doors: []")
			w.says(0, "doors: []\nitemsets:\n  - key: hat", "world", "export")
			w.says(0, "", "verify")
		})
	}
}

func TestWorldFileMistakes(t *testing.T) {
	w := newStoredTown(t, "")
	text := w.read(sampleWorld)
	w.applies(0, "6 added", text)
	edited := func(old, with string) string {
		return strings.Replace(strings.Replace(text, "20s", "30s", 1), old, with, 1)
	}
	for file, want := range map[string]string{
		"":              "has no section",
		"doors:\n":      `:1: nothing follows "doors"`,
		"groups: []":    ":1: group staff: The door vault uses group staff",
		"motd:\n":       `:1: nothing follows "motd"`,
		"map: nonsense": ":1: map:",
		edited("[admin, code, 'group:staff']", "[]"): `:19: door vault: "access" is empty`,
		"format: 2\nend: true":                       "reads format 1",
		"itemsets: [{pieces: []}]":                   `has no "key"`,
		edited("keypad:", "keypda:"):                 `:17: unknown key "keypda"; did you mean "keypad"?`,
		edited("xy:10,10", "xy:10,99"):               ":16: tile:",
		edited("key: cafe", "key: gate"):             ":8: location gate is listed twice",
		edited("location: gate", "location: gat"):    ":30: rule hello: Not found: no location",
		edited("key: staff", "key: cooks"):           ":19: door vault: Not found: no group",
		edited(`["#336699"]`, "#aabbcc"):             ":25: colors: a # starts a comment",
		edited("am Markt", "#two"):                   ":5: name: a # starts a comment",
		edited("not admin", "!admin"):                ":35: if:",
	} {
		w.applies(1, want, file)
	}
	for cut := 0; cut < len(text)-1; cut += 7 {
		w.applies(1, "nothing was changed", text[:cut])
	}
	w.exports(text)
	// A rule does the rest without its item set, so that is no mistake.
	w.applies(0, "rule hello uses itemset hat", edited("key: hat", "key: cap"))
}

func TestWorldApplyAddRemovesNothing(t *testing.T) {
	w := newStoredTown(t, "")
	w.applies(0, "3 added", "motd: Hello\ngroups: [{key: staff}, {key: cooks}]")
	w.applies(0, "1 added, 1 changed, 0 removed", "motd: ''\ngroups: [{key: staff, members: [7]}, {key: guests}]", "--add")
	w.exports("motd: Hello\ngroups:\n  - key: cooks\n  - key: guests\n  - key: staff\n    members: [7]\n")
}

func TestWorldExportAtAndUndo(t *testing.T) {
	w := newStoredTown(t, "")
	text := w.read(sampleWorld)
	w.applies(0, "6 added", text)
	then := fmt.Sprint("--at=", strings.Count(w.says(0, "", "export"), "\n"))
	w.applies(0, "Warning: rule hello uses location gate", "locations: []\ndoors: []")
	w.exports("locations: []\n")
	w.exports(text, then)
	w.exports("groups: []\n", "--at=2020-01-01")
	w.says(1, "the log ends at position", "world", "export", "--at=99999")
	w.says(2, "--at:", "world", "export", "--at=soon")
	w.says(0, "added door vault", "do", "undo")
	w.exports(text)

	archive := filepath.Join(w.dir, "old.jsonl")
	w.says(0, "", "prune", "--before=now", "--archive", archive)
	w.exports(text)
	w.says(1, "--from-file reads an archive", "world", "export", then)
	if got, _ := runAudit(t, 0, "", "world", "export", then, "--from-file", archive); got != w.says(0, "", "world", "export") {
		t.Errorf("the archive has\n%s", got)
	}

	// History and undo need only the base: a town that has no archive goes on from it.
	w.applies(0, "", "doors: []")
	w.says(0, "Pruned", "prune", "--before=now", "--archive", archive+".gz")
	restored := newStoredTown(t, "")
	runAudit(t, 0, w.says(0, "", "export"), "import", "-", restored.flag)
	if got := restored.says(0, "", "do", "history door vault"); strings.Count(got, "at revision") != 4 {
		t.Errorf("after the cut, the history is\n%s\nwant its 4 changes", got)
	}
	restored.says(0, "added door vault", "do", "undo")
}

func TestWorldWithItsMap(t *testing.T) {
	p := newPatient(t)
	floor := grid.NewMap(grid.Always, grid.Cell{Tile: 100, Object: grid.NoObject})
	at := grid.Point{X: 10, Y: 10}
	locked, open, err := world.Door{}.Objects(nil)
	p.must(err)
	withDoor := func(object uint16) *grid.Map { return floor.With(grid.Change{At: at, Tile: 101, Object: object}) }
	file := fmt.Sprintf("doors: [{key: vault, tile: 'xy:10,10', time: 1h}]\nmap: %q\n", withDoor(locked).Export())

	p.applies(0, "change the map", file, "--dry-run")
	p.applies(1, "nothing was changed: the file has another map", file)
	p.says(1, "no event log", "world", "export")

	p.open(bcsim.RoomSettings{Admins: []bc.MemberNumber{p.bot}, MapData: floor.MapData()})
	p.write("town.yaml", strings.Replace(p.read(filepath.Join(p.dir, "town.yaml")), "name: Plaza", fmt.Sprintf("name: Plaza, admins: [%d]", p.owner.Number()), 1))
	p.cfg, err = config.Load(filepath.Join(p.dir, "town.yaml"))
	p.must(err)
	bot := p.run(func(c control.Condition) bool { return c.Rooms["plaza"].Admin })
	p.applies(0, "1 added, 1 changed", file)
	room, _ := p.server.Room("Plaza")
	if m, err := grid.ParseMapData(room.MapData); err != nil || !m.SameWays(withDoor(locked)) {
		t.Errorf("the room does not have the file's map: %v", err)
	}

	// A door that stands open is no change of the map.
	p.says(0, "", "do", "door open vault")
	if m, err := grid.Read([]byte(p.says(0, "", "map", "export"))); err != nil || !m.SameWays(withDoor(open)) {
		t.Errorf("the door is not open: %v", err)
	}
	exported := p.says(0, withDoor(locked).Export(), "world", "export", "--map")
	p.applies(0, "Nothing to change", exported)
	p.must(bot.Stop())
	p.applies(0, "Nothing to change", exported)
	if strings.Contains(p.says(0, "", "world", "export"), "map:") {
		t.Error("the map is exported unasked")
	}
}

func TestWorldKeepsTextExactly(t *testing.T) {
	w := newStoredTown(t, "")
	for _, whisper := range []string{`null`, `007`, `a: b`, ` a\u00a0b\n\u202e `, `“hi”`, `No`} {
		w.applies(0, "Applied", `{locations: [{key: "7", region: "xy:1,1"}], rules: [{key: "true", location: 7, whisper: "`+whisper+`"}]}`)
		w.applies(0, "Nothing to change", w.says(0, "", "world", "export"))
	}
}

func TestWorldKeepsAnItemSetsDetailsAndSealsThem(t *testing.T) {
	const file = `itemsets:
  - key: sign
    pieces:
      - group: ItemMisc
        asset: WoodenSign
        priority:
          Sign: 7
        text:
          Text: Marmot
        craft:
          Description: "\0“Marmot”: \u00a0#1"
          Lock: null
          MemberNumber: 123456789
          Name: "2024-01-01"
          Private: false
        properties:
          Opacity: [0.5, 1]
`
	for _, mode := range []string{"stopped", "running"} {
		t.Run(mode, func(t *testing.T) {
			w := newStoredTown(t, "")
			if mode == "running" {
				w.start()
			}
			w.applies(0, "1 added", file)
			w.applies(0, "Nothing to change", w.says(0, file, "world", "export"))
			w.applies(0, `"Text":"Beaver"`, strings.Replace(file, "Text: Marmot", "Text: Beaver", 1))
			w.applies(1, "a priority is a number", strings.Replace(file, "Sign: 7", "Sign: top", 1))
			if log := w.says(0, "sealed_with", "export"); strings.Contains(log, "Marmot") || strings.Contains(log, "Beaver") {
				t.Errorf("the log holds private text:\n%s", log)
			}

			key := filepath.Join(w.dir, "data", "town.key")
			w.must(os.WriteFile(key, []byte(strings.Repeat("ab", 32)), 0o600))
			w.says(1, "private parts of item set sign can't be read", "world", "export")
			w.applies(0, "1 added", "groups: [{key: staff}]")
		})
	}
}

func TestImportPeer(t *testing.T) {
	w := newStoredTown(t, "")
	plan := w.says(0, "8 to import, 5 to skip", "import-peer", samplePeer, "--dry-run")
	w.says(1, "no event log", "export")
	done := w.says(0, "8 imported, 5 skipped", "import-peer", samplePeer)
	if before, _, _ := strings.Cut(plan, "Dry run"); !strings.HasPrefix(done, before) {
		t.Errorf("planned\n%s\nand did\n%s", plan, done)
	}
	world := w.says(0, "key: vault-whitelist\n    members: [1002, 1003]", "world", "export")
	if all := plan + done + world + w.says(0, "door.code_set", "export"); strings.Contains(strings.ReplaceAll(all, `"secret"`, ""), "secret") {
		t.Error("a code is in the clear")
	}
	w.says(0, "", "map", "export", "--revision=imported")

	w.start()
	w.says(0, "0 imported", "import-peer", samplePeer)
	later := filepath.Join(w.dir, "later.json")
	w.must(os.WriteFile(later, []byte(`{"memberNumber":1002,"credits":90}{"memberNumber":1007,"credits":5}`), 0o600))
	w.says(0, "import 5 chips of member 1007\nskip   90 chips of member 1002: 35 were imported before", "import-peer", later)
	w.says(0, "35", "balances")
	w.says(0, "", "verify")
	w.says(2, "--db goes with a URL", "import-peer", later, "--db=town")
}

func TestWorldExportFromAFileUsesTheKeyOfTheTownHere(t *testing.T) {
	w := newStoredTown(t, "")
	w.applies(0, "1 added", "itemsets: [{key: hat, pieces: [{group: Hat, asset: Beret1, craft: {Name: Lucky hat}}]}]\n")
	archive := filepath.Join(w.dir, "log.jsonl")
	w.must(os.WriteFile(archive, []byte(w.says(0, "", "export")), 0o600))
	w.must(os.Rename(filepath.Join(w.dir, "town.yaml"), filepath.Join(w.dir, "veratown.yaml")))
	t.Chdir(w.dir)
	if got, _ := runAudit(t, 0, "", "world", "export", "--from-file", archive); !strings.Contains(got, "Lucky hat") {
		t.Errorf("the export lacks the crafted name:\n%s", got)
	}
}
