package projections

import (
	"context"
	"errors"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/logscan"
)

// ErrMoved means that a stored checkpoint is not where a reader or writer
// believed, because someone else has advanced or reset the projection.
var ErrMoved = errors.New("the projection's checkpoint has moved")

// ErrDamaged means that a stored record can't be decoded. A [Runner] then
// rebuilds the projection.
var ErrDamaged = errors.New("damaged record")

// ErrExpiredEarly means that the journal has dropped actions that it should still
// have. A [Runner] then rebuilds it.
var ErrExpiredEarly = errors.New("a clock that has since been set back made actions expire too soon")

// ErrIncomplete means that a projection's records begin later than its log does. A
// [Runner] then rebuilds it.
var ErrIncomplete = errors.New("the projection is incomplete")

// A Store keeps every projection of one town. It is safe for concurrent use.
type Store interface {
	JournalStore
	RecordStore
	// Close releases the store.
	Close() error
}

// A Checkpoint says what a projection's records cover.
type Checkpoint struct {
	// Head is the last event that they include, or zero if there is none.
	events.Head
	// Generation changes before Reset or Trim takes any record away. A reader who
	// sees the same one before and after a query has missed nothing.
	Generation int64
	// From is the first position whose records Reset and Trim have left, or 0 if that is not known.
	From uint64
}

// Checkpoints is what a store does for every projection, by name.
type Checkpoints interface {
	// Checkpoint returns the zero Checkpoint for a projection never written.
	Checkpoint(ctx context.Context, projection string) (Checkpoint, error)
	// Reset discards the projection's records, and makes at its checkpoint.
	Reset(ctx context.Context, projection string, at events.Head) error
	// Trim discards the records of positions up to and including through.
	Trim(ctx context.Context, projection string, through uint64) error
}

// A Record is what one event left under one key. It never changes, so a query
// that stops at a checkpoint is unaffected by what is written meanwhile.
type Record struct {
	Position uint64
	Key      string
	// Value is JSON, or empty if the record only points to its event.
	Value string
}

// A RecordStore keeps the projections that are made of records: the rooms and
// the balances. A range of positions excludes after and includes through.
type RecordStore interface {
	Checkpoints
	// SaveRecords adds records, which lie between the two heads, and moves the
	// checkpoint to to. The error wraps [ErrMoved] unless that was at from. A store
	// without transactions writes the checkpoint last.
	SaveRecords(ctx context.Context, projection string, from, to events.Head, records []Record) error
	// RecordsIn returns the records in a range, by position and then by key.
	RecordsIn(ctx context.Context, projection string, after, through uint64) ([]Record, error)
	// LastRecords returns a key's last records up to through, newest first. The
	// limit is positive.
	LastRecords(ctx context.Context, projection, key string, through uint64, limit int) ([]Record, error)
	// LastOfEach returns every key's last record up to through, in any order.
	LastOfEach(ctx context.Context, projection string, through uint64) ([]Record, error)
}

var errForeign = errors.New("it was made from another log, or from a part that has been pruned")

// TrustedCheckpoint returns a projection's checkpoint, or an error unless the log goes on
// from there.
func TrustedCheckpoint(ctx context.Context, log events.Reader, store Checkpoints, projection string) (Checkpoint, error) {
	c, err := store.Checkpoint(ctx, projection)
	if err != nil {
		return Checkpoint{}, err
	}
	if ok, err := holds(ctx, log, c.Head); err != nil {
		return Checkpoint{}, err
	} else if !ok {
		return Checkpoint{}, errForeign
	}
	return c, nil
}

// holds reports whether the log goes on from a checkpoint. It does not if it was
// replaced, restored from a backup, or pruned past there.
func holds(ctx context.Context, log events.Reader, checkpoint events.Head) (bool, error) {
	if checkpoint.Position > 0 {
		e, ok, err := logscan.EventAt(ctx, log, checkpoint.Position)
		if ok || err != nil {
			return ok && e.Hash == checkpoint.Hash, err
		}
	}
	base, err := events.BaseOf(ctx, log)
	return err == nil && base.Head == checkpoint, err
}
