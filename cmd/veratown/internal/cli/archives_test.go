package cli

import (
	"database/sql"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/archive"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/sqlitelog"
	"github.com/veratown-bot/veratown/internal/query/audit"
	"github.com/veratown-bot/veratown/internal/testkit/loggen"
)

func TestNobodyNoticesTheArchives(t *testing.T) {
	dir, end := t.TempDir(), time.Now().AddDate(0, 0, -40)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	run := func(status int, args string) (out, notes string) {
		t.Helper()
		return runAudit(t, status, "", append(strings.Fields(args), "--data", dir)...)
	}
	options := loggen.Options{Seed: 1, Events: 3000, End: end, Commit: 100}
	all := loggen.Events(options)
	log, err := sqlitelog.Open(t.Context(), dir)
	must(err)
	must(loggen.Write(t.Context(), log, options))
	must(log.Close())
	at := func(i int) string { return all[i].Time.Format(time.RFC3339) }
	answers := map[string]string{}
	for _, args := range []string{
		"events --json --until 35d", "events --since " + at(900) + " --until " + at(1100), "journal --json --since 50d",
		"explain " + all[990].ID, "replay --at 700", "balances --at " + at(1500), "world export --room plaza --at 1500",
	} {
		if answers[args], _ = run(0, args); answers[args] == "" {
			t.Errorf("%s printed nothing", args)
		}
	}
	if inFile, _ := runAudit(t, 0, answers["events --json --until 35d"], "journal", "--json", "--from-file", "-"); inFile != answers["journal --json --since 50d"] {
		t.Error("the journal of long ago is not that of the same events in a file")
	}
	before, _ := run(0, "export")

	run(0, "prune --before "+at(1000))
	run(0, "prune --before 30d")
	for i, step := range []string{"verify", "rebuild", "verify", "verify", "rebuild"} {
		if i == 3 { // the first release dropped the records of pruned events, and did not note that
			db, err := sql.Open("sqlite", filepath.Join(dir, "projections.db"))
			must(err)
			_, err = db.ExecContext(t.Context(), `DELETE FROM checkpoints WHERE projection LIKE '%.from';
				DELETE FROM balances WHERE position <= 3000; DELETE FROM rooms WHERE position <= 3000`)
			must(errors.Join(err, db.Close()))
		}
		if out, _ := run(0, step); strings.Contains(out, "pruned") {
			t.Errorf("%s says %s", step, out)
		}
		for args, want := range answers {
			if got, notes := run(0, args); got != want || strings.Contains(notes, "pruned") {
				t.Errorf("after %s, %s says %.300s\n%s", step, args, got, notes)
			}
		}
	}
	_, rest, _ := strings.Cut(before, "\n") // the first line says where the export ends
	if after, _ := run(0, "export"); !strings.Contains(after, rest) {
		t.Error("the export lacks archived events")
	}

	archives, err := filepath.Glob(filepath.Join(dir, "archive", "*.gz"))
	must(err)
	must(os.Truncate(archives[0], 0))
	if _, notes := run(1, "verify"); !strings.Contains(notes, archives[0]+" can't be read") {
		t.Errorf("verify says %s", notes)
	}
	must(os.Remove(archives[0]))
	missing := filepath.Base(archives[0]) + " is not in"
	if out, notes := run(0, "export"); !strings.HasPrefix(out, `{"base":`) || !strings.Contains(notes, missing) {
		t.Errorf("export says %s", notes)
	}
	if out, _ := run(0, "verify"); !strings.Contains(out, missing) {
		t.Errorf("verify says %s", out)
	}
}

func TestExplainFindsSavingsInEarlierArchives(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	catalog, err := events.NewCatalog(actors.EventTypes()...)
	must(err)
	for _, town := range []func(*testing.T) (*actortest.Town, archive.Log){ferried, sprungTrap} {
		tn, log := town(t)
		pruner := &archive.Pruner{Log: log, Town: tn.Actors(), Dir: t.TempDir()}
		history, subject := archive.NewHistory(log, pruner.Dir), audit.Ref{ID: lastOf(tn.Events(), "route.started").ID}
		explain := func() string {
			x, err := audit.Explain(t.Context(), history, &audit.Timeline{Log: history}, catalog, subject)
			must(err)
			text, err := json.Marshal(x)
			must(err)
			return string(text)
		}
		want, cut := explain(), archive.Cut{Before: tn.Now(), Most: uint64(len(tn.Events()) / 6)}
		wantParts(t, want, "was saved by")
		for more := true; more; {
			pruned, err := pruner.Prune(t.Context(), events.ByCLI, cut)
			must(err)
			more = pruned.Archive != ""
		}
		if got := explain(); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}
