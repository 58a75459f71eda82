package folds

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/projections"
)

// expiryMargin leaves out the records that may be swept while a check runs.
const expiryMargin = time.Hour

// A journalComparer holds an action only until the last stage of its stored
// record. An event that comes after that must be one that changes nothing.
type journalComparer struct {
	store            projections.JournalStore
	base, checkpoint uint64
	since            time.Time
	stored           []projections.Action // what is left of the window
	open             map[string]*actionPair
}

type actionPair struct{ stored, folded projections.Action }

func newJournalComparer(store projections.JournalStore, base, checkpoint uint64, now time.Time) *journalComparer {
	return &journalComparer{
		store: store, base: base, checkpoint: checkpoint,
		since: projections.JournalStart(now).Add(expiryMargin), open: make(map[string]*actionPair),
	}
}

func (c *journalComparer) load(ctx context.Context, after, through uint64) (err error) {
	c.stored, err = c.store.ActionsIn(ctx, after, through)
	return err
}

func (*journalComparer) skip(*events.Event) error { return nil }

func (c *journalComparer) compare(ctx context.Context, e *events.Event) error {
	var stored *projections.Action
	if len(c.stored) > 0 && c.stored[0].Requested.Position <= e.Position {
		stored, c.stored = &c.stored[0], c.stored[1:]
	}
	if predates(e, c.since) && (stored == nil || stored.Requested.Time.Before(c.since)) {
		return nil
	}
	change, ok, err := changeOf(e)
	if err != nil {
		return err
	}
	_, opens := change.data.(coreevent.ActionRequested)
	switch {
	case opens && stored == nil:
		return differs(e.Position, "action %s is missing", e.ID)
	case opens:
		c.open[e.ID] = &actionPair{stored: asOf(*stored, c.checkpoint)}
	case stored != nil:
		return differs(e.Position, "the log has no action %s", stored.ID)
	case !ok:
		return nil
	}
	pair := c.open[change.action]
	if pair == nil {
		return c.compareClosed(ctx, change)
	}
	pair.folded = evolve(pair.folded, change)
	if e.Position < latestStage(pair.stored).Position {
		return nil
	}
	delete(c.open, change.action)
	return pair.compare()
}

func (c *journalComparer) compareClosed(ctx context.Context, change change) error {
	found, err := c.store.LoadActions(ctx, []string{change.action})
	if err != nil || len(found) == 0 {
		return err
	}
	a := asOf(found[0], c.checkpoint)
	if at := a.Requested; at.Position <= c.base || at.Position > change.event.Position || at.Time.Before(c.since) {
		return nil
	}
	if !sameAction(evolve(a, change), a) {
		return differs(change.event.Position, "action %s lacks its %s", a.ID, change.event.Type)
	}
	return nil
}

func (c *journalComparer) finish() error {
	if len(c.open) == 0 {
		return nil
	}
	return slices.MinFunc(slices.Collect(maps.Values(c.open)), func(a, b *actionPair) int {
		return cmp.Compare(a.folded.Requested.Position, b.folded.Requested.Position)
	}).compare()
}

func (p *actionPair) compare() error {
	if sameAction(p.stored, p.folded) {
		return nil
	}
	got, _ := json.Marshal(p.stored) // only for the message
	want, _ := json.Marshal(p.folded)
	return differs(p.folded.Requested.Position, "action %s %s", p.folded.ID, contrast(string(got), string(want)))
}
