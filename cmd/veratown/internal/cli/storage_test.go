package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/sqlitelog"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/testkit/esdbtest"
	"github.com/veratown-bot/veratown/internal/testkit/logtest"
	"github.com/veratown-bot/veratown/internal/testkit/mongotest"
)

// The fixture's events are of 2026-01-01, from 12:00 to a little after 12:03 UTC.
const (
	wholeExport  = "../archive/testdata/format1/whole.jsonl"
	prunedExport = "../archive/testdata/format1/pruned.jsonl"
)

// A storedTown is a configuration whose one room could not be run.
type storedTown struct {
	*testing.T
	dir, flag string
	cfg       *config.Config
}

func newStoredTown(t *testing.T, settings string) storedTown {
	w := storedTown{T: t, dir: t.TempDir()}
	path := filepath.Join(w.dir, "town.yaml")
	w.flag = "--config=" + path
	w.must(os.WriteFile(path, []byte(settings+"\nhttp: off\nrooms: [{name: Plaza, account: bot, map: gone.map}]\n"), 0o600))
	var err error
	w.cfg, err = config.LoadStorage(path)
	w.must(err)
	return w
}

func (w storedTown) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// says runs a command on the town, and returns its standard output.
func (w storedTown) says(status int, want string, args ...string) string {
	w.Helper()
	out, errs := runAudit(w.T, status, "", append(args, w.flag)...)
	if !strings.Contains(out+errs, want) {
		w.Errorf("%q printed %.500q, want %q", args, out+errs, want)
	}
	return out
}

func (w storedTown) start() *app.App {
	w.Helper()
	a, err := app.Start(w.Context(), w.cfg, app.Options{})
	w.must(err)
	w.Cleanup(func() { _ = a.Stop() })
	return a
}

func (w storedTown) read(path string) string {
	w.Helper()
	content, err := os.ReadFile(path)
	w.must(err)
	return string(content)
}

func TestStorageOnEveryBackend(t *testing.T) {
	for name, url := range map[string]func(testing.TB) string{
		"sqlite": func(testing.TB) string { return "SQLite" }, "mongodb": mongotest.URL, "esdb": esdbtest.URL,
	} {
		t.Run(name, func(t *testing.T) {
			settings := fmt.Sprintf("log: %q\ntown: t%d\n", url(t), time.Now().UnixNano())
			pruned := newStoredTown(t, strings.Replace(settings, "town: t", "town: p", 1))
			pruned.says(1, "no event log", "prune", "--before=now")
			pruned.says(0, "Head: ", "import", prunedExport)
			if pruned.says(0, "", "export") != pruned.read(prunedExport) {
				t.Error("a pruned export came back changed")
			}

			w := newStoredTown(t, settings)
			w.says(0, "Imported", "import", wholeExport)
			w.says(1, "already holds", "import", wholeExport)
			backup := filepath.Join(w.dir, "backup.jsonl.gz")
			w.says(0, "Exported", "export", backup)
			if got, _ := runAudit(t, 0, w.read(backup), "export", "--from-file=-"); got != w.read(wholeExport) {
				t.Error("an export came back changed")
			}
			w.says(0, "Nothing to prune", "prune", "--before=2025-01-01")
			w.says(0, "events (1 to ", "prune", "--before=2026-01-01T12:01Z")

			bot := w.start()
			if _, err := app.Start(t.Context(), w.cfg, app.Options{}); !errors.Is(err, sqlitelog.ErrLocked) || !strings.Contains(err.Error(), "pid") {
				t.Errorf("a second bot: %v", err)
			}
			w.says(1, "in use", "import", wholeExport)
			old := filepath.Join(w.dir, "old.jsonl")
			w.says(0, old, "prune", "--before=2026-01-02", "--archive", old)
			w.says(0, "were archived in old.jsonl", "events", "--type=log.pruned")
			if out, _ := runAudit(t, 0, "", "events", "--from-file", old); !strings.Contains(out, "route.started") {
				t.Errorf("the archive holds %q", out)
			}
			if out, _ := runAudit(t, 0, "", "verify", "--from-file", old); !strings.Contains(out, "is not checked") {
				t.Errorf("verify says of a second archive: %s", out)
			}
			w.says(0, "the chain vouches", "verify")
			if name != "sqlite" {
				if _, got := runAudit(t, 1, "", "events", "--data", w.cfg.Data); !strings.Contains(got, "keeps its log elsewhere") {
					t.Errorf("--data: %q", got)
				}
				elsewhere := newStoredTown(t, settings)
				elsewhere.says(1, "may be running", "prune", "--before=now")
				w.must(bot.Stop())
				elsewhere.says(0, "Pruned", "prune", "--before=now")
			}
			w.must(bot.Stop())
			runAudit(t, 0, w.says(0, `{"base":`, "export"), "import", "-", "--data", t.TempDir())
		})
	}
}

