package sqlitestore

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"iter"
	"math"
	"time"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/query/folds"
	"github.com/veratown-bot/veratown/projections"
)

// The record is the whole action as JSON. The other columns serve queries.
const journalSchema = `
CREATE TABLE journal (
	position    INTEGER PRIMARY KEY, -- of the request
	time        INTEGER NOT NULL,    -- of the request, in milliseconds since 1970
	id          TEXT NOT NULL UNIQUE,
	correlation TEXT NOT NULL,
	room        TEXT NOT NULL,
	target      INTEGER NOT NULL,
	by          TEXT NOT NULL,
	status      TEXT NOT NULL,
	record      TEXT NOT NULL
);
CREATE INDEX journal_time ON journal (time);
CREATE INDEX journal_correlation ON journal (correlation);`

const pageSize = 500

// SaveActions implements [projections.JournalStore], in one transaction.
func (s *Store) SaveActions(ctx context.Context, from, to events.Head, actions []projections.Action) error {
	const width = 9
	values := make([]any, 0, width*len(actions))
	for _, a := range actions {
		record, err := json.Marshal(a)
		if err != nil {
			return err
		}
		values = append(values, int64(a.Requested.Position), a.Requested.Time.UnixMilli(),
			a.ID, a.Correlation, a.Room, int64(a.Target), a.By, string(a.Status), string(record))
	}
	return s.update(ctx, func(ctx context.Context, tx *sql.Tx) error {
		if err := moveCheckpoint(ctx, tx, folds.JournalName, from, to); err != nil {
			return err
		}
		return replaceRows(ctx, tx, folds.JournalName, width, values)
	})
}

// ExpireActions implements [projections.JournalStore].
func (s *Store) ExpireActions(ctx context.Context, before time.Time) error {
	return s.update(ctx, func(ctx context.Context, tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM journal WHERE time < ?`, before.UnixMilli())
		return err
	})
}

// ActionsIn implements [projections.JournalStore].
func (s *Store) ActionsIn(ctx context.Context, after, through uint64) ([]projections.Action, error) {
	return s.selectActions(ctx, `position > ? AND position <= ? ORDER BY position`, after, through)
}

// LoadActions implements [projections.JournalStore].
func (s *Store) LoadActions(ctx context.Context, ids []string) ([]projections.Action, error) {
	return s.selectActions(ctx, `id IN (SELECT value FROM json_each(?))`, jsonList(ids))
}

// FindActions implements [projections.JournalStore]. It reads in pages, and holds
// nothing while the caller works.
func (s *Store) FindActions(ctx context.Context, q projections.JournalQuery) iter.Seq2[projections.Action, error] {
	q = q.Unexpired(time.Now())
	where, args := conditions(q)
	where += fmt.Sprintf(` ORDER BY position LIMIT %d`, pageSize)
	return func(yield func(projections.Action, error) bool) {
		after, through, err := s.positionsOf(ctx, q)
		if err != nil {
			yield(projections.Action{}, err)
			return
		}
		for {
			page, err := s.selectActions(ctx, where, append([]any{after, through}, args...)...)
			if err != nil {
				yield(projections.Action{}, err)
				return
			}
			for _, a := range page {
				if q.Matches(a) && !yield(a, nil) {
					return
				}
				after = a.Requested.Position
			}
			if len(page) < pageSize {
				return
			}
		}
	}
}

// positionsOf returns a range of positions that has every action of q's period. It
// has others too if the clock was set back meanwhile.
func (s *Store) positionsOf(ctx context.Context, q projections.JournalQuery) (after, through uint64, err error) {
	until := int64(math.MaxInt64)
	if !q.Until.IsZero() {
		until = q.Until.UnixMilli()
	}
	err = s.use(ctx, func(db *sql.DB) error {
		return db.QueryRowContext(ctx, `SELECT coalesce(min(position) - 1, 0), coalesce(max(position), 0)
			FROM journal INDEXED BY journal_time WHERE time BETWEEN ? AND ?`, q.Since.UnixMilli(), until).Scan(&after, &through)
	})
	return after, through, err
}

// conditions returns a WHERE clause for the actions in a range of positions that
// match q but for its period, and its arguments but for that range, which comes first.
func conditions(q projections.JournalQuery) (where string, args []any) {
	where = `position > ? AND position <= ?`
	and := func(wanted bool, condition string, values ...any) {
		if wanted {
			where += " AND " + condition
			args = append(args, values...)
		}
	}
	and(q.Room != "", `room = ?`, q.Room)
	and(q.By != "", `by = ?`, q.By)
	and(q.Correlation != "", `correlation = ?`, q.Correlation)
	and(q.Member != 0, `(target = ? OR by = ?)`, int64(q.Member), events.ByMember(q.Member))
	and(len(q.Statuses) > 0, `status IN (SELECT value FROM json_each(?))`, jsonList(q.Statuses))
	return where, args
}

func jsonList[S ~string](list []S) string {
	text, _ := json.Marshal(list) // strings always encode
	return string(text)
}

func (s *Store) selectActions(ctx context.Context, where string, args ...any) (actions []projections.Action, err error) {
	err = s.use(ctx, func(db *sql.DB) error {
		rows, err := db.QueryContext(ctx, `SELECT record FROM journal WHERE `+where, args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			var record sql.RawBytes
			if err := rows.Scan(&record); err != nil {
				return err
			}
			var a projections.Action
			if err := json.Unmarshal(record, &a); err != nil {
				return fmt.Errorf("%w: %w", projections.ErrDamaged, err)
			}
			actions = append(actions, a)
		}
		return rows.Err()
	})
	return actions, err
}
