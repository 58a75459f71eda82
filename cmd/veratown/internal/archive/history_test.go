package archive

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/internal/logscan"
	"github.com/veratown-bot/veratown/internal/query/folds"
	"github.com/veratown-bot/veratown/internal/storage/chain"
	"github.com/veratown-bot/veratown/internal/testkit/loggen"
	"github.com/veratown-bot/veratown/projections"
	"github.com/veratown-bot/veratown/projections/sqlitestore"
)

// An oldTown has a log of several blocks, and prunes it to dir.
type oldTown struct {
	*testing.T
	tn     *actortest.Town
	log    *memlog.Log
	pruner *Pruner
	dir    string
	all    []events.Event // as it was generated
}

func newOldTown(t *testing.T, seed uint64) *oldTown {
	w := &oldTown{T: t, dir: t.TempDir()}
	w.all = loggen.Events(loggen.Options{Seed: seed, Events: 2000, End: time.Date(2025, 12, 1, 0, 0, 0, 0, time.UTC)})
	w.log = unpruned(t, w.all)
	w.tn = actortest.New(t, actortest.Options{Log: w.log})
	w.pruner = &Pruner{Log: w.log, Town: w.tn.Actors(), Dir: w.dir}
	return w
}

// prune archives about n more events.
func (w *oldTown) prune(n uint64) Pruned {
	w.Helper()
	pruned, err := w.pruner.Prune(w.Context(), events.ByCLI, Cut{Before: w.tn.Now(), Most: n})
	must(w.T, err)
	return pruned
}

func (w *oldTown) history() *History {
	h := NewHistory(w.log, w.dir)
	w.Cleanup(h.Close)
	return h
}

// reads checks that h has exactly the generated events after a position.
func (w *oldTown) reads(h *History, after uint64) {
	w.Helper()
	if base, err := h.Base(w.Context()); err != nil || base.Head.Position != after {
		w.Fatalf("the base is at %d, want %d: %v", base.Head.Position, after, err)
	}
	got, err := readAll(w.T, h)
	must(w.T, err)
	if want := w.all[after:]; len(got) < len(want) || !reflect.DeepEqual(got[:len(want)], want) {
		w.Fatalf("the history's %d events are not those after %d", len(got), after)
	}
}

func readAll(t *testing.T, log events.Reader) (all []events.Event, _ error) {
	for e, err := range log.Read(t.Context(), 0) {
		if err != nil {
			return all, err
		}
		all = append(all, e)
	}
	return all, nil
}

func contentOf(t *testing.T, path string) []byte {
	content, err := os.ReadFile(path)
	must(t, err)
	return content
}

func TestAHistoryIsReadFromAnyPosition(t *testing.T) {
	w := newOldTown(t, 1)
	first, second := w.prune(900), w.prune(900)
	h := w.history()
	for position := uint64(1); position <= 2000; position += 7 {
		if e, _, err := logscan.EventAt(t.Context(), h, position); err != nil || !reflect.DeepEqual(e, w.all[position-1]) {
			t.Fatalf("position %d has %+v, %v", position, e, err)
		}
	}
	w.reads(h, 0)
	for position, want := range map[uint64]events.Head{5: {}, first.Head.Position: first.Head, 1500: first.Head, 2000: second.Head} {
		if base, err := h.BaseNear(t.Context(), position); err != nil || base.Head != want {
			t.Errorf("the base near %d is at %d, %v", position, base.Head.Position, err)
		}
	}
}

// A stepwise log fetches each event by itself, as a database fetches pages.
type stepwise struct{ *memlog.Log }

func (l stepwise) Read(ctx context.Context, from uint64) iter.Seq2[events.Event, error] {
	return chain.Unbroken(func(yield func(events.Event, error) bool) {
		for {
			e, _, err := logscan.EventAt(ctx, l.Log, from)
			if from = e.Position + 1; from == 1 || !yield(e, err) {
				return
			}
		}
	}, func() (events.Head, error) {
		base, err := l.Base(ctx)
		return base.Head, err
	})
}

func TestAPruneDoesNotOvertakeAHistorysReader(t *testing.T) {
	w := newOldTown(t, 1)
	var read uint64
	for e, err := range NewHistory(stepwise{w.log}, w.dir).Read(t.Context(), 1) {
		must(t, err)
		if read++; e.Position != read {
			t.Fatalf("event %d came in place of %d", e.Position, read)
		}
		if read == 10 || read == 20 || read == 1300 {
			w.prune(600)
		}
	}
	if head, _ := w.log.Head(t.Context()); read != head.Position {
		t.Errorf("the read ended at %d of %d", read, head.Position)
	}
}

