// Package mongolog keeps a town's log in MongoDB, one document for each commit.
// It needs no transactions, so a standalone server will do. Towns may share a
// database. No error shows the URL's credentials.
package mongolog

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/storage/chain"
)

// indexTime bounds the making of collections and indexes, which takes many syncs
// of the server's disk and, in a restored log, a pass over every commit.
const indexTime = 10 * time.Minute

// A Log is an [events.Log] with [events.Snapshots], and an [events.Pruner]. It
// holds no lock: of two writers, the later gets [events.ErrConflict].
type Log struct{ *Reader }

// Open opens a town's log in the database that the URL names, such as
// mongodb://localhost/veratown, and creates it if need be. The error wraps
// [events.ErrNewerFormat] if the log is not for this version to touch.
func Open(ctx context.Context, url, town string) (*Log, error) {
	r, err := connect(url, town)
	if err != nil {
		return nil, err
	}
	l := &Log{r}
	if err := l.initialize(ctx); err != nil {
		_ = r.Close()
		return nil, r.failed("open", err)
	}
	return l, nil
}

// initialize makes sure of the indexes even in an old log, which may have been
// restored without them.
func (l *Log) initialize(ctx context.Context) error {
	_, err := l.townDoc(ctx)
	blank := errors.Is(err, events.ErrNoLog)
	if err != nil && !blank {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, indexTime) // the driver then sets no limit of its own
	defer cancel()
	if _, err := l.commits.Indexes().CreateMany(ctx, []mongo.IndexModel{unique("town", "position"), unique("town", "last")}); err != nil {
		return err
	}
	if _, err := l.chunks.Indexes().CreateOne(ctx, unique("town", "kind", "sum", "n")); err != nil || !blank {
		return err
	}
	_, err = l.towns.InsertOne(ctx, bson.M{"_id": l.town, "format": format, kindBase: pointer{}})
	if mongo.IsDuplicateKeyError(err) {
		_, err = l.townDoc(ctx)
	}
	return err
}

func unique(fields ...string) mongo.IndexModel {
	var keys bson.D
	for _, field := range fields {
		keys = append(keys, bson.E{Key: field, Value: 1})
	}
	return mongo.IndexModel{Keys: keys, Options: options.Index().SetUnique(true)}
}

// Append implements [events.Log]. A commit must fit in a document, 16 MiB.
func (l *Log) Append(ctx context.Context, commit []events.Event) error {
	err := l.append(ctx, commit)
	if mongo.IsDuplicateKeyError(err) || errors.Is(err, events.ErrConflict) {
		// The look may have missed our own last commits, or an earlier try of this one:
		// a new primary's reads by majority lag until it has committed a write.
		if err = l.sync(ctx); err == nil {
			err = l.append(ctx, commit)
		}
	}
	return l.failed("write", err)
}

func (l *Log) append(ctx context.Context, commit []events.Event) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	head, base, err := l.ends(ctx)
	if err != nil {
		return err
	}
	fresh, err := chain.Admit(head, commit, func(position uint64) (string, error) { return chain.HashAt(ctx, l, base, position) })
	if err != nil {
		return err
	}
	if !fresh {
		return l.sync(ctx)
	}
	doc, err := bson.Marshal(newCommitDoc(l.town, commit))
	if err != nil {
		return err
	}
	if len(doc) > maxCommitBytes {
		return fmt.Errorf("a commit of %d bytes is over MongoDB's limit of 16 MiB", len(doc))
	}
	if _, err := l.commits.InsertOne(ctx, bson.Raw(doc)); err != nil {
		return err
	}
	// The index can't guard a position that was taken and pruned since the look
	// above.
	first, last := commit[0], commit[len(commit)-1]
	if base, err = l.baseHead(ctx); err == nil && base.Position >= first.Position && base.Hash != last.Hash {
		_, _ = l.commits.DeleteOne(ctx, bson.M{"town": l.town, "position": int64(first.Position), "hash": last.Hash})
		return fmt.Errorf("append at position %d, but the log is pruned up to %d: %w", first.Position, base.Position, events.ErrConflict)
	}
	return err
}

// sync returns once all that can be read is durable, and all that is durable can be
// read. A write whose answer was lost may be visible before then, and the journal
// is written in order.
func (l *Log) sync(ctx context.Context) error {
	_, err := l.towns.UpdateByID(ctx, l.town, bson.M{"$currentDate": bson.M{"synced": true}})
	return err
}
