package folds

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"math"
	"time"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/logscan"
	"github.com/veratown-bot/veratown/projections"
)

// followMemory is how long, in the log's time, a view that is being followed
// remembers a finished action in case it is sighted late.
const followMemory = time.Hour

// A JournalView answers one query as of the end of the log. It takes what it can
// from a store and folds the rest in memory, so it is never stale and writes
// nothing. A store that is absent, broken or made from another log only costs
// time. A view is not safe for concurrent use.
type JournalView struct {
	log   events.Reader
	store projections.JournalStore // nil once it has proved useless
	query projections.JournalQuery

	folded events.Head // the last event that store and recent cover together
	now    time.Time   // its time, if the view read it
	recent actionSet   // records that events past the store's checkpoint touched
}

// NewJournalView returns a view of log's journal. Without a store, as for an
// archive, nothing expires: the view has every action in the log.
func NewJournalView(log events.Reader, store projections.JournalStore, q projections.JournalQuery) *JournalView {
	if store != nil {
		q = q.Unexpired(time.Now())
	}
	return &JournalView{log: log, store: store, query: q}
}

// Since returns the time of the oldest request that the view may have.
func (v *JournalView) Since() time.Time { return v.query.Since }

// All yields the matching actions in the order of their requests, and stops
// after the first error.
func (v *JournalView) All(ctx context.Context) iter.Seq2[projections.Action, error] {
	return func(yield func(projections.Action, error) bool) {
		base, err := events.BaseOf(ctx, v.log)
		if err != nil {
			yield(projections.Action{}, err)
			return
		}
		last := base.Head.Position // the store may not have been swept yet
		emit := func(a projections.Action) bool {
			if a.Requested.Position <= last || !v.query.Matches(a) {
				return true
			}
			last = a.Requested.Position
			return yield(a, nil)
		}
		if v.store != nil && v.mergeStored(ctx, last, emit) == nil {
			return
		}
		// The log alone gives whatever the store did not. If the fault was the
		// log's, it shows again.
		v.store, v.recent = nil, make(actionSet)
		if v.folded, err = v.start(ctx); err == nil {
			err = v.advance(ctx)
		}
		if err != nil {
			yield(projections.Action{}, err)
			return
		}
		emitAll(v.recent.sorted(), emit)
	}
}

// start returns the latest base that comes before the query's period, or else the earliest.
func (v *JournalView) start(ctx context.Context) (events.Head, error) {
	position := uint64(math.MaxInt64)
	if v.query.Since.IsZero() {
		position = 0
	}
	for {
		base, err := logscan.BaseNear(ctx, v.log, position)
		if err != nil || base.Head.Position == 0 || base.Head.Position > position || base.Time.Before(v.query.Since) {
			return base.Head, err
		}
		position = base.Head.Position - 1
	}
}

// mergeStored emits the stored records, brought up to date, and then the new ones.
func (v *JournalView) mergeStored(ctx context.Context, base uint64, emit func(projections.Action) bool) error {
	checkpoint, err := projections.TrustedCheckpoint(ctx, v.log, v.store, JournalName)
	if err == nil {
		err = hasAllAfter(ctx, v.log, checkpoint, base)
	}
	if err != nil {
		return err
	}
	if last, _, err := logscan.EventAt(ctx, v.log, checkpoint.Position); err != nil || time.Until(last.Time) > expiryMargin {
		return cmp.Or(err, projections.ErrExpiredEarly)
	}
	v.folded, v.recent = checkpoint.Head, make(actionSet)
	if err := v.advance(ctx); err != nil {
		return err
	}

	recent := v.recent.sorted()
	for a, err := range v.stored(ctx, checkpoint) {
		if err != nil {
			return err
		}
		if a.Requested.Position > checkpoint.Position {
			break // the store is still being written
		}
		// A recent record goes first, and so hides its stored self.
		for ; len(recent) > 0 && recent[0].Requested.Position <= a.Requested.Position; recent = recent[1:] {
			if !emit(recent[0]) {
				return nil
			}
		}
		if _, newer := v.recent[a.ID]; !newer && !emit(a) {
			return nil
		}
	}
	emitAll(recent, emit)
	return nil
}

// stored yields the store's matches, but none until it knows that no rebuild has
// taken away one before it.
func (v *JournalView) stored(ctx context.Context, checkpoint projections.Checkpoint) iter.Seq2[projections.Action, error] {
	const pageSize = 500
	return func(yield func(projections.Action, error) bool) {
		var page []projections.Action
		flush := func() bool {
			if err := intact(ctx, v.store, JournalName, checkpoint); err != nil {
				yield(projections.Action{}, err)
				return false
			}
			for _, a := range page {
				if !yield(a, nil) {
					return false
				}
			}
			page = page[:0]
			return true
		}
		for a, err := range v.store.FindActions(ctx, v.query) {
			if err != nil {
				yield(projections.Action{}, err)
				return
			}
			if page = append(page, a); len(page) == pageSize && !flush() {
				return
			}
		}
		flush()
	}
}

func emitAll(actions []projections.Action, emit func(projections.Action) bool) {
	for _, a := range actions {
		if !emit(a) {
			return
		}
	}
}

// advance folds the log's new events into v.recent.
func (v *JournalView) advance(ctx context.Context) error {
	return logscan.InBatches(ctx, v.log, v.folded.Position+1, func(batch []events.Event) error {
		changes, err := changesIn(batch, v.query.Since)
		if err != nil {
			return err
		}
		if v.store != nil {
			if err := v.recent.load(ctx, v.store, changes); err != nil {
				return err
			}
		}
		v.recent.fold(changes)
		for _, c := range changes {
			if !v.query.MatchesRequest(v.recent[c.action]) {
				delete(v.recent, c.action)
			}
		}
		last := batch[len(batch)-1]
		v.folded, v.now = logscan.HeadAt(last), last.Time
		return nil
	})
}

// Changed yields the matching actions that have changed since the last call to
// All or Changed, in the order of their requests. All must have run to its end.
func (v *JournalView) Changed(ctx context.Context) iter.Seq2[projections.Action, error] {
	return func(yield func(projections.Action, error) bool) {
		changed, err := v.changed(ctx)
		if err != nil {
			yield(projections.Action{}, err)
			return
		}
		emitAll(changed, func(a projections.Action) bool { return yield(a, nil) })
	}
}

func (v *JournalView) changed(ctx context.Context) ([]projections.Action, error) {
	before := v.folded.Position
	if err := v.advance(ctx); err != nil || v.folded.Position == before {
		return nil, err
	}
	changed := make(actionSet)
	for id, a := range v.recent {
		// A record loaded from a store that is ahead of the view waits its turn.
		if at := latestStage(a).Position; before < at && at <= v.folded.Position && v.query.Matches(a) {
			changed[id] = a
		}
	}
	maps.DeleteFunc(v.recent, func(_ string, a projections.Action) bool {
		return a.Finished.Position != 0 && v.now.Sub(a.Finished.Time).Abs() > followMemory
	})
	return changed.sorted(), nil
}
