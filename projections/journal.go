package projections

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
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
	return q.MatchesRequest(a) && (len(q.Statuses) == 0 || slices.Contains(q.Statuses, a.Status))
}

// Unexpired returns q, narrowed to the actions that the journal still keeps.
func (q JournalQuery) Unexpired(now time.Time) JournalQuery {
	if start := JournalStart(now); q.Since.Before(start) {
		q.Since = start
	}
	return q
}

// MatchesRequest tests the fields that no later event changes.
func (q JournalQuery) MatchesRequest(a Action) bool {
	return (q.Room == "" || a.Room == q.Room) &&
		(q.By == "" || a.By == q.By) &&
		(q.Correlation == "" || a.Correlation == q.Correlation) &&
		(q.Member == 0 || a.Target == q.Member || a.By == events.ByMember(q.Member)) &&
		!a.Requested.Time.Before(q.Since) &&
		(q.Until.IsZero() || a.Requested.Time.Before(q.Until))
}
