// Package logtest holds the suite that every implementation of [events.Log] must
// pass, and a way to fill a log for other tests.
package logtest

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/events"
)

// A Backend makes empty storage for one log, and returns a function that opens
// it. The suite closes each log before it opens the same storage again.
type Backend func(t *testing.T) (open func() (events.Log, error))

// Run checks that a backend keeps the contract of [events.Log], and those of
// [events.Snapshots] and [events.Pruner] if it implements them.
func Run(t *testing.T, backend Backend) {
	for _, test := range []struct {
		name string
		run  func(*fixture)
	}{
		{"Empty", testEmpty},
		{"Order", testOrder},
		{"ExactBytes", testExactBytes},
		{"SharesNoMemory", testSharesNoMemory},
		{"RepeatedAppend", testRepeatedAppend},
		{"Conflict", testConflict},
		{"RacingWriters", testRacingWriters},
		{"MalformedCommit", testMalformedCommit},
		{"ReadersSeeWholeCommits", testReadersSeeWholeCommits},
		{"AppendDuringRead", testAppendDuringRead},
		{"Cancelled", testCancelled},
		{"Snapshots", testSnapshots},
		{"Prune", testPrune},
		{"BadBase", testBadBase},
		{"ImportFromBase", testImportFromBase},
		{"StaleWriterAfterPrune", testStaleWriterAfterPrune},
		{"PruneBesideAppends", testPruneBesideAppends},
		{"PruneOvertakesRead", testPruneOvertakesRead},
		{"LargeValues", testLargeValues},
		{"Follow", testFollow},
		{"FollowAndPrune", testFollowAndPrune},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := &fixture{T: t, open: backend(t)}
			t.Cleanup(f.close)
			f.reopen()
			test.run(f)
		})
	}
}

type fixture struct {
	*testing.T
	open   func() (events.Log, error)
	log    events.Log
	writer Writer
}

type note struct {
	Text string `json:"text"`
}

func (note) EventType() string  { return "test.noted" }
func (n note) Describe() string { return n.Text }

func notes(n int, text string) []Entry {
	entries := make([]Entry, n)
	for i := range entries {
		entries[i] = Entry{Stream: []string{"town", "room/a", "member/a/1"}[i%3], Data: note{text}}
	}
	return entries
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) close() {
	if log := f.log; log != nil {
		f.log = nil
		f.must(log.Close())
	}
}

func (f *fixture) reopen() {
	f.close()
	log, err := f.open()
	f.must(err)
	f.log = log
}

func (f *fixture) append(n int) []events.Event {
	f.Helper()
	return f.writer.Append(f, f.log, notes(n, "stored")...)
}

func (f *fixture) read(from uint64) (got []events.Event) {
	f.Helper()
	for e, err := range f.log.Read(f.Context(), from) {
		f.must(err)
		got = append(got, e)
	}
	return got
}

func (f *fixture) same(got, want []events.Event) {
	f.Helper()
	if len(got) != len(want) {
		f.Fatalf("read %d events, want %d", len(got), len(want))
	}
	for i := range got {
		if !reflect.DeepEqual(got[i], want[i]) {
			f.Fatalf("read %+v, want %+v", got[i], want[i])
		}
	}
}

// holds checks the whole log and its head.
func (f *fixture) holds(want []events.Event) {
	f.Helper()
	f.same(f.read(1), want)
	head, err := f.log.Head(f.Context())
	f.must(err)
	if head != headOf(want) {
		f.Fatalf("head is %+v, want %+v", head, headOf(want))
	}
}

func headOf(log []events.Event) events.Head {
	if len(log) == 0 {
		return events.Head{}
	}
	return events.Head{Position: log[len(log)-1].Position, Hash: log[len(log)-1].Hash}
}

func testEmpty(f *fixture) {
	f.holds(nil)
	f.reopen()
	f.holds(nil)
}

func testOrder(f *fixture) {
	want := slices.Concat(f.append(1), f.append(3), f.append(1400))
	f.reopen()
	want = append(want, f.append(2)...)
	f.holds(want)
	f.same(f.read(0), want)
	for _, left := range []int{0, 1, 4, 5, 20, 21} {
		f.same(f.read(uint64(len(want)-left+1)), want[len(want)-left:])
	}
	f.same(f.read(math.MaxUint64), nil)
}

func testExactBytes(f *fixture) {
	var want []events.Event
	for _, data := range []string{
		`{"b":1.0,"a":1e400,"a":12345678901234567890}`,
		`{"text":"<&> \u003c \ud800 \u0000 é 🙂 ` + "\u2028" + `"}`,
		`{"large":"` + strings.Repeat("x", 200_000) + `"}`,
	} {
		e := f.writer.Commit(f, Entry{Stream: "room/é 'x'", Causation: "007", By: "token:a\x00b", Data: note{}})[0]
		e.Data, e.Time = []byte(data), e.Time.Add(123*time.Millisecond)
		e.Hash = e.Sum(headOf(want).Hash)
		f.must(f.log.Append(f.Context(), []events.Event{e}))
		want = append(want, e)
	}
	f.reopen()
	f.holds(want)
}

func testSharesNoMemory(f *fixture) {
	clear(f.append(1)[0].Data)
	clear(f.read(1)[0].Data)
	if e := f.read(1)[0]; e.Hash != e.Sum("") {
		f.Errorf("a caller's write changed the stored data to %q", e.Data)
	}
}

