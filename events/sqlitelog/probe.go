package sqlitelog

import (
	"context"
	"errors"

	"github.com/veratown-bot/veratown/internal/sqlitefile"
)

// Probe returns why an append would have to wait just now, or nil. It writes nothing, and does
// not wait for another program's lock. ctx bounds the wait for an append that is under way.
func (l *Log) Probe(ctx context.Context) error {
	conn, err := l.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	ctx = context.WithoutCancel(ctx) // appends need the connection back as it was
	_, err = conn.ExecContext(ctx, `PRAGMA busy_timeout = 0; BEGIN IMMEDIATE; ROLLBACK`)
	_, restore := conn.ExecContext(ctx, `PRAGMA `+sqlitefile.BusyTimeout)
	return errors.Join(err, restore)
}
