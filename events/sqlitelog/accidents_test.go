//go:build unix

package sqlitelog

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/testkit/logtest"
)

func TestNothingIsConfirmedWhileAFileIsAway(t *testing.T) {
	for _, name := range []string{"", fileName, fileName + "-wal"} {
		dir := filepath.Join(t.TempDir(), "data")
		l, w := open(t, dir), new(logtest.Writer)
		w.Append(t, l, step)
		home, away := filepath.Join(dir, name), filepath.Join(t.TempDir(), "away")
		must(t, os.Rename(home, away))
		commit := w.Commit(t, step)
		if err := l.Append(t.Context(), commit); err == nil || errors.Is(err, events.ErrConflict) {
			t.Errorf("without %s, an append gave %v", home, err)
		}
		must(t, os.Rename(away, home))
		must(t, l.Append(t.Context(), commit))
		if n := verify(t, l); n != 2 {
			t.Errorf("with %s back, the log has %d events, want 2", home, n)
		}
	}
}

func TestTheMainFileAloneIsSecondsBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		l, w := open(t, dir), new(logtest.Writer)
		for want := 38; want <= 76; want += 38 {
			for range 38 {
				w.Append(t, l, step)
			}
			time.Sleep(3 * time.Second)
			main, err := os.ReadFile(filepath.Join(dir, fileName))
			must(t, err)
			copied := t.TempDir()
			must(t, os.WriteFile(filepath.Join(copied, fileName), main, 0o600))
			if n := verify(t, open(t, copied)); int(n) != want {
				t.Errorf("the copy has %d of %d events", n, want)
			}
		}
	})
}
