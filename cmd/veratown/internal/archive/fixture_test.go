package archive

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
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

// moved names what format 1 kept in the state of each kind of stream, and the store of definitions keeps now.
var moved = map[string][]string{
	"command": {"aliases", "switched"}, "casino": {"limits"}, "doors": {"doors", "member_groups"}, "locations": {"locations"},
	"motd": {"text"}, "outfits": {"sets"}, "patrols": {"exits", "patrols"}, "rules": {"rules"},
	"shower": {"locations", "settings"}, "travel": {"destinations"},
}

// withoutMoved returns the results that were recorded in format 1, less what has moved.
func withoutMoved(t *testing.T, recorded []byte) (results map[string]any) {
	must(t, json.Unmarshal(recorded, &results))
	part := results["Streams"].(map[string]any)
	delete(part, "format")
	for name, s := range part["book"].(map[string]any)["Streams"].(map[string]any) {
		stream := s.(map[string]any)
		state, _ := stream["State"].(map[string]any)
		kind, _, _ := strings.Cut(name, "/")
		if kind == "feature" {
			kind = name[strings.LastIndex(name, "/")+1:]
			state, _ = state["of"].(map[string]any)
		}
		for _, key := range moved[kind] {
			delete(state, key)
		}
		if len(state) == 0 {
			delete(stream, "State")
		}
	}
	return results
}

// A baseOnly is a log that has been pruned to its end.
type baseOnly struct {
	events.Reader
	base events.Base
}

func (b baseOnly) Base(context.Context) (events.Base, error) { return b.base, nil }
func (b baseOnly) Head(context.Context) (events.Head, error) { return b.base.Head, nil }

// checkFold compares the fold of log with the one that was recorded in format 1. What has moved
// must come out the same from the events as from that record, taken for a pruned log's base.
func checkFold(t *testing.T, log events.Reader, recorded []byte) {
	t.Helper()
	folded := resultsOf(t, log)
	var got any
	must(t, json.Unmarshal([]byte(folded), &got))
	if !within(withoutMoved(t, recorded), got) {
		t.Errorf("the fold is not the recorded one:\n%s", folded)
	}

	var old struct{ Streams json.RawMessage }
	head, err := log.Head(t.Context())
	must(t, errors.Join(err, json.Unmarshal(recorded, &old)))
	pruned := baseOnly{memlog.New(), events.Base{Head: head, Parts: map[string]json.RawMessage{actors.BasePart: old.Streams}}}
	if fromBase, fromEvents := worldsOf(t, pruned), worldsOf(t, log); fromBase != fromEvents {
		t.Errorf("the base has the definitions\n%s\nand the events have\n%s", fromBase, fromEvents)
	}
}

func worldsOf(t *testing.T, log events.Reader) (text string) {
	t.Helper()
	worlds, err := actors.ReadWorlds(t.Context(), log, actors.Config{})
	must(t, err)
	for _, room := range worlds.Rooms {
		sections, err := worlds.Export(room)
		must(t, err)
		text += fmt.Sprintf("%s: %s\n", room, sections)
	}
	return text
}

// checkFixture folds log, and then has a town go on from it.
func checkFixture(t *testing.T, log Log) {
	t.Helper()
	recorded, err := os.ReadFile(filepath.Join(format1, "state.json"))
	must(t, err)
	checkFold(t, log, recorded)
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
	must(t, err)
	if string(after) != string(before) {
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
