package sqlitestore

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/projections"
)

// In these statements, %[1]s is the projection's name.
const (
	recordSchema = `
CREATE TABLE %[1]s (
	position INTEGER NOT NULL,
	key      TEXT NOT NULL,
	value    TEXT NOT NULL,
	PRIMARY KEY (position, key)
) WITHOUT ROWID;
CREATE INDEX %[1]s_key ON %[1]s (key, position);`

	selectRange = `SELECT position, key, value FROM %[1]s WHERE position > ? AND position <= ? ORDER BY position, key`
	selectLast  = `SELECT position, key, value FROM %[1]s WHERE key = ? AND position <= ? ORDER BY position DESC LIMIT ?`

	// This hops from key to key along the index, where GROUP BY would read every record.
	selectLastOfEach = `
WITH RECURSIVE keys(k) AS (
	SELECT min(key) FROM %[1]s
	UNION ALL
	SELECT (SELECT min(key) FROM %[1]s WHERE key > k) FROM keys WHERE k IS NOT NULL
)
SELECT position, key, value FROM keys CROSS JOIN %[1]s
WHERE key = k AND position = (SELECT max(position) FROM %[1]s WHERE key = k AND position <= ?)`
)

// SaveRecords implements [projections.RecordStore], in one transaction.
func (s *Store) SaveRecords(ctx context.Context, projection string, from, to events.Head, records []projections.Record) error {
	if err := checkName(projection); err != nil {
		return err
	}
	values := make([]any, 0, 3*len(records))
	for _, r := range records {
		values = append(values, int64(r.Position), r.Key, r.Value)
	}
	return s.update(ctx, func(ctx context.Context, tx *sql.Tx) error {
		if err := moveCheckpoint(ctx, tx, projection, from, to); err != nil {
			return err
		}
		return replaceRows(ctx, tx, projection, 3, values)
	})
}

// replaceRows writes rows of the given width, whose values follow one another.
func replaceRows(ctx context.Context, tx *sql.Tx, table string, width int, values []any) error {
	if len(values) == 0 {
		return nil
	}
	stmt, err := tx.PrepareContext(ctx, fmt.Sprintf(`REPLACE INTO %s VALUES (?%s)`, table, strings.Repeat(",?", width-1)))
	if err != nil {
		return err
	}
	defer stmt.Close()
	for row := range slices.Chunk(values, width) {
		if _, err := stmt.ExecContext(ctx, row...); err != nil {
			return err
		}
	}
	return nil
}

// RecordsIn implements [projections.RecordStore].
func (s *Store) RecordsIn(ctx context.Context, projection string, after, through uint64) ([]projections.Record, error) {
	return s.selectRecords(ctx, projection, selectRange, after, through)
}

// LastRecords implements [projections.RecordStore].
func (s *Store) LastRecords(ctx context.Context, projection, key string, through uint64, limit int) ([]projections.Record, error) {
	return s.selectRecords(ctx, projection, selectLast, key, through, limit)
}

// LastOfEach implements [projections.RecordStore].
func (s *Store) LastOfEach(ctx context.Context, projection string, through uint64) ([]projections.Record, error) {
	return s.selectRecords(ctx, projection, selectLastOfEach, through)
}

func (s *Store) selectRecords(ctx context.Context, projection, query string, args ...any) (records []projections.Record, err error) {
	if err := checkName(projection); err != nil {
		return nil, err
	}
	err = s.use(ctx, func(db *sql.DB) error {
		rows, err := db.QueryContext(ctx, fmt.Sprintf(query, projection), args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		var r projections.Record
		var position int64
		for rows.Next() {
			if err := rows.Scan(&position, &r.Key, &r.Value); err != nil {
				return fmt.Errorf("%w: %w", projections.ErrDamaged, err)
			}
			r.Position = uint64(position)
			records = append(records, r)
		}
		return rows.Err()
	})
	return records, err
}
