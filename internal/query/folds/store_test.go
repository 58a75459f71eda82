package folds_test

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/query/folds"
	"github.com/veratown-bot/veratown/internal/query/mongostore"
	"github.com/veratown-bot/veratown/internal/testkit/flaky"
	"github.com/veratown-bot/veratown/internal/testkit/loggen"
	"github.com/veratown-bot/veratown/internal/testkit/logtest"
	"github.com/veratown-bot/veratown/internal/testkit/mongotest"
	"github.com/veratown-bot/veratown/projections"
	"github.com/veratown-bot/veratown/projections/sqlitestore"
)

// runSuite is what every store must pass.
func runSuite(t *testing.T, open func(*testing.T) projections.Store) {
	for name, test := range map[string]func(*rig){
		"queries equal a fresh fold":     testQueries,
		"redelivery changes nothing":     testRedelivery,
		"a rebuild equals the live":      testRebuild,
		"a pruned log":                   testPruned,
		"the journal expires":            testExpiry,
		"a clock that was ahead":         testWrongClock,
		"the journal's filters":          testFilters,
		"the checker finds a difference": testTampering,
	} {
		t.Run(name, func(t *testing.T) { test(newRig(t, open(t))) })
	}
}

func TestSQLite(t *testing.T) {
	runSuite(t, func(t *testing.T) projections.Store { return sqlitestore.New(t.TempDir()) })
}

func TestMongoDB(t *testing.T) {
	server := mongotest.Start(t)
	runSuite(t, func(t *testing.T) projections.Store { return mongostore.New(server.URL(t), "main") })

	t.Run("an outage", func(t *testing.T) {
		link := flaky.New(t, server.URL(t))
		r := newRig(t, mongostore.New(link.URL+"&serverSelectionTimeoutMS=200", "main"))
		r.grow(500).catchUp()
		link.Down()
		r.grow(1000)
		if err := r.runners[0].CatchUp(t.Context()); err == nil {
			t.Fatal("caught up without a server")
		}
		if p, _ := r.runners[0].Progress(t.Context()); p.Lag != r.head()-p.Position || p.Lag == 0 || p.Trouble == "" {
			t.Errorf("progress hides the outage: %+v", p)
		}
		r.answersRightly()
		link.Up()
		for r.runners[0].CatchUp(t.Context()) != nil { // until the driver finds the server again
		}
		r.catchUp().verifies()
	})

	t.Run("the URL can't weaken a save", func(t *testing.T) {
		newRig(t, mongostore.New(server.URL(t)+"&w=0", "main")).grow(50).catchUp().verifies()
	})

	t.Run("towns share a database with a TTL index", func(t *testing.T) {
		url := server.URL(t)
		first, second := newRig(t, mongostore.New(url, "first")), newRig(t, mongostore.New(url, "second"))
		first.grow(600).catchUp()
		must(t, projections.Rebuild(t.Context(), second.grow(300).runners...))
		first.verifies()
		second.verifies()

		journal := server.Database(t, url).Collection("projections.journal")
		var doc struct {
			Time      time.Time
			ExpiresAt time.Time `bson:"expiresAt"`
		}
		must(t, journal.FindOne(t.Context(), bson.M{}).Decode(&doc))
		indexes, err := journal.Indexes().ListSpecifications(t.Context())
		must(t, err)
		ttl := false
		for _, index := range indexes {
			ttl = ttl || index.Name == "expiresAt_1" && index.ExpireAfterSeconds != nil && *index.ExpireAfterSeconds == 0
		}
		if !ttl || doc.ExpiresAt.Sub(doc.Time) != 30*24*time.Hour {
			t.Errorf("TTL index: %v; document: %+v", ttl, doc)
		}
	})
}

// story is long enough for one snapshot and a tail.
var story = sync.OnceValue(func() [][]events.Event {
	return slices.Collect(loggen.Commits(loggen.Options{Seed: 1, Events: 5400, Commit: 1}))
})

// A rig tells the story to a log, with a runner for each projection.
type rig struct {
	*testing.T
	log     *memlog.Log
	store   *forgetfulStore
	runners []*projections.Runner
	untold  [][]events.Event
	told    []events.Event
}

func newRig(t *testing.T, store projections.Store) *rig {
	t.Cleanup(func() { must(t, store.Close()) })
	r := &rig{T: t, log: memlog.New(), store: &forgetfulStore{Store: store}, untold: story()}
	return r.restart()
}

func (r *rig) restart() *rig {
	r.runners = nil
	for _, p := range folds.All(r.log, r.store) {
		r.runners = append(r.runners, projections.NewRunner(r.log, p, nil))
	}
	return r
}

