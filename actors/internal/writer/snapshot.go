package writer

import (
	"bytes"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/veratown-bot/veratown/events"
)

// foldVersion is raised whenever a state's shape or an Evolve changes. Older
// snapshots are then ignored, and the log is folded afresh. A base can't be
// ignored: see baseFormat.
const foldVersion = 6

// seal returns the checksum that precedes a snapshot's body. It covers the event
// types too: a build that knows other types folds the same log differently.
func (s Schema) seal(body []byte) []byte {
	sum := crc32.NewIEEE()
	_, _ = fmt.Fprintln(sum, foldVersion)
	for _, d := range s.Catalog.Types() {
		schema, _, _ := events.Encode(d)
		_, _ = fmt.Fprintln(sum, d.EventType(), schema)
	}
	sum.Write(body)
	return sum.Sum(nil)
}

// flat returns a copy of b with every state as JSON.
func (b *book) flat() (book, error) {
	saved := *b
	saved.Streams = make(map[string]*stream, len(b.Streams))
	for name, s := range b.Streams {
		state, err := b.state(name)
		if err != nil {
			return saved, err
		}
		saved.Streams[name] = &stream{Version: s.Version, State: state, Open: s.open()}
	}
	return saved, nil
}

// encode returns b as a base holds it.
func (b *book) encode() ([]byte, error) {
	saved, err := b.flat()
	if err != nil {
		return nil, err
	}
	return json.Marshal(saved)
}

func decode(schema Schema, body []byte) (*book, error) {
	b := newBook(schema)
	if err := json.Unmarshal(body, b); err != nil {
		return nil, err
	}
	if b.Streams == nil || b.Actions == nil {
		return nil, errors.New("its streams or actions are missing")
	}
	for name, s := range b.Streams {
		if s == nil {
			return nil, fmt.Errorf("stream %s is missing", name)
		} else if err := s.thaw(schema, name); err != nil {
			return nil, err
		}
	}
	return b, nil
}

// snapshot uses gob, which skips over the states where JSON would scan them.
func (b *book) snapshot() (events.Snapshot, error) {
	var body bytes.Buffer
	saved, err := b.flat()
	if err == nil {
		for name, s := range saved.Streams {
			s.Shape = b.schema.shape(name)
		}
		err = gob.NewEncoder(&body).Encode(saved)
	}
	return events.Snapshot{Head: b.Head, State: append(b.schema.seal(body.Bytes()), body.Bytes()...)}, err
}

func restore(schema Schema, snapshot events.Snapshot) (*book, error) {
	n := min(crc32.Size, len(snapshot.State))
	sum, body := snapshot.State[:n], snapshot.State[n:]
	if !bytes.Equal(sum, schema.seal(body)) {
		return nil, errors.New("it is damaged, or from another version")
	}
	b := newBook(schema)
	if err := gob.NewDecoder(bytes.NewReader(body)).Decode(b); err != nil {
		return nil, err
	}
	for name, s := range b.Streams {
		if s.Shape != schema.shape(name) {
			return nil, fmt.Errorf("the state of %s has other fields in this version", name)
		}
		s.frozen = true
	}
	return b, nil
}

// newestSnapshot returns the book in log's snapshot, or nil if it has none that
// is newer than its base.
func newestSnapshot(ctx context.Context, log events.Reader, schema Schema, base events.Head) (*book, error) {
	store, ok := log.(events.Snapshots)
	if !ok {
		return nil, nil
	}
	snapshot, err := store.LoadSnapshot(ctx)
	if err != nil || snapshot.Head.Position == 0 {
		return nil, err
	}
	b, err := restore(schema, snapshot)
	if err != nil || b.Head.Position <= base.Position {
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
