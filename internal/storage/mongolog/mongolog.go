// Package mongolog keeps a town's log in MongoDB, one document for each commit.
// It needs no transactions, so a standalone server will do. Towns may share a
// database. No error shows the URL's credentials.
package mongolog

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/veratown-bot/veratown/events"
)

// indexTime bounds the making of collections and indexes, which takes many syncs
// of the server's disk and, in a restored log, a pass over every commit.
const indexTime = 10 * time.Minute

// bulkWire is the wire version of MongoDB 8.0, which brought bulkWrite.
const bulkWire = 25

// A Log is an [events.Log] with [events.Snapshots], and an [events.Pruner]. It
// holds no lock: of two writers, the later gets [events.ErrConflict].
type Log struct {
	*Reader
	// bulk is set if the server has the bulkWrite command.
	bulk bool
	// last is the head after the last Append, or nil if that failed.
	last atomic.Pointer[events.Head]
}

// Open opens a town's log in the database that the URL names, such as
// mongodb://localhost/veratown, and creates it if need be. The error wraps
// [events.ErrNewerFormat] if the log is not for this version to touch.
func Open(ctx context.Context, url, town string) (*Log, error) {
	r, err := connect(url, town)
	if err != nil {
		return nil, err
	}
	l := &Log{Reader: r}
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
	var server struct {
		Wire int `bson:"maxWireVersion"`
	}
	if err := l.towns.Database().RunCommand(ctx, bson.M{"isMaster": 1}).Decode(&server); err != nil {
		return err
	}
	l.bulk = server.Wire >= bulkWire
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

// sync returns once all that can be read is durable, and all that is durable can be
// read. A write whose answer was lost may be visible before then, and the journal
// is written in order.
func (l *Log) sync(ctx context.Context) error {
	_, err := l.towns.UpdateByID(ctx, l.town, bson.M{"$currentDate": bson.M{"synced": true}})
	return err
}
