// Package sqlitestore keeps projections in one SQLite file, projections.db, in a
// town's data directory. The file may be deleted: it is rebuilt from the log.
package sqlitestore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/query/folds"
	"github.com/veratown-bot/veratown/internal/sqlitefile"
	"github.com/veratown-bot/veratown/projections"
)

const fileName = "projections.db"

// layout must change whenever a table or a fold does. A writer replaces a file of
// any other layout, so nothing is ever migrated.
const layout = 2

// Each projection has one table, of its own name.
var schema = `
CREATE TABLE checkpoints (
	projection TEXT PRIMARY KEY,
	position   INTEGER NOT NULL,
	hash       TEXT NOT NULL,
	generation INTEGER NOT NULL
);` + journalSchema + fmt.Sprintf(recordSchema, folds.RoomsName) + fmt.Sprintf(recordSchema, folds.BalancesName)

var errLayout = errors.New("made by another version of Veratown")

// A Store is a [projections.Store]. It opens its file on first use, and
// again after a failure, so that trouble with the file never keeps a town from
// starting.
type Store struct {
	path     string
	writable bool

	mu     sync.Mutex // held for each operation
	db     *sql.DB
	closed bool
}

// New returns the store in dir, for the process that holds the log's lock. It
// creates the file, and replaces one that is damaged or of another version.
func New(dir string) *Store { return &Store{path: filepath.Join(dir, fileName), writable: true} }

// NewReader returns the store in dir for reading only, also while another process
// writes it. Its methods fail while there is no usable file.
func NewReader(dir string) *Store { return &Store{path: filepath.Join(dir, fileName)} }

// Close releases the file. Further calls do nothing.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	db := s.db
	s.db, s.closed = nil, true
	switch {
	case db == nil:
		return nil
	case s.writable:
		return sqlitefile.CloseWriter(db)
	}
	return db.Close()
}

// use runs f on the open database.
func (s *Store) use(ctx context.Context, f func(*sql.DB) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return fmt.Errorf("%s: %w", s.path, fs.ErrClosed)
	}
	err := s.open(ctx)
	if s.discardAfter(err) {
		err = s.open(ctx)
	}
	if err == nil {
		err = f(s.db)
		s.discardAfter(err)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", s.path, err)
	}
	return nil
}

func (s *Store) update(ctx context.Context, f func(context.Context, *sql.Tx) error) error {
	return s.use(ctx, func(db *sql.DB) error { return sqlitefile.Update(ctx, db, f) })
}

func (s *Store) open(ctx context.Context) (err error) {
	if s.db != nil {
		return nil
	}
	var db *sql.DB
	if s.writable {
		// A power cut may lose the last writes, but with their checkpoint.
		db, err = sqlitefile.OpenWriter(s.path, "NORMAL")
	} else {
		db, err = sqlitefile.OpenReader(s.path)
	}
	if err != nil {
		return err
	}
	if err := s.prepare(ctx, db); err != nil {
		return errors.Join(err, db.Close())
	}
	s.db = db
	return nil
}

func (s *Store) prepare(ctx context.Context, db *sql.DB) error {
	var version int
	if err := db.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&version); err != nil || version == layout {
		return err
	}
	if version != 0 || !s.writable {
		return errLayout
	}
	return sqlitefile.Update(ctx, db, func(ctx context.Context, tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, schema+fmt.Sprintf("PRAGMA user_version = %d;", layout))
		return err
	})
}

// discardAfter removes the file, and reports true, if err shows that it is of no
// use and s may write.
func (s *Store) discardAfter(err error) bool {
	useless := errors.Is(err, errLayout) || errors.Is(err, projections.ErrDamaged) || sqlitefile.Damaged(err)
	if !useless || !s.writable {
		return false
	}
	if s.db != nil {
		_ = s.db.Close()
		s.db = nil
	}
	for _, suffix := range []string{"-wal", "-shm", ""} {
		_ = os.Remove(s.path + suffix) // what remains fails the next open
	}
	return true
}

// Checkpoint implements [projections.Checkpoints].
func (s *Store) Checkpoint(ctx context.Context, projection string) (c projections.Checkpoint, err error) {
	err = s.use(ctx, func(db *sql.DB) error {
		c, err = scanCheckpoint(db.QueryRowContext(ctx, selectCheckpoint, projection))
		return err
	})
	return c, err
}

const (
	selectCheckpoint = `SELECT position, hash, generation,
		coalesce((SELECT position FROM checkpoints WHERE projection = ?1 || '.from'), 0) FROM checkpoints WHERE projection = ?1`
	// Where a projection's records begin is a row of its own.
	setFrom   = `REPLACE INTO checkpoints VALUES (?1 || '.from', ?2, '', 0)`
	raiseFrom = `INSERT INTO checkpoints VALUES (?1 || '.from', ?2, '', 0) ON CONFLICT DO UPDATE SET position = ?2 WHERE position < ?2`
	// A generation is random, so that a file made anew does not repeat one.
	startCheckpoint = `REPLACE INTO checkpoints VALUES (?, ?, ?, random())`
)

func scanCheckpoint(row *sql.Row) (c projections.Checkpoint, err error) {
	if err = row.Scan(&c.Position, &c.Hash, &c.Generation, &c.From); errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return c, err
}

func moveCheckpoint(ctx context.Context, tx *sql.Tx, projection string, from, to events.Head) error {
	stored, err := scanCheckpoint(tx.QueryRowContext(ctx, selectCheckpoint, projection))
	if err != nil {
		return err
	}
	if stored.Head != from {
		return projections.ErrMoved
	}
	_, err = tx.ExecContext(ctx, startCheckpoint+` ON CONFLICT DO UPDATE SET position = ?2, hash = ?3`, projection, to.Position, to.Hash)
	return err
}

// Reset implements [projections.Checkpoints].
func (s *Store) Reset(ctx context.Context, projection string, at events.Head) error {
	if err := checkName(projection); err != nil {
		return err
	}
	return s.update(ctx, func(ctx context.Context, tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM `+projection+`;`+startCheckpoint, projection, at.Position, at.Hash)
		if err == nil {
			_, err = tx.ExecContext(ctx, setFrom, projection, at.Position+1)
		}
		return err
	})
}

// Trim implements [projections.Checkpoints].
func (s *Store) Trim(ctx context.Context, projection string, through uint64) error {
	if err := checkName(projection); err != nil {
		return err
	}
	return s.update(ctx, func(ctx context.Context, tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM `+projection+` WHERE position <= ?`, through); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `UPDATE checkpoints SET generation = random() WHERE projection = ? AND changes() > 0`, projection)
		if err == nil {
			_, err = tx.ExecContext(ctx, raiseFrom, projection, through+1)
		}
		return err
	})
}

// checkName must pass before a projection's name is used as that of a table.
func checkName(projection string) error {
	if !slices.Contains(folds.Names(), projection) {
		return fmt.Errorf("there is no projection named %q", projection)
	}
	return nil
}
