package scribe

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"

	"github.com/veratown-bot/veratown/events"
)

// foldVersion is raised whenever a state's shape or an Evolve changes. Older
// snapshots are then ignored, and the log is folded afresh.
const foldVersion = 1

// seal returns the checksum that precedes a snapshot's JSON. It covers the event
// types too: a build that knows other types folds the same log differently.
func (s Schema) seal(body []byte) []byte {
	sum := sha256.New()
	_, _ = fmt.Fprintln(sum, foldVersion)
	for _, d := range s.Catalog.Types() {
		schema, _, _ := events.Encode(d)
		_, _ = fmt.Fprintln(sum, d.EventType(), schema)
	}
	sum.Write(body)
	return sum.Sum(nil)
}

func (b *book) snapshot() (events.Snapshot, error) {
	saved := *b
	saved.Streams = make(map[string]*stream, len(b.Streams))
	for name, s := range b.Streams {
		state, err := b.state(name)
		if err != nil {
			return events.Snapshot{}, err
		}
		saved.Streams[name] = &stream{Version: s.Version, State: state}
	}
	body, err := json.Marshal(saved)
	return events.Snapshot{Head: b.Head, State: append(b.schema.seal(body), body...)}, err
}

func restore(schema Schema, snapshot events.Snapshot) (*book, error) {
	n := min(sha256.Size, len(snapshot.State))
	sum, body := snapshot.State[:n], snapshot.State[n:]
	if !bytes.Equal(sum, schema.seal(body)) {
		return nil, errors.New("it is damaged, or from another version")
	}
	b := newBook(schema)
	if err := json.Unmarshal(body, b); err != nil {
		return nil, err
	}
	for name, s := range b.Streams {
		if s.state = schema.NewState(name); s.state != nil && s.State != nil {
			if err := json.Unmarshal(s.State, s.state); err != nil {
				return nil, fmt.Errorf("state of %s: %w", name, err)
			}
		}
		s.State = nil
	}
	return b, nil
}

// newestSnapshot returns the book in log's snapshot, or an empty one if it has none.
func newestSnapshot(ctx context.Context, log events.Reader, schema Schema) (*book, error) {
	store, ok := log.(events.Snapshots)
	if !ok {
		return newBook(schema), nil
	}
	snapshot, err := store.LoadSnapshot(ctx)
	if err != nil || snapshot.Head.Position == 0 {
		return newBook(schema), err
	}
	b, err := restore(schema, snapshot)
	if err != nil {
		return nil, err
	}
	for e, err := range log.Read(ctx, b.Head.Position) {
		if err != nil {
			return nil, err
		}
		if e.Hash == b.Head.Hash {
			return b, nil
		}
		break
	}
	return nil, errors.New("it belongs to another log")
}

// fold reads the newest snapshot and the events after it.
func fold(ctx context.Context, log events.Reader, schema Schema, logger *slog.Logger) (*book, error) {
	b, err := newestSnapshot(ctx, log, schema)
	if err != nil {
		logger.Warn("ignoring the snapshot and reading the whole log", "why", err)
		b = newBook(schema)
	}
	for e, err := range log.Read(ctx, b.Head.Position+1) {
		if err != nil {
			return nil, fmt.Errorf("read the log: %w", err)
		}
		if e.Position != b.Head.Position+1 {
			return nil, fmt.Errorf("the log has no event %d: restore it from a backup", b.Head.Position+1)
		}
		if e.Hash != e.Sum(b.Head.Hash) {
			logger.Warn("an event does not match its hash: the log was changed or damaged", "position", e.Position)
		}
		if err := b.apply(e); errors.Is(err, events.ErrNewerSchema) {
			return nil, err
		} else if err != nil {
			logger.Error("skipping an event", "error", err)
		}
	}
	return b, nil
}
