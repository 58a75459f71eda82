// Package mongostore keeps projections in MongoDB. A standalone server will do:
// it needs no transactions. Several towns may share a database, and the
// collections, whose names begin with "projections.", may be dropped together:
// they are rebuilt from the log.
//
// A save first removes what an earlier one that broke off may have left past the
// checkpoint, then writes whole documents, and moves the checkpoint last.
package mongostore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/connstring"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/query/folds"
	"github.com/veratown-bot/veratown/projections"
)

const (
	defaultDatabase = "veratown"
	checkpoints     = "checkpoints"

	// The URL may set other limits. The driver's own would hold up a command for
	// 30 s before it turned to the log.
	connectTime   = 2 * time.Second
	operationTime = time.Minute
	closeTime     = 100 * time.Millisecond
)

// A Store is a [projections.Store]. It connects on first use, so that a server
// that is down never keeps a town from starting. Queries write nothing.
type Store struct {
	url, town string
	indexed   atomic.Bool

	mu     sync.Mutex
	db     *mongo.Database
	closed bool
}

// New returns a town's store in the database that url names, by default "veratown".
func New(url, town string) *Store { return &Store{url: url, town: town} }

// Close disconnects. Further calls do nothing.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.db != nil {
		ctx, cancel := context.WithTimeout(context.Background(), closeTime)
		defer cancel()
		_ = s.db.Client().Disconnect(ctx) // nothing is left to write
	}
	s.db, s.closed = nil, true
	return nil
}

func (s *Store) connect() (*mongo.Database, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, fs.ErrClosed
	}
	if s.db != nil {
		return s.db, nil
	}
	parsed, err := connstring.ParseAndValidate(s.url)
	if err != nil {
		// The driver's error may quote the password.
		return nil, errors.New("the URL is not valid, or its host's name does not resolve")
	}
	// Whatever the URL says, a checkpoint must not get ahead of its records: a secondary
	// may lack some, and a failover takes back those that no majority had.
	client, err := mongo.Connect(options.Client().
		SetServerSelectionTimeout(connectTime).SetConnectTimeout(connectTime).SetTimeout(operationTime).
		ApplyURI(s.url).
		SetWriteConcern(&writeconcern.WriteConcern{W: "majority", Journal: new(true)}).SetReadPreference(readpref.Primary()))
	if err != nil {
		return nil, err
	}
	s.db = client.Database(cmp.Or(parsed.Database, defaultDatabase))
	return s.db, nil
}

// use runs f on a projection's collection and on that of the checkpoints.
func (s *Store) use(projection string, f func(records, checkpoints *mongo.Collection) error) error {
	if !slices.Contains(folds.Names(), projection) {
		return fmt.Errorf("there is no projection named %q", projection)
	}
	db, err := s.connect()
	if err == nil {
		err = f(collection(db, projection), collection(db, checkpoints))
	}
	if err != nil {
		return fmt.Errorf("MongoDB: %w", err)
	}
	return nil
}

func collection(db *mongo.Database, name string) *mongo.Collection {
	return db.Collection("projections." + name)
}

func ascending(fields ...string) (keys bson.D) {
	for _, field := range fields {
		keys = append(keys, bson.E{Key: field, Value: 1})
	}
	return keys
}

func createIndexes(ctx context.Context, db *mongo.Database) error {
	// The driver writes an index's name into its options, so none may be shared.
	unique := func(fields ...string) mongo.IndexModel {
		return mongo.IndexModel{Keys: ascending(fields...), Options: options.Index().SetUnique(true)}
	}
	records := func() []mongo.IndexModel {
		return []mongo.IndexModel{unique("town", "position", "key"), {Keys: ascending("town", "key", "position")}}
	}
	for name, indexes := range map[string][]mongo.IndexModel{
		checkpoints:        {unique("town", "projection")},
		folds.RoomsName:    records(),
		folds.BalancesName: records(),
		folds.JournalName: {
			unique("town", "position"),
			{Keys: ascending("town", "id")},
			{Keys: ascending("town", "time", "position")},
			{Keys: ascending("town", "correlation")},
			// An index's own lifetime can't be changed later, so each document has one.
			{Keys: ascending("expiresAt"), Options: options.Index().SetExpireAfterSeconds(0)},
		},
	} {
		if _, err := collection(db, name).Indexes().CreateMany(ctx, indexes); err != nil {
			return err
		}
	}
	return nil
}

// index makes sure of the indexes before the first write, and again whenever
// afresh says that the collections may have been dropped.
func (s *Store) index(ctx context.Context, db *mongo.Database, afresh bool) error {
	if s.indexed.Load() && !afresh {
		return nil
	}
	err := createIndexes(ctx, db)
	s.indexed.Store(err == nil)
	return err
}