func TestSpareAndForeignArchivesArePassedOver(t *testing.T) {
	w, other := newOldTown(t, 1), newOldTown(t, 2)
	other.pruner.Dir = w.dir
	other.prune(500)
	// A crash before the base is stored leaves an archive that the next one overlaps.
	crashing := &Pruner{Log: brokenLog{Log: w.log}, Town: w.tn.Actors(), Dir: w.dir}
	var ours []string
	for _, n := range []uint64{300, 800} {
		_, err := crashing.Prune(t.Context(), events.ByCLI, Cut{Before: w.tn.Now(), Most: n})
		wantError(t, err, "safe to prune again")
		ours = append(ours, strings.Fields(err.Error())[0])
		w.reads(w.history(), 0)
	}
	ours = append(ours, w.prune(500).Archive, w.prune(500).Archive)
	must(t, os.WriteFile(filepath.Join(w.dir, "notes.gz"), []byte("not an archive"), 0o600))
	w.reads(w.history(), 0)

	// Joined in the order of their names, and with an export that repeats them all, they are the history.
	var joined bytes.Buffer
	for _, path := range slices.Sorted(slices.Values(ours)) {
		joined.Write(contentOf(t, path))
	}
	all, err := Whole(t.Context(), w.history())
	must(t, err)
	must(t, all.Write(t.Context(), &joined, true))
	checked, err := Check(t.Context(), opened(t, "-", &joined))
	must(t, err)
	if exported(t, checked) != exported(t, all) {
		t.Error("the joined files are not the history")
	}
}

func TestARepeatMustBeTheSameEvent(t *testing.T) {
	logOf := func(seed uint64) []string {
		return strings.SplitAfter(exported(t, unpruned(t, loggen.Events(loggen.Options{Seed: seed}))), "\n")
	}
	ours, theirs := logOf(1), logOf(2)
	forged := strings.Replace(ours[20], `"by":"`, `"by":"x`, 1)
	for _, c := range []struct {
		want  string
		lines []string
	}{
		{"<nil>", slices.Concat(ours[:30], ours[10:20], ours[29:])},
		{"not the same", slices.Concat(ours[:30], theirs)},
		{"not the same", slices.Concat(ours[:21], []string{forged}, ours[21:])},
		{"not the same", slices.Concat(ours[:30], ours[:20], []string{forged}, ours[21:])},
		{"must be in order", slices.Concat(ours[10:], ours[:10])},
		{"cut short", slices.Concat(ours[:30], ours[:10])},
	} {
		_, err := readAll(t, opened(t, "-", strings.NewReader(strings.Join(c.lines, ""))))
		wantError(t, err, c.want)
	}
}

func TestAMissingArchiveIsNamedAndCanComeBack(t *testing.T) {
	w := newOldTown(t, 1)
	_, lost, _ := w.prune(500), w.prune(500), w.prune(500)
	h := w.history()
	w.reads(h, 0)
	content := contentOf(t, lost.Archive)
	must(t, os.Remove(lost.Archive))
	w.reads(h, lost.Head.Position)
	if gap, err := h.Gap(t.Context()); err != nil || gap.Damaged || !strings.Contains(gap.Why, filepath.Base(lost.Archive)) {
		t.Errorf("got %+v, %v", gap, err)
	}
	store := sqlitestore.New(t.TempDir())
	defer store.Close()
	catchUp := func() {
		for _, p := range folds.All(h, store) {
			must(t, projections.NewRunner(h, p, nil).CatchUp(t.Context()))
		}
	}
	catchUp()

	// The projections lack its events until they next catch up, and never give a wrong answer.
	must(t, os.WriteFile(filepath.Join(w.dir, "found.gz"), content, 0o600))
	w.reads(h, 0)
	for range 2 {
		for _, position := range []uint64{400, 900, 1900} {
			got, err := folds.MomentAt(t.Context(), h, store, position)
			must(t, err)
			want, err := folds.MomentAt(t.Context(), unpruned(t, w.all), nil, position)
			must(t, err)
			if !reflect.DeepEqual(got.Ledger, want.Ledger) {
				t.Errorf("the balances at %d are %+v, want %+v", position, got.Ledger, want.Ledger)
			}
		}
		catchUp()
	}
	if records, err := store.RecordsIn(t.Context(), folds.BalancesName, 0, 500); err != nil || len(records) == 0 {
		t.Errorf("the store has %d early balances, %v", len(records), err)
	}
}

