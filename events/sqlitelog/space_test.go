package sqlitelog

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/testkit/logtest"
)

var (
	_ events.Pruner = (*Log)(nil)
	_ events.Bases  = (*Reader)(nil)
)

func baseAt(e events.Event) events.Base {
	return events.Base{Head: events.Head{Position: e.Position, Hash: e.Hash}, Time: e.Time}
}

func TestPruneShrinksTheFile(t *testing.T) {
	for name, c := range map[string]struct {
		read   time.Duration // how long a read stays open from the prune's start
		atOnce bool
	}{
		"with no reader":             {atOnce: true},
		"after a short read":         {read: time.Second, atOnce: true},
		"later, if a read stays put": {read: time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				dir := t.TempDir()
				size := func() int64 {
					info, err := os.Stat(filepath.Join(dir, fileName))
					must(t, err)
					return info.Size()
				}
				l, w := open(t, dir), new(logtest.Writer)
				commit := w.Append(t, l, slices.Repeat([]logtest.Entry{step}, 2*pruneSlice+1)...)
				must(t, l.Close())
				before := size()
				l = open(t, dir)

				if c.read > 0 {
					read, err := l.reader.db.BeginTx(t.Context(), nil)
					must(t, err)
					_, err = headOf(t.Context(), read)
					must(t, err)
					time.AfterFunc(c.read, func() { _ = read.Rollback() })
				}
				began := time.Now()
				appended := make(chan time.Duration, 1)
				next := w.Commit(t, step)
				time.AfterFunc(time.Millisecond, func() {
					if err := l.Append(t.Context(), next); err != nil {
						t.Error(err)
					}
					appended <- time.Since(began)
				})
				must(t, l.Prune(t.Context(), baseAt(commit[len(commit)-1])))
				if took := time.Since(began); took > readPatience {
					t.Errorf("the prune waited for %v", took)
				}
				if !c.atOnce {
					<-time.After(c.read + checkpointAfter)
				}
				if after := size(); after > before/10 {
					t.Errorf("the file went from %d to %d bytes", before, after)
				}
				if took := <-appended; took != time.Millisecond {
					t.Errorf("an append had to wait until %v", took)
				}
			})
		})
	}
}

func TestPruneCutShortShowsNoOldEvent(t *testing.T) {
	l, w := open(t, t.TempDir()), new(logtest.Writer)
	base := baseAt(w.Append(t, l, step, step)[1])
	w.Append(t, l, step)
	must(t, l.setBase(t.Context(), base))
	for e, err := range l.Read(t.Context(), 1) {
		if err != nil || e.Position != 3 {
			t.Errorf("read position %d (error %v), want only 3", e.Position, err)
		}
	}
	must(t, l.Prune(t.Context(), base))
	var rows int
	must(t, l.db.QueryRowContext(t.Context(), `SELECT count(*) FROM events`).Scan(&rows))
	if rows != 1 {
		t.Errorf("a repeated prune left %d rows, want 1", rows)
	}
}

func TestCommitsAreFlushedPastTheDrivesCache(t *testing.T) {
	l := open(t, t.TempDir())
	for pragma, want := range map[string]int{"synchronous": 2, "fullfsync": 1} {
		var got int
		must(t, l.db.QueryRowContext(t.Context(), "PRAGMA "+pragma).Scan(&got))
		if got != want {
			t.Errorf("%s is %d, want %d", pragma, got, want)
		}
	}
}

func TestFullDisk(t *testing.T) {
	l, w := open(t, t.TempDir()), new(logtest.Writer)
	w.Append(t, l, step)
	_, err := l.db.ExecContext(t.Context(), "PRAGMA max_page_count = 1") // no fewer than it has
	must(t, err)
	commit := w.Commit(t, slices.Repeat([]logtest.Entry{step}, 100)...)
	if err := l.Append(t.Context(), commit); err == nil || errors.Is(err, events.ErrConflict) || !strings.Contains(err.Error(), "full") {
		t.Fatalf("got %v, want a full disk", err)
	}
	if n := verify(t, l); n != 1 {
		t.Fatalf("the log holds %d events, want none of the failed commit", n)
	}
	_, err = l.db.ExecContext(t.Context(), "PRAGMA max_page_count = 1000000")
	must(t, err)
	must(t, l.Append(t.Context(), commit))
	if n := verify(t, l); n != 101 {
		t.Errorf("the log holds %d events, want 101", n)
	}
}

func TestFollowReportsADamagedEvent(t *testing.T) {
	l := open(t, t.TempDir())
	new(logtest.Writer).Append(t, l, step, step, step)
	_, err := l.db.ExecContext(t.Context(), `UPDATE events SET version = 'x' WHERE position = 2`)
	must(t, err)
	synctest.Test(t, func(t *testing.T) {
		r, err := OpenReader(t.Context(), filepath.Dir(l.reader.path))
		must(t, err)
		defer r.Close()
		var errs []error
		for _, err := range events.Follow(t.Context(), r, 1) {
			errs = append(errs, err)
		}
		if len(errs) != 2 || errs[0] != nil || !strings.Contains(errs[1].Error(), "position 2") {
			t.Errorf("got %v, want one event and then the damage", errs)
		}
	})
}
