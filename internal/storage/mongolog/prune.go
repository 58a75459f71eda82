package mongolog

import (
	"context"
	"errors"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/storage/chain"
)

// pruneSlice is how many positions one request drops, to stay within its time-out.
const pruneSlice = 1000

// Base implements [events.Bases].
func (r *Reader) Base(ctx context.Context) (events.Base, error) {
	_, text, err := r.readChunks(ctx, kindBase)
	if err != nil {
		return events.Base{}, r.failed("read the base of", err)
	}
	return chain.DecodeBase(text)
}

// Prune implements [events.Pruner].
func (l *Log) Prune(ctx context.Context, b events.Base) error {
	err := l.setBase(ctx, b)
	if err == nil {
		err = l.drop(ctx, int64(b.Head.Position))
	}
	return l.failed("prune", err)
}

func (l *Log) setBase(ctx context.Context, b events.Base) error {
	text, err := chain.EncodeBase(b)
	if err != nil {
		return err
	}
	head, base, err := l.ends(ctx)
	if err != nil {
		return err
	}
	if fresh, err := chain.AdmitBase(base, head, b.Head, l.Read(ctx, b.Head.Position)); !fresh {
		return err
	}
	p, err := l.writeChunks(ctx, kindBase, b.Head, text)
	if err != nil {
		return err
	}
	result, err := l.towns.UpdateOne(ctx, bson.M{"_id": l.town, "base.position": int64(base.Position)}, bson.M{"$set": bson.M{kindBase: p}})
	if err != nil {
		return err
	}
	if result.MatchedCount == 0 {
		return errors.New("another prune ran at the same time; try again")
	}
	// Chunks of a later position may be those of a prune that is under way.
	_, err = l.chunks.DeleteMany(ctx, bson.M{
		"town": l.town, "kind": kindBase, "sum": bson.M{"$ne": p.Sum}, "position": bson.M{"$lte": p.Position},
	})
	return err
}

func (l *Log) drop(ctx context.Context, last int64) error {
	upTo := func(position int64) bson.M { return bson.M{"town": l.town, "position": bson.M{"$lte": position}} }
	for {
		var oldest commitDoc
		err := l.commits.FindOne(ctx, upTo(last),
			options.FindOne().SetSort(bson.M{"position": 1}).SetProjection(bson.M{"events": 0})).Decode(&oldest)
		if errors.Is(err, mongo.ErrNoDocuments) {
			return nil
		}
		if err == nil {
			_, err = l.commits.DeleteMany(ctx, upTo(min(oldest.Position+pruneSlice, last)))
		}
		if err != nil {
			return err
		}
	}
}
