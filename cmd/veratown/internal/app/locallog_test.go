//go:build unix

package app

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/control"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/testkit/logtest"
)

// copyLog copies the log's files as a move to another disk would.
func copyLog(t *testing.T, from, to string) {
	t.Helper()
	must(t, os.MkdirAll(to, 0o700))
	for _, name := range []string{"events.db", "events.db-wal"} {
		data, err := os.ReadFile(filepath.Join(from, name))
		must(t, err)
		must(t, os.WriteFile(filepath.Join(to, name), data, 0o600))
	}
}

func TestATownGoesOnWhenItsDirectoryComesBackAsACopy(t *testing.T) {
	cfg, away := &config.Config{Data: filepath.Join(t.TempDir(), "data")}, filepath.Join(t.TempDir(), "away")
	a, err := Start(t.Context(), cfg, Options{})
	must(t, err)
	grant := func(patience time.Duration) error {
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		_, err := a.Town().Pay(ctx, events.ByCLI, feature.Operation{Moves: []feature.Move{feature.Grant(2, 777, 0)}})
		return err
	}
	must(t, grant(time.Minute))
	must(t, os.Rename(cfg.Data, away))
	if grant(200*time.Millisecond) == nil {
		t.Error("a grant was confirmed with the directory gone")
	}
	copyLog(t, away, cfg.Data)
	must(t, grant(time.Minute))
	_, err = control.Checkup.Ask(t.Context(), cfg.Data, struct{}{})
	must(t, err)
	must(t, a.Stop())

	a, err = Start(t.Context(), cfg, Options{})
	must(t, err)
	if ledger, err := a.Town().Ledger(t.Context()); err != nil || ledger.Members[2].Available != 3*777 {
		t.Errorf("the next start has %v (%v)", ledger, err)
	}
	must(t, a.Stop())
}

func TestAnOlderCopyIsNotTakenForTheLog(t *testing.T) {
	dir, backup, away := filepath.Join(t.TempDir(), "data"), t.TempDir(), filepath.Join(t.TempDir(), "away")
	var stops closers
	log, err := holdLog(t.Context(), &config.Config{Data: dir}, false, &stops)
	must(t, err)
	w, entry := new(logtest.Writer), logtest.Entry{Data: coreevent.TownClaimed{}}
	w.Append(t, log, entry)
	copyLog(t, dir, backup)
	w.Append(t, log, entry)
	commit := w.Commit(t, entry)
	taken := func() bool {
		for range 4 {
			if log.Append(t.Context(), commit) == nil {
				return true
			}
		}
		return false
	}

	must(t, os.Rename(dir, away))
	copyLog(t, backup, dir)
	if taken() {
		t.Error("a log that lacks an event took the next")
	}
	must(t, os.RemoveAll(dir))
	must(t, os.Rename(away, dir))
	if !taken() {
		t.Error("the log did not go on when it was back")
	}
	must(t, stops.close(t.Context()))
}
