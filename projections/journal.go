package projections

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// JournalRetention is how long after its request the journal keeps an action.
const JournalRetention = 30 * 24 * time.Hour

// JournalStart returns the time of the oldest request that has not expired by now.
func JournalStart(now time.Time) time.Time { return now.Add(-JournalRetention) }

// A JournalStore keeps the journal. It is safe for concurrent use.
type JournalStore interface {
	Checkpoints
	// LoadActions returns those of the named actions that it has, in any order.
	LoadActions(ctx context.Context, ids []string) ([]Action, error)
	// SaveActions adds or replaces whole records, and moves the journal's
	// checkpoint to to. The error wraps [ErrMoved] unless that was at from. A
	// store without transactions writes the checkpoint last.
	SaveActions(ctx context.Context, from, to events.Head, actions []Action) error
	// FindActions yields the actions that match q and have not expired, in the
	// order of their requests.
	FindActions(ctx context.Context, q JournalQuery) iter.Seq2[Action, error]
	// ActionsIn returns, in order, the actions that it has of the requests after
	// one position and up to another.
	ActionsIn(ctx context.Context, after, through uint64) ([]Action, error)
	// ExpireActions discards the actions that were requested before a time.
	ExpireActions(ctx context.Context, before time.Time) error
}

// A JournalQuery selects the actions that match all of its fields that are set.
type JournalQuery struct {
	Room        string
	By          string
	Correlation string
	// Member matches an action's target, or whoever asked for it.
	Member bc.MemberNumber
	// Statuses matches an action whose latest status is any of them.
	Statuses []events.Status
	// Since and Until bound the time of the request. Until is excluded.
	Since, Until time.Time
}

// Matches reports whether q selects a.
func (q JournalQuery) Matches(a Action) bool {
	return q.matchesRequest(a) && (len(q.Statuses) == 0 || slices.Contains(q.Statuses, a.Status))
}

// Unexpired returns q, narrowed to the actions that the journal still keeps.
func (q JournalQuery) Unexpired(now time.Time) JournalQuery {
	if start := JournalStart(now); q.Since.Before(start) {
		q.Since = start
	}
	return q
}

// matchesRequest tests the fields that no later event changes.
func (q JournalQuery) matchesRequest(a Action) bool {
	return (q.Room == "" || a.Room == q.Room) &&
		(q.By == "" || a.By == q.By) &&
		(q.Correlation == "" || a.Correlation == q.Correlation) &&
		(q.Member == 0 || a.Target == q.Member || a.By == events.ByMember(q.Member)) &&
		!a.Requested.Time.Before(q.Since) &&
		(q.Until.IsZero() || a.Requested.Time.Before(q.Until))
}

// Journal returns the projection that has one record for each action.
func Journal(store JournalStore) Projection {
	return &journal{kept: kept{JournalName, store}, store: store}
}

var errExpiredEarly = errors.New("a clock that has since been set back made actions expire too soon")

type journal struct {
	kept
	store JournalStore
	// expired is the time before which this process has dropped actions. Once it has
	// reset the journal, no other has dropped any.
	expired time.Time
	reset   bool
}

// start returns the time of the oldest request to keep, which the caller may act on.
func (j *journal) start() time.Time {
	start := JournalStart(time.Now().UTC()) // UTC drops the monotonic reading, which hides a jump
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
		return errExpiredEarly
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
	return j.store.SaveActions(ctx, from, headAt(batch[len(batch)-1]), actions.sorted())
}

// An actionSet holds records by ID.
type actionSet map[string]Action

// load adds the stored records that the changes continue and s lacks.
func (s actionSet) load(ctx context.Context, store JournalStore, changes []change) error {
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
		if a := s[c.action].evolve(c); a.ID != "" {
			s[a.ID] = a
		}
	}
}

// sorted returns the records in the order of their requests.
func (s actionSet) sorted() []Action {
	return slices.SortedFunc(maps.Values(s), func(a, b Action) int {
		return cmp.Compare(a.Requested.Position, b.Requested.Position)
	})
}
