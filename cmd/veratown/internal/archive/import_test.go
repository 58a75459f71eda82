package archive

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/events/sqlitelog"
	"github.com/veratown-bot/veratown/internal/testkit/loggen"
)

// prunedExport has a base, and a crash's worth of events after it.
func prunedExport(t *testing.T) string {
	t.Helper()
	log := memlog.New()
	tn := busyTown(t, actortest.Options{Log: log})
	p := &Pruner{Log: log, Town: tn.Actors(), Dir: t.TempDir()}
	_, err := p.Prune(t.Context(), events.ByCLI, Cut{Before: tn.Now().Add(-62 * time.Second)})
	must(t, err)
	return exported(t, log)
}

func TestCheckRefusesAllButAWholeExport(t *testing.T) {
	export := prunedExport(t)
	lines := slices.Collect(strings.Lines(export))
	check := func(text string) error {
		_, err := Check(t.Context(), opened(t, "-", strings.NewReader(text)))
		return err
	}
	must(t, check(export))
	must(t, check(export+export))
	must(t, check("\ufeff"+strings.ReplaceAll(export, "\n", "\r\n\r\n")))
	for n := 1; n < len(lines); n++ {
		wantError(t, check(strings.Join(lines[:n], "")), "cut short")
	}
	with := func(i int, line string) string {
		return strings.Join(slices.Replace(slices.Clone(lines), i, i+1, line), "")
	}
	for text, want := range map[string]string{
		"":                     "holds no events",
		with(0, ""):            "line 1:",
		with(4, ""):            "line 5:",
		with(4, lines[3]):      "line 6: position",
		with(4, "{}\n"):        "line 5: the position",
		with(4, lines[4][:50]): "line 5:",
		with(4, strings.Replace(lines[4], `"by":"`, `"by":"x`, 1)):                        "line 5:",
		with(0, strings.Replace(lines[0], `"east"`, `"west"`, 1)):                         "vouches",
		with(0, strings.Replace(lines[0], `"export_through"`, `"x"`, 1)):                  "a listing",
		with(0, strings.Replace(lines[0], `"streams":`, `"x":`, 1)):                       "line 1: the base",
		with(0, strings.ReplaceAll(lines[0], `"format":1`, `"format":2`)):                 "newer version",
		strings.Join(lines[:4], "") + strings.Replace(export, `"hash":"`, `"hash":"0`, 1): "not the same",
	} {
		wantError(t, check(text), want)
	}
}

// A shortLog takes only so many commits.
type shortLog struct {
	*memlog.Log
	left int
}

func (l *shortLog) Append(ctx context.Context, commit []events.Event) error {
	if l.left--; l.left < 0 {
		return errors.New("power cut")
	}
	return l.Log.Append(ctx, commit)
}

func TestAnImportThatIsCutOffIsRefusedUntilRepeated(t *testing.T) {
	text := prunedExport(t)
	export, err := Check(t.Context(), opened(t, "-", strings.NewReader(text)))
	must(t, err)
	other := export
	other.head.Hash = "another"
	for _, commits := range []int{0, 3} {
		log := memlog.New()
		synctest.Test(t, func(t *testing.T) {
			wantError(t, export.Into(t.Context(), &shortLog{log, commits}), "power cut")
		})
		wantError(t, Complete(t.Context(), log), "has not finished")
		wantError(t, other.Into(t.Context(), log), "another import")
		must(t, export.Into(t.Context(), log))
		must(t, Complete(t.Context(), log))
		if exported(t, log) != text {
			t.Error("the log is not the export")
		}
		wantError(t, export.Into(t.Context(), log), "already holds")
		wantError(t, other.Into(t.Context(), log), "not empty")
	}
}

// A stallingLog lets one write time out, before or after it has taken effect.
type stallingLog struct {
	*memlog.Log
	writes, stall int
	lands         bool
}

func (l *stallingLog) write(do func() error) error {
	if l.writes++; l.writes != l.stall {
		return do()
	}
	if l.lands {
		return errors.Join(do(), context.DeadlineExceeded)
	}
	return context.DeadlineExceeded
}

func (l *stallingLog) Append(ctx context.Context, commit []events.Event) error {
	return l.write(func() error { return l.Log.Append(ctx, commit) })
}

func (l *stallingLog) Prune(ctx context.Context, b events.Base) error {
	return l.write(func() error { return l.Log.Prune(ctx, b) })
}

func (l *stallingLog) SaveSnapshot(ctx context.Context, s events.Snapshot) error {
	return l.write(func() error { return l.Log.SaveSnapshot(ctx, s) })
}

func TestAnImportOutlastsASlowAnswer(t *testing.T) {
	text := prunedExport(t)
	export, err := Check(t.Context(), opened(t, "-", strings.NewReader(text)))
	must(t, err)
	steady := &stallingLog{Log: memlog.New()}
	must(t, export.Into(t.Context(), steady))
	// The writes are a mark, the base, each commit, and the mark's removal.
	for _, stall := range []int{1, 2, 3, 5, steady.writes - 1, steady.writes} {
		for _, lands := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				log := &stallingLog{Log: memlog.New(), stall: stall, lands: lands}
				must(t, export.Into(t.Context(), log))
				if goal, err := unfinished(t.Context(), log); err != nil || goal.Position != 0 || exported(t, log) != text {
					t.Errorf("with write %d stalled (landed: %v), the log is not the export (%v)", stall, lands, err)
				}
			})
		}
	}
}

func TestSQLiteTakesNothingOfAnImportThatFails(t *testing.T) {
	text := prunedExport(t)
	export, err := Check(t.Context(), opened(t, "-", strings.NewReader(text)))
	must(t, err)
	log, err := sqlitelog.Open(t.Context(), t.TempDir())
	must(t, err)
	defer log.Close()
	failing := export
	failing.log = opened(t, "-", io.MultiReader(strings.NewReader(text[:len(text)-20]), iotest.ErrReader(errors.New("bad disk"))))
	wantError(t, failing.Into(t.Context(), log), "bad disk")
	if got := exported(t, log); got != "" {
		t.Fatalf("the log holds %.80s", got)
	}
	must(t, export.Into(t.Context(), log))
	if exported(t, log) != text {
		t.Error("the log is not the export")
	}
}

func TestALongPipeCanBeReadAgain(t *testing.T) {
	text := strings.Repeat("0123456789abcdefghi", spoolMemory/10)
	s := &spool{from: iotest.HalfReader(strings.NewReader(text))}
	defer s.close()
	for _, n := range []int{10, spoolMemory + 99, len(text), len(text)} {
		got, err := io.ReadAll(io.NewSectionReader(s, 0, int64(n)))
		if err != nil || string(got) != text[:n] {
			t.Errorf("reading %d bytes gave %d: %v", n, len(got), err)
		}
	}
}

func TestAnExportIsOneCutOfAChangingLog(t *testing.T) {
	all := loggen.Events(loggen.Options{Seed: 1, Events: 400, Commit: 1})
	end := all[300].Commit - 1
	log := unpruned(t, all[:end])
	span, err := Whole(t.Context(), log)
	must(t, err)
	want := exported(t, log)
	span.log = unpruned(t, all)
	if exported(t, span) != want {
		t.Error("the export took in later events")
	}
	span.log = log
	cut := all[all[100].Commit-2]
	must(t, log.Prune(t.Context(), events.Base{Head: events.Head{Position: cut.Position, Hash: cut.Hash}}))
	if err := span.Write(t.Context(), io.Discard, false); !errors.Is(err, events.ErrPruned) {
		t.Errorf("an export that a prune overtook: %v", err)
	}
}
