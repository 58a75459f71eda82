// Package sqlitelog keeps a town's log in one SQLite file, events.db, in the
// town's data directory. One process writes it, and any number may read it.
package sqlitelog

import (
	"context"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/dirlock"
	"github.com/veratown-bot/veratown/internal/sqlitefile"
	"github.com/veratown-bot/veratown/internal/storage/chain"
)

// ErrLocked means that another writer has the log open.
var ErrLocked = dirlock.ErrLocked

const columns = `position, commit_at, stream, version, type, schema, time, id, correlation, causation, by, data, hash`

// The queries that every commit leads to, which are kept prepared.
const (
	insertEvent = `INSERT INTO events (` + columns + `) VALUES (?,?,?,?,?,?,?,?,?,?,?,coalesce(?, x''),unhex(?))`
	selectHead  = `SELECT position, hash FROM events ORDER BY position DESC LIMIT 1`
	selectBase  = `SELECT position, hash FROM base`
	// SQLite would plan the query again for each value of a bare LIMIT parameter.
	selectPage = `SELECT ` + columns + ` FROM events
		WHERE position >= max(?, coalesce((SELECT position + 1 FROM base), 0)) ORDER BY position LIMIT ? + 0`
)

// A Log is an [events.Log] with [events.Snapshots], and an [events.Pruner].
type Log struct {
	reader *Reader
	db     *sql.DB
	stmts  sqlitefile.Statements
	place  place
	main   *checkpointer
	close  func() error
}

// Open takes the writer's lock on dir and opens its log, creating both if need
// be. The error wraps [ErrLocked], and names the holder, if another Log is open
// there, and [events.ErrNewerFormat] if the log is not for this version to touch.
func Open(ctx context.Context, dir string) (*Log, error) {
	// A read-only look comes first, so that a refused file stays as it is. Other
	// trouble may be a crash's leftovers, which only a writer can clear.
	switch r, err := OpenReader(ctx, dir); {
	case err == nil:
		_ = r.Close()
	case errors.Is(err, events.ErrNewerFormat), errors.Is(err, errForeign):
		return nil, err
	}
	held, err := dirlock.Take(dir)
	if err != nil {
		return nil, err
	}
	l, err := openLocked(ctx, dir, held)
	if err != nil {
		return nil, errors.Join(err, held.Unlock())
	}
	return l, nil
}

func openLocked(ctx context.Context, dir string, held *flock.Flock) (*Log, error) {
	path := filepath.Join(dir, fileName)
	db, err := sqlitefile.OpenWriter(path, "FULL")
	if err != nil {
		return nil, err
	}
	if err := initialize(ctx, db); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), db.Close())
	}
	place, err := placeOf(path)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	reader, err := OpenReader(ctx, dir)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	main := &checkpointer{db: db}
	// The writer closes after its readers, since only the last connection moves
	// the write-ahead file's contents into the database.
	closeAll := func() error {
		main.stop()
		return errors.Join(reader.Close(), sqlitefile.CloseWriter(db), held.Unlock())
	}
	stmts := sqlitefile.Prepare(ctx, db, selectHead, insertEvent)
	return &Log{reader: reader, db: db, stmts: stmts, place: place, main: main, close: sync.OnceValue(closeAll)}, nil
}

// Close implements [events.Log]. Further calls do nothing.
func (l *Log) Close() error { return l.close() }

// Head implements [events.Reader].
func (l *Log) Head(ctx context.Context) (events.Head, error) { return l.reader.Head(ctx) }

// Read implements [events.Reader].
func (l *Log) Read(ctx context.Context, from uint64) iter.Seq2[events.Event, error] {
	return l.reader.Read(ctx, from)
}

// update runs f in a transaction, and succeeds only if the next start would find
// what it wrote.
func (l *Log) update(ctx context.Context, f func(context.Context, *sql.Tx) error) error {
	if err := l.place.check(); err != nil {
		return err
	}
	if err := sqlitefile.Update(ctx, l.db, f); err != nil {
		return err
	}
	l.main.soon()
	return l.place.check()
}

// Append implements [events.Log]. The error wraps [ErrMoved] while the log's files
// are not where they were opened.
func (l *Log) Append(ctx context.Context, commit []events.Event) error {
	err := l.update(ctx, func(ctx context.Context, tx *sql.Tx) error {
		head, err := headOf(ctx, l.stmts.In(tx))
		if err != nil {
			return err
		}
		fresh, err := chain.Admit(head, commit, func(position uint64) (string, error) {
			var hash []byte
			err := tx.QueryRowContext(ctx, `SELECT hash FROM events WHERE position = ?`, position).Scan(&hash)
			if errors.Is(err, sql.ErrNoRows) {
				if base, err := baseHead(ctx, tx); err != nil || base.Position == position {
					return base.Hash, err
				}
				return "", nil
			}
			return hex.EncodeToString(hash), err
		})
		if !fresh {
			return err
		}
		return l.insert(ctx, tx, commit)
	})
	if err != nil {
		return fmt.Errorf("write %s: %w", l.reader.path, err)
	}
	return nil
}

func (l *Log) insert(ctx context.Context, tx *sql.Tx, commit []events.Event) error {
	stmt, err := l.stmts.In(tx).PrepareContext(ctx, insertEvent)
	if err != nil {
		return err
	}
	defer stmt.Close()
	for _, e := range commit {
		_, err := stmt.ExecContext(ctx, e.Position, e.Commit, e.Stream, e.Version, e.Type, e.Schema, e.Time.UnixMilli(),
			e.ID, e.Correlation, e.Causation, e.By, []byte(e.Data), e.Hash)
		if err != nil {
			return err
		}
	}
	return nil
}

// SaveSnapshot implements [events.Snapshots]. It keeps no older one.
func (l *Log) SaveSnapshot(ctx context.Context, s events.Snapshot) error {
	err := l.update(ctx, func(ctx context.Context, tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `REPLACE INTO snapshots VALUES (1, ?, ?, coalesce(?, x''))`, s.Head.Position, s.Head.Hash, s.State)
		return err
	})
	if err != nil {
		return fmt.Errorf("save a snapshot in %s: %w", l.reader.path, err)
	}
	return nil
}

// LoadSnapshot implements [events.Snapshots].
func (l *Log) LoadSnapshot(ctx context.Context) (events.Snapshot, error) {
	var s events.Snapshot
	err := l.reader.db.QueryRowContext(ctx, `SELECT position, hash, state FROM snapshots ORDER BY id DESC LIMIT 1`).
		Scan(&s.Head.Position, &s.Head.Hash, &s.State)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return events.Snapshot{}, fmt.Errorf("load a snapshot from %s: %w", l.reader.path, err)
	}
	return s, nil
}
