package mongostore

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/projections"
)

type recordDocument struct {
	Town     string `bson:"town"`
	Position int64  `bson:"position"`
	Key      string `bson:"key"`
	Value    string `bson:"value,omitempty"`
}

func (d recordDocument) record() (projections.Record, error) {
	return projections.Record{Position: uint64(d.Position), Key: d.Key, Value: d.Value}, nil
}

// SaveRecords implements [projections.RecordStore].
func (s *Store) SaveRecords(ctx context.Context, projection string, from, to events.Head, records []projections.Record) error {
	writes := make([]mongo.WriteModel, len(records))
	for i, r := range records {
		writes[i] = mongo.NewInsertOneModel().SetDocument(recordDocument{s.town, int64(r.Position), r.Key, r.Value})
	}
	return s.save(ctx, projection, from, to, writes)
}

// RecordsIn implements [projections.RecordStore].
func (s *Store) RecordsIn(ctx context.Context, projection string, after, through uint64) ([]projections.Record, error) {
	return fetch(ctx, s, projection, func(c *mongo.Collection) (*mongo.Cursor, error) {
		return c.Find(ctx, s.inRange(after, through), options.Find().SetSort(ascending("position", "key")))
	}, recordDocument.record)
}

// LastRecords implements [projections.RecordStore].
func (s *Store) LastRecords(ctx context.Context, projection, key string, through uint64, limit int) ([]projections.Record, error) {
	filter := s.inRange(0, through)
	filter["key"] = key
	return fetch(ctx, s, projection, func(c *mongo.Collection) (*mongo.Cursor, error) {
		return c.Find(ctx, filter, options.Find().SetSort(bson.M{"position": -1}).SetLimit(int64(limit)))
	}, recordDocument.record)
}

// LastOfEach implements [projections.RecordStore]. A sort along an index, grouped
// by $first, lets the server hop from key to key.
func (s *Store) LastOfEach(ctx context.Context, projection string, through uint64) ([]projections.Record, error) {
	return fetch(ctx, s, projection, func(c *mongo.Collection) (*mongo.Cursor, error) {
		return c.Aggregate(ctx, []bson.M{
			{"$match": s.inRange(0, through)},
			{"$sort": bson.D{{Key: "key", Value: -1}, {Key: "position", Value: -1}}},
			{"$group": bson.M{"_id": "$key", "last": bson.M{"$first": "$$ROOT"}}},
			{"$replaceWith": "$last"},
		})
	}, recordDocument.record)
}
