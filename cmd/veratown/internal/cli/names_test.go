package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/veratown-bot/veratown/internal/names"
)

func (w *auditedTown) keepNames(content string) {
	if err := os.WriteFile(filepath.Join(w.dir, names.File), []byte(content), 0o600); err != nil {
		w.Fatal(err)
	}
}

func TestAuditsNameMembers(t *testing.T) { synctest.Test(t, testAuditsNameMembers) }

func testAuditsNameMembers(t *testing.T) {
	w := newAuditedTown(t)
	w.keepNames(`{"1":{"name":"Alice"},"2":{"name":"Marianne","nickname":"Mary Ann"},"3":{"name":"Marianne","nickname":"2"}}`)
	run := func(status int, args ...string) string {
		out, errs := runAudit(t, status, "", append(args, "--data", w.dir)...)
		return out + errs
	}
	wantInOrder(t, run(0, "events", "--member", "mary ann"), "Alice #1", "move Mary Ann #2 to 4,5", "Mary Ann #2 left")
	wantInOrder(t, run(0, "journal", "--requester", "@Alice"), "Alice #1", "BC showed Mary Ann #2 at 4,5")
	wantInOrder(t, run(0, "explain", "2"), "Alice #1, not a room admin", "move Mary Ann #2")
	wantInOrder(t, run(0, "balances", "--member", `@"Mary Ann"`), "Mary Ann #2  0")
	wantInOrder(t, run(0, "replay", "--from", "1", "--to", "4"), "Mary Ann #2", "(Alice #1)")

	for _, member := range []string{"2", "Mary Ann", "Mary Ann #2"} {
		out := run(0, "events", "--json", "--member", member)
		if got := auditRows(t, out); got != "2 3 4 7" || strings.Contains(out, "Mary") {
			t.Errorf("--member %s gave %s", member, out)
		}
	}
	if out := run(0, "explain", "2", "--json"); strings.Contains(out, "Alice") {
		t.Errorf("JSON has a name: %s", out)
	}
	wantInOrder(t, run(2, "events", "--member", "marianne"), "any of Mary Ann #2, Marianne #3")
	wantInOrder(t, run(2, "events", "--member", "Bob"), "nor a name that the town knows")

	w.keepNames("{")
	wantInOrder(t, run(0, "events"), "move #2 to 4,5", "without their names")
}
