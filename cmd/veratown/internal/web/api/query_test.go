package api

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/search"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/events/sqlitelog"
	"github.com/veratown-bot/veratown/internal/query/folds"
	"github.com/veratown-bot/veratown/internal/testkit/loggen"
	"github.com/veratown-bot/veratown/projections"
	"github.com/veratown-bot/veratown/projections/sqlitestore"
)

func TestScanPagesMissNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const reach = 7
		matches := rapid.SliceOfN(rapid.Bool(), 0, 60).Draw(t, "matches")
		q := query{low: 1, high: uint64(len(matches)), descending: rapid.Bool().Draw(t, "descending"), limit: rapid.IntRange(1, 12).Draw(t, "limit")}
		var got, want []uint64
		for i, ok := range matches {
			if ok {
				want = append(want, uint64(i+1))
			}
		}
		for {
			read := 0
			p, _ := scan(q, 1, reach, func(low, high uint64, yield func(uint64, uint64) bool) error {
				for at := low; at <= high; at++ {
					read++
					if matches[at-1] && !yield(at, at) {
						break
					}
				}
				return nil
			})
			got = append(got, p.Items...)
			if read > reach || len(p.Items) > q.limit {
				t.Fatalf("a page read %d and has %d", read, len(p.Items))
			}
			last, err := parsePosition(p.Next)
			if err != nil {
				break
			} else if q.descending {
				q.high = last - 1
			} else {
				q.low = last + 1
			}
		}
		if q.descending {
			slices.Reverse(got)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

// generated returns a client of a log of n events, with projections that are up to date.
func generated(t testing.TB, log events.Log, n int) *client {
	must(t, loggen.Write(t.Context(), log, loggen.Options{Seed: 1, Events: n}))
	store := sqlitestore.New(t.TempDir())
	t.Cleanup(func() { must(t, store.Close()) })
	for _, p := range folds.All(log, store) {
		must(t, projections.NewRunner(log, p, nil).CatchUp(t.Context()))
	}
	return newClient(t, Config{Log: log, Store: store})
}

func TestSearchesEqualOnePass(t *testing.T) {
	log := memlog.New()
	c := generated(t, log, 1300)
	step := c.get(prefix + "/journal?kind=map.step&limit=1").Get("items.0")
	var f search.Filter
	var err error
	f.Member, err = search.ParseMember(step.Get("target").Raw)
	must(t, err)
	f.Types = search.Patterns{"action.finished"}

	var finished, steps []string
	matcher := f.Matcher()
	for e, err := range log.Read(t.Context(), 1) {
		must(t, err)
		if matcher.Matches(e) {
			finished = append(finished, strconv.FormatUint(e.Position, 10))
		}
	}
	for a, err := range folds.NewJournalView(log, nil, f.JournalQuery).All(t.Context()) {
		must(t, err)
		steps = append(steps, a.ID)
	}
	who := fmt.Sprintf("member=%d&limit=%d&order=", f.Member, len(steps)/3+1)
	for _, order := range []string{"asc", "desc"} {
		if got := c.all(prefix+"/events?type=action.finished&"+who+order, "@this", "position"); len(got) < 2 || !slices.Equal(got, finished) {
			t.Errorf("%s: the events are %v, want %v", order, got, finished)
		}
		if got := c.all(prefix+"/journal?"+who+order, "@this", "id"); !slices.Equal(got, steps) {
			t.Errorf("%s: the actions are %v, want %v", order, got, steps)
		}
		slices.Reverse(finished)
		slices.Reverse(steps)
	}
	c.get(prefix+"/events?after=10&before=14&order=desc").want("items.#.position", "[13,12,11]", "next", "")
	c.get(prefix+"/events?until=2001-01-01T00:00:00+01:00").want("items", "[]")
}

func TestPrunedMomentsAreGone(t *testing.T) {
	log := memlog.New()
	c := generated(t, log, 300)
	cut := c.get(prefix+"/events?after=150&limit=1").Get("items.0.commit").Uint() - 1
	m, err := folds.MomentAt(t.Context(), log, nil, cut)
	must(t, err)
	at := plaza + "/at/" + strconv.FormatUint(cut, 10)
	before := c.get(at)
	parts := map[string]json.RawMessage{folds.MomentPart: []byte(string(jsonOf(m)))}
	must(t, log.Prune(t.Context(), events.Base{Head: m.Head, Time: m.Time, Parts: parts}))

	c.get(at).want("members", before.Get("members").Raw)
	c.do(410, "GET", plaza+"/at/1", "").want("first_position", strconv.FormatUint(cut, 10))
	c.do(410, "GET", prefix+"/balances?at="+m.Time.Add(-time.Second).Format(time.RFC3339), "")
	c.get(prefix+"/events?limit=1").want("items.0.position", strconv.FormatUint(cut+1, 10))
}

func TestLocationsAndDoorsOutliveASnapshotAndAPrune(t *testing.T) {
	const snapshot = 5000
	tn, live := newTown(t)
	for _, line := range []string{"location add dock rect:1,1,2,2", "location add gone xy:7,7", "location remove gone", "door add vault xy:10,10"} {
		tn.Command(1, line)
		tn.Wait(5 * time.Second)
	}
	want := live.get(plaza).want("locations.#.key", `["dock"]`, "doors.#.key", `["vault"]`)
	tn.Stop()

	log := live.cfg.Log.(*memlog.Log)
	all := tn.Events()
	e := all[len(all)-1]
	cut := e.Position
	e.Commit, e.Stream, e.Type, e.Schema, e.Data = cut+1, "test/filler", "test.filler", 1, []byte("{}")
	var filler []events.Event
	for e.Position <= snapshot {
		e.Position++
		e.Version, e.ID = e.Position-cut, strconv.FormatUint(e.Position, 10)
		e.Hash = e.Sum(e.Hash)
		filler = append(filler, e)
	}
	must(t, log.Append(t.Context(), filler))
	store := sqlitestore.New(t.TempDir())
	t.Cleanup(func() { must(t, store.Close()) })
	for _, p := range folds.All(log, store) {
		must(t, projections.NewRunner(log, p, nil).CatchUp(t.Context()))
	}
	check := func(store projections.Store, position int) {
		t.Helper()
		newClient(t, Config{Log: log, Store: store}).get(plaza+"/at/"+strconv.Itoa(position)).
			want("locations", want.Get("locations").Raw, "doors", want.Get("doors").Raw)
	}
	if taken, err := store.LastRecords(t.Context(), folds.RoomsName, "snapshot", snapshot, 1); err != nil || len(taken) == 0 {
		t.Fatalf("no snapshot was taken: %v", err)
	}
	check(store, snapshot+1)

	m, err := folds.MomentAt(t.Context(), log, store, cut)
	must(t, err)
	parts := map[string]json.RawMessage{folds.MomentPart: []byte(string(jsonOf(m)))}
	must(t, log.Prune(t.Context(), events.Base{Head: m.Head, Time: m.Time, Parts: parts}))
	for _, position := range []int{int(cut), snapshot + 1} {
		check(store, position)
		check(nil, position)
	}
}

// A watchedLog calls before ahead of each commit.
type watchedLog struct {
	*memlog.Log
	before func()
}

func (l *watchedLog) Append(ctx context.Context, commit []events.Event) error {
	l.before()
	return l.Log.Append(ctx, commit)
}

func TestALinkOutsideTheRoomIsConnected(t *testing.T) {
	log := &watchedLog{memlog.New(), func() {}}
	tn := actortest.New(t, actortest.Options{Log: log})
	c := newClient(t, Config{Town: tn.Actors(), Log: log})
	var states []string
	note := func() { states = append(states, c.get(prefix+"/status").Get("rooms.0.[connected,in_room]").Raw) }
	tn.Drop()
	note()
	log.before = note
	tn.Wait(time.Minute)
	log.before = func() {}
	if got := fmt.Sprint(slices.Compact(states)); got != "[[false,false] [true,false] [true,true]]" {
		t.Errorf("a reconnection went through %s", got)
	}
}

func BenchmarkMillionEvents(b *testing.B) {
	log, err := sqlitelog.Open(b.Context(), b.TempDir())
	must(b, err)
	b.Cleanup(func() { must(b, log.Close()) })
	c := generated(b, log, 1_000_000)
	worst := c.get(plaza + "/at/504999") // the longest way from a snapshot
	for name, target := range map[string]string{
		"at-position": plaza + "/at/504999", "at-time": plaza + "/at/" + worst.Get("time").Str,
		"last-events": prefix + "/events?order=desc", "no-events": prefix + "/events?member=999999999",
		"last-rows": prefix + "/activity?limit=50", "no-rows": prefix + "/activity?member=999999999",
		"last-actions": prefix + "/journal?order=desc", "no-actions": prefix + "/journal?kind=none",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				w := httptest.NewRecorder()
				c.handler.ServeHTTP(w, httptest.NewRequestWithContext(b.Context(), http.MethodGet, target, nil))
				if w.Code != http.StatusOK {
					b.Fatal(w.Body)
				}
			}
		})
	}
}
