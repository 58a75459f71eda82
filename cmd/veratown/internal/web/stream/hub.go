// Package stream sends the log to HTTP clients as server-sent events.
//
// The hub reads the log into a bounded ring, where an event is rendered
// once, when the first consumer wants it.
// A consumer is only a position in that ring. Nothing ever waits for one: if the
// ring moves on without it, it is told to start again from a fresh state.
package stream

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/redact"
	"github.com/veratown-bot/veratown/events"
)

const (
	defaultKeep = 4096
	maxBytes    = 16 << 20 // in the ring
	batchSize   = 128
	// envelopeBytes is about what a frame takes besides the event's data.
	envelopeBytes = 400

	// linger lets the town act on a commit before consumers compete for the
	// processor, and joins commits that follow each other into one write.
	linger = 10 * time.Millisecond
	// unwatchedLinger takes the place of linger while nobody listens.
	unwatchedLinger = 2 * time.Second
	// retryPause is the wait before a log that failed is read again.
	retryPause = time.Second
)

// Config describes a Hub. Log, Render and Logger are required.
type Config struct {
	Log events.Reader
	// Render returns an event's JSON.
	Render func(events.Event) ([]byte, error)
	// Observe, if set, sees in order each event that is committed after [Start].
	Observe func(events.Event)
	// Commits signals that the log has grown.
	Commits <-chan struct{}
	// Keep is how many events a consumer may fall behind. The default is 4096.
	Keep   int
	Logger *slog.Logger
}

// A frame is one event in the ring, and its forms on the wire once a consumer has wanted them.
type frame struct {
	events.Event
	mu             sync.Mutex
	full, redacted []byte
}

// size returns about that of the frame's text.
func (f *frame) size() int { return len(f.Data) + envelopeBytes }

// A Hub follows a log, and is the http.Handler of its stream.
type Hub struct {
	cfg     Config
	started uint64 // the log's head at the start
	stop    chan struct{}
	abandon context.CancelFunc
	done    chan struct{}
	arrived chan struct{} // signals a new consumer

	reading sync.Mutex // held while the log is read
	next    uint64

	consumers, resyncs atomic.Int64

	mu sync.Mutex
	// frames[i] is the event at first+i. Consumers hold slices of it, so it is
	// only appended to and cut from the front.
	frames []*frame
	first  uint64
	bytes  int
	grown  chan struct{} // closed and replaced when frames are added
}

// Start follows the log until [Hub.Close]. It begins with the log's last events,
// so that a consumer can resume across a restart. ctx bounds only the start.
func Start(ctx context.Context, cfg Config) (*Hub, error) {
	cfg.Keep = cmp.Or(cfg.Keep, defaultKeep)
	head, err := cfg.Log.Head(ctx)
	if err != nil {
		return nil, err
	}
	base, err := events.BaseOf(ctx, cfg.Log)
	if err != nil {
		return nil, err
	}
	h := &Hub{
		cfg: cfg, started: head.Position, stop: make(chan struct{}), done: make(chan struct{}), grown: make(chan struct{}),
		arrived: make(chan struct{}, 1),
		first:   max(base.Head.Position, head.Position-min(head.Position, uint64(cfg.Keep))) + 1,
	}
	ctx, h.abandon = context.WithCancel(context.WithoutCancel(ctx))
	h.next = h.first
	go h.follow(ctx)
	return h, nil
}

// Close reads the log's last events, unless ctx ends first, and has every stream
// end once it has sent them. Call it once.
func (h *Hub) Close(ctx context.Context) {
	defer h.abandon()
	defer context.AfterFunc(ctx, h.abandon)()
	close(h.stop)
	<-h.done
}

// Consumers returns how many streams are open.
func (h *Hub) Consumers() int64 { return h.consumers.Load() }

// Resyncs returns how many consumers have been told to start again.
func (h *Hub) Resyncs() int64 { return h.resyncs.Load() }

