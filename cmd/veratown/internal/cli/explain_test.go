package cli

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
)

func TestExplainTakesWhatTheTablesShow(t *testing.T) {
	w := newAuditedTown(t)
	export, _ := runAudit(t, 0, "", "events", "--data", w.dir, "--json")
	table, _ := runAudit(t, 0, export, "journal", "--from-file", "-", "--room", "plaza")
	position := strings.Fields(strings.Split(table, "\n")[1])[0]
	want := `2026-01-01 12:00:00.000 UTC, in plaza (correlation ` + w.command + `)

  POS  AFTER   WHAT
  1    0.000s  #1, not a room admin, asked for !map walk by chat.
> 2    1.000s    Decided to move #2 to 4,5.`
	for _, from := range []string{"--data=" + w.dir, "--from-file=-"} {
		if got, _ := runAudit(t, 0, export, "explain", from, "--utc", position); !strings.HasPrefix(got, want) || !strings.Contains(got, "BC showed #2 at 4,5") {
			t.Errorf("got\n%swant\n%s", got, want)
		}
		out, _ := runAudit(t, 0, export, "explain", from, "--json", "correlation", strings.ToUpper(w.command)+",")
		var tree struct {
			Subject int
			Events  []struct{ Text string }
		}
		if err := json.Unmarshal([]byte(out), &tree); err != nil || tree.Subject != 1 || len(tree.Events) != 4 {
			t.Errorf("got %s", out)
		}
	}
	for status, refs := range map[int][]string{1: {"99", "1maphn200resaxhhgh"}, 2: {"", "#1234", "walk"}} {
		for _, ref := range refs {
			runAudit(t, status, "", "explain", "--data", w.dir, ref)
		}
	}
}

func TestExplainKeepsTextInert(t *testing.T) {
	w := newAuditedTown(t)
	for _, ref := range []string{w.open, "8"} {
		for _, flag := range []string{"--utc", "--all", "--json"} {
			got, _ := runAudit(t, 0, "", "explain", "--data", w.dir, ref, flag)
			unsafe := strings.ContainsFunc(got, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) })
			if unsafe || strings.Contains(got, "\nforged") || !strings.Contains(got, "forged") {
				t.Errorf("%s %s printed %q", ref, flag, got)
			}
		}
	}
}