// A forgetfulStore can write a batch's records and lose its checkpoint.
type forgetfulStore struct {
	projections.Store
	forget atomic.Bool
}

func (s *forgetfulStore) SaveActions(ctx context.Context, from, to events.Head, actions []projections.Action) error {
	if s.forget.Load() {
		return errors.Join(errDown, s.Store.SaveActions(ctx, from, from, actions))
	}
	return s.Store.SaveActions(ctx, from, to, actions)
}

func (s *forgetfulStore) SaveRecords(ctx context.Context, name string, from, to events.Head, records []projections.Record) error {
	if s.forget.Load() {
		return errors.Join(errDown, s.Store.SaveRecords(ctx, name, from, from, records))
	}
	return s.Store.SaveRecords(ctx, name, from, to, records)
}

func (r *rig) head() uint64 { return uint64(len(r.told)) }

// grow goes on until the log has reached a position, or the story has ended.
func (r *rig) grow(position uint64) *rig {
	for ; r.head() < position && len(r.untold) > 0; r.untold = r.untold[1:] {
		must(r, r.log.Append(r.Context(), r.untold[0]))
		r.told = append(r.told, r.untold[0]...)
	}
	return r
}

func (r *rig) catchUp() *rig {
	r.Helper()
	for _, runner := range r.runners {
		must(r, runner.CatchUp(r.Context()))
	}
	return r
}

func (r *rig) base() events.Base {
	base, err := r.log.Base(r.Context())
	must(r, err)
	return base
}

func (r *rig) fold(position uint64) *folds.Moment {
	var m folds.Moment
	for _, e := range r.told[:position] {
		must(r, m.Apply(e))
	}
	return &m
}

func (r *rig) prune(position uint64) {
	m := r.fold(position)
	must(r, r.log.Prune(r.Context(), events.Base{
		Head: m.Head, Time: m.Time, Parts: map[string]json.RawMessage{folds.MomentPart: []byte(r.text(m))},
	}))
}

func (r *rig) text(v any) string {
	text, err := json.Marshal(v)
	must(r, err)
	return string(text)
}

// dump returns all that the store holds.
func (r *rig) dump() string {
	actions, err := r.store.ActionsIn(r.Context(), 0, r.head())
	must(r, err)
	rooms, err := r.store.RecordsIn(r.Context(), folds.RoomsName, 0, r.head())
	must(r, err)
	balances, err := r.store.RecordsIn(r.Context(), folds.BalancesName, 0, r.head())
	must(r, err)
	if len(actions) == 0 || len(rooms) == 0 || len(balances) == 0 {
		r.Fatalf("the store has %d, %d and %d records", len(actions), len(rooms), len(balances))
	}
	return r.text([]any{actions, rooms, balances})
}

// check runs a checker over the log, calling meanwhile once it has been made.
func (r *rig) check(meanwhile func()) []folds.Verdict {
	c, err := folds.NewChecker(r.Context(), r.log, r.store, r.base(), time.Now())
	must(r, err)
	meanwhile()
	for _, e := range r.told[r.base().Head.Position:] {
		c.Apply(e)
	}
	return c.Finish()
}

func (r *rig) verifies() {
	r.Helper()
	for _, v := range r.check(func() {}) {
		if v != (folds.Verdict{Projection: v.Projection, Checkpoint: r.head()}) {
			r.Errorf("at position %d the verdict is %+v", r.head(), v)
		}
	}
}

// answersRightly holds the queries to the story.
func (r *rig) answersRightly() {
	r.Helper()
	ctx, base := r.Context(), r.base().Head.Position
	for _, position := range []uint64{base, min(max(base, 5000), r.head()), r.head()} {
		got, err := folds.MomentAt(ctx, r.log, r.store, position)
		if err != nil || r.text(got) != r.text(r.fold(position)) {
			r.Fatalf("the moment at %d differs from a fresh fold: %v", position, err)
		}
	}

	var walker, payer bc.MemberNumber
	routes, credits := map[bc.MemberNumber][][]events.Event{}, map[bc.MemberNumber][]events.Event{}
	for _, e := range r.told[base:] {
		var d events.CreditsMoved
		switch e.Type {
		case "route.started":
			must(r, json.Unmarshal(e.Data, &d))
			walker, routes[d.Member] = d.Member, append(routes[d.Member], []events.Event{e})
		case "route.stopped":
			must(r, json.Unmarshal(e.Data, &d))
			if own := routes[d.Member]; len(own) > 0 {
				own[len(own)-1] = append(own[len(own)-1], e)
			}
		case "wallet.moved":
			must(r, json.Unmarshal(e.Data, &d))
			payer, credits[d.Member] = d.Member, append(credits[d.Member], e)
			if d.Target != 0 {
				credits[d.Target] = append(credits[d.Target], e)
			}
		}
	}
	history := folds.NewHistory(r.log, r.store)
	got, err := history.Routes(ctx, loggen.Room, walker, 2)
	if want := slices.Concat(routes[walker][max(0, len(routes[walker])-2):]...); err != nil || r.text(got) != r.text(want) {
		r.Errorf("routes: %v\ngot  %s\nwant %s", err, r.text(got), r.text(want))
	}
	got, err = history.Credits(ctx, payer, 3)
	if want := credits[payer][max(0, len(credits[payer])-3):]; err != nil || r.text(got) != r.text(want) {
		r.Errorf("credits: %v\ngot  %s\nwant %s", err, r.text(got), r.text(want))
	}
	r.journalAgrees(projections.JournalQuery{Member: walker})
}

