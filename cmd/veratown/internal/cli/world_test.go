package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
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
			if got := w.says(0, "", "world", "export"); got != text {
				t.Errorf("the file came back as\n%s", got)
			}
			log := w.says(0, "", "export")
			w.applies(0, "Nothing to change", "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"))
			w.applies(0, "remove door vault\n         its codes go with it", "doors: []", "--dry-run")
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
		"":                               "has no section",
		"doors:\n":                       `:1: nothing follows "doors"`,
		"groups: []":                     "door vault, which the room has and the file leaves alone, would break",
		"format: 2\nend: true":           "reads format 1",
		"itemsets: [{pieces: []}]":       `has no "key"`,
		edited("keypad:", "keypda:"):     `:17: unknown key "keypda"; did you mean "keypad"?`,
		edited("xy:10,10", "xy:10,99"):   ":16: tile:",
		edited("key: cafe", "key: gate"): ":8: location gate is listed twice",
		edited("location: gate", "location: gat"): ":29: rule hello: Not found: no location",
		edited("key: hat", "key: cap"):            ":29: rule hello: Not found: no item set",
		edited("key: staff", "key: crew"):         ":15: door vault: Not found: no group",
		edited(`["#336699"]`, "#aabbcc"):          ":25: colors: a # starts a comment",
		edited("am Markt", "#two"):                ":5: name: a # starts a comment",
		edited("not admin", "!admin"):             ":35: if:",
	} {
		w.applies(1, want, file)
	}
	for cut := 0; cut < len(text)-1; cut += 7 {
		w.applies(1, "nothing was changed", text[:cut])
	}
	if got := w.says(0, "", "world", "export"); got != text {
		t.Errorf("a refused file left\n%s", got)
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
			w.says(1, "details of item set sign can't be read", "world", "export")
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