func (h *Hub) follow(ctx context.Context) {
	defer close(h.done)
	read := func() (err error) {
		h.reading.Lock()
		defer h.reading.Unlock()
		h.next, err = h.catchUp(ctx, h.next)
		return err
	}
	for failing := false; ; {
		var retry <-chan time.Time
		err := read()
		if err != nil {
			retry = time.After(retryPause)
			if !failing && ctx.Err() == nil {
				h.cfg.Logger.Warn("the event stream waits for the log", "cause", err)
			}
		}
		failing = err != nil
		select {
		case <-retry:
		case <-h.cfg.Commits:
			h.gather()
		case <-h.stop:
			_ = read() // what it misses, consumers get when they resume
			return
		}
	}
}

// gather waits for more commits, so that one read takes them all.
func (h *Hub) gather() {
	if h.consumers.Load() == 0 {
		select {
		case <-time.After(unwatchedLinger):
		case <-h.arrived:
		case <-h.stop:
		}
		return
	}
	time.Sleep(linger)
}

// Refresh reads the newest commits now, unless a read is under way. It is for
// those who depend on Config.Observe, which lags while nobody listens.
func (h *Hub) Refresh(ctx context.Context) {
	if h.reading.TryLock() {
		defer h.reading.Unlock()
		ctx, cancel := context.WithTimeout(ctx, retryPause)
		defer cancel()
		h.next, _ = h.catchUp(ctx, h.next) // the next read reports a failure
	}
}

// catchUp publishes the events from next on, and returns the position after them.
func (h *Hub) catchUp(ctx context.Context, next uint64) (uint64, error) {
	var batch []*frame
	flush := func() {
		h.publish(next-uint64(len(batch)), batch)
		batch = batch[:0]
	}
	defer flush()
	for e, err := range h.cfg.Log.Read(ctx, next) {
		if err != nil {
			return next, err
		}
		if e.Position != next || len(batch) == batchSize {
			flush()
		}
		if h.cfg.Observe != nil && e.Position > h.started {
			h.cfg.Observe(e)
		}
		batch, next = append(batch, &frame{Event: e}), e.Position+1
	}
	return next, nil
}

// text returns f as it goes on the wire, which for a read-only token may be nothing.
func (h *Hub) text(f *frame, readOnly bool) []byte {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !readOnly {
		if f.full == nil {
			f.full = h.render(f.Event)
		}
		return f.full
	}
	if f.redacted == nil {
		f.redacted = []byte{}
		if e, shown := redact.Event(f.Event); shown {
			f.redacted = h.render(e)
		}
	}
	return f.redacted
}

func (h *Hub) render(e events.Event) []byte {
	text := bytes.NewBuffer(fmt.Appendf(nil, "id: %d\nevent: %s\ndata: ", e.Position, e.Type))
	data, err := h.cfg.Render(e)
	if err == nil {
		err = json.Compact(text, data) // a line break would end the field
	}
	if err != nil {
		// Its place is kept, so that one bad event can't stop the stream.
		h.cfg.Logger.Warn("an event is streamed without its content", "position", e.Position, "cause", err)
		fmt.Fprintf(text, `{"position":%d}`, e.Position)
	}
	text.WriteString("\n\n")
	return text.Bytes()
}

func (h *Hub) publish(from uint64, batch []*frame) {
	if len(batch) == 0 {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if from != h.first+uint64(len(h.frames)) { // pruning overtook us, and the ring has no gaps
		h.frames, h.first, h.bytes = nil, from, 0
	}
	for _, f := range batch {
		h.frames, h.bytes = append(h.frames, f), h.bytes+f.size()
	}
	for len(h.frames) > h.cfg.Keep || h.bytes > maxBytes && len(h.frames) > 1 {
		h.frames, h.first, h.bytes = h.frames[1:], h.first+1, h.bytes-h.frames[0].size()
	}
	close(h.grown)
	h.grown = make(chan struct{})
}

// A view is what the ring has for a consumer.
type view struct {
	frames []*frame
	// lost is set if the next event has left the ring, which starts at first.
	lost  bool
	first uint64
	grown <-chan struct{}
}

func (h *Hub) after(position uint64) view {
	h.mu.Lock()
	defer h.mu.Unlock()
	v := view{lost: position < h.first-1, first: h.first, grown: h.grown}
	if i := position - (h.first - 1); !v.lost && i < uint64(len(h.frames)) {
		v.frames = h.frames[i:min(i+batchSize, uint64(len(h.frames)))]
	}
	return v
}
