package esdblog

import (
	"context"
	"crypto/rand"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"google.golang.org/grpc/codes"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/testkit/esdbtest"
	"github.com/veratown-bot/veratown/internal/testkit/logtest"
)

var (
	_ events.Snapshots = (*Log)(nil)
	_ events.Pruner    = (*Log)(nil)
	_ events.Bases     = (*Reader)(nil)
	_ events.Waiter    = (*Reader)(nil)
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T) *Log {
	l, err := Open(t.Context(), esdbtest.URL(t), rand.Text())
	must(t, err)
	t.Cleanup(func() { must(t, l.Close()) })
	return l
}

func entry(size int) logtest.Entry {
	return logtest.Entry{Data: coreevent.ActionRequested{Summary: strings.Repeat("x", size)}}
}

func TestSuite(t *testing.T) {
	url := esdbtest.URL(t)
	logtest.RunServer(t, logtest.Server{
		URL:  url,
		Open: func(ctx context.Context, url, town string) (events.Log, error) { return Open(ctx, url, town) },
		SetFormat: func(t *testing.T, town string, format int) {
			r, err := connect(url, town)
			must(t, err)
			defer r.Close()
			length, err := r.pool.getJSON(t.Context(), r.formatStream, new(formatMark))
			must(t, err)
			must(t, r.pool.putJSON(t.Context(), r.formatStream, length, "veratown.format", formatMark{format}))
		},
	})
}

func TestKurrentDBAddresses(t *testing.T) {
	url, town := esdbtest.URL(t), rand.Text()
	_, rest, _ := strings.Cut(url, "://")
	l, err := Open(t.Context(), "kurrentdb://"+rest, town)
	must(t, err)
	defer l.Close()
	e := new(logtest.Writer).Append(t, l, entry(1))[0]
	r, err := OpenReader(t.Context(), url, town)
	must(t, err)
	defer r.Close()
	if head, err := r.Head(t.Context()); err != nil || head.Hash != e.Hash {
		t.Errorf("the other address finds %v (error %v)", head, err)
	}

	if p, err := newPool("kurrentdb+discover://127.0.0.1:2113"); err != nil || !p.config.DnsDiscover {
		t.Errorf("no discovery (error %v)", err)
	}
	for _, scheme := range []string{"kurrentdb", "kurrentdb+discover"} {
		if _, err := Open(t.Context(), scheme+"://hush:hush@127.0.0.1:port", town); err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: got %v, want an error without the credentials", scheme, err)
		}
	}
}

func TestReaderCreatesNothing(t *testing.T) {
	url, town := esdbtest.URL(t), rand.Text()
	for range 2 {
		if _, err := OpenReader(t.Context(), url, town); !errors.Is(err, events.ErrNoLog) {
			t.Errorf("got %v, want ErrNoLog", err)
		}
	}
}

func TestCommitTooLarge(t *testing.T) {
	l := open(t)
	err := l.Append(t.Context(), new(logtest.Writer).Commit(t, entry(600_000), entry(600_000)))
	if err == nil || !strings.Contains(err.Error(), "1 MiB") {
		t.Errorf("got %v, want the limit", err)
	}
	new(logtest.Writer).Append(t, l, entry(1_000_000))
}

func TestPruneTruncatesAndKeepsOtherMetadata(t *testing.T) {
	l := open(t)
	must(t, l.pool.putJSON(t.Context(), "$$"+l.stream, 0, "$metadata", map[string]string{"owner": "ops"}))
	e := new(logtest.Writer).Append(t, l, entry(1), entry(1), entry(1))[2]
	must(t, l.Prune(t.Context(), events.Base{Head: events.Head{Position: e.Position, Hash: e.Hash}}))

	left, err := l.pool.read(t.Context(), l.stream, esdb.ReadStreamOptions{}, 10)
	must(t, err)
	var metadata map[string]any
	_, err = l.pool.getJSON(t.Context(), "$$"+l.stream, &metadata)
	must(t, err)
	if len(left) != 1 || metadata["owner"] != "ops" {
		t.Errorf("the stream has %d records and the metadata %v", len(left), metadata)
	}
}

func TestAFollowerLeadsToTheLeader(t *testing.T) {
	leader, town, w := esdbtest.URL(t), rand.Text(), new(logtest.Writer)
	for _, url := range []string{leader, esdbtest.Follower(t, leader), leader} {
		l, err := Open(t.Context(), url, town)
		must(t, err)
		w.Append(t, l, entry(1))
		must(t, l.Close())
	}
}

func TestAFailedReadIsNoEmptyLog(t *testing.T) {
	_, err := OpenReader(t.Context(), esdbtest.Failing(t, codes.NotFound), "main")
	if err == nil || errors.Is(err, events.ErrNoLog) {
		t.Errorf("got %v, want the server's failure", err)
	}
}

func TestADeletedStreamIsNoEmptyLog(t *testing.T) {
	l, w := open(t), new(logtest.Writer)
	w.Append(t, l, entry(1))
	must(t, l.pool.truncate(t.Context(), l.stream, math.MaxInt64)) // which is all that a soft delete does
	_, headErr := l.Head(t.Context())
	for _, err := range []error{headErr, l.Append(t.Context(), w.Commit(t, entry(1)))} {
		if err == nil || !strings.Contains(err.Error(), "was deleted") {
			t.Errorf("got %v, want word of the deletion", err)
		}
	}
}
