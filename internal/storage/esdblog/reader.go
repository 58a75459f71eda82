package esdblog

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/EventStore/EventStore-Client-Go/v4/esdb"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/progress"
	"github.com/veratown-bot/veratown/internal/storage/chain"
	"github.com/veratown-bot/veratown/internal/storage/remote"
)

const (
	// Pages start small, so that looking at a single event is cheap.
	firstPage   = 4
	largestPage = 1024
	// longestWait bounds how long a subscription that died in silence goes unnoticed.
	longestWait = 30 * time.Second
)

// A Reader is an [events.Reader] with [events.Bases], and an [events.Waiter].
// It changes nothing.
type Reader struct {
	pool *pool
	name string // for errors

	stream, formatStream string
	bases, snapshots     shelf
}

// OpenReader opens a town's log on the server that the URL names. The error
// wraps [events.ErrNoLog] if there is none, or [events.ErrNewerFormat].
func OpenReader(ctx context.Context, url, town string) (*Reader, error) {
	r, err := connect(url, town)
	if err != nil {
		return nil, err
	}
	if err := r.checkFormat(ctx); err != nil {
		_ = r.Close()
		return nil, r.failed("open", err)
	}
	return r, nil
}

func connect(url, town string) (*Reader, error) {
	name, err := remote.Name(url, town)
	if err != nil {
		return nil, err
	}
	r := &Reader{
		name: name, stream: eventsPrefix + town, formatStream: formatPrefix + town,
		bases: newShelf("base", town), snapshots: newShelf("snapshot", town),
	}
	if r.pool, err = newPool(url); err != nil {
		return nil, r.failed("open", err)
	}
	return r, nil
}

func (r *Reader) checkFormat(ctx context.Context) error {
	var mark formatMark
	length, err := r.pool.getJSON(ctx, r.formatStream, &mark)
	if err != nil {
		return err
	}
	if length == 0 {
		return events.ErrNoLog
	}
	return chain.CheckFormat(mark.Format, format)
}

// Close releases the connections, each once its call has returned.
func (r *Reader) Close() error {
	r.pool.close()
	return nil
}

func (r *Reader) failed(verb string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s the log of %s: %w", verb, r.name, err)
}

// A tip is the end of the town's stream. A prune never truncates the last
// record, so that one read finds it.
type tip struct {
	events.Head
	length uint64
}

// origin is the position of revision 0: 1, unless the log was begun from a base.
func (t tip) origin() uint64 { return t.Position + 1 - t.length }

func (r *Reader) tip(ctx context.Context) (tip, error) {
	record, err := r.pool.last(ctx, r.stream)
	if err != nil {
		return tip{}, err
	}
	if record == nil {
		// A deleted stream reads as a new one and takes appends, but numbers them from its old end.
		if gone, err := r.pool.truncated(ctx, r.stream); err != nil {
			return tip{}, err
		} else if gone {
			return tip{}, fmt.Errorf(`stream %s was deleted or emptied by hand; import a backup under another "town"`, r.stream)
		}
		base, err := r.baseHead(ctx)
		return tip{Head: base}, err
	}
	e, err := decode(record)
	return tip{events.Head{Position: e.Position, Hash: e.Hash}, record.EventNumber + 1}, err
}

// Head implements [events.Reader].
func (r *Reader) Head(ctx context.Context) (events.Head, error) {
	t, err := r.tip(ctx)
	return t.Head, r.failed("read", err)
}

// Read implements [events.Reader].
func (r *Reader) Read(ctx context.Context, from uint64) iter.Seq2[events.Event, error] {
	return progress.Reading(ctx, r, chain.Unbroken(func(yield func(events.Event, error) bool) {
		if err := r.read(ctx, from, yield); err != nil {
			yield(events.Event{}, r.failed("read", err))
		}
	}, func() (events.Head, error) {
		base, err := r.baseHead(ctx)
		return base, r.failed("read", err)
	}))
}

func (r *Reader) read(ctx context.Context, from uint64, yield func(events.Event, error) bool) error {
	t, err := r.tip(ctx)
	if err != nil || from > t.Position {
		return err
	}
	base, err := r.baseHead(ctx)
	if err != nil {
		return err
	}
	next := max(from, base.Position+1, t.origin()) - t.origin()
	for size := uint64(firstPage); next < t.length; size = min(4*size, largestPage) {
		count := min(size, t.length-next)
		page, err := r.pool.read(ctx, r.stream, esdb.ReadStreamOptions{From: esdb.Revision(next)}, count)
		if err != nil {
			return fmt.Errorf("at position %d: %w", t.origin()+next, err)
		}
		next += count
		for _, record := range page {
			if record.EventNumber >= t.length {
				return nil // a prune moved the page past the commit at which this read ends
			}
			e, err := decode(record)
			if err != nil {
				return err
			}
			if !yield(e, nil) {
				return nil
			}
			next = max(next, record.EventNumber+1)
		}
	}
	return nil
}

// Wait implements [events.Waiter] with a subscription.
func (r *Reader) Wait(ctx context.Context, position uint64) error {
	t, err := r.tip(ctx)
	if err != nil || t.Position >= position {
		return r.failed("watch", err)
	}
	opts := esdb.SubscribeToStreamOptions{From: esdb.Start{}}
	if t.length > 0 {
		opts.From = esdb.Revision(t.length - 1) // a subscription starts after it
	}
	return r.failed("watch", r.pool.use(ctx, longestWait, func(limited context.Context, c *esdb.Client) error {
		sub, err := c.SubscribeToStream(limited, r.stream, opts)
		if err != nil {
			return err
		}
		defer sub.Close()
		for {
			switch news := sub.Recv(); {
			case news.EventAppeared != nil, limited.Err() != nil:
				return ctx.Err()
			case news.SubscriptionDropped != nil:
				return news.SubscriptionDropped.Error
			}
		}
	}))
}
