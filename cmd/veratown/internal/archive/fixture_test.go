package archive

import (
	"database/sql"
	"encoding/json"
	"errors"
	"flag"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/events/sqlitelog"
)

var newFixture = flag.String("new-fixture", "", "write a fixture of the current formats to this new `directory`")

// format1 is never written again: it stands for the logs that people have.
const format1 = "testdata/format1"

// TestWriteFixture plays a town whose last snapshot comes before its last events,
// and which ends in a crash. Its pruned copy has work open across the cut.
func TestWriteFixture(t *testing.T) {
	if *newFixture == "" {
		t.Skip("it runs only with -new-fixture")
	}
	must(t, os.Mkdir(*newFixture, 0o755))
	save := func(name, content string) {
		must(t, os.WriteFile(filepath.Join(*newFixture, name), []byte(content), 0o644))
	}
	dir := t.TempDir()
	log, err := sqlitelog.Open(t.Context(), dir)
	must(t, err)
	t.Cleanup(func() { must(t, log.Close()) })
	tn := busyTown(t, actortest.Options{Log: log})
	tn.Stop()
	tn.Start()
	tn.Wait(time.Minute)
	tn.Command(1, "location add gate xy:20,20")
	openWork(t, tn, "second")
	// The whole log is one that a crash has left before its events were dropped.
	p := &Pruner{Log: brokenLog{Log: unpruned(t, tn.Events()), after: true}, Town: tn.Actors(), Dir: t.TempDir()}
	_, err = p.Prune(t.Context(), events.ByCLI, Cut{Before: tn.Now()})
	wantError(t, err, "power cut")
	base, err := p.Log.Base(t.Context())
	must(t, err)
	tn.Command(3, "credits daily")
	tn.Wait(time.Second)
	tn.Crash()

	save("state.json", resultsOf(t, log))
	for _, name := range []string{"whole", "pruned"} {
		if name == "pruned" {
			must(t, log.Prune(t.Context(), base))
		}
		save(name+".jsonl", exported(t, log))
		execute(t, filepath.Join(dir, "events.db"), "PRAGMA wal_checkpoint(TRUNCATE)")
		content, err := os.ReadFile(filepath.Join(dir, "events.db"))
		must(t, err)
		save(name+".db", string(content))
	}
}

func execute(t *testing.T, path, statement string) {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	must(t, err)
	_, err = db.ExecContext(t.Context(), statement)
	must(t, errors.Join(err, db.Close()))
}

// copyOf returns a data directory with one of the fixture's databases, changed by a statement.
func copyOf(t *testing.T, name, statement string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(format1, name))
	must(t, err)
	path := filepath.Join(t.TempDir(), "events.db")
	must(t, os.WriteFile(path, content, 0o600))
	execute(t, path, statement)
	return filepath.Dir(path)
}

// within reports whether got has all that want has. A later version may add to a
// state, but may lose and change nothing.
func within(want, got any) bool {
	switch want := want.(type) {
	case map[string]any:
		got, ok := got.(map[string]any)
		for key := range want {
			ok = ok && within(want[key], got[key])
		}
		return ok
	case []any:
		got, ok := got.([]any)
		ok = ok && len(got) == len(want)
		for i := range want {
			ok = ok && within(want[i], got[i])
		}
		return ok
	}
	return want == got
}

// checkFixture folds log, and then has a town go on from it.
func checkFixture(t *testing.T, log Log) {
	t.Helper()
	recorded, err := os.ReadFile(filepath.Join(format1, "state.json"))
	must(t, err)
	folded := resultsOf(t, log)
	var want, got any
	must(t, errors.Join(json.Unmarshal(recorded, &want), json.Unmarshal([]byte(folded), &got)))
	if !within(want, got) {
		t.Errorf("the fold is not that of state.json:\n%s", folded)
	}
	town, err := actors.Start(t.Context(), actors.Config{Log: log, Logger: slog.New(slog.NewTextHandler(t.Output(), nil))})
	must(t, err)
	ledger, err := town.Ledger(t.Context())
	town.Stop()
	<-town.Done()
	must(t, errors.Join(err, town.Err()))
	if ledger.Members[2] != (events.Balance{Available: 115}) || ledger.Members[3] != (events.Balance{Available: 25}) {
		t.Errorf("the town starts with %+v", ledger)
	}
	if !strings.Contains(resultsOf(t, log), `"open": 0`) {
		t.Error("the start left something open")
	}
}

func TestFormat1(t *testing.T) {
	for _, name := range []string{"whole", "pruned"} {
		for variant, statement := range map[string]string{
			"as it is":                "SELECT 1",
			"without a snapshot":      "DELETE FROM snapshots",
			"with a damaged snapshot": "UPDATE snapshots SET state = substr(state, 1, 100)",
		} {
			t.Run(name+" "+variant, func(t *testing.T) {
				log, err := sqlitelog.Open(t.Context(), copyOf(t, name+".db", statement))
				must(t, err)
				defer log.Close()
				checkFixture(t, log)
			})
		}
		t.Run(name+" export", func(t *testing.T) {
			export, err := Check(t.Context(), opened(t, filepath.Join(format1, name+".jsonl"), nil))
			must(t, err)
			log := memlog.New()
			must(t, export.Into(t.Context(), log))
			checkFixture(t, log)
		})
	}
}

func TestANewerFormatIsRefusedUntouched(t *testing.T) {
	dir := copyOf(t, "whole.db", "PRAGMA user_version = 1000")
	before, err := os.ReadFile(filepath.Join(dir, "events.db"))
	must(t, err)
	if _, err := sqlitelog.Open(t.Context(), dir); !errors.Is(err, events.ErrNewerFormat) {
		t.Errorf("opening it: %v", err)
	}
	after, err := os.ReadFile(filepath.Join(dir, "events.db"))
	if must(t, err); string(after) != string(before) {
		t.Error("the file has changed")
	}

	dir = copyOf(t, "pruned.db", `UPDATE base SET base = replace(base, '"format":1', '"format":1000')`)
	log, err := sqlitelog.Open(t.Context(), dir)
	must(t, err)
	defer log.Close()
	want := exported(t, log)
	if _, err := actors.Start(t.Context(), actors.Config{Log: log}); !errors.Is(err, events.ErrNewerSchema) || exported(t, log) != want {
		t.Errorf("starting on a newer base: %v", err)
	}
}
