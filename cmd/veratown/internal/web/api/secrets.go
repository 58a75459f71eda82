package api

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/redact"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/token"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/query/folds"
	"github.com/veratown-bot/veratown/internal/secretstake"
)

// secretWindow is how much of the log is searched for secret moves at a time. A
// request that runs out of time leaves its finished windows to the next.
const secretWindow = 10_000

func (r *request) readOnly() bool { return token.From(r.Context()).ReadOnly }

// logFor returns the log as r's token may read it.
func (s *server) logFor(r *request) events.Reader {
	if r.readOnly() {
		return redact.Log{Reader: s.Log}
	}
	return s.Log
}

// momentFor returns the town at a position. The wallet has undone every secret move
// before the API is served. For a read-only token it is as if they were never made:
// those after the position cancel those before it.
func (s *server) momentFor(r *request, position uint64) (*folds.Moment, error) {
	m, err := folds.MomentAt(r.Context(), s.Log, s.Store, position)
	if err != nil || !r.readOnly() {
		return m, err
	}
	later, err := s.secrets.after(r.Context(), s.Log, position)
	for _, entry := range later {
		// The moves of a member who had no account yet add up to nothing.
		if _, known := m.Ledger.Members[entry.Member]; known {
			m.Ledger.Post([]events.Entry{entry})
		}
	}
	return m, err
}

// movesFor returns the last n moves of r's member, up to a position, as its token
// may read them. It looks back until it has n, since fewer would show a gap.
func (s *server) movesFor(r *request, through uint64, n int) ([]events.Event, error) {
	for limit := n; ; limit *= 4 {
		found, err := folds.NewHistory(s.Log, s.Store).CreditsThrough(r.Context(), r.member, through, limit)
		if err != nil || !r.readOnly() {
			return found, err
		}
		var moves []events.Event
		for _, e := range found {
			if e, shown := redact.Event(e); shown {
				moves = append(moves, e)
			}
		}
		if len(moves) >= n || len(found) < limit {
			return moves[max(0, len(moves)-n):], nil
		}
	}
}

// secretMoves remembers the log's secret moves. A running town adds none.
type secretMoves struct {
	mu sync.Mutex
	// from is 0 before the first search. Found has every move from that position on.
	from  uint64
	found []secretMove
}

type secretMove struct {
	position uint64
	entries  []events.Entry
}

// after returns the entries of the moves after a position.
func (s *secretMoves) after(ctx context.Context, log events.Reader, position uint64) (entries []events.Entry, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.from == 0 {
		head, err := log.Head(ctx)
		if err != nil {
			return nil, err
		}
		s.from = head.Position + 1
	}
	for s.from > position+1 {
		from := s.from - min(secretWindow, s.from-position-1)
		found, err := secretsIn(ctx, log, from, s.from)
		if err != nil {
			return nil, err
		}
		s.from, s.found = from, slices.Concat(found, s.found)
	}
	for _, move := range s.found {
		if move.position > position {
			entries = append(entries, move.entries...)
		}
	}
	return entries, nil
}

func secretsIn(ctx context.Context, log events.Reader, from, before uint64) (found []secretMove, _ error) {
	for e, err := range log.Read(ctx, from) {
		if err != nil || e.Position >= before {
			return found, err
		}
		var moved events.CreditsMoved
		if e.Type == moved.EventType() && json.Unmarshal(e.Data, &moved) == nil && secretstake.Is(moved) {
			found = append(found, secretMove{e.Position, moved.Entries})
		}
	}
	return found, nil
}