type checkpointDocument struct {
	Position   int64  `bson:"position"`
	Hash       string `bson:"hash"`
	Generation int64  `bson:"generation"`
	From       int64  `bson:"from"`
}

func (s *Store) checkpointOf(projection string) bson.M {
	return bson.M{"town": s.town, "projection": projection}
}

// Checkpoint implements [projections.Checkpoints].
func (s *Store) Checkpoint(ctx context.Context, projection string) (projections.Checkpoint, error) {
	var doc checkpointDocument
	err := s.use(projection, func(_, checkpoints *mongo.Collection) error {
		return checkpoints.FindOne(ctx, s.checkpointOf(projection)).Decode(&doc)
	})
	if errors.Is(err, mongo.ErrNoDocuments) {
		err = nil
	}
	return projections.Checkpoint{Head: events.Head{Position: uint64(doc.Position), Hash: doc.Hash}, Generation: doc.Generation, From: uint64(doc.From)}, err
}

// save makes the writes, which take a projection from one checkpoint to another.
func (s *Store) save(ctx context.Context, projection string, from, to events.Head, writes []mongo.WriteModel) error {
	c, err := s.Checkpoint(ctx, projection)
	if err != nil {
		return err
	}
	if c.Head != from {
		return projections.ErrMoved
	}
	if from.Position == 0 {
		if err := s.Reset(ctx, projection, from); err != nil {
			return err
		}
	}
	return s.use(projection, func(records, checkpoints *mongo.Collection) error {
		if err := s.index(ctx, records.Database(), false); err != nil {
			return err
		}
		leftovers := mongo.NewDeleteManyModel().SetFilter(bson.M{"town": s.town, "position": bson.M{"$gt": from.Position}})
		if _, err := records.BulkWrite(ctx, append([]mongo.WriteModel{leftovers}, writes...)); err != nil {
			return err
		}
		unmoved := s.checkpointOf(projection)
		unmoved["position"], unmoved["hash"] = from.Position, from.Hash
		result, err := checkpoints.UpdateOne(ctx, unmoved, bson.M{"$set": bson.M{"position": to.Position, "hash": to.Hash}})
		if err == nil && result.MatchedCount == 0 {
			return projections.ErrMoved
		}
		return err
	})
}

// Reset implements [projections.Checkpoints]. The checkpoint goes first, which
// disowns any records that a failure leaves.
func (s *Store) Reset(ctx context.Context, projection string, at events.Head) error {
	return s.use(projection, func(records, checkpoints *mongo.Collection) error {
		if err := s.index(ctx, records.Database(), true); err != nil {
			return err
		}
		doc := checkpointDocument{Position: int64(at.Position), Hash: at.Hash, Generation: rand.Int64(), From: int64(at.Position) + 1}
		_, err := checkpoints.UpdateOne(ctx, s.checkpointOf(projection), bson.M{"$set": doc}, options.UpdateOne().SetUpsert(true))
		if err == nil {
			_, err = records.DeleteMany(ctx, bson.M{"town": s.town})
		}
		return err
	})
}

// Trim implements [projections.Checkpoints].
func (s *Store) Trim(ctx context.Context, projection string, through uint64) error {
	return s.use(projection, func(records, checkpoints *mongo.Collection) error {
		if _, err := checkpoints.UpdateOne(ctx, s.checkpointOf(projection), bson.M{"$max": bson.M{"from": int64(through) + 1}}); err != nil {
			return err
		}
		old := bson.M{"town": s.town, "position": bson.M{"$lte": through}}
		if n, err := records.CountDocuments(ctx, old, options.Count().SetLimit(1)); err != nil || n == 0 {
			return err
		}
		_, err := checkpoints.UpdateOne(ctx, s.checkpointOf(projection), bson.M{"$set": bson.M{"generation": rand.Int64()}})
		if err == nil {
			_, err = records.DeleteMany(ctx, old)
		}
		return err
	})
}

func (s *Store) inRange(after, through uint64) bson.M {
	return bson.M{"town": s.town, "position": bson.M{"$gt": after, "$lte": through}}
}

// fetch runs a query on a projection's collection, and converts each document.
func fetch[Document, T any](ctx context.Context, s *Store, projection string,
	query func(*mongo.Collection) (*mongo.Cursor, error), convert func(Document) (T, error),
) (all []T, err error) {
	err = s.use(projection, func(records, _ *mongo.Collection) error {
		cursor, err := query(records)
		if err != nil {
			return err
		}
		defer func() { _ = cursor.Close(ctx) }()
		for cursor.Next(ctx) {
			var doc Document
			var value T
			if err = cursor.Decode(&doc); err == nil {
				value, err = convert(doc)
			}
			if err != nil {
				return fmt.Errorf("%w: %w", projections.ErrDamaged, err)
			}
			all = append(all, value)
		}
		return cursor.Err()
	})
	return all, err
}
