package esdblog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/veratown-bot/veratown/internal/storage/remote"
)

const maxIdle = 4

// A pool lends each client to one caller at a time, and replaces any that fails.
// A client can't be shared or kept: an outage closes it for good, callers that
// were waiting for it then block for ever, and to close it under one panics.
type pool struct {
	config *esdb.Configuration

	mu     sync.Mutex
	idle   []*esdb.Client
	closed bool
}

func newPool(url string) (*pool, error) {
	// The client knows the server only by its old name.
	if rest, ok := strings.CutPrefix(url, "kurrentdb"); ok {
		url = "esdb" + rest
	}
	config, err := esdb.ParseConnectionString(url)
	if err != nil {
		// A *url.Error quotes the whole URL, but its cause does not.
		for errors.Unwrap(err) != nil {
			err = errors.Unwrap(err)
		}
		return nil, fmt.Errorf("bad URL: %w", err)
	}
	config.Logger = esdb.NoopLogging()
	config.NodePreference = esdb.NodePreferenceLeader
	// Connecting heeds no context, so it has to be brief. Callers try again.
	config.MaxDiscoverAttempts, config.DiscoveryInterval, config.GossipTimeout = 1, 0, min(config.GossipTimeout, 3)
	return &pool{config: config}, nil
}

func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.dropIdle()
}

func (p *pool) dropIdle() {
	for _, c := range p.idle {
		_ = c.Close()
	}
	p.idle = nil
}

func (p *pool) take() (*esdb.Client, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, errors.New("the log is closed")
	}
	if n := len(p.idle); n > 0 {
		c := p.idle[n-1]
		p.idle = p.idle[:n-1]
		return c, nil
	}
	return esdb.NewClient(p.config)
}

func (p *pool) give(c *esdb.Client, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	healthy := err == nil || is(err, esdb.ErrorCodeWrongExpectedVersion)
	if healthy && !p.closed && len(p.idle) < maxIdle {
		p.idle = append(p.idle, c)
		return
	}
	_ = c.Close()
	if !healthy && !errors.Is(err, context.Canceled) {
		p.dropIdle() // they have the same server
	}
}

// use runs f on the cluster's leader, twice if the first node refers it there. A
// follower may lack the last commit, which would look like another writer's log.
func (p *pool) use(ctx context.Context, limit time.Duration, f func(context.Context, *esdb.Client) error) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	c, err := p.take()
	if err != nil {
		return err
	}
	defer func() {
		// The client panics at a kind of answer that it doesn't know.
		if failure := recover(); failure != nil {
			err = fmt.Errorf("the EventStoreDB client failed: %v", failure)
		}
		if err != nil && ctx.Err() != nil {
			err = ctx.Err() // the client's own error does not wrap it
		}
		p.give(c, err)
	}()
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	// The client means to send this header, but puts it among the incoming ones.
	limited = metadata.AppendToOutgoingContext(limited, "requires-leader", "true")
	if err = f(limited, c); is(err, esdb.ErrorCodeNotLeader) {
		err = f(limited, c) // it has moved to the leader, which a new client would not know
	}
	return err
}

func is(err error, code esdb.ErrorCode) bool {
	e, ok := errors.AsType[*esdb.Error](err)
	return ok && e.Code() == code
}

// missing reports whether err is the answer that a stream does not exist. The client
// gives the same code to gRPC's NotFound, as sent by a proxy or by a follower.
func missing(err error) bool {
	_, failed := status.FromError(err)
	return is(err, esdb.ErrorCodeResourceNotFound) && !failed
}

// read returns up to count records. A stream that does not exist has none.
func (p *pool) read(ctx context.Context, stream string, opts esdb.ReadStreamOptions, count uint64) (records []*esdb.RecordedEvent, err error) {
	err = p.use(ctx, remote.Timeout, func(ctx context.Context, c *esdb.Client) error {
		answers, err := c.ReadStream(ctx, stream, opts, count)
		if err != nil {
			return err
		}
		defer answers.Close()
		for records = nil; ; {
			answer, err := answers.Recv()
			if errors.Is(err, io.EOF) || missing(err) {
				return nil
			} else if err != nil {
				return err
			}
			records = append(records, answer.OriginalEvent())
		}
	})
	return records, err
}

// last returns a stream's last record, or nil.
func (p *pool) last(ctx context.Context, stream string) (*esdb.RecordedEvent, error) {
	records, err := p.read(ctx, stream, esdb.ReadStreamOptions{Direction: esdb.Backwards, From: esdb.End{}}, 1)
	if err != nil || len(records) == 0 {
		return nil, err
	}
	return records[0], nil
}

// append adds records to a stream that has exactly length of them, truncated ones included.
func (p *pool) append(ctx context.Context, stream string, length uint64, records ...esdb.EventData) error {
	opts := esdb.AppendToStreamOptions{ExpectedRevision: esdb.NoStream{}}
	if length > 0 {
		opts.ExpectedRevision = esdb.Revision(length - 1)
	}
	return p.use(ctx, remote.Timeout, func(ctx context.Context, c *esdb.Client) error {
		_, err := c.AppendToStream(ctx, stream, opts, records...)
		return err
	})
}

// getJSON decodes a stream's last record into v, and returns the stream's length.
func (p *pool) getJSON(ctx context.Context, stream string, v any) (length uint64, err error) {
	record, err := p.last(ctx, stream)
	if record == nil {
		return 0, err
	}
	if err := json.Unmarshal(record.Data, v); err != nil {
		return record.EventNumber + 1, fmt.Errorf("stream %s is damaged: %w", stream, err)
	}
	return record.EventNumber + 1, nil
}

func (p *pool) putJSON(ctx context.Context, stream string, length uint64, kind string, v any) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return p.append(ctx, stream, length, esdb.EventData{EventType: kind, ContentType: esdb.ContentTypeJson, Data: data})
}

// truncate hides the records before a revision, for the server to scavenge. It
// keeps the stream's other metadata, such as an operator's access rules.
func (p *pool) truncate(ctx context.Context, stream string, before uint64) error {
	if before == 0 {
		return nil
	}
	settings := make(map[string]json.RawMessage)
	length, err := p.getJSON(ctx, "$$"+stream, &settings)
	if err != nil {
		return err
	}
	var done uint64
	if json.Unmarshal(settings["$tb"], &done) == nil && done >= before {
		return nil
	}
	settings["$tb"] = fmt.Append(nil, before)
	return p.putJSON(ctx, "$$"+stream, length, "$metadata", settings)
}

// truncated reports whether a stream hides any records, as one that was deleted does.
func (p *pool) truncated(ctx context.Context, stream string) (bool, error) {
	var settings struct {
		Before uint64 `json:"$tb"`
	}
	_, err := p.getJSON(ctx, "$$"+stream, &settings)
	return settings.Before > 0, err
}
