package mongolog

import (
	"context"
	"errors"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/storage/remote"
)

// A chunk's kind is also the name of its pointer in the town's document.
const (
	kindBase     = "base"
	kindSnapshot = "snapshot"
)

// SaveSnapshot implements [events.Snapshots]. It keeps no older one.
func (l *Log) SaveSnapshot(ctx context.Context, s events.Snapshot) error {
	p, err := l.writeChunks(ctx, kindSnapshot, s.Head, s.State)
	if err == nil {
		_, err = l.towns.UpdateByID(ctx, l.town, bson.M{"$set": bson.M{kindSnapshot: p}})
	}
	if err == nil {
		_, err = l.chunks.DeleteMany(ctx, bson.M{"town": l.town, "kind": kindSnapshot, "sum": bson.M{"$ne": p.Sum}})
	}
	return l.failed("save a snapshot of", err)
}

// LoadSnapshot implements [events.Snapshots].
func (r *Reader) LoadSnapshot(ctx context.Context) (events.Snapshot, error) {
	head, state, err := r.readChunks(ctx, kindSnapshot)
	if err != nil {
		return events.Snapshot{}, r.failed("load the snapshot of", err)
	}
	return events.Snapshot{Head: head, State: state}, nil
}

func (l *Log) writeChunks(ctx context.Context, kind string, head events.Head, value []byte) (pointer, error) {
	p := pointer{Position: int64(head.Position), Hash: head.Hash, Sum: remote.Sum(value)}
	if _, err := l.townDoc(ctx); err != nil {
		return p, err
	}
	for n, chunk := range slices.Collect(slices.Chunk(value, chunkBytes)) {
		_, err := l.chunks.UpdateOne(ctx, bson.M{"town": l.town, "kind": kind, "sum": p.Sum, "n": n},
			bson.M{"$set": bson.M{"position": p.Position, "data": chunk}}, options.UpdateOne().SetUpsert(true))
		if err != nil {
			return p, err
		}
	}
	return p, nil
}

func (r *Reader) readChunks(ctx context.Context, kind string) (head events.Head, value []byte, err error) {
	value, err = remote.Assemble(func() (value []byte, sum string, err error) {
		doc, err := r.townDoc(ctx)
		p := doc.Snapshot
		if kind == kindBase {
			p = doc.Base
		}
		head = p.head()
		for n := 0; err == nil && p.Sum != ""; n++ {
			var chunk struct {
				Data []byte `bson:"data"`
			}
			err = r.chunks.FindOne(ctx, bson.M{"town": r.town, "kind": kind, "sum": p.Sum, "n": n}).Decode(&chunk)
			value = append(value, chunk.Data...)
		}
		if errors.Is(err, mongo.ErrNoDocuments) {
			err = nil
		}
		return value, p.Sum, err
	})
	return head, value, err
}
