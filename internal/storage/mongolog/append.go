package mongolog

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/logscan"
	"github.com/veratown-bot/veratown/internal/storage/chain"
)

// A batch of an import ends at either size, to stay within a request's time-out.
const (
	batchCommits = 1000
	batchBytes   = 1 << 20
)

// Append implements [events.Log]. A commit must fit in a document, 16 MiB.
//
// One that follows on from this Log's last takes one request. Any other, and any that
// this request does not store, is decided by a look at the log.
func (l *Log) Append(ctx context.Context, commit []events.Event) error {
	stored, err := l.appendNext(ctx, commit)
	if err == nil && !stored {
		err = l.lookAndAppend(ctx, commit)
	}
	if mongo.IsDuplicateKeyError(err) || errors.Is(err, events.ErrConflict) {
		// The look may have missed our own last commits, or an earlier try of this one:
		// a new primary's reads by majority lag until it has committed a write.
		if err = l.sync(ctx); err == nil {
			err = l.lookAndAppend(ctx, commit)
		}
	}
	if err == nil {
		l.last.Store(new(headAfter(commit)))
	}
	return l.failed("write", err)
}

func headAfter(commit []events.Event) events.Head { return logscan.HeadAt(commit[len(commit)-1]) }

// follows reports whether commit is well formed, and chains to head.
func follows(head events.Head, commit []events.Event) bool {
	fresh, _ := chain.Admit(head, commit, func(uint64) (string, error) { return "", nil })
	return fresh
}

// appendNext has the server make the checks of [Log.lookAndAppend] around the insert.
// It runs them in order, and stops at the first that fails.
func (l *Log) appendNext(ctx context.Context, commit []events.Event) (stored bool, err error) {
	last := l.last.Swap(nil) // a repeat of this commit must look
	if !l.bulk || last == nil || !follows(*last, commit) {
		return false, nil
	}
	doc, err := l.encode(commit)
	if err != nil {
		return false, err
	}
	writable := require(l.towns, bson.M{"_id": l.town, "format": bson.M{"$lte": format}, "base.position": bson.M{"$lte": int64(last.Position)}})
	writes := []mongo.ClientBulkWrite{
		writable,
		require(l.commits, bson.M{"town": l.town, "last": int64(last.Position), "hash": last.Hash}),
		writeTo(l.commits, mongo.NewClientInsertOneModel().SetDocument(doc)),
		writable,
	}
	_, err = l.commits.Database().Client().BulkWrite(ctx, writes)
	refusal, refused := errors.AsType[mongo.ClientBulkWriteException](err)
	if !refused {
		return err == nil, err
	}
	if _, late := refusal.WriteErrors[len(writes)-1]; late {
		return false, l.takeBackIfPruned(ctx, commit)
	}
	return false, nil
}

// require returns a write that changes nothing, and fails unless a document matches:
// it would then insert one, and an _id may not be an array.
func require(c *mongo.Collection, filter bson.M) mongo.ClientBulkWrite {
	return writeTo(c, mongo.NewClientUpdateOneModel().SetFilter(filter).SetUpsert(true).
		SetUpdate(bson.M{"$setOnInsert": bson.M{"_id": bson.A{}}}))
}

func writeTo(c *mongo.Collection, model mongo.ClientWriteModel) mongo.ClientBulkWrite {
	return mongo.ClientBulkWrite{Database: c.Database().Name(), Collection: c.Name(), Model: model}
}

// lookAndAppend stores commits that follow on from one another, if the log ends just
// before the first. If it has the first already, it stores none.
func (l *Log) lookAndAppend(ctx context.Context, commits ...[]events.Event) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	head, base, err := l.ends(ctx)
	if err != nil {
		return err
	}
	fresh, err := chain.Admit(head, commits[0], func(position uint64) (string, error) { return chain.HashAt(ctx, l, base, position) })
	switch {
	case err != nil:
		return err
	case !fresh && len(commits) > 1:
		return errPartlyStored
	case !fresh:
		return l.sync(ctx)
	}
	docs := make([]bson.Raw, len(commits))
	for i, commit := range commits {
		if docs[i], err = l.encode(commit); err != nil {
			return err
		}
	}
	if _, err := l.commits.InsertMany(ctx, docs); err != nil {
		return err
	}
	return l.takeBackIfPruned(ctx, commits...)
}

var errPartlyStored = errors.New("the log has the start of the batch")

func (l *Log) encode(commit []events.Event) (bson.Raw, error) {
	doc, err := bson.Marshal(newCommitDoc(l.town, commit))
	if err == nil && len(doc) > maxCommitBytes {
		err = fmt.Errorf("a commit of %d bytes is over MongoDB's limit of 16 MiB", len(doc))
	}
	return doc, err
}

// takeBackIfPruned follows an insert, since the index can't guard a position that a
// rival has taken and pruned just before it.
func (l *Log) takeBackIfPruned(ctx context.Context, commits ...[]events.Event) error {
	base, err := l.baseHead(ctx)
	first := commits[0][0].Position
	if err != nil || base.Position < first {
		return err
	}
	var hashes []string
	for _, commit := range commits {
		if headAfter(commit) == base {
			return nil // it is this commit that was pruned
		}
		hashes = append(hashes, headAfter(commit).Hash)
	}
	_, _ = l.commits.DeleteMany(ctx, bson.M{"town": l.town, "position": bson.M{"$gte": int64(first)}, "hash": bson.M{"$in": hashes}})
	return fmt.Errorf("append at position %d, but the log is pruned up to %d: %w", first, base.Position, events.ErrConflict)
}

// AppendAll is [Log.Append] for each commit, with many in one request. If it is cut
// off, the log ends with one of them, and lacks none before that.
func (l *Log) AppendAll(ctx context.Context, commits iter.Seq2[[]events.Event, error]) error {
	var batch [][]events.Event
	size := 0
	for commit, err := range commits {
		if err != nil {
			return err
		}
		if n := len(batch); n > 0 && (n == batchCommits || size >= batchBytes || !follows(headAfter(batch[n-1]), commit)) {
			if err := l.appendBatch(ctx, batch); err != nil {
				return err
			}
			batch, size = nil, 0
		}
		batch = append(batch, commit)
		for _, e := range commit {
			size += len(e.Data) + envelopeBytes
		}
	}
	if len(batch) == 0 {
		return nil
	}
	return l.appendBatch(ctx, batch)
}

func (l *Log) appendBatch(ctx context.Context, batch [][]events.Event) error {
	err := l.lookAndAppend(ctx, batch...)
	if !errors.Is(err, errPartlyStored) && !errors.Is(err, events.ErrConflict) && !mongo.IsDuplicateKeyError(err) {
		return l.failed("write", err)
	}
	// The last request of an import that was cut off may have landed late.
	for _, commit := range batch {
		if err := l.Append(ctx, commit); err != nil {
			return err
		}
	}
	return nil
}
