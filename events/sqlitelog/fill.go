package sqlitelog

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/storage/chain"
)

// Fill stores a base, which may be zero, and the commits that follow it in an empty
// log. It is one transaction: after an error or a crash the log is still empty.
func (l *Log) Fill(ctx context.Context, base events.Base, commits iter.Seq2[[]events.Event, error]) error {
	err := l.update(ctx, func(txCtx context.Context, tx *sql.Tx) error {
		head, err := headOf(txCtx, tx)
		if err != nil {
			return err
		} else if head.Position != 0 {
			return errors.New("the log is not empty")
		}
		if head = base.Head; head.Position != 0 {
			text, err := chain.EncodeBase(base)
			if err == nil {
				_, err = tx.ExecContext(txCtx, `REPLACE INTO base VALUES (1, ?, ?, ?)`, head.Position, head.Hash, text)
			}
			if err != nil {
				return err
			}
		}
		for commit, err := range commits {
			if err == nil {
				_, err = chain.Admit(head, commit, func(uint64) (string, error) { return "", nil })
			}
			if err := errors.Join(err, ctx.Err()); err != nil {
				return err
			}
			if err := l.insert(txCtx, tx, commit); err != nil {
				return err
			}
			last := commit[len(commit)-1]
			head = events.Head{Position: last.Position, Hash: last.Hash}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("fill %s: %w", l.reader.path, err)
	}
	return nil
}
