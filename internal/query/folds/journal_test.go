package folds_test

import (
	"context"
	"errors"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/query/folds"
	"github.com/veratown-bot/veratown/internal/testkit/logtest"
	"github.com/veratown-bot/veratown/projections"
	"github.com/veratown-bot/veratown/projections/sqlitestore"
)

// A town is a log and a store with a runner between them.
type town struct {
	testing.TB
	dir    string
	log    *memlog.Log
	writer logtest.Writer
	store  *flakyStore
	runner *projections.Runner
	ids    []string
}

func newTown(t testing.TB, dir string) *town {
	store := sqlitestore.New(dir)
	t.Cleanup(func() { must(t, store.Close()) })
	w := &town{TB: t, dir: dir, log: memlog.New(), store: &flakyStore{Store: store}}
	w.writer.Now = time.Now().UTC().Truncate(time.Second) // or the journal would have expired
	w.runner = projections.NewRunner(w.log, folds.Journal(w.store), nil)
	return w
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (w *town) add(d events.Data) events.Event {
	return w.writer.Append(w, w.log, logtest.Entry{Stream: "member/plaza/2", By: "member:1", Data: d})[0]
}

// live adds n events of interleaved actions, and some that break the lifecycle.
func (w *town) live(rng *rand.Rand, n int) {
	for range n {
		if len(w.ids) == 0 || rng.IntN(3) == 0 {
			w.ids = append(w.ids, w.writer.Append(w, w.log, logtest.Entry{
				Stream: events.RoomStream([]string{"plaza", "inn"}[rng.IntN(2)]), By: events.ByMember(bc.MemberNumber(rng.IntN(3))),
				Data: coreevent.ActionRequested{Kind: "map.step", Target: bc.MemberNumber(rng.IntN(3))},
			})[0].ID)
			continue
		}
		id := w.ids[max(0, len(w.ids)-1-rng.IntN(8))]
		w.add([]events.Data{
			coreevent.ActionDispatched{Action: id, Packet: "ChatRoomChat"},
			coreevent.ActionFinished{Action: id, Status: events.Observed, Evidence: &events.Evidence{Sync: "Sync"}},
			coreevent.ActionFinished{Action: id, Status: events.Failed, Reason: "disconnected"},
			coreevent.ActionSightedLate{Action: id},
			coreevent.ActionFinished{Action: "never requested"},
			coreevent.RoomExited{},
		}[rng.IntN(6)])
	}
}

func (w *town) collect(rows iter.Seq2[projections.Action, error]) (all []projections.Action) {
	w.Helper()
	for a, err := range rows {
		must(w, err)
		all = append(all, a)
	}
	return all
}

// agrees checks rows against a fresh fold of the log.
func (w *town) agrees(q projections.JournalQuery, rows iter.Seq2[projections.Action, error]) {
	w.Helper()
	want := w.collect(folds.NewJournalView(w.log, nil, projections.JournalQuery{}).All(w.Context()))
	want = slices.DeleteFunc(want, func(a projections.Action) bool { return !q.Matches(a) })
	got := w.collect(rows)
	if !slices.EqualFunc(got, want, func(a, b projections.Action) bool { return reflect.DeepEqual(a, b) }) {
		w.Fatalf("query %+v: got %d actions that differ from the log's %d", q, len(got), len(want))
	}
}

func (w *town) storeAgrees() {
	w.Helper()
	w.agrees(projections.JournalQuery{}, w.store.FindActions(w.Context(), projections.JournalQuery{}))
}

func (w *town) viewAgrees(store projections.JournalStore, q projections.JournalQuery) {
	w.Helper()
	w.agrees(q, folds.NewJournalView(w.log, store, q).All(w.Context()))
}

var errDown = errors.New("the store is down")

type flakyStore struct {
	*sqlitestore.Store
	down atomic.Bool // saves write their records but no checkpoint, and queries break off
}

func (s *flakyStore) SaveActions(ctx context.Context, from, to events.Head, actions []projections.Action) error {
	if s.down.Load() {
		return errors.Join(errDown, s.Store.SaveActions(ctx, from, from, actions))
	}
	return s.Store.SaveActions(ctx, from, to, actions)
}

func (s *flakyStore) FindActions(ctx context.Context, q projections.JournalQuery) iter.Seq2[projections.Action, error] {
	return func(yield func(projections.Action, error) bool) {
		for a, err := range s.Store.FindActions(ctx, q) {
			if !yield(a, err) {
				return
			}
			if s.down.Load() {
				yield(projections.Action{}, errDown)
				return
			}
		}
	}
}

func TestRecordHoldsTheWholeHistory(t *testing.T) {
	w := newTown(t, t.TempDir())
	stage := func(e events.Event) projections.Stage {
		must(t, w.runner.CatchUp(t.Context()))
		return projections.Stage{Position: e.Position, Time: e.Time}
	}
	request := w.add(coreevent.ActionRequested{Kind: "map.step", Target: 2, Summary: "move #2 to 4,5"})
	late := events.Evidence{Sync: "ChatRoomSyncMapData", Epoch: 1, Seq: 9, Shows: "#2 at 4,5"}
	want := projections.Action{
		ID: request.ID, Room: "plaza", Stream: "member/plaza/2", Kind: "map.step", Target: 2, Summary: "move #2 to 4,5",
		By: "member:1", Correlation: request.ID, Status: events.TimedOutUnobserved, Reason: "silent",
		Packet: "ChatRoomChat", LateEvidence: &late,
		Requested:   stage(request),
		Dispatched:  stage(w.add(coreevent.ActionDispatched{Action: request.ID, Packet: "ChatRoomChat"})),
		Finished:    stage(w.add(coreevent.ActionFinished{Action: request.ID, Status: events.TimedOutUnobserved, Reason: "silent"})),
		SightedLate: stage(w.add(coreevent.ActionSightedLate{Action: request.ID, Evidence: late})),
	}
	stage(w.add(coreevent.ActionFinished{Action: request.ID, Status: events.Observed}))
	got, err := w.store.LoadActions(t.Context(), []string{request.ID, "other"})
	if err != nil || !reflect.DeepEqual(got, []projections.Action{want}) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}

func TestStoreAndViewEqualAFreshFold(t *testing.T) {
	w, rng := newTown(t, t.TempDir()), rand.New(rand.NewPCG(1, 2))
	reader := sqlitestore.NewReader(w.dir)
	defer reader.Close()
	for round := range 10 {
		w.live(rng, 30)
		middle := w.writer.Now.Add(-40 * time.Second)
		for _, q := range []projections.JournalQuery{
			{}, {Room: "inn", Member: 2}, {By: "member:1"}, {Correlation: w.ids[len(w.ids)/2]},
			{Statuses: []events.Status{events.Requested, events.Dispatched}}, {Statuses: []events.Status{events.Failed}},
			{Since: middle}, {Until: middle}, {Since: w.writer.Now},
		} {
			w.viewAgrees(reader, q)
		}
		w.store.down.Store(round%3 == 1)
		w.viewAgrees(w.store, projections.JournalQuery{})
		if err := w.runner.CatchUp(t.Context()); !errors.Is(err, errDown) {
			must(t, err)
			w.storeAgrees()
		}
	}
	w.live(rng, 2100) // more than a batch, and more than a page
	must(t, w.runner.CatchUp(t.Context()))
	w.storeAgrees()
}

func TestViewFollowsChanges(t *testing.T) {
	w := newTown(t, t.TempDir())
	first := w.add(coreevent.ActionRequested{}).ID
	must(t, w.runner.CatchUp(t.Context()))
	view := folds.NewJournalView(w.log, w.store, projections.JournalQuery{Statuses: []events.Status{events.Failed}})
	if got := w.collect(view.All(t.Context())); len(got) != 0 {
		t.Fatalf("began with %+v", got)
	}
	w.add(coreevent.ActionRequested{})
	w.add(coreevent.ActionFinished{Action: first, Status: events.Failed})
	if got := w.collect(view.Changed(t.Context())); len(got) != 1 || got[0].ID != first {
		t.Fatalf("changed: %+v", got)
	}
	w.add(coreevent.RoomExited{})
	if got := w.collect(view.Changed(t.Context())); len(got) != 0 {
		t.Fatalf("changed again: %+v", got)
	}
}

func TestStoreOfAnotherLogIsRebuilt(t *testing.T) {
	for _, length := range []int{0, 10, 20, 30} {
		old := newTown(t, t.TempDir())
		old.live(rand.New(rand.NewPCG(1, 1)), 20)
		must(t, old.runner.CatchUp(t.Context()))
		must(t, old.store.Close())

		w := newTown(t, old.dir)
		w.live(rand.New(rand.NewPCG(2, 2)), length)
		w.viewAgrees(w.store, projections.JournalQuery{})
		must(t, w.runner.CatchUp(t.Context()))
		w.storeAgrees()
	}
}

func TestDamagedFileIsReplacedByTheWriterOnly(t *testing.T) {
	w := newTown(t, t.TempDir())
	path, junk := filepath.Join(w.dir, "projections.db"), slices.Repeat([]byte("junk"), 2000)
	must(t, os.WriteFile(path, junk, 0o600))
	w.live(rand.New(rand.NewPCG(1, 1)), 20)
	w.viewAgrees(sqlitestore.NewReader(w.dir), projections.JournalQuery{})
	if got, _ := os.ReadFile(path); !slices.Equal(got, junk) {
		t.Error("a reader changed the file")
	}
	must(t, w.runner.CatchUp(t.Context()))
	w.storeAgrees()
}

func TestSaveFromAStaleCheckpointIsRefused(t *testing.T) {
	w := newTown(t, t.TempDir())
	w.add(coreevent.ActionRequested{})
	must(t, w.runner.CatchUp(t.Context()))
	err := w.store.SaveActions(t.Context(), events.Head{}, events.Head{Position: 9}, []projections.Action{{ID: "stale"}})
	if !errors.Is(err, projections.ErrMoved) {
		t.Errorf("got %v, want ErrMoved", err)
	}
	w.storeAgrees()
}

func TestRunnerOutlastsAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, rng := newTown(t, t.TempDir()), rand.New(rand.NewPCG(1, 1))
		go w.runner.Run(t.Context())
		after := func(d time.Duration, lag uint64, cause error) {
			t.Helper()
			time.Sleep(d)
			synctest.Wait()
			if p, err := w.runner.Progress(t.Context()); err != nil || p.Lag != lag || (p.Trouble != "") != (cause != nil) {
				t.Fatalf("progress is %+v, %v; want a lag of %d and error %v", p, err, lag, cause)
			}
		}
		after(time.Second, 0, nil)
		w.live(rng, 10)
		w.runner.Wake()
		after(10*time.Millisecond, 0, nil)

		w.store.down.Store(true)
		for range 20 {
			w.live(rng, 1)
			w.runner.Wake()
		}
		after(10*time.Minute, 20, errDown)
		w.store.down.Store(false)
		after(30*time.Second, 0, nil)
		w.storeAgrees()
	})
}
