package events

import (
	"context"
	"errors"
	"iter"
)

// ErrConflict means that the log does not end where the writer believed: some
// other process has written to it.
var ErrConflict = errors.New("another writer has appended to the log")

// Errors of opening a log, whichever its backend.
var (
	// ErrNoLog means that a reader found no log of the town.
	ErrNoLog = errors.New("no event log")
	// ErrNewerFormat means that a later version of the program wrote the log.
	ErrNewerFormat = errors.New("the log has a newer format than this version of Veratown knows")
)

// A Head is the end of a log. The zero Head is that of an empty one.
type Head struct {
	Position uint64 `json:"position"`
	Hash     string `json:"hash"`
}

// A Reader reads one town's log. It is safe for concurrent use, also while
// another process writes.
type Reader interface {
	// Head returns the last committed event's position and hash.
	Head(ctx context.Context) (Head, error)
	// Read yields the events from position from onwards, in order, and stops at
	// the end of the log or after the first error. It never stops within a commit.
	Read(ctx context.Context, from uint64) iter.Seq2[Event, error]
}

// A Log is a town's one totally ordered, append-only log.
type Log interface {
	Reader
	// Append stores one commit, all of it or none, and returns once it is
	// durable. The first event's Position names what the writer expects: unless
	// the log ends just before it, the error wraps ErrConflict. After any other
	// error the outcome is unknown, and the writer repeats the same commit:
	// appending a commit that is already stored succeeds and changes nothing.
	Append(ctx context.Context, commit []Event) error
	// Close releases the log, and the writer's lock if it holds one.
	Close() error
}

// A Snapshot is the state of every stream as of one commit.
type Snapshot struct {
	// Head is the last event that the state includes.
	Head Head
	// State is opaque to the store.
	State []byte
}

// Snapshots is implemented by logs that can keep a snapshot. A snapshot only
// speeds up recovery: the reader checks it, and ignores one that is damaged.
type Snapshots interface {
	// SaveSnapshot makes s the newest snapshot.
	SaveSnapshot(ctx context.Context, s Snapshot) error
	// LoadSnapshot returns the newest snapshot, or the zero Snapshot if none.
	LoadSnapshot(ctx context.Context) (Snapshot, error)
}