func (r *rig) journalAgrees(q projections.JournalQuery) {
	r.Helper()
	w := &town{TB: r.T, log: r.log}
	w.viewAgrees(r.store, q)
}

func testQueries(r *rig) {
	r.grow(5100).answersRightly()
	r.catchUp().grow(5400).answersRightly()
	// Only a moment that comes from the store can do without the first events.
	r.restart().catchUp()
	got, err := folds.MomentAt(r.Context(), tailOf{r.log, 5000}, r.store, 5200)
	if err != nil || r.text(got) != r.text(r.fold(5200)) {
		r.Errorf("the moment did not come from a snapshot: %v", err)
	}
	if _, err := folds.MomentAt(r.Context(), r.log, r.store, 5401); err == nil {
		r.Error("there is a moment past the end of the log")
	}
	r.verifies()
}

func testRedelivery(r *rig) {
	for _, position := range []uint64{300, 301, 900} {
		r.grow(position + r.head()).store.forget.Store(true)
		for _, runner := range r.runners {
			if err := runner.CatchUp(r.Context()); !errors.Is(err, errDown) {
				r.Fatalf("got %v, want the store's error", err)
			}
		}
		r.answersRightly()
		r.store.forget.Store(false)
		r.catchUp().verifies()
	}
	err := r.store.SaveRecords(r.Context(), folds.RoomsName, events.Head{Position: 1}, events.Head{Position: 2}, nil)
	if !errors.Is(err, projections.ErrMoved) {
		r.Errorf("a save from a stale checkpoint gave %v", err)
	}
}

func testRebuild(r *rig) {
	for len(r.untold) > 0 {
		verdicts := r.check(func() { r.grow(r.head() + 1777).catchUp() })
		for _, v := range verdicts {
			if v.Difference != nil || v.Skipped != nil {
				r.Errorf("beside a writer, the verdict is %+v", v)
			}
		}
	}
	live := r.dump()
	var rebuilding sync.WaitGroup
	rebuilding.Go(func() {
		if err := projections.Rebuild(r.Context(), r.runners...); err != nil {
			r.Error(err)
		}
	})
	r.answersRightly()
	rebuilding.Wait()
	if r.dump() != live {
		r.Error("the rebuilt store differs from the live one")
	}
	for _, v := range r.check(func() { must(r, r.store.Reset(r.Context(), folds.RoomsName, events.Head{})) }) {
		if v.Difference != nil || (v.Skipped != nil) != (v.Projection == folds.RoomsName) {
			r.Errorf("beside a rebuild of the rooms, the verdict is %+v", v)
		}
	}
}

func testPruned(r *rig) {
	r.grow(300).catchUp()
	overtaking := r.grow(700).head()
	r.grow(1500).prune(overtaking)
	r.answersRightly()
	r.catchUp().verifies()

	base := r.head()
	r.grow(5400).catchUp().prune(base)
	r.answersRightly()
	r.verifies()
	live := r.restart().catchUp().dump()
	must(r, projections.Rebuild(r.Context(), r.runners...))
	if r.dump() != live {
		r.Error("the rebuilt store differs from the swept one")
	}
	if _, err := folds.MomentAt(r.Context(), r.log, r.store, base-1); !errors.Is(err, events.ErrPruned) {
		r.Errorf("a moment before the base gave %v", err)
	}
}

