package mongolog

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"net/url"
	"strings"
	"sync"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/progress"
	"github.com/veratown-bot/veratown/internal/storage/chain"
	"github.com/veratown-bot/veratown/internal/storage/remote"
)

// Read fetches a page of commits at a time and holds no cursor in between, since
// the server would drop a slow consumer's. Pages start small, so that looking at
// a single event is cheap.
const (
	firstPage   = 2
	largestPage = 1024
)

// A Reader is an [events.Reader] with [events.Bases] that changes nothing.
type Reader struct {
	towns, commits, chunks *mongo.Collection

	town  string
	name  string // for errors
	close func() error
}

// OpenReader opens a town's log in the database that the URL names. The error
// wraps [events.ErrNoLog] if there is none, or [events.ErrNewerFormat].
func OpenReader(ctx context.Context, url, town string) (*Reader, error) {
	r, err := connect(url, town)
	if err != nil {
		return nil, err
	}
	if _, err := r.townDoc(ctx); err != nil {
		_ = r.Close()
		return nil, r.failed("open", err)
	}
	return r, nil
}

func connect(address, town string) (*Reader, error) {
	name, err := remote.Name(address, town)
	if err != nil {
		return nil, err
	}
	_, rest, _ := strings.Cut(address, "://")
	rest, _, _ = strings.Cut(rest, "?")
	_, database, _ := strings.Cut(rest, "/")
	if database, err = url.PathUnescape(strings.TrimSuffix(database, "/")); err != nil || database == "" {
		return nil, fmt.Errorf("open the log of %s: the URL must name a database, as in mongodb://localhost/veratown", name)
	}
	// The URL may change the time-outs, but not what makes the log durable and current.
	client, err := mongo.Connect(options.Client().
		SetAppName("veratown").SetTimeout(remote.Timeout).
		SetConnectTimeout(remote.Timeout).SetServerSelectionTimeout(3 * time.Second).
		ApplyURI(address).
		SetWriteConcern(&writeconcern.WriteConcern{W: "majority", Journal: new(true)}).
		SetReadConcern(readconcern.Majority()).SetReadPreference(readpref.Primary()))
	if err != nil {
		return nil, fmt.Errorf("open the log of %s: %w", name, err)
	}
	db := client.Database(database)
	return &Reader{
		towns: db.Collection(townsCollection), commits: db.Collection(commitsCollection), chunks: db.Collection(chunksCollection),
		town: town, name: name,
		close: sync.OnceValue(func() error {
			// All that is left to say is goodbye, which a server that is down can do without.
			ctx, cancel := context.WithTimeout(context.Background(), 500*time.Millisecond)
			defer cancel()
			return client.Disconnect(ctx)
		}),
	}, nil
}

// Close releases the connections. Further calls do nothing.
func (r *Reader) Close() error { return r.close() }

func (r *Reader) failed(verb string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s the log of %s: %w", verb, r.name, err)
}

// townDoc checks the format each time, since nothing keeps a later version out
// of a log that this one has open.
func (r *Reader) townDoc(ctx context.Context) (doc townDoc, err error) {
	raw, err := r.towns.FindOne(ctx, bson.M{"_id": r.town}).Raw()
	if errors.Is(err, mongo.ErrNoDocuments) {
		return doc, events.ErrNoLog
	} else if err != nil {
		return doc, err
	}
	stored, _ := raw.Lookup("format").AsInt64OK()
	if err := chain.CheckFormat(int(stored), format); err != nil {
		return doc, err
	}
	err = bson.Unmarshal(raw, &doc)
	return doc, err
}

// Head implements [events.Reader].
func (r *Reader) Head(ctx context.Context) (events.Head, error) {
	head, _, err := r.ends(ctx)
	return head, r.failed("read", err)
}

// ends returns the heads of the log and of its base. It reads them in the
// opposite order to a prune's writes, and so can't miss both.
func (r *Reader) ends(ctx context.Context) (head, base events.Head, err error) {
	var last commitDoc
	err = r.commits.FindOne(ctx, bson.M{"town": r.town},
		options.FindOne().SetSort(bson.M{"last": -1}).SetProjection(bson.M{"events": 0})).Decode(&last)
	if err != nil && !errors.Is(err, mongo.ErrNoDocuments) {
		return head, base, err
	}
	if base, err = r.baseHead(ctx); err != nil || uint64(last.Last) <= base.Position {
		return base, base, err
	}
	return events.Head{Position: uint64(last.Last), Hash: last.Hash}, base, nil
}

func (r *Reader) baseHead(ctx context.Context) (events.Head, error) {
	doc, err := r.townDoc(ctx)
	return doc.Base.head(), err
}

// Read implements [events.Reader].
func (r *Reader) Read(ctx context.Context, from uint64) iter.Seq2[events.Event, error] {
	return progress.Reading(ctx, r, chain.Unbroken(func(yield func(events.Event, error) bool) {
		if err := r.read(ctx, min(from, math.MaxInt64), yield); err != nil {
			yield(events.Event{}, r.failed("read", err))
		}
	}, func() (events.Head, error) {
		base, err := r.baseHead(ctx)
		return base, r.failed("read", err)
	}))
}

func (r *Reader) read(ctx context.Context, from uint64, yield func(events.Event, error) bool) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	base, err := r.baseHead(ctx)
	if err != nil {
		return err
	}
	from = max(from, base.Position+1)
	for size, next := firstPage, int64(from); ; size = min(4*size, largestPage) {
		page, more, err := r.page(ctx, next, size)
		for _, c := range page {
			for i := range c.Events {
				if e := c.event(i); e.Position >= from && !yield(e, nil) {
					return nil
				}
			}
			next = c.Last + 1
		}
		if err != nil {
			return fmt.Errorf("at position %d: %w", next, err)
		}
		if !more {
			return nil
		}
	}
}

// page takes only the server's first batch, which bounds its size in bytes too.
// It returns, with an error, the commits that came before it.
func (r *Reader) page(ctx context.Context, from int64, size int) (page []commitDoc, more bool, err error) {
	cursor, err := r.commits.Find(ctx, bson.M{"town": r.town, "last": bson.M{"$gte": from}},
		options.Find().SetSort(bson.M{"last": 1}).SetLimit(int64(size)).SetBatchSize(int32(size)))
	if err != nil {
		return nil, false, err
	}
	defer func() { _ = cursor.Close(ctx) }()
	for cursor.RemainingBatchLength() > 0 && cursor.Next(ctx) {
		var c commitDoc
		if err := cursor.Decode(&c); err != nil {
			return page, false, err
		}
		page = append(page, c)
	}
	return page, len(page) == size || cursor.ID() != 0, cursor.Err()
}
