package logtest

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/veratown-bot/veratown/events"
)

func (f *fixture) pruner() events.Pruner {
	p, ok := f.log.(events.Pruner)
	if !ok {
		f.Skip("the backend does not prune")
	}
	return p
}

func baseAfter(pruned []events.Event) events.Base {
	return events.Base{Head: headOf(pruned), Time: pruned[len(pruned)-1].Time, Parts: map[string]json.RawMessage{
		"a.b": json.RawMessage(`{"z":1.0,"$a":"<&> \ud800 é"}`),
	}}
}

// keeps checks the base, and that the events after it are the whole log.
func (f *fixture) keeps(base events.Base, want []events.Event) {
	f.Helper()
	got, err := f.pruner().Base(f.Context())
	f.must(err)
	if !reflect.DeepEqual(got, base) {
		f.Fatalf("the base is %.80v, want %.80v", got, base)
	}
	if len(want) > 0 {
		f.holds(want)
		return
	}
	f.same(f.read(1), nil)
	if head, err := f.log.Head(f.Context()); err != nil || head != base.Head {
		f.Fatalf("head is %+v (error %v), want the base's", head, err)
	}
}

func testPrune(f *fixture) {
	f.keeps(events.Base{}, nil)
	base := baseAfter(slices.Concat(f.append(1100), f.append(2)))
	kept := f.append(3)
	for range 2 {
		f.must(f.pruner().Prune(f.Context(), base))
		f.keeps(base, kept)
		f.reopen()
	}
	f.same(f.read(kept[1].Position), kept[1:])

	base = baseAfter(kept)
	f.must(f.pruner().Prune(f.Context(), base))
	f.reopen()
	f.must(f.log.Append(f.Context(), kept)) // its answer was lost just before the prune
	f.keeps(base, nil)
	f.keeps(base, f.append(2))
}

func testBadBase(f *fixture) {
	first, second, kept := f.append(2), f.append(2), f.append(3)
	base := baseAfter(second)
	f.must(f.pruner().Prune(f.Context(), base))
	for name, head := range map[string]events.Head{
		"none":            {},
		"an older one":    headOf(first),
		"within a commit": headOf(kept[:2]),
		"another history": {Position: headOf(kept).Position, Hash: first[0].Hash},
		"past the end":    {Position: 99, Hash: first[0].Hash},
	} {
		if f.pruner().Prune(f.Context(), events.Base{Head: head}) == nil {
			f.Errorf("%s: the base was accepted", name)
		}
		f.keeps(base, kept)
	}
}

func testImportFromBase(f *fixture) {
	base := baseAfter(f.writer.Commit(f, notes(40, "archived")...))
	f.must(f.pruner().Prune(f.Context(), base))
	f.reopen()
	f.keeps(base, nil)
	first, second := f.append(3), f.append(2)
	f.must(f.pruner().Prune(f.Context(), base))
	f.keeps(base, slices.Concat(first, second))
	f.same(f.read(second[0].Position), second)
	f.must(f.pruner().Prune(f.Context(), baseAfter(first)))
	f.keeps(baseAfter(first), second)
}

func testStaleWriterAfterPrune(f *fixture) {
	var behind Writer
	behind.Commit(f, notes(2, "stored")...)
	stale := [][]events.Event{new(Writer).Commit(f, notes(1, "other")...), behind.Commit(f, notes(2, "other")...)}
	base := baseAfter(slices.Concat(f.append(2), f.append(2)))
	f.must(f.pruner().Prune(f.Context(), base))
	var kept []events.Event
	for range 2 {
		for _, commit := range stale {
			if err := f.log.Append(f.Context(), commit); !errors.Is(err, events.ErrConflict) {
				f.Errorf("an append at pruned position %d got %v, want ErrConflict", commit[0].Position, err)
			}
		}
		f.keeps(base, kept)
		kept = f.append(1)
	}
}

func testPruneBesideAppends(f *fixture) {
	p, base := f.pruner(), baseAfter(f.append(1200))
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() {
		if err := p.Prune(f.Context(), base); err != nil {
			f.Error(err)
		}
	})
	var kept []events.Event
	for range 10 {
		kept = append(kept, f.append(2)...)
	}
	wg.Wait()
	f.keeps(base, kept)
}

func testPruneOvertakesRead(f *fixture) {
	p := f.pruner()
	var all []events.Event
	for range 12 {
		all = append(all, f.append(3)...)
	}
	var got []events.Event
	for e, err := range f.log.Read(f.Context(), 1) {
		if errors.Is(err, events.ErrPruned) {
			f.same(got, all[:len(got)])
			return
		}
		f.must(err)
		if got = append(got, e); len(got) == 1 {
			f.must(p.Prune(f.Context(), baseAfter(all[:30])))
		}
	}
	f.same(got, all)
}

// testLargeValues stores more than a database's usual limit for one record.
func testLargeValues(f *fixture) {
	base := baseAfter(f.append(1))
	large := []byte(`"` + strings.Repeat("0123456789abcdefg", 1<<20) + `"`)
	if store, ok := f.log.(events.Snapshots); ok {
		f.must(store.SaveSnapshot(f.Context(), events.Snapshot{Head: base.Head, State: large}))
		got, err := store.LoadSnapshot(f.Context())
		if err != nil || string(got.State) != string(large) {
			f.Errorf("loaded %d bytes of %d (error %v)", len(got.State), len(large), err)
		}
	}
	base.Parts["large"] = append(large[:1<<20+9:1<<20+9], '"')
	f.must(f.pruner().Prune(f.Context(), base))
	f.keeps(base, nil)
}
