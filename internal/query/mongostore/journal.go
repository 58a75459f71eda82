package mongostore

import (
	"context"
	"encoding/json"
	"iter"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/query/folds"
	"github.com/veratown-bot/veratown/projections"
)

const pageSize = 500

// Record is the whole action as JSON. The other fields serve queries, and those
// of position and time are the request's.
type actionDocument struct {
	Town        string    `bson:"town"`
	Position    int64     `bson:"position"`
	Time        time.Time `bson:"time"`
	ExpiresAt   time.Time `bson:"expiresAt"`
	ID          string    `bson:"id"`
	Correlation string    `bson:"correlation"`
	Room        string    `bson:"room"`
	Target      int64     `bson:"target"`
	By          string    `bson:"by"`
	Status      string    `bson:"status"`
	Record      string    `bson:"record"`
}

func (d actionDocument) action() (a projections.Action, err error) {
	err = json.Unmarshal([]byte(d.Record), &a)
	return a, err
}

// SaveActions implements [projections.JournalStore].
func (s *Store) SaveActions(ctx context.Context, from, to events.Head, actions []projections.Action) error {
	writes := make([]mongo.WriteModel, len(actions))
	for i, a := range actions {
		record, err := json.Marshal(a)
		if err != nil {
			return err
		}
		doc := actionDocument{
			Town: s.town, Position: int64(a.Requested.Position),
			Time: a.Requested.Time, ExpiresAt: a.Requested.Time.Add(projections.JournalRetention),
			ID: a.ID, Correlation: a.Correlation, Room: a.Room, Target: int64(a.Target),
			By: a.By, Status: string(a.Status), Record: string(record),
		}
		if a.Requested.Position > from.Position {
			writes[i] = mongo.NewInsertOneModel().SetDocument(doc)
		} else {
			writes[i] = mongo.NewReplaceOneModel().SetFilter(bson.M{"town": s.town, "position": doc.Position}).SetReplacement(doc)
		}
	}
	return s.save(ctx, folds.JournalName, from, to, writes)
}

// ExpireActions implements [projections.JournalStore]. The TTL index does the
// same while no bot runs.
func (s *Store) ExpireActions(ctx context.Context, before time.Time) error {
	return s.use(folds.JournalName, func(journal, _ *mongo.Collection) error {
		_, err := journal.DeleteMany(ctx, bson.M{"town": s.town, "time": bson.M{"$lt": before}})
		return err
	})
}

// LoadActions implements [projections.JournalStore].
func (s *Store) LoadActions(ctx context.Context, ids []string) ([]projections.Action, error) {
	return s.findActions(ctx, bson.M{"town": s.town, "id": bson.M{"$in": append([]string{}, ids...)}}, options.Find())
}

// ActionsIn implements [projections.JournalStore].
func (s *Store) ActionsIn(ctx context.Context, after, through uint64) ([]projections.Action, error) {
	return s.findActions(ctx, s.inRange(after, through), options.Find().SetSort(ascending("position")))
}

// FindActions implements [projections.JournalStore]. It reads in pages, and holds
// no cursor while the caller works.
func (s *Store) FindActions(ctx context.Context, q projections.JournalQuery) iter.Seq2[projections.Action, error] {
	return func(yield func(projections.Action, error) bool) {
		q := q.Unexpired(time.Now())
		after, through, err := s.positionsOf(ctx, q)
		if err != nil {
			yield(projections.Action{}, err)
			return
		}
		order := options.Find().SetSort(ascending("position")).SetLimit(pageSize)
		for {
			page, err := s.findActions(ctx, s.filter(q, after, through), order)
			if err != nil {
				yield(projections.Action{}, err)
				return
			}
			for _, a := range page {
				if q.Matches(a) && !yield(a, nil) {
					return
				}
			}
			if len(page) < pageSize {
				return
			}
			after = page[pageSize-1].Requested.Position
		}
	}
}

// positionsOf returns a range of positions that has every action of q's period. It
// has others too if the clock was set back meanwhile.
func (s *Store) positionsOf(ctx context.Context, q projections.JournalQuery) (after, through uint64, err error) {
	period := bson.M{"$gte": q.Since}
	if !q.Until.IsZero() {
		period["$lte"] = q.Until
	}
	type bounds struct{ First, Last int64 }
	found, err := fetch(ctx, s, folds.JournalName, func(c *mongo.Collection) (*mongo.Cursor, error) {
		return c.Aggregate(ctx, bson.A{
			bson.M{"$match": bson.M{"town": s.town, "time": period}},
			bson.M{"$group": bson.M{"_id": nil, "first": bson.M{"$min": "$position"}, "last": bson.M{"$max": "$position"}}},
		})
	}, func(b bounds) (bounds, error) { return b, nil })
	if len(found) == 0 {
		return 0, 0, err
	}
	return uint64(found[0].First - 1), uint64(found[0].Last), err
}

// filter selects the actions in a range of positions that match q but for its period.
func (s *Store) filter(q projections.JournalQuery, after, through uint64) bson.M {
	filter := s.inRange(after, through)
	for field, value := range map[string]string{"room": q.Room, "by": q.By, "correlation": q.Correlation} {
		if value != "" {
			filter[field] = value
		}
	}
	if q.Member != 0 {
		filter["$or"] = []bson.M{{"target": int64(q.Member)}, {"by": events.ByMember(q.Member)}}
	}
	if len(q.Statuses) > 0 {
		filter["status"] = bson.M{"$in": q.Statuses}
	}
	return filter
}

func (s *Store) findActions(ctx context.Context, filter bson.M, opts *options.FindOptionsBuilder) ([]projections.Action, error) {
	return fetch(ctx, s, folds.JournalName, func(c *mongo.Collection) (*mongo.Cursor, error) {
		return c.Find(ctx, filter, opts)
	}, actionDocument.action)
}
