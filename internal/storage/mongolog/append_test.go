package mongolog

import (
	"context"
	"errors"
	"iter"
	"slices"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/event"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/testkit/flaky"
	"github.com/veratown-bot/veratown/internal/testkit/logtest"
	"github.com/veratown-bot/veratown/internal/testkit/mongotest"
)

func newCommits(t testing.TB, n int) (commits [][]events.Event) {
	w := new(logtest.Writer)
	for range n {
		commits = append(commits, w.Commit(t, entry(1), entry(2)))
	}
	return commits
}

// each yields the commits, and then end unless that is nil.
func each(commits [][]events.Event, end error) iter.Seq2[[]events.Event, error] {
	return func(yield func([]events.Event, error) bool) {
		for _, commit := range commits {
			if !yield(commit, nil) {
				return
			}
		}
		if end != nil {
			yield(nil, end)
		}
	}
}

// testRequests is part of TestMongoDB, whose server it shares.
func testRequests(t *testing.T, url string, open func(*testing.T) *Log) {
	// monitored returns a log, and the names of the commands that it sends.
	monitored := func(t *testing.T) (*Log, *[]string) {
		l, sent := open(t), new([]string)
		client, err := mongo.Connect(options.Client().ApplyURI(url).SetMonitor(&event.CommandMonitor{
			Started: func(_ context.Context, e *event.CommandStartedEvent) { *sent = append(*sent, e.CommandName) },
		}))
		must(t, err)
		t.Cleanup(func() { must(t, client.Disconnect(context.Background())) })
		db := client.Database(l.towns.Database().Name())
		l.towns, l.commits = db.Collection(townsCollection), db.Collection(commitsCollection)
		return l, sent
	}
	holds := func(t *testing.T, l *Log, want int64) {
		t.Helper()
		if n, err := l.commits.CountDocuments(t.Context(), bson.M{"town": l.town}); err != nil || n != want {
			t.Errorf("the log has %d commits (error %v), want %d", n, err, want)
		}
	}

	t.Run("OneForACommit", func(t *testing.T) {
		l, sent := monitored(t)
		if !l.bulk {
			t.Skip("the server is older than 8.0")
		}
		commits := newCommits(t, 4)
		must(t, l.Append(t.Context(), commits[0]))
		*sent = nil
		for _, commit := range commits[1:] {
			must(t, l.Append(t.Context(), commit))
		}
		if want := slices.Repeat([]string{"bulkWrite"}, 3); !slices.Equal(*sent, want) {
			t.Errorf("sent %v, want %v", *sent, want)
		}
		holds(t, l, 4)
	})

	// Each happens behind the back of a writer that has stored two commits, and has a third.
	for name, c := range map[string]struct {
		meddle func(t *testing.T, other *Log, w *logtest.Writer)
		want   error
		left   int64
	}{
		"Rival": {func(t *testing.T, other *Log, w *logtest.Writer) { w.Append(t, other, entry(9)) }, events.ErrConflict, 3},
		"RivalWhoPruned": {func(t *testing.T, other *Log, w *logtest.Writer) {
			must(t, other.Prune(t.Context(), events.Base{Head: headAfter(w.Append(t, other, entry(9)))}))
		}, events.ErrConflict, 0},
		"RivalWhoIsPruning": {func(t *testing.T, other *Log, w *logtest.Writer) {
			must(t, other.setBase(t.Context(), events.Base{Head: headAfter(w.Append(t, other, entry(9)))}))
			_, err := other.commits.DeleteOne(t.Context(), bson.M{"town": other.town, "position": 3})
			must(t, err)
		}, events.ErrConflict, 2},
		"PrunedToTheHead": {func(t *testing.T, other *Log, _ *logtest.Writer) {
			head, err := other.Head(t.Context())
			must(t, errors.Join(err, other.Prune(t.Context(), events.Base{Head: head})))
		}, nil, 1},
		"OlderBackup": {func(t *testing.T, other *Log, _ *logtest.Writer) {
			_, err := other.commits.DeleteOne(t.Context(), bson.M{"town": other.town, "position": 2})
			must(t, err)
		}, events.ErrConflict, 1},
		"NewerFormat": {func(t *testing.T, other *Log, _ *logtest.Writer) {
			_, err := other.towns.UpdateByID(t.Context(), other.town, bson.M{"$set": bson.M{"format": 1000}})
			must(t, err)
		}, events.ErrNewerFormat, 2},
		"Deleted": {func(t *testing.T, other *Log, _ *logtest.Writer) {
			_, err := other.towns.DeleteOne(t.Context(), bson.M{"_id": other.town})
			must(t, err)
		}, events.ErrNoLog, 2},
	} {
		t.Run(name, func(t *testing.T) {
			l, ours, theirs := open(t), new(logtest.Writer), new(logtest.Writer)
			for range 2 {
				if headAfter(ours.Append(t, l, entry(1))) != headAfter(theirs.Commit(t, entry(1))) {
					t.Fatal("the two writers differ from the start")
				}
			}
			c.meddle(t, open(t), theirs)
			if err := l.Append(t.Context(), ours.Commit(t, entry(1))); !errors.Is(err, c.want) {
				t.Errorf("got %v, want %v", err, c.want)
			}
			holds(t, l, c.left)
		})
	}

	t.Run("ImportIsBatchedAndResumes", func(t *testing.T) {
		l, sent := monitored(t)
		commits, cut := newCommits(t, 2500), errors.New("cut off")
		if err := l.AppendAll(t.Context(), each(commits[:1500], cut)); !errors.Is(err, cut) {
			t.Fatalf("got %v", err)
		}
		if want := []string{"find", "find", "insert", "find"}; !slices.Equal(*sent, want) {
			t.Errorf("sent %v, want %v", *sent, want)
		}
		holds(t, l, batchCommits)
		must(t, l.AppendAll(t.Context(), each(commits[batchCommits-2:batchCommits+3], nil)))
		must(t, l.AppendAll(t.Context(), each(commits[batchCommits+3:2400], nil)))
		if err := l.AppendAll(t.Context(), each(slices.Delete(commits[2400:], 10, 11), nil)); !errors.Is(err, events.ErrConflict) {
			t.Errorf("with a commit left out, got %v", err)
		}
		holds(t, l, 2410)
	})
}

// BenchmarkDistantServer stores 600 commits on a server that is 40 ms away.
func BenchmarkDistantServer(b *testing.B) {
	link, commits := flaky.New(b, mongotest.URL(b)), newCommits(b, 600)
	link.Delay(20 * time.Millisecond)
	for name, store := range map[string]func(*Log) error{
		"Import": func(l *Log) error { return l.AppendAll(b.Context(), each(commits, nil)) },
		"Append": func(l *Log) (err error) {
			for _, commit := range commits {
				err = errors.Join(err, l.Append(b.Context(), commit))
			}
			return err
		},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				l, err := Open(b.Context(), link.URL, bson.NewObjectID().Hex())
				if err == nil {
					err = errors.Join(store(l), l.Close())
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
