package esdblog

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"testing"

	"github.com/EventStore/EventStore-Client-Go/v4/esdb"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/logtest"
	"github.com/veratown-bot/veratown/internal/esdbtest"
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
	return logtest.Entry{Data: events.ActionRequested{Summary: strings.Repeat("x", size)}}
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

func TestReaderCreatesNothing(t *testing.T) {
	url, town := esdbtest.URL(t), rand.Text()
	for range 2 {
		if _, err := OpenReader(t.Context(), url, town); !errors.Is(err, ErrNoLog) {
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
