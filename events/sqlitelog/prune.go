package sqlitelog

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/storage/chain"
)

// pruneSlice is how many events one transaction drops while appends wait.
const pruneSlice = 1000

// Base implements [events.Bases].
func (r *Reader) Base(ctx context.Context) (events.Base, error) {
	var text []byte
	err := r.db.QueryRowContext(ctx, `SELECT base FROM base`).Scan(&text)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return events.Base{}, fmt.Errorf("read %s: %w", r.path, err)
	}
	return chain.DecodeBase(text)
}

func baseHead(ctx context.Context, q querier) (h events.Head, err error) {
	err = q.QueryRowContext(ctx, selectBase).Scan(&h.Position, &h.Hash)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return h, err
}

// Base implements [events.Bases].
func (l *Log) Base(ctx context.Context) (events.Base, error) { return l.reader.Base(ctx) }

// Prune implements [events.Pruner]. The file shrinks by what is dropped.
func (l *Log) Prune(ctx context.Context, b events.Base) error {
	err := l.setBase(ctx, b)
	if err == nil {
		err = l.drop(ctx, b.Head.Position)
	}
	if err != nil {
		return fmt.Errorf("prune %s: %w", l.reader.path, err)
	}
	return nil
}

func (l *Log) setBase(ctx context.Context, b events.Base) error {
	text, err := chain.EncodeBase(b)
	if err != nil {
		return err
	}
	return l.update(ctx, func(ctx context.Context, tx *sql.Tx) error {
		base, err := baseHead(ctx, tx)
		if err != nil {
			return err
		}
		head, err := headOf(ctx, tx)
		if err != nil {
			return err
		}
		if fresh, err := chain.AdmitBase(base, head, b.Head, l.Read(ctx, b.Head.Position)); !fresh {
			return err
		}
		_, err = tx.ExecContext(ctx, `REPLACE INTO base VALUES (1, ?, ?, ?)`, b.Head.Position, b.Head.Hash, text)
		return err
	})
}

// drop gives up the one connection after each slice, to any append that waits for it.
func (l *Log) drop(ctx context.Context, last uint64) error {
	patience := readPatience
	for dropped := int64(pruneSlice); dropped == pruneSlice; {
		err := l.update(ctx, func(ctx context.Context, tx *sql.Tx) error {
			result, err := tx.ExecContext(ctx, `DELETE FROM events WHERE position IN
				(SELECT position FROM events WHERE position <= ? ORDER BY position LIMIT ?)`, last, pruneSlice)
			if err == nil {
				dropped, err = result.RowsAffected()
			}
			return err
		})
		if err != nil {
			return err
		}
		// Each slice's space is freed before the next, as a full disk has none to spare. If
		// that fails, the events are gone all the same, and a later checkpoint frees it.
		if !l.main.catchUp(ctx, patience) {
			patience = 0
		}
	}
	return nil
}
