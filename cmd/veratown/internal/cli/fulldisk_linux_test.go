package cli

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/sqlitelog"
	"github.com/veratown-bot/veratown/internal/testkit/loggen"
)

// TestPruneFreesAFullDisk runs itself again in a namespace of its own, where it may
// mount a small disk.
func TestPruneFreesAFullDisk(t *testing.T) {
	const inside = "VERATOWN_TEST_UNSHARED"
	if os.Getenv(inside) != "" {
		t.Run("with the bot running", func(t *testing.T) { pruneFullDisk(t, true) })
		t.Run("with the bot stopped", func(t *testing.T) { pruneFullDisk(t, false) })
		return
	}
	if out, err := exec.CommandContext(t.Context(), "unshare", "-rm", "mount", "-t", "tmpfs", "tmpfs", t.TempDir()).CombinedOutput(); err != nil {
		t.Skipf("this needs the right to mount a tmpfs under `unshare -rm`: %v: %s", err, out)
	}
	cmd := exec.CommandContext(t.Context(), "unshare", "-rm", os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), inside+"=1")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func pruneFullDisk(t *testing.T, running bool) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	cfg := &config.Config{Data: t.TempDir()}
	must(syscall.Mount("tmpfs", cfg.Data, "tmpfs", 0, "size=16m"))
	t.Cleanup(func() { must(syscall.Unmount(cfg.Data, syscall.MNT_DETACH)) })
	free := func() int64 {
		var fs syscall.Statfs_t
		must(syscall.Statfs(cfg.Data, &fs))
		return int64(fs.Bavail) * fs.Bsize
	}
	log, err := sqlitelog.Open(t.Context(), cfg.Data)
	must(err)
	must(errors.Join(loggen.Write(t.Context(), log, loggen.Options{Seed: 1, Events: 3000, Commit: 100, End: time.Now().Add(-time.Hour)}), log.Close()))
	output := func() string {
		var text strings.Builder
		bot, err := app.Start(t.Context(), cfg, app.Options{Logger: slog.New(slog.NewTextHandler(&text, nil))})
		must(err)
		must(bot.Stop())
		return text.String()
	}
	if text := output(); strings.Contains(text, "nearly full") {
		t.Errorf("with room to spare, the bot said:\n%s", text)
	}
	must(os.WriteFile(filepath.Join(cfg.Data, "most"), make([]byte, free()-2<<20), 0o600))
	if text := output(); !strings.Contains(text, "nearly full") {
		t.Errorf("with 2 MiB left, the bot said:\n%s", text)
	}

	var bot *app.App
	grant := func(patience time.Duration) error {
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		_, err := bot.Town().Pay(ctx, events.ByCLI, feature.Operation{Moves: []feature.Move{feature.Grant(2, 1, 0)}})
		return err
	}
	if running {
		bot, err = app.Start(t.Context(), cfg, app.Options{})
		must(err)
		defer func() { must(bot.Stop()) }()
	}
	if err := os.WriteFile(filepath.Join(cfg.Data, "rest"), make([]byte, 4<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("filling the disk ended with %v", err)
	}
	for running && grant(300*time.Millisecond) == nil { // until the log is down
	}

	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	var out strings.Builder
	archive := filepath.Join(t.TempDir(), "old.jsonl.gz")
	if Main(ctx, []string{"prune", "--data", cfg.Data, "--before", "30m", "--archive", archive}, strings.NewReader(""), &out, &out) != 0 {
		t.Fatal(out.String())
	}
	if info, err := os.Stat(filepath.Join(cfg.Data, "events.db")); err != nil || info.Size() > 300<<10 || free() < 500<<10 {
		t.Errorf("%d bytes are free, and the log is %+v (%v)", free(), info, err)
	}
	if running {
		must(grant(30 * time.Second))
	}
	runAudit(t, 0, "", "verify", "--data", cfg.Data)
	runAudit(t, 0, "", "verify", "--from-file", archive)
}
