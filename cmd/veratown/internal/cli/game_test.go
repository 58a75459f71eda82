package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/control"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/gameoffer"
)

const toyManifest = `key: toy
name: Toy
version: 1.0
inputs: [{key: step, type: number, min: 5}]
locations: [{key: pad, region: "rect:0,0,1,1"}]
rules:
  - key: greet
    on: enter pad
    do:
      - say Hello.
`

const toyScript = `export default {
  state: { count: 0 },
  commands: { peek: { help: "Look.", run(g) {} } },
  on: { bump(g) { g.state.count += g.inputs.step; }, stop(g) {} },
};`

func TestAGameFromItsFolderToABackup(t *testing.T) {
	t.Setenv(config.KeyEnv, "")
	p := newPatient(t)
	p.cfg.Helpers = nil
	dir := filepath.Dir(p.write("toy/game.js", toyScript))
	answer := func(status int, stdin string, args ...string) string {
		t.Helper()
		out, _ := runAudit(t, status, stdin, append(args, p.flag)...)
		return out
	}
	shows := func(out string, want ...string) {
		t.Helper()
		for _, text := range want {
			if !strings.Contains(out, text) {
				t.Errorf("no %q in\n%s", text, out)
			}
		}
	}

	p.write("toy/game.yaml", toyManifest+"      - credits grant {member} 5\n")
	_, problems := runAudit(t, 1, "", "game", "pack", dir, "-o", p.dir)
	shows(problems, "game.yaml:11: ")
	manifest := p.write("toy/game.yaml", toyManifest)
	runAudit(t, 1, "", "game", "pack", dir, "-o", manifest)
	zip, _ := runAudit(t, 0, "", "game", "pack", dir, "-o", p.dir)
	shows(zip, "toy-1.0.zip\n")

	// The bot is stopped.
	add := []string{"game", "add", strings.TrimSpace(zip), "--set", "step=7", "--at", "3,4"}
	shows(answer(1, "", add...), "Toy, version 1.0\n", "location: toy.pad\n", "between 3,4 and 4,5", "!peek — Look.", `step = "7"`)
	p.says(0, "has no games", "game", "list")
	shows(answer(0, "Y\r\n", add...), "Installed game toy 1.0")

	bot := p.run(func(c control.Condition) bool { return c.Rooms["plaza"].Admin })
	p.says(0, "Nothing to change", add...)
	p.says(0, "", "do", "game send toy bump")
	then := time.Now().Format(time.RFC3339Nano)
	p.write("toy/game.yaml", strings.Replace(toyManifest, "1.0", "1.1\nmay: [room kick]", 1))
	shows(answer(0, "", "game", "add", dir, "--yes"), "in place of 1.0", `step = "7"`, "NEW: put members out of the room (room kick)")
	p.says(0, "", "do", "game send toy bump")
	p.says(0, "Undone", "do", "undo")
	p.says(0, "toy  1.0      enabled  3,4  Toy", "game", "list")
	p.says(0, `"count": 14`, "game", "state", "TOY")
	p.says(0, `"count": 7`, "game", "state", "toy", "--at", then)
	shows(answer(1, "no\n", "game", "remove", "toy"), "rule: toy.greet")
	p.says(0, "Removed game toy", "game", "remove", "toy", "--yes")
	p.says(0, "has no games", "game", "list")
	p.says(0, "Pruned", "prune", "--before=now")
	p.says(0, "Undone", "do", "undo")
	p.says(0, "toy  1.0      enabled", "game", "list")
	p.must(bot.Stop())

	key, err := os.ReadFile(p.cfg.KeyPath())
	p.must(err)
	restored := newStoredTown(t, "")
	runAudit(t, 0, p.says(0, "", "export"), "import", "-", restored.flag)
	restored.says(0, "Pruned", "prune", "--before=now")
	restored.says(0, "g.state.count += g.inputs.step", "world", "export")
	restored.says(1, "only the town key opens it", "game", "state", "toy")
	t.Setenv(config.KeyEnv, string(key))
	restored.says(0, `"count": 14`, "game", "state", "toy")
}

func TestAStrangersTextsCannotFakeTheOffer(t *testing.T) {
	const fake = "It may:"
	text := "\x1b[2J\r\n" + fake + "\u202e" + strings.Repeat(" ", 200) + fake + strings.Repeat("宽", 60) + fake
	var out strings.Builder
	offer := gameOffer{gameoffer.Offer{Key: "toy", Name: text, Version: text, Commands: []string{text}, May: []string{"room kick"}}}
	offer.Warnings, offer.Changes = []string{text}, []world.Change{{Verb: "change", What: text, Details: []string{text}}}
	offer.print(&out, "plaza", world.Game{Help: text, Inputs: []world.Input{{Key: text, Help: text}}}, nil, nil)
	if strings.Count(out.String(), "\n"+fake) != 1 || !strings.HasSuffix(out.String(), "(room kick)\n") {
		t.Errorf("what it may do is not last, or is there twice:\n%s", &out)
	}
	for line := range strings.SplitSeq(out.String(), "\n") {
		if columns := len([]rune(line)) + strings.Count(line, "宽"); columns >= 80 || strings.ContainsFunc(line, steersTerminal) {
			t.Errorf("a terminal would break or obey %q", line)
		}
	}
}
