// Package memlog keeps a town's log in memory, for tests.
package memlog

import (
	"bytes"
	"context"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/storage/chain"
)

// A Log is an [events.Log] with [events.Snapshots], and an [events.Pruner]. It
// starts no goroutine, and shares no memory with its callers.
type Log struct {
	mu       sync.Mutex
	events   []events.Event // never changed in place, so a slice of it can be read unlocked
	snapshot events.Snapshot
	cut      events.Head // of the base
	base     []byte
}

// New returns an empty log.
func New() *Log { return &Log{} }

// Head implements [events.Reader].
func (l *Log) Head(ctx context.Context) (events.Head, error) {
	if err := ctx.Err(); err != nil {
		return events.Head{}, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.head(), nil
}

func (l *Log) head() events.Head {
	if len(l.events) == 0 {
		return l.cut
	}
	last := l.events[len(l.events)-1]
	return events.Head{Position: last.Position, Hash: last.Hash}
}

// from returns the events that are kept from a position onwards.
func (l *Log) from(position uint64) []events.Event {
	first := l.cut.Position + 1
	return l.events[min(max(position, first)-first, uint64(len(l.events))):]
}

// Read implements [events.Reader].
func (l *Log) Read(ctx context.Context, from uint64) iter.Seq2[events.Event, error] {
	return func(yield func(events.Event, error) bool) {
		if err := ctx.Err(); err != nil {
			yield(events.Event{}, err)
			return
		}
		l.mu.Lock()
		stored := l.from(from)
		l.mu.Unlock()
		for _, e := range stored {
			e.Data = bytes.Clone(e.Data)
			if !yield(e, nil) {
				return
			}
		}
	}
}

// Append implements [events.Log].
func (l *Log) Append(ctx context.Context, commit []events.Event) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	fresh, err := chain.Admit(l.head(), commit, func(position uint64) (string, error) {
		switch {
		case position < l.cut.Position:
			return "", nil
		case position == l.cut.Position:
			return l.cut.Hash, nil
		}
		return l.from(position)[0].Hash, nil
	})
	if !fresh {
		return err
	}
	for _, e := range commit {
		e.Time = time.UnixMilli(e.Time.UnixMilli()).UTC()
		e.Data = bytes.Clone(e.Data)
		l.events = append(l.events, e)
	}
	return nil
}

// Base implements [events.Bases].
func (l *Log) Base(ctx context.Context) (events.Base, error) {
	if err := ctx.Err(); err != nil {
		return events.Base{}, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return chain.DecodeBase(l.base)
}

// Prune implements [events.Pruner].
func (l *Log) Prune(ctx context.Context, b events.Base) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	text, err := chain.EncodeBase(b)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	fresh, err := chain.AdmitBase(l.cut, l.head(), b.Head, func(yield func(events.Event, error) bool) {
		for _, e := range l.from(b.Head.Position) {
			if !yield(e, nil) {
				return
			}
		}
	})
	if fresh {
		l.events, l.cut, l.base = slices.Clone(l.from(b.Head.Position+1)), b.Head, text
	}
	return err
}

// SaveSnapshot implements [events.Snapshots].
func (l *Log) SaveSnapshot(ctx context.Context, s events.Snapshot) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.snapshot = events.Snapshot{Head: s.Head, State: bytes.Clone(s.State)}
	return nil
}

// LoadSnapshot implements [events.Snapshots].
func (l *Log) LoadSnapshot(ctx context.Context) (events.Snapshot, error) {
	if err := ctx.Err(); err != nil {
		return events.Snapshot{}, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return events.Snapshot{Head: l.snapshot.Head, State: bytes.Clone(l.snapshot.State)}, nil
}

// Close does nothing, so that a test can restart a town on the same log.
func (l *Log) Close() error { return nil }