func testExpiry(r *rig) {
	request := func(w *logtest.Writer, age time.Duration) events.Event {
		w.Now = time.Now().Add(-age).UTC().Truncate(time.Millisecond)
		return w.Append(r, r.log, logtest.Entry{Data: coreevent.ActionRequested{}})[0]
	}
	const day = 24 * time.Hour
	var w logtest.Writer
	old := request(&w, 31*day)
	stale := projections.Action{ID: old.ID, Requested: projections.Stage{Position: old.Position, Time: old.Time}}
	must(r, r.store.SaveActions(r.Context(), events.Head{}, events.Head{Position: 1, Hash: old.Hash}, []projections.Action{stale}))
	collect := (&town{TB: r.T}).collect
	if got := collect(r.store.FindActions(r.Context(), projections.JournalQuery{})); len(got) != 0 {
		r.Errorf("before a sweep, a query gave %+v", got)
	}
	request(&w, 30*day+time.Minute)
	young := request(&w, 29*day)
	kept, err := r.catchUp().store.ActionsIn(r.Context(), 0, 9)
	if err != nil || len(kept) != 1 || kept[0].ID != young.ID {
		r.Errorf("the store keeps %+v, %v", kept, err)
	}
}

func testFilters(r *rig) {
	all, err := r.grow(3000).catchUp().store.ActionsIn(r.Context(), 0, r.head())
	must(r, err)
	a := all[len(all)/2]
	for _, q := range []projections.JournalQuery{
		{}, {Room: "inn"}, {Room: a.Room, Member: a.Target}, {By: a.By}, {Correlation: a.Correlation},
		{Statuses: []events.Status{events.Observed, events.Failed}},
		{Since: a.Requested.Time}, {Until: a.Requested.Time}, {Until: a.Requested.Time.Add(time.Microsecond)},
	} {
		want := slices.DeleteFunc(slices.Clone(all), func(a projections.Action) bool { return !q.Matches(a) })
		got := (&town{TB: r.T}).collect(r.store.FindActions(r.Context(), q))
		if len(got)+len(want) > 0 && !reflect.DeepEqual(got, want) {
			r.Errorf("query %+v gave %d actions, want %d", q, len(got), len(want))
		}
	}
}

// A liar changes what a store returns.
type liar struct {
	projections.Store
	actions func([]projections.Action) []projections.Action
	records func([]projections.Record) []projections.Record
}

func (l liar) ActionsIn(ctx context.Context, after, through uint64) ([]projections.Action, error) {
	actions, err := l.Store.ActionsIn(ctx, after, through)
	if l.actions != nil {
		actions = l.actions(actions)
	}
	return actions, err
}

func (l liar) RecordsIn(ctx context.Context, name string, after, through uint64) ([]projections.Record, error) {
	records, err := l.Store.RecordsIn(ctx, name, after, through)
	if l.records != nil && name == folds.BalancesName {
		records = l.records(records)
	}
	return records, err
}

func testTampering(r *rig) {
	type (
		actions = []projections.Action
		records = []projections.Record
	)
	honest := r.grow(1000).catchUp().store.Store
	differs := func(want string) {
		r.Helper()
		verdicts := r.check(func() {})
		if !slices.ContainsFunc(verdicts, func(v folds.Verdict) bool {
			return v.Difference != nil && strings.Contains(v.Difference.What, want)
		}) {
			r.Errorf("want a difference with %q, got %+v", want, verdicts)
		}
	}
	for want, l := range map[string]liar{
		"is missing":         {actions: func(a actions) actions { return slices.Delete(a, 3, 4) }},
		"member:666":         {actions: func(a actions) actions { a[3].By = "member:666"; return a }},
		"has no action":      {actions: func(a actions) actions { return slices.Insert(a, 3, a[3]) }},
		`" is missing`:       {records: func(r records) records { return r[1:] }},
		"gives no record":    {records: func(r records) records { return slices.Insert(r, 0, r[0]) }},
		`has {"available":9`: {records: func(r records) records { r[0].Value = `{"available":999999}`; return r }},
	} {
		l.Store = honest
		r.store.Store = l
		differs(want)
	}

	r.store.Store = honest
	all, err := honest.ActionsIn(r.Context(), 0, r.head())
	must(r, err)
	c, err := honest.Checkpoint(r.Context(), folds.JournalName)
	must(r, err)
	a := all[3]
	a.Finished, a.Status, a.Reason, a.Evidence = projections.Stage{}, events.Dispatched, "", nil
	must(r, honest.SaveActions(r.Context(), c.Head, c.Head, actions{a}))
	differs("lacks its action.finished")
	must(r, honest.Reset(r.Context(), folds.RoomsName, events.Head{Position: r.head() + 1}))
	must(r, honest.Reset(r.Context(), folds.BalancesName, events.Head{Position: 1, Hash: "other"}))
	differs("another log")
}