func TestADamagedArchiveIsNamedOrLeftOut(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"a flipped bit": func(b []byte) []byte { b[len(b)/2] ^= 1; return b },
		"its index":     func(b []byte) []byte { b[len(b)-200] ^= 1; return b },
		"cut short":     func(b []byte) []byte { return b[:len(b)/2] },
	} {
		t.Run(name, func(t *testing.T) {
			w := newOldTown(t, 1)
			bad, _ := w.prune(900), w.prune(500)
			must(t, os.WriteFile(bad.Archive, damage(contentOf(t, bad.Archive)), 0o600))
			_, err := readAll(t, w.history())
			wantError(t, err, bad.Archive+" can't be read")

			h, warnings := w.history(), 0
			h.OnDamage = func(error) { warnings++ }
			if _, err := readAll(t, h); err != nil && !errors.Is(err, events.ErrPruned) {
				t.Error(err)
			}
			w.reads(h, bad.Head.Position)
			if gap, _ := h.Gap(t.Context()); !gap.Damaged || warnings != 1 {
				t.Errorf("got %+v and %d warnings", gap, warnings)
			}
		})
	}
}

func TestADamagedArchiveDoesNotStopARestoredLogsPruning(t *testing.T) {
	for _, fromEnd := range []int{5000, 200} { // in its text, and in its index
		w := newOldTown(t, 1)
		path := w.prune(900).Archive
		damaged := contentOf(t, path)
		damaged[len(damaged)-fromEnd] ^= 1
		must(t, os.WriteFile(path, damaged, 0o600))

		restored := newOldTown(t, 1)
		restored.dir, restored.pruner.Dir = w.dir, w.dir
		if got := restored.prune(900).Archive; got != path {
			t.Errorf("the archive is %s, want %s", got, path)
		}
		restored.reads(restored.history(), 0)
		if kept, _ := filepath.Glob(path + ".*.replaced"); len(kept) != 1 || !bytes.Equal(contentOf(t, kept[0]), damaged) {
			t.Errorf("the damaged file was not kept: %q", kept)
		}
	}
}

func TestAnArchiveThatCannotBeReadBackIsRefused(t *testing.T) {
	// No line can hold this data byte for byte.
	e := events.Event{Position: 1, Commit: 1, Stream: "town", Version: 1, Type: "x.y", Schema: 1, Time: time.Unix(1, 0).UTC(), Data: []byte("{\n}")}
	e.Hash = e.Sum("")
	all, err := Whole(t.Context(), unpruned(t, []events.Event{e}))
	must(t, err)
	p := &Pruner{Dir: t.TempDir()}
	_, err = p.store(t.Context(), all, "")
	wantError(t, err, "can't be read back")
	if left, _ := os.ReadDir(p.Dir); len(left) > 0 {
		t.Errorf("%s is left", left[0].Name())
	}
}

// The first release wrote an archive as an export, in one gzip member or plain.
func TestArchivesWithoutAnIndexAreRead(t *testing.T) {
	w := newOldTown(t, 1)
	for i := range keptCopies + 2 {
		path := w.prune(150).Archive
		all, err := Whole(t.Context(), opened(t, "-", bytes.NewReader(contentOf(t, path))))
		must(t, errors.Join(err, os.Remove(path)))
		if i == 1 {
			path = filepath.Join(w.dir, "2025.jsonl")
		}
		must(t, all.WriteFile(t.Context(), path, false))
	}
	h := w.history()
	w.reads(h, 0)
	w.reads(h, 0)
}

func TestASmallArchiveWaitsForUpToAWeek(t *testing.T) {
	w := newOldTown(t, 1)
	w.prune(1990)
	end := w.all[len(w.all)-1].Time
	for _, days := range []int{1, 8} {
		pruned, err := w.pruner.Prune(t.Context(), events.BySystem, Cut{Before: end.AddDate(0, 0, days), Thrifty: true})
		if err != nil || (pruned.Archive != "") != (days > 7) {
			t.Errorf("after %d days: %+v, %v", days, pruned, err)
		}
	}
}

// The fixture is the start of a generated log, in an archive with an index.
func TestTheIndexedFixtureIsRead(t *testing.T) {
	const dir = "testdata/indexed1"
	paths, err := filepath.Glob(dir + "/*.gz")
	if err != nil || len(paths) != 1 {
		t.Fatal(paths, err)
	}
	z, err := gzip.NewReader(bytes.NewReader(contentOf(t, paths[0])))
	must(t, err)
	text, err := io.ReadAll(z)
	must(t, err)
	head, err := opened(t, paths[0], nil).Head(t.Context())
	must(t, err)
	log := memlog.New()
	must(t, log.Prune(t.Context(), events.Base{Head: head}))
	h := NewHistory(log, dir)
	if exported(t, h) != string(text) || len(h.shelf.volumes[0].blocks) < 2 || h.shelf.volumes[0].hasCopy() {
		t.Error("the archive was not read by its index")
	}
}