func testRepeatedAppend(f *fixture) {
	first, second := f.append(2), f.append(3)
	f.must(f.log.Append(f.Context(), second))
	f.reopen()
	f.must(f.log.Append(f.Context(), second))
	f.must(f.log.Append(f.Context(), first))
	f.holds(slices.Concat(first, second))
}

func testConflict(f *fixture) {
	want := f.append(3)
	after := func(n int) *Writer {
		w := new(Writer)
		w.Commit(f, notes(n, "other")...)
		return w
	}
	for name, commit := range map[string][]events.Event{
		"the same positions": new(Writer).Commit(f, notes(3, "other")...),
		"stored and more":    new(Writer).Commit(f, notes(4, "stored")...),
		"an overlap":         after(2).Commit(f, notes(2, "other")...),
		"another history":    after(3).Commit(f, notes(1, "other")...),
		"a gap":              after(4).Commit(f, notes(1, "other")...),
	} {
		if err := f.log.Append(f.Context(), commit); !errors.Is(err, events.ErrConflict) {
			f.Errorf("%s: got %v, want ErrConflict", name, err)
		}
	}
	f.holds(append(want, f.append(1)...))
}

func testRacingWriters(f *fixture) {
	commits := make([][]events.Event, 8)
	errs := make([]error, len(commits))
	var wg sync.WaitGroup
	for i := range commits {
		commits[i] = new(Writer).Commit(f, notes(3, strings.Repeat("x", i))...)
		wg.Go(func() { errs[i] = f.log.Append(f.Context(), commits[i]) })
	}
	wg.Wait()
	var won []events.Event
	for i, err := range errs {
		if !errors.Is(err, events.ErrConflict) {
			f.must(err)
			won = append(won, commits[i]...)
		}
	}
	if len(won) != 3 {
		f.Fatalf("%d writers won, want 1", len(won)/3)
	}
	f.holds(won)
}

func testMalformedCommit(f *fixture) {
	good := f.writer.Commit(f, notes(3, "stored")...)
	for name, spoil := range map[string]func([]events.Event) []events.Event{
		"empty":        func([]events.Event) []events.Event { return nil },
		"a gap":        func(c []events.Event) []events.Event { return slices.Delete(c, 1, 2) },
		"wrong commit": func(c []events.Event) []events.Event { c[2].Commit++; c[2].Hash = c[2].Sum(c[1].Hash); return c },
		"wrong hash":   func(c []events.Event) []events.Event { c[2].By = "cli"; return c },
	} {
		if f.log.Append(f.Context(), spoil(slices.Clone(good))) == nil {
			f.Errorf("%s: the commit was accepted", name)
		}
		f.holds(nil)
	}
}

func testReadersSeeWholeCommits(f *fixture) {
	const size, commits = 7, 30
	var done atomic.Bool
	var wg sync.WaitGroup
	defer wg.Wait()
	defer done.Store(true)
	wg.Go(func() {
		var seen events.Head
		for last := false; !last; {
			last = done.Load()
			for e, err := range f.log.Read(f.Context(), seen.Position+1) {
				if err != nil || e.Hash != e.Sum(seen.Hash) {
					f.Errorf("after position %d: read %d, error %v", seen.Position, e.Position, err)
					return
				}
				seen = events.Head{Position: e.Position, Hash: e.Hash}
			}
			if seen.Position%size != 0 {
				f.Errorf("a read ended within a commit, at %d", seen.Position)
			}
		}
		if seen.Position != size*commits {
			f.Errorf("the reader ended at %d, want %d", seen.Position, size*commits)
		}
	})
	for range commits {
		f.append(size)
	}
}

func testAppendDuringRead(f *fixture) {
	want := f.append(10)
	for _, err := range f.log.Read(f.Context(), 1) {
		f.must(err)
		if want = append(want, f.append(1)...); len(want) == 12 {
			break
		}
	}
	f.holds(want)
}

func testCancelled(f *fixture) {
	want := f.append(1)
	ctx, cancel := context.WithCancel(f.Context())
	cancel()
	var errs []error
	for _, err := range f.log.Read(ctx, 1) {
		errs = append(errs, err)
	}
	if len(errs) != 1 || !errors.Is(errs[0], context.Canceled) {
		f.Errorf("Read yielded %v, want only the cancellation", errs)
	}
	commit := f.writer.Commit(f, notes(2, "stored")...)
	if err := f.log.Append(ctx, commit); !errors.Is(err, context.Canceled) {
		f.Errorf("Append returned %v, want the cancellation", err)
	}
	f.must(f.log.Append(f.Context(), commit))
	f.holds(append(want, commit...))
}

func testSnapshots(f *fixture) {
	if _, ok := f.log.(events.Snapshots); !ok {
		f.Skip("the backend keeps no snapshots")
	}
	check := func(want events.Snapshot) {
		f.Helper()
		got, err := f.log.(events.Snapshots).LoadSnapshot(f.Context())
		f.must(err)
		if got.Head != want.Head || string(got.State) != string(want.State) {
			f.Fatalf("loaded %+v, want %+v", got, want)
		}
	}
	check(events.Snapshot{})
	for _, state := range [][]byte{[]byte("first"), {0, 0xff, 0}, nil} {
		want := events.Snapshot{Head: headOf(f.append(2)), State: state}
		f.must(f.log.(events.Snapshots).SaveSnapshot(f.Context(), want))
		f.reopen()
		check(want)
	}
}
