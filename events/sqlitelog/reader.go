package sqlitelog

import (
	"context"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"math"
	"path/filepath"
	"time"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/progress"
	"github.com/veratown-bot/veratown/internal/sqlitefile"
	"github.com/veratown-bot/veratown/internal/storage/chain"
)

// Read fetches a page at a time and holds no cursor in between, since an open one
// would let the write-ahead file grow without bound. Pages start small, so that
// looking at a single event is cheap.
const (
	firstPage   = 4
	largestPage = 1024
)

// A Reader is an [events.Reader] with [events.Bases] that takes no lock and changes nothing.
type Reader struct {
	db    *sql.DB
	stmts sqlitefile.Statements
	path  string
}

// OpenReader opens the log in dir, whether or not a writer has it open. The
// error wraps [events.ErrNoLog] if there is none, or [events.ErrNewerFormat].
func OpenReader(ctx context.Context, dir string) (*Reader, error) {
	path := filepath.Join(dir, fileName)
	db, err := sqlitefile.OpenReader(path)
	if err == nil {
		if err = checkFormat(ctx, db); err == nil {
			return &Reader{db: db, stmts: sqlitefile.Prepare(ctx, db, selectHead, selectBase, selectPage), path: path}, nil
		}
		_ = db.Close()
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, events.ErrNoLog) {
		return nil, fmt.Errorf("there is %w in %s", events.ErrNoLog, dir)
	}
	return nil, fmt.Errorf("open %s: %w", path, err)
}

// Close releases the reader.
func (r *Reader) Close() error { return r.db.Close() }

// Head implements [events.Reader].
func (r *Reader) Head(ctx context.Context) (events.Head, error) {
	head, err := headOf(ctx, r.stmts)
	if err != nil {
		return events.Head{}, fmt.Errorf("read %s: %w", r.path, err)
	}
	return head, nil
}

func headOf(ctx context.Context, q querier) (events.Head, error) {
	var position uint64
	var hash []byte
	err := q.QueryRowContext(ctx, selectHead).Scan(&position, &hash)
	if errors.Is(err, sql.ErrNoRows) {
		return baseHead(ctx, q)
	}
	return events.Head{Position: position, Hash: hex.EncodeToString(hash)}, err
}

// Read implements [events.Reader].
func (r *Reader) Read(ctx context.Context, from uint64) iter.Seq2[events.Event, error] {
	return progress.Reading(ctx, r, chain.Unbroken(r.pages(ctx, from), func() (events.Head, error) { return baseHead(context.WithoutCancel(ctx), r.stmts) }))
}

func (r *Reader) pages(ctx context.Context, from uint64) iter.Seq2[events.Event, error] {
	return func(yield func(events.Event, error) bool) {
		var page []events.Event
		next := min(from, math.MaxInt64)
		for size := firstPage; ; size = min(16*size, largestPage) {
			var err error
			page, err = r.appendPage(ctx, page[:0], next, size)
			for _, e := range page {
				if !yield(e, nil) {
					return
				}
				next = e.Position + 1
			}
			if err != nil {
				yield(events.Event{}, fmt.Errorf("read %s at position %d: %w", r.path, max(next, 1), err))
				return
			}
			if len(page) < size {
				return // one query saw the end of the log, which is the end of a commit
			}
		}
	}
}

// appendPage returns, with an error, the events that came before it.
func (r *Reader) appendPage(ctx context.Context, page []events.Event, from uint64, size int) ([]events.Event, error) {
	if err := ctx.Err(); err != nil {
		return page, err
	}
	// A page is quick, and watching a context would cost a goroutine.
	rows, err := r.stmts.QueryContext(context.WithoutCancel(ctx), selectPage, from, size)
	if err != nil {
		return page, err
	}
	defer rows.Close()

	var (
		e                                         events.Event
		position, commit, version, schema, millis int64 // package sql converts other integers through text
		data                                      []byte
		hash                                      sql.RawBytes
	)
	fields := []any{
		&position, &commit, &e.Stream, &version, &e.Type, &schema, &millis,
		&e.ID, &e.Correlation, &e.Causation, &e.By, &data, &hash,
	}
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return page, err
		}
		e.Position, e.Commit, e.Version, e.Schema = uint64(position), uint64(commit), uint64(version), int(schema)
		e.Time, e.Data, e.Hash = time.UnixMilli(millis).UTC(), data, hex.EncodeToString(hash)
		page = append(page, e)
	}
	return page, rows.Err()
}