func TestAnExportThatLacksAnArchiveSparesTheLastBackup(t *testing.T) {
	w := newStoredTown(t, "")
	backup, next := filepath.Join(w.dir, "backup.jsonl.gz"), filepath.Join(w.dir, "next.jsonl.gz")
	w.says(0, "Imported", "import", wholeExport)
	w.says(0, "Exported", "export", backup)
	w.says(0, "Pruned", "prune", "--before=2026-01-01T12:01Z")
	w.says(0, "events (1 to ", "export", backup)
	whole := w.read(backup)

	w.must(os.RemoveAll(w.cfg.ArchiveDir()))
	w.says(1, "starts with event 1,", "export", backup)
	if w.read(backup) != whole {
		t.Error("the backup has changed")
	}
	w.must(os.WriteFile(next, nil, 0o600))
	for range 2 {
		w.says(0, "starts from the base", "export", next)
	}
}

func TestRetentionPrunesAtTheStart(t *testing.T) {
	w := newStoredTown(t, "retention: 1 day\narchive: old")
	log, err := sqlitelog.Open(t.Context(), w.cfg.Data)
	w.must(err)
	writer := logtest.Writer{Now: time.Now().AddDate(0, 0, -2)}
	w.must(log.Append(t.Context(), writer.Commit(t, logtest.Entry{Stream: coreevent.TownStream, Data: coreevent.TownReleased{}})))
	w.must(log.Close())
	for e, err := range events.Follow(t.Context(), w.start().Log(), 2) {
		w.must(err)
		if e.Type == "log.pruned" {
			break
		}
	}
	if files, _ := filepath.Glob(filepath.Join(w.dir, "old", "events-0000000001-0000000001-*.jsonl.gz")); len(files) != 1 {
		t.Errorf("the archives are %q", files)
	}
}

type sealedCode struct{ Code events.Sealed }

func (sealedCode) EventType() string { return "later.sealed" }
func (sealedCode) Describe() string  { return "" }

func TestTheTownKey(t *testing.T) {
	t.Setenv(config.KeyEnv, "")
	w := newStoredTown(t, "")
	log, err := sqlitelog.Open(t.Context(), w.cfg.Data)
	w.must(err)
	text := events.NewKeyText()
	key, err := events.ParseKey(text)
	w.must(err)
	w.must(log.Append(t.Context(), new(logtest.Writer).Commit(t, logtest.Entry{Stream: "feature/plaza/later", Data: sealedCode{key.Seal([]byte("1234"))}})))
	w.must(log.Close())

	w.must(w.start().Stop())
	made := w.read(w.cfg.KeyPath())
	w.must(w.start().Stop())
	if info, err := os.Stat(w.cfg.KeyPath()); err != nil || info.Mode().Perm()&0o077 != 0 || w.read(w.cfg.KeyPath()) != made {
		t.Errorf("the key is not private, or was made again: %v", err)
	}
	w.says(1, "is not an export", "export", w.cfg.KeyPath())

	export := w.says(0, "", "export")
	for env, want := range map[string]string{"": "has no key yet", made: "has the key", "short": "can't read", text: ""} {
		t.Setenv(config.KeyEnv, env)
		_, got := runAudit(t, 0, export, "import", "-", "--data", t.TempDir())
		if !strings.Contains(got, want) || strings.Contains(got, key.ID()) == (env == text) {
			t.Errorf("import warned %q, want %q", got, want)
		}
	}
}

func TestVerifyFindsAChangedBaseInAnExport(t *testing.T) {
	changed := strings.Replace(storedTown{T: t}.read(prunedExport), `"east"`, `"west"`, 1)
	if out, _ := runAudit(t, 1, changed, "verify", "--from-file=-"); !strings.Contains(out, "vouches") {
		t.Errorf("got %s", out)
	}
}

func TestStorageUsage(t *testing.T) {
	for _, args := range []string{"import", "import a b", "export a b", "prune", "prune --before=soon", "prune --before=2999-01-01", "prune --before=1d --archive=-"} {
		runAudit(t, 2, "", append(strings.Fields(args), "--data", t.TempDir())...)
	}
}

func TestListingsSayWhatTheyCouldNotSearch(t *testing.T) {
	for args, want := range map[string]string{
		"events --member=2":          "were pruned",
		"journal --since=2025-12-01": "were pruned",
		"events --since=2026-02-01":  "",
		"events --type=rout":         "Check its spelling",
	} {
		_, got := runAudit(t, 0, "", append(strings.Fields(args), "--from-file", prunedExport)...)
		if !strings.Contains(got, want) || want == "" && strings.Count(got, "\n") != 1 {
			t.Errorf("%s noted %q, want %q", args, got, want)
		}
	}
}

func TestDamagedLogReplacesNoBackup(t *testing.T) {
	w := storedTown{T: t}
	whole, backup := w.read(wholeExport), filepath.Join(t.TempDir(), "backup.jsonl")
	runAudit(t, 0, whole, "export", "--from-file=-", backup)
	lines := strings.SplitAfter(whole, "\n")
	for _, third := range []string{"", strings.Replace(lines[2], `"by":"`, `"by":"x`, 1)} {
		damaged := lines[0] + lines[1] + third + strings.Join(lines[3:], "")
		if _, got := runAudit(t, 1, damaged, "export", "--from-file=-", backup); !strings.Contains(got, "event 3 is missing or was changed") {
			t.Errorf("the export said %q", got)
		}
	}
	if w.read(backup) != whole {
		t.Error("the backup has changed")
	}
}
