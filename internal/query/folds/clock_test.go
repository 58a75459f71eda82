package folds_test

import (
	"slices"
	"time"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/query/folds"
	"github.com/veratown-bot/veratown/internal/testkit/logtest"
	"github.com/veratown-bot/veratown/projections"
)

// testWrongClock has a request before, while and after the clock is a year ahead.
func testWrongClock(r *rig) {
	ctx, now := r.Context(), time.Now().UTC().Truncate(time.Second)
	ahead := now.AddDate(1, 0, 0)
	w := logtest.Writer{Now: now.Add(-time.Hour)}
	add := func(entry logtest.Entry) string {
		r.told = append(r.told, w.Append(r, r.log, entry)...)
		return r.told[len(r.told)-1].ID
	}
	request := logtest.Entry{Data: coreevent.ActionRequested{Kind: "reply"}}
	want := func(when string, q projections.JournalQuery, ids ...string) {
		r.Helper()
		var got []string
		for a, err := range folds.NewJournalView(r.log, r.store, q).All(ctx) {
			must(r, err)
			got = append(got, a.ID+string(a.Status))
		}
		if !slices.Equal(got, ids) {
			r.Errorf("%s, the journal has %v, want %v", when, got, ids)
		}
	}

	before := add(request) + "requested"
	w.Now = ahead
	during := add(request)
	r.catchUp()
	must(r, r.store.ExpireActions(ctx, projections.JournalStart(ahead))) // as the bot did then
	want("before the bot is started again", projections.JournalQuery{Until: now}, before)

	w.Now = now.Add(-time.Minute)
	add(logtest.Entry{Data: coreevent.ClockSetBack{From: ahead}})
	add(logtest.Entry{Causation: during, Data: coreevent.ActionFinished{Action: during, Status: events.Failed}})
	after := add(request) + "requested"
	during += "failed"
	want("before it has caught up", projections.JournalQuery{Since: ahead}, during)
	r.restart().catchUp()
	want("in all", projections.JournalQuery{}, before, during, after)
	want("until now", projections.JournalQuery{Until: now}, before, after)
	want("lately", projections.JournalQuery{Since: now.Add(-30 * time.Minute), Until: now}, after)
	r.verifies()
	if positions, err := folds.SetBacks(ctx, r.log, r.store); err != nil || !slices.Equal(positions, []uint64{3}) {
		r.Errorf("the clock was set back at %v (%v), want 3", positions, err)
	}
}
