// Package esdblog keeps a town's log in KurrentDB, formerly EventStoreDB. An append is atomic for one
// stream only, so a town is one stream, "veratown-NAME", with a record for each
// event. Side streams hold its format, snapshot and base. No error shows the
// URL's credentials.
package esdblog

import (
	"context"
	"errors"
	"fmt"

	"github.com/EventStore/EventStore-Client-Go/v4/esdb"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/storage/chain"
)

// A Log is an [events.Log] with [events.Snapshots], and an [events.Pruner]. It
// holds no lock: of two writers, the later gets [events.ErrConflict].
type Log struct{ *Reader }

// Open opens a town's log on the server that the URL names, such as
// kurrentdb://localhost:2113?tls=false, and creates it if need be. The error wraps
// [events.ErrNewerFormat] if the log is not for this version to touch.
func Open(ctx context.Context, url, town string) (*Log, error) {
	r, err := connect(url, town)
	if err != nil {
		return nil, err
	}
	if err = r.checkFormat(ctx); errors.Is(err, events.ErrNoLog) {
		err = r.pool.putJSON(ctx, r.formatStream, 0, "veratown.format", formatMark{format})
		if is(err, esdb.ErrorCodeWrongExpectedVersion) {
			err = r.checkFormat(ctx)
		}
	}
	if err != nil {
		_ = r.Close()
		return nil, r.failed("open", err)
	}
	return &Log{r}, nil
}

// Append implements [events.Log]. A commit must fit in one append, 1 MiB with
// its envelopes.
func (l *Log) Append(ctx context.Context, commit []events.Event) error {
	err := l.append(ctx, commit)
	if is(err, esdb.ErrorCodeWrongExpectedVersion) {
		// A second look tells another writer's commit from an earlier try of this one.
		err = l.append(ctx, commit)
	}
	if is(err, esdb.ErrorCodeWrongExpectedVersion) {
		err = fmt.Errorf("stream %s does not end at its last record; was it truncated by hand? %w", l.stream, err)
	}
	return l.failed("write", err)
}

func (l *Log) append(ctx context.Context, commit []events.Event) error {
	t, err := l.tip(ctx)
	if err != nil {
		return err
	}
	fresh, err := chain.Admit(t.Head, commit, func(position uint64) (string, error) {
		base, err := l.baseHead(ctx)
		if err != nil {
			return "", err
		}
		return chain.HashAt(ctx, l, base, position)
	})
	if !fresh {
		return err
	}
	records, err := encode(l.stream, commit)
	if err != nil {
		return err
	}
	return l.pool.append(ctx, l.stream, t.length, records...)
}

// Prune implements [events.Pruner]. It truncates the stream before the base's
// own event. Disk space comes back when the server next scavenges.
func (l *Log) Prune(ctx context.Context, b events.Base) error {
	return l.failed("prune", l.prune(ctx, b))
}

func (l *Log) prune(ctx context.Context, b events.Base) error {
	text, err := chain.EncodeBase(b)
	if err != nil {
		return err
	}
	var old pointer
	pointers, err := l.pool.getJSON(ctx, l.bases.pointers, &old)
	if err != nil {
		return err
	}
	t, err := l.tip(ctx)
	if err != nil {
		return err
	}
	fresh, err := chain.AdmitBase(old.Head, t.Head, b.Head, l.Read(ctx, b.Head.Position))
	if fresh {
		err = l.shelve(ctx, l.bases, pointers, b.Head, text)
	}
	if err != nil || t.length == 0 || b.Head.Position < t.origin() {
		return err
	}
	return l.pool.truncate(ctx, l.stream, b.Head.Position-t.origin())
}
