package cli

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/sqlitelog"
	"github.com/veratown-bot/veratown/internal/query/audit"
	"github.com/veratown-bot/veratown/internal/query/folds"
	"github.com/veratown-bot/veratown/internal/testkit/loggen"
	"github.com/veratown-bot/veratown/projections"
	"github.com/veratown-bot/veratown/projections/sqlitestore"
)

// A growingTown is a data directory that takes commits, and projects them.
type growingTown struct {
	dir     string
	log     *sqlitelog.Log
	runners []*projections.Runner
}

func newGrowingTown(t *testing.T) *growingTown {
	w := &growingTown{dir: t.TempDir()}
	var err error
	if w.log, err = sqlitelog.Open(t.Context(), w.dir); err != nil {
		t.Fatal(err)
	}
	store := sqlitestore.New(w.dir)
	t.Cleanup(func() { _, _ = store.Close(), w.log.Close() })
	for _, p := range folds.All(w.log, store) {
		w.runners = append(w.runners, projections.NewRunner(w.log, p, nil))
	}
	return w
}

func (w *growingTown) take(t *testing.T, commit []events.Event) {
	err := w.log.Append(t.Context(), commit)
	for _, r := range w.runners {
		err = errors.Join(err, r.CatchUp(t.Context()))
	}
	if err != nil {
		t.Error(err)
	}
}

func (w *growingTown) tamper(t *testing.T, file, statement string) {
	t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(w.dir, file))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.ExecContext(t.Context(), statement); err != nil {
		t.Fatal(err)
	}
}

// oneCommit is a short log that is quick to store.
var oneCommit = sync.OnceValue(func() []events.Event { return loggen.Events(loggen.Options{Seed: 3, Events: 200, Commit: 200}) })

func TestVerifyNamesTheFirstBadPosition(t *testing.T) {
	firstOf := func(kind string) uint64 {
		for _, e := range oneCommit() {
			if e.Type == kind {
				return e.Position
			}
		}
		return 0
	}
	action, credit := firstOf("action.requested"), firstOf("wallet.moved")
	for _, test := range []struct {
		file, statement string
		rule            audit.Rule
		position        uint64
	}{
		{"events.db", `UPDATE events SET by = 'member:7' WHERE position IN (90, 120)`, audit.Chain, 90},
		{"events.db", `DELETE FROM events WHERE position = 90`, audit.Sequence, 90},
		{"events.db", `UPDATE events SET position = -position WHERE position IN (90, 91); UPDATE events SET position = 181 + position WHERE position < 0`, audit.Chain, 90},
		{"events.db", `DELETE FROM events WHERE position > 150`, audit.Projection, 200},
		{"projections.db", `UPDATE journal SET record = replace(record, 'log in', 'log \u001b[2J')`, audit.Projection, action},
		{"projections.db", `DELETE FROM journal`, audit.Projection, action},
		{"projections.db", `UPDATE balances SET value = replace(value, '100', '900')`, audit.Projection, credit},
	} {
		t.Run(test.statement, func(t *testing.T) {
			w := newGrowingTown(t)
			w.take(t, oneCommit())
			w.tamper(t, test.file, test.statement)
			var got verification
			out, _ := runAudit(t, 1, "", "verify", "--data", w.dir, "--json")
			if err := json.Unmarshal([]byte(out), &got); err != nil || got.OK || got.Fault == nil || got.Fault.Rule != test.rule || got.Fault.Position != test.position {
				t.Errorf("got %s", out)
			}
			out, _ = runAudit(t, 1, "", "verify", "--data", w.dir)
			if !strings.Contains(out, fmt.Sprintf("position %d:", test.position)) || !strings.Contains(out, "FAILED") || strings.Contains(out, "\x1b") {
				t.Errorf("got %q", out)
			}
		})
	}
}

func TestVerifyAgainstAKeptHead(t *testing.T) {
	w, log := newGrowingTown(t), oneCommit()
	w.take(t, log)
	kept := log[169].Hash
	for _, typed := range []string{kept, " “" + strings.ToUpper(kept) + "”\r\n", "head      " + kept + " at position 170\n"} {
		out, _ := runAudit(t, 0, "", "verify", "--data", w.dir, "--head", typed)
		if !strings.Contains(out, "that of position 170") || !strings.Contains(out, log[199].Hash) || strings.Count(out, "equal to a fresh fold") != 3 {
			t.Errorf("got %s", out)
		}
	}
	for _, typed := range []string{"", kept[:12], kept + "0", kept + " " + kept} {
		runAudit(t, 2, "", "verify", "--data", w.dir, "--head", typed)
	}

	export, _ := runAudit(t, 0, "", "events", "--data", w.dir, "--json")
	cut := strings.Join(strings.SplitAfter(export, "\n")[:150], "")
	runAudit(t, 0, export, "verify", "--from-file", "-", "--head", kept)
	runAudit(t, 0, cut, "verify", "--from-file", "-")
	runAudit(t, 1, cut, "verify", "--from-file", "-", "--head", kept)
}

func TestVerifyWhileTheLogGrows(t *testing.T) {
	w, done := newGrowingTown(t), make(chan struct{})
	if out, _ := runAudit(t, 0, "", "verify", "--data", w.dir); !strings.Contains(out, "nothing is stored") {
		t.Errorf("a new town gave %s", out)
	}
	if err := w.runners[0].CatchUp(t.Context()); err != nil {
		t.Fatal(err)
	}
	go func() {
		defer close(done)
		for commit := range loggen.Commits(loggen.Options{Seed: 2, Events: 600, Commit: 20}) {
			w.take(t, commit)
		}
	}()
	defer func() { <-done }()
	for growing := true; growing; {
		select {
		case <-done:
			growing = false
		default:
		}
		var out strings.Builder
		if Main(t.Context(), []string{"verify", "--data", w.dir}, nil, &out, &out) != exitOK {
			t.Fatal(out.String())
		}
	}
}

func TestVerifyRefusesAnEmptyFile(t *testing.T) {
	if _, said := runAudit(t, 1, "\n", "verify", "--from-file", "-"); !strings.Contains(said, "holds no events") {
		t.Errorf("verify said %q", said)
	}
}
