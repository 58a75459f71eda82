package mongolog

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/event"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/storage/remote"
	"github.com/veratown-bot/veratown/internal/testkit/logtest"
	"github.com/veratown-bot/veratown/internal/testkit/mongotest"
)

var (
	_ events.Snapshots = (*Log)(nil)
	_ events.Pruner    = (*Log)(nil)
	_ events.Bases     = (*Reader)(nil)
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func entry(size int) logtest.Entry {
	return logtest.Entry{Data: coreevent.ActionRequested{Summary: strings.Repeat("x", size)}}
}

func TestMongoDB(t *testing.T) {
	server := mongotest.Start(t)
	url := server.URL(t)
	db := server.Database(t, url)
	open := func(t *testing.T) *Log {
		l, err := Open(t.Context(), url, t.Name())
		must(t, err)
		t.Cleanup(func() { must(t, l.Close()) })
		return l
	}

	// watched returns db, through a client that calls before ahead of each such command.
	watched := func(t *testing.T, command string, before func(bson.Raw)) *mongo.Database {
		client, err := mongo.Connect(options.Client().ApplyURI(url).SetTimeout(remote.Timeout).SetMonitor(&event.CommandMonitor{
			Started: func(_ context.Context, e *event.CommandStartedEvent) {
				if e.CommandName == command {
					before(e.Command)
				}
			},
		}))
		must(t, err)
		t.Cleanup(func() { must(t, client.Disconnect(context.Background())) })
		return client.Database(db.Name())
	}

	t.Run("ReaderCreatesNothing", func(t *testing.T) {
		if _, err := OpenReader(t.Context(), url, "main"); !errors.Is(err, events.ErrNoLog) {
			t.Errorf("got %v, want ErrNoLog", err)
		}
		if names, err := db.ListCollectionNames(t.Context(), bson.M{}); err != nil || len(names) > 0 {
			t.Errorf("the database holds %v (error %v)", names, err)
		}
	})
	logtest.RunServer(t, logtest.Server{
		URL:  url,
		Open: func(ctx context.Context, url, town string) (events.Log, error) { return Open(ctx, url, town) },
		SetFormat: func(t *testing.T, town string, format int) {
			_, err := db.Collection(townsCollection).UpdateByID(t.Context(), town, bson.M{"$set": bson.M{"format": format}})
			must(t, err)
		},
	})
	t.Run("Requests", func(t *testing.T) { testRequests(t, url, open) })
	t.Run("OldValuesAreDropped", func(t *testing.T) {
		l, w := open(t), new(logtest.Writer)
		for range 3 {
			e := w.Append(t, l, entry(1))[0]
			head := events.Head{Position: e.Position, Hash: e.Hash}
			must(t, l.SaveSnapshot(t.Context(), events.Snapshot{Head: head, State: []byte(e.Hash)}))
			must(t, l.Prune(t.Context(), events.Base{Head: head}))
		}
		for name, want := range map[string]int64{commitsCollection: 0, chunksCollection: 2} {
			if n, err := db.Collection(name).CountDocuments(t.Context(), bson.M{"town": l.town}); err != nil || n != want {
				t.Errorf("%s has %d documents (error %v), want %d", name, n, err, want)
			}
		}
		_, err := l.chunks.DeleteMany(t.Context(), bson.M{"town": l.town})
		must(t, err)
		if _, err := l.Base(t.Context()); err == nil {
			t.Error("a base without its chunks was read")
		}
	})
	t.Run("IndexesMayTakeLong", func(t *testing.T) {
		l := open(t)
		var allowed time.Duration
		l.commits = watched(t, "createIndexes", func(command bson.Raw) {
			allowed = time.Duration(command.Lookup("maxTimeMS").AsInt64()) * time.Millisecond
		}).Collection(commitsCollection)
		must(t, l.initialize(t.Context()))
		if allowed <= remote.Timeout {
			t.Errorf("the server is given %v", allowed)
		}
	})
	t.Run("LaggingReadIsNoConflict", func(t *testing.T) {
		l, w := open(t), new(logtest.Writer)
		// As on a new primary, the last commit shows only after the next write.
		unseen := w.Commit(t, entry(1))
		l.towns = watched(t, "update", func(bson.Raw) {
			must(t, open(t).Append(t.Context(), unseen))
		}).Collection(townsCollection)
		w.Append(t, l, entry(1))
	})
	t.Run("CommitTooLarge", func(t *testing.T) {
		err := open(t).Append(t.Context(), new(logtest.Writer).Commit(t, entry(16<<20)))
		if err == nil || !strings.Contains(err.Error(), "16 MiB") {
			t.Errorf("got %v, want the limit", err)
		}
	})
}

func TestURLNeedsADatabase(t *testing.T) {
	for _, url := range []string{"mongodb://127.0.0.1:1", "mongodb://127.0.0.1:1/?appName=a/b"} {
		if _, err := Open(t.Context(), url, "main"); err == nil || !strings.Contains(err.Error(), "name a database") {
			t.Errorf("%s: got %v", url, err)
		}
	}
}
