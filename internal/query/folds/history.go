package folds

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/logscan"
	"github.com/veratown-bot/veratown/projections"
)

const (
	// historyPatience is how long an answer in chat waits for the store.
	historyPatience = time.Second
	// historyReach is how far back the log is searched without the store.
	historyReach = 50_000
)

// A History finds a member's last routes and credits, as of the end of the log.
// While its store is down it finds only those among the last 50,000 events. It
// is safe for concurrent use.
type History struct {
	log   events.Reader
	store projections.RecordStore
}

// NewHistory returns the history of log. The store may be nil.
func NewHistory(log events.Reader, store projections.RecordStore) *History {
	return &History{log, store}
}

// Routes returns the route.started event of a member's last routes in a room, at
// most limit and oldest first, each followed by its route.stopped if it has ended.
func (h *History) Routes(ctx context.Context, room string, member bc.MemberNumber, limit int) ([]events.Event, error) {
	stream := coreevent.MemberStream(room, member)
	// A member has one route at a time, so starts and stops alternate.
	found, err := h.last(ctx, RoomsName, stream, math.MaxInt64, 2*limit, func(e *events.Event) bool {
		return e.Stream == stream && boundsRoute(e)
	})
	first := len(found)
	for i, e := range slices.Backward(found) {
		if e.Type == routeStarted && limit > 0 {
			first, limit = i, limit-1
		}
	}
	return found[first:], err
}

// Credits returns the last wallet.moved events that have an entry for a member,
// at most limit and oldest first.
func (h *History) Credits(ctx context.Context, member bc.MemberNumber, limit int) ([]events.Event, error) {
	return h.CreditsThrough(ctx, member, math.MaxInt64, limit)
}

// CreditsThrough is like [History.Credits], as of a position.
func (h *History) CreditsThrough(ctx context.Context, member bc.MemberNumber, position uint64, limit int) ([]events.Event, error) {
	return h.last(ctx, BalancesName, balanceKey(member), position, limit, func(e *events.Event) bool {
		if e.Type != creditsMoved {
			return false
		}
		entries, _ := entriesOf(e) // an unreadable move is nobody's
		return slices.ContainsFunc(entries, func(entry events.Entry) bool { return entry.Member == member })
	})
}

// last returns the last n events up to the position end that match, which are
// those that a projection notes under key.
func (h *History) last(ctx context.Context, projection, key string, end uint64, n int, match func(*events.Event) bool) ([]events.Event, error) {
	if n <= 0 {
		return nil, nil
	}
	noted, checkpoint, storeErr := h.noted(ctx, projection, key, end, n)
	covered := checkpoint.Position
	head, err := h.log.Head(ctx)
	if err != nil {
		return nil, err
	}
	end = min(end, head.Position)
	if storeErr != nil && !errors.Is(storeErr, projections.ErrMoved) {
		covered = end - min(end, historyReach)
	}

	var found []events.Event // newest first
	for through := end; through > covered && len(found) < n; {
		after := through - min(through-covered, snapshotInterval)
		start := len(found)
		for e, err := range h.log.Read(ctx, after+1) {
			if err != nil {
				return nil, err
			}
			if e.Position > through {
				break
			}
			if match(&e) {
				found = append(found, e)
			}
		}
		slices.Reverse(found[start:])
		through = after
	}
	found = found[:min(n, len(found))]
	for _, r := range noted[:min(n-len(found), len(noted))] {
		e, ok, err := logscan.EventAt(ctx, h.log, r.Position)
		if err != nil {
			return nil, err
		}
		if ok && match(&e) {
			found = append(found, e)
		}
	}
	slices.Reverse(found)
	return found, nil
}

// noted returns a key's last records up to end, and the store's checkpoint.
func (h *History) noted(ctx context.Context, projection, key string, end uint64, n int) (_ []projections.Record, none projections.Checkpoint, _ error) {
	if h.store == nil {
		return nil, none, errors.ErrUnsupported
	}
	ctx, cancel := context.WithTimeout(ctx, historyPatience)
	defer cancel()
	c, err := projections.TrustedCheckpoint(ctx, h.log, h.store, projection)
	if err != nil {
		return nil, none, err
	}
	records, err := h.store.LastRecords(ctx, projection, key, min(c.Position, end), n)
	if err == nil {
		err = intact(ctx, h.store, projection, c)
	}
	if err != nil {
		return nil, none, err
	}
	return records, c, nil
}
