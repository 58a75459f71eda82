package app

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/sqlitelog"
)

// A localLog is a SQLite log that also goes on when its directory comes back as a
// copy, as it does from another disk.
type localLog struct {
	dir  string
	open atomic.Pointer[sqlitelog.Log]

	mu sync.Mutex // held for an append
	// lost, unless nil, is why the log is closed and no other could be opened.
	lost error
	// listing describes the log's files as the last failed append found them.
	listing string
	// reopened, if set, is called once the copy is locked and open.
	reopened func()
}

func openLocalLog(ctx context.Context, dir string, stops *closers) (*localLog, error) {
	log, err := sqlitelog.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	l := &localLog{dir: dir}
	l.open.Store(log)
	stops.add(func(context.Context) error { return l.Close() })
	return l, nil
}

func (l *localLog) onReopen(f func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.reopened = f
}

func (l *localLog) Append(ctx context.Context, commit []events.Event) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.lost == nil {
		err := l.open.Load().Append(ctx, commit)
		if !errors.Is(err, sqlitelog.ErrMoved) || !l.settled() {
			return err
		}
	} else if !l.settled() {
		return l.lost
	}
	if l.lost = l.reopen(ctx, commit); l.lost != nil {
		return l.lost
	}
	return l.open.Load().Append(ctx, commit)
}

// settled reports whether the directory has a log whose files are as they were at
// the last call. Those that still change are being copied, and must be left alone.
func (l *localLog) settled() bool {
	before := l.listing
	l.listing = ""
	for _, name := range []string{"events.db", "events.db-wal"} {
		info, err := os.Stat(filepath.Join(l.dir, name))
		if err != nil {
			break
		}
		l.listing += fmt.Sprintln(name, info.Size(), info.ModTime())
	}
	return l.listing != "" && l.listing == before
}

// reopen opens the log that is in the directory now, if it has every event that
// came before commit, and no other but that commit's.
func (l *localLog) reopen(ctx context.Context, commit []events.Event) error {
	_ = l.open.Load().Close() // all that it confirmed is durable
	r, err := sqlitelog.OpenReader(ctx, l.dir)
	if err != nil {
		return err
	}
	head, err := r.Head(ctx)
	if err := errors.Join(err, r.Close()); err != nil {
		return err
	}
	if first := commit[0]; first.Hash != first.Sum(head.Hash) && head.Hash != commit[len(commit)-1].Hash {
		return fmt.Errorf("%s has an older copy of the log, or another town's, which ends at event %d where this town is at %d; put the data directory back",
			l.dir, head.Position, first.Position-1)
	}
	log, err := sqlitelog.Open(ctx, l.dir)
	if err != nil {
		return err
	}
	l.open.Store(log)
	l.listing = ""
	if l.reopened != nil {
		l.reopened()
	}
	return nil
}

func (l *localLog) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.open.Load().Close()
}

func (l *localLog) Head(ctx context.Context) (events.Head, error) { return l.open.Load().Head(ctx) }
func (l *localLog) Base(ctx context.Context) (events.Base, error) { return l.open.Load().Base(ctx) }

func (l *localLog) Read(ctx context.Context, from uint64) iter.Seq2[events.Event, error] {
	return l.open.Load().Read(ctx, from)
}

func (l *localLog) Prune(ctx context.Context, b events.Base) error {
	return l.open.Load().Prune(ctx, b)
}

func (l *localLog) SaveSnapshot(ctx context.Context, s events.Snapshot) error {
	return l.open.Load().SaveSnapshot(ctx, s)
}

func (l *localLog) LoadSnapshot(ctx context.Context) (events.Snapshot, error) {
	return l.open.Load().LoadSnapshot(ctx)
}
