package esdblog

import (
	"context"
	"slices"

	"github.com/EventStore/EventStore-Client-Go/v4/esdb"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/storage/chain"
	"github.com/veratown-bot/veratown/internal/storage/remote"
)

// Base implements [events.Bases].
func (r *Reader) Base(ctx context.Context) (events.Base, error) {
	_, text, err := r.fetch(ctx, r.bases)
	if err != nil {
		return events.Base{}, r.failed("read the base of", err)
	}
	return chain.DecodeBase(text)
}

func (r *Reader) baseHead(ctx context.Context) (events.Head, error) {
	var p pointer
	_, err := r.pool.getJSON(ctx, r.bases.pointers, &p)
	return p.Head, err
}

// SaveSnapshot implements [events.Snapshots]. It truncates any older one.
func (l *Log) SaveSnapshot(ctx context.Context, s events.Snapshot) error {
	pointers, err := l.length(ctx, l.snapshots.pointers)
	if err == nil {
		err = l.shelve(ctx, l.snapshots, pointers, s.Head, s.State)
	}
	return l.failed("save a snapshot of", err)
}

// LoadSnapshot implements [events.Snapshots].
func (r *Reader) LoadSnapshot(ctx context.Context) (events.Snapshot, error) {
	head, state, err := r.fetch(ctx, r.snapshots)
	if err != nil {
		return events.Snapshot{}, r.failed("load the snapshot of", err)
	}
	return events.Snapshot{Head: head, State: state}, nil
}

func (l *Log) length(ctx context.Context, stream string) (uint64, error) {
	record, err := l.pool.last(ctx, stream)
	if record == nil {
		return 0, err
	}
	return record.EventNumber + 1, nil
}

// shelve replaces a shelf's value, unless another writer has done so since it
// had that many pointers.
func (l *Log) shelve(ctx context.Context, s shelf, pointers uint64, head events.Head, value []byte) error {
	first, err := l.length(ctx, s.chunks)
	if err != nil {
		return err
	}
	p := pointer{Head: head, Sum: remote.Sum(value), First: first}
	for chunk := range slices.Chunk(value, chunkBytes) {
		if err := l.pool.append(ctx, s.chunks, first+p.Count, esdb.EventData{EventType: "veratown.chunk", Data: chunk}); err != nil {
			return err
		}
		p.Count++
	}
	if err := l.pool.putJSON(ctx, s.pointers, pointers, "veratown.pointer", p); err != nil {
		return err
	}
	// An empty value leaves the old chunks, as a stream's last record tells its length.
	if p.Count > 0 {
		if err := l.pool.truncate(ctx, s.chunks, first); err != nil {
			return err
		}
	}
	return l.pool.truncate(ctx, s.pointers, pointers)
}

func (r *Reader) fetch(ctx context.Context, s shelf) (head events.Head, value []byte, err error) {
	value, err = remote.Assemble(func() (value []byte, sum string, err error) {
		var p pointer
		if _, err := r.pool.getJSON(ctx, s.pointers, &p); err != nil {
			return nil, "", err
		}
		head = p.Head
		for n := range p.Count {
			records, err := r.pool.read(ctx, s.chunks, esdb.ReadStreamOptions{From: esdb.Revision(p.First + n)}, 1)
			if err != nil || len(records) == 0 {
				return nil, p.Sum, err
			}
			value = append(value, records[0].Data...)
		}
		return value, p.Sum, nil
	})
	return head, value, err
}
