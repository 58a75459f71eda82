package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/internal/names"
)

func TestDo(t *testing.T) {
	for _, mode := range []string{"stopped", "running"} {
		t.Run(mode, func(t *testing.T) {
			w := newStoredTown(t, "")
			if mode == "running" {
				w.start()
			}
			w.says(0, "#12", "do", "!credits grant @12 5")
			w.says(0, "#12", "do", "--idempotency-key=prize", "credits grant @12 10")
			w.says(0, "nothing was done again", "do", "--idempotency-key=prize", "credits", "grant", "@12", "10")
			w.says(3, "used for another request", "do", "--idempotency-key=prize", "credits grant @12 11")
			w.says(0, `"available":15`, "balances", "--json")

			w.says(0, `"Old Gate"`, "do", "location", "add", "gate", "name:Old Gate", "xy:1,1")
			out := w.says(0, `"state":"done"`, "do", "--json", "location show gate")
			if !strings.Contains(gjson.Get(out, "result").Raw, `"xy:1,1"`) {
				t.Errorf("the result has no region: %s", out)
			}
			w.says(0, "removed location gate", "do", "undo")
			w.says(3, `"reason":"unknown_location"`, "do", "--json", "location show gate")
			if out := w.says(3, "Usage: !credits grant", "do", "credits grant @12"); out != "" {
				t.Errorf("a refusal went to standard output: %q", out)
			}
			w.says(3, "", "do", "credtis")
			w.says(3, "only a member can", "do", "credits daily")

			w.says(0, "Added", "do", "door add vault xy:10,10")
			w.says(0, "", "do", "door code vault guest 8642")
			if log := w.says(0, "door.code_set", "export"); strings.Contains(log, `"8642`) || strings.Contains(log, " 8642") {
				t.Error("a code is in the clear")
			}
			w.says(0, "OK.", "verify")
		})
	}
}

func TestDoAsksAfterAnEarlierCommand(t *testing.T) {
	w := newStoredTown(t, "")
	w.start()
	id := gjson.Get(w.says(0, "", "do", "--json", "--wait=0", "credits grant @12 5"), "id").Str
	w.says(0, "#12", "do", "--id", id)
	w.says(3, "no command", "do", "--id=nothing")
}

func TestDoUsage(t *testing.T) {
	w := newStoredTown(t, "")
	w.says(2, "give either a command", "do")
	w.says(2, "give either a command", "do", " ")
	w.says(2, "give either a command", "do", "help", "--id=1")
	w.says(2, "negative", "do", "help", "--wait=-1s")
	w.says(2, "is empty", "do", "help", "--idempotency-key=")
	w.says(2, "--room must be one of: plaza", "do", "help", "--room=garden")

	w.applies(0, "1 added", "groups: [{key: staff}]")
	if _, errs := runAudit(t, 1, "", "do", "help", "--data", w.cfg.Data); !strings.Contains(errs, "town key") {
		t.Errorf("with a data directory that has no key: %s", errs)
	}
}

func TestForget(t *testing.T) {
	for _, mode := range []string{"stopped", "running"} {
		t.Run(mode, func(t *testing.T) {
			w := newStoredTown(t, "")
			w.says(1, "no event log", "forget", "12")
			w.says(0, "", "do", "credits grant @12 5")
			book := filepath.Join(w.cfg.Data, names.File)
			w.must(os.WriteFile(book, []byte(`{"12": {"name": "Alice"}, "13": {"name": "Bob"}}`), 0o600))
			if mode == "running" {
				w.start()
			}
			w.says(0, "Alice #12", "do", "credits grant @alice 5")
			w.says(2, "", "forget", "Alice")
			w.says(0, "Erased the name of #12", "forget", "12")
			w.says(0, "no name for #12", "forget", "#12")
			if got := w.read(book) + w.says(0, "", "do", "credits @12") + w.says(0, "", "export"); strings.Contains(got, "Alice") || !strings.Contains(got, "Bob") {
				t.Errorf("what is left: %s", got)
			}
		})
	}
}
