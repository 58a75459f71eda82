package control_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/control"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/sqlitelog"
)

const server = "http://127.0.0.1:1"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func qualify(t *testing.T, cfg *config.Config, passed bool) error {
	_, err := control.Qualify.Do(t.Context(), app.Target(cfg), events.MovementQualified{Server: server, Passed: passed})
	return err
}

func TestOperationsWorkWithAndWithoutABot(t *testing.T) {
	for name, dir := range map[string]string{"short path": "d", "long path": strings.Repeat("d", 200)} {
		t.Run(name, func(t *testing.T) {
			cfg := &config.Config{Server: server, Data: filepath.Join(t.TempDir(), dir)}
			must(t, qualify(t, cfg, true))

			// What a killed bot and a careless copy leave behind.
			socket := filepath.Join(cfg.Data, "control", "socket")
			must(t, os.WriteFile(socket, nil, 0o600))
			must(t, os.Chmod(filepath.Dir(socket), 0o755))

			bot, err := app.Start(t.Context(), cfg, app.Options{})
			must(t, err)
			if info, err := os.Stat(filepath.Dir(socket)); err != nil || info.Mode().Perm() != 0o700 {
				t.Errorf("the socket's directory is not private: %v, %v", info, err)
			}
			before := bot.Town().Qualified()
			must(t, qualify(t, cfg, false))
			if after := bot.Town().Qualified(); !before || after {
				t.Errorf("qualified: %v at the start and %v after a failure", before, after)
			}
			var by []string
			for e, err := range bot.Log().Read(t.Context(), 1) {
				must(t, err)
				if e.Type == (events.MovementQualified{}).EventType() {
					by = append(by, e.By)
				}
			}
			if !slices.Equal(by, []string{events.ByCLI, events.ByCLI}) {
				t.Errorf("the results are by %q", by)
			}
			must(t, bot.Stop())
			if _, err := os.Lstat(socket); err == nil {
				t.Error("the socket outlived the bot")
			}
		})
	}
}

func TestALockWithoutASocketIsNamed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cfg := &config.Config{Server: server, Data: t.TempDir()}
		release, err := app.Reserve(t.Context(), cfg)
		must(t, err)
		if err := qualify(t, cfg, true); !errors.Is(err, sqlitelog.ErrLocked) {
			t.Errorf("with the lock held throughout: %v", err)
		}
		must(t, release())
	})
}
