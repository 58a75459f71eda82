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
	"github.com/veratown-bot/veratown/internal/logscan"
	"github.com/veratown-bot/veratown/projections"
)

// Journal returns the projection that has one record for each action.
func Journal(store projections.JournalStore) projections.Projection {
	return &journal{kept: kept{JournalName, store}, store: store}
}

type journal struct {
	kept
	store projections.JournalStore
	// expired is the time before which this process has dropped actions. Once it has
	// reset the journal, no other has dropped any.
	expired time.Time
	reset   bool
}

// start returns the time of the oldest request to keep, which the caller may act on.
func (j *journal) start() time.Time {
	start := projections.JournalStart(time.Now().UTC()) // UTC drops the monotonic reading, which hides a jump
	if start.After(j.expired) {
		j.expired = start
	}
	return start
}

func (j *journal) Reset(ctx context.Context, base events.Head) error {
	err := j.kept.Reset(ctx, base)
	if err == nil {
		j.expired, j.reset = time.Time{}, true
	}
	return err
}

func (j *journal) Sweep(ctx context.Context, base events.Head) error {
	if err := j.kept.Sweep(ctx, base); err != nil {
		return err
	}
	return j.store.ExpireActions(ctx, j.start())
}

// setsFarBack reports whether e sets the clock back by enough to matter to the journal.
func setsFarBack(e events.Event) bool {
	if e.Type != clockSetBack {
		return false
	}
	var d coreevent.ClockSetBack
	return json.Unmarshal(e.Data, &d) != nil || d.From.Sub(e.Time) > expiryMargin
}

func (j *journal) Apply(ctx context.Context, from events.Head, batch []events.Event) error {
	start := j.start()
	if j.expired.Sub(start) > expiryMargin || !j.reset && slices.ContainsFunc(batch, setsFarBack) {
		return projections.ErrExpiredEarly
	}
	changes, err := changesIn(batch, start)
	if err != nil {
		return err
	}
	actions := make(actionSet)
	if err := actions.load(ctx, j.store, changes); err != nil {
		return err
	}
	actions.fold(changes)
	return j.store.SaveActions(ctx, from, logscan.HeadAt(batch[len(batch)-1]), actions.sorted())
}

// An actionSet holds records by ID.
type actionSet map[string]projections.Action

// load adds the stored records that the changes continue and s lacks.
func (s actionSet) load(ctx context.Context, store projections.JournalStore, changes []change) error {
	var missing []string
	seen := make(map[string]bool)
	for _, c := range changes {
		_, opens := c.data.(coreevent.ActionRequested)
		if _, have := s[c.action]; !have && !opens && !seen[c.action] {
			missing = append(missing, c.action)
		}
		seen[c.action] = true
	}
	if len(missing) == 0 {
		return nil
	}
	stored, err := store.LoadActions(ctx, missing)
	for _, a := range stored {
		s[a.ID] = a
	}
	return err
}

func (s actionSet) fold(changes []change) {
	for _, c := range changes {
		if a := evolve(s[c.action], c); a.ID != "" {
			s[a.ID] = a
		}
	}
}

// sorted returns the records in the order of their requests.
func (s actionSet) sorted() []projections.Action {
	return slices.SortedFunc(maps.Values(s), func(a, b projections.Action) int {
		return cmp.Compare(a.Requested.Position, b.Requested.Position)
	})
}
