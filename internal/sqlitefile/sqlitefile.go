// Package sqlitefile opens the SQLite databases of a data directory.
package sqlitefile

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/veratown-bot/veratown/internal/private"
)

// BusyTimeout is the pragma by which every connection waits for another's lock.
const BusyTimeout = "busy_timeout(5000)"

// pageCache keeps 256 KiB of pages for each connection, where SQLite would keep 2 MB. A log
// is written at its end and read in order, and the system's own cache has the rest.
const pageCache = "cache_size(-256)"

// idleReaders is enough for those who follow a town's log, its projections and its
// event stream, to wake together and open no connection.
const idleReaders = 4

// OpenWriter returns a single connection to the database at path, in WAL mode
// and with the given value of PRAGMA synchronous. It creates the file and its
// directory if need be, private to the user.
func OpenWriter(path, synchronous string) (*sql.DB, error) {
	if err := private.MkdirAll(filepath.Dir(path)); err != nil {
		return nil, err
	}
	// SQLite gives its side files the mode of this one. O_EXCL matters: closing
	// any descriptor of a database drops all of this process's locks on it.
	f, err := private.Create(path)
	if err == nil {
		err = f.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	// On macOS a plain fsync leaves the data in the drive's cache. Other systems
	// ignore fullfsync.
	db, err := open(path, "mode=rw&_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=fullfsync(1)"+
		"&_pragma=journal_size_limit(16777216)&_pragma=synchronous("+synchronous+")")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	return db, nil
}

// CloseWriter closes a writer and leaves its side files in place, emptied. A
// reader would otherwise have to create them, and could not do so in a directory
// that it may only read.
func CloseWriter(db *sql.DB) error {
	conn, err := db.Conn(context.Background())
	if err == nil {
		err = errors.Join(conn.Raw(func(driverConn any) error {
			_, err := driverConn.(sqlite.FileControl).FileControlPersistWAL("main", 1)
			return err
		}), conn.Close())
	}
	return errors.Join(err, db.Close())
}

// OpenReader returns a pool of read-only connections to the database at path.
// The error wraps [fs.ErrNotExist] if there is no such file.
func OpenReader(path string) (*sql.DB, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	db, err := open(path, "mode=ro")
	if err != nil {
		return nil, err
	}
	db.SetMaxIdleConns(idleReaders)
	return db, nil
}

func open(path, options string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	uri := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: "_pragma=" + BusyTimeout + "&_pragma=" + pageCache + "&" + options,
	}
	return sql.Open("sqlite", uri.String())
}

// Damaged reports whether err says that a file is corrupt, or no database.
func Damaged(err error) bool {
	e, ok := errors.AsType[*sqlite.Error](err)
	return ok && (e.Code()&0xff == sqlite3.SQLITE_CORRUPT || e.Code()&0xff == sqlite3.SQLITE_NOTADB)
}

// Update runs f in a transaction, which it commits if f returns nil. Once begun,
// the transaction outlives a cancellation of ctx: an interrupted connection would
// be discarded, and a local write is over soon.
func Update(ctx context.Context, db *sql.DB, f func(context.Context, *sql.Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	// A panic must not keep a writer's only connection, for which the next call would
	// wait for ever. After a commit, and some errors, there is nothing to roll back.
	defer func() { _ = tx.Rollback() }()
	if err := f(ctx, tx); err != nil {
		return err
	}
	return tx.Commit()
}
