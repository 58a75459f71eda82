package stream

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/search"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/problem"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/token"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

const (
	heartbeat = 10 * time.Second
	// stallTime is how long a consumer may take nothing before it is cut off.
	stallTime = time.Minute
	maxValues = 64 // of one filter

	resyncRequired = "stream.resync_required"
)

// A resync is the last event of a stream that can't go on without a gap. It has
// no id, so a client that reconnects regardless hears it again.
type resync struct {
	Type   string `json:"type"`
	Reason string `json:"reason"`
	After  uint64 `json:"after"`
	Oldest uint64 `json:"oldest"`
	Text   string `json:"text"`
}

// A request is what a consumer asks for. An empty filter lets all through.
type request struct {
	after *uint64
	rooms []string
	kinds search.Patterns
}

func parse(r *http.Request) (q request, _ *problem.Problem) {
	bad := func(format string, args ...any) (request, *problem.Problem) {
		return q, problem.New(http.StatusBadRequest, "bad_request", format, args...)
	}
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return bad("The query is malformed.")
	}
	for key := range query {
		if key != "after" && key != "room" && key != "type" {
			return bad("The stream has no parameter %.40q, only after, room and type.", key)
		}
	}
	// The header wins, because a client that reconnects keeps its first URL.
	if text := strings.TrimSpace(cmp.Or(r.Header.Get("Last-Event-ID"), query.Get("after"))); text != "" {
		after, err := strconv.ParseUint(text, 10, 63)
		if err != nil {
			return bad("Last-Event-ID and after take a position in the log, not %.40q.", text)
		}
		q.after = &after
	}
	kinds := words(query["type"])
	if q.rooms = words(query["room"]); max(len(q.rooms), len(kinds)) > maxValues {
		return bad("A filter takes at most %d values.", maxValues)
	}
	if q.kinds, err = search.ParsePatterns(kinds); err != nil {
		return bad("The parameter type is wrong: %.100v.", err)
	}
	return q, nil
}

func words(values []string) []string {
	return strings.FieldsFunc(strings.ToLower(strings.Join(values, ",")), func(r rune) bool { return r == ',' || r == ' ' })
}

func (q request) wants(f *frame) bool {
	return (len(q.rooms) == 0 || slices.Contains(q.rooms, coreevent.StreamRoom(f.Stream))) && q.kinds.Match(f.Type)
}

// ServeHTTP streams the events after the position that r names, or else those to
// come, until r's context ends or the hub closes.
func (h *Hub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	q, bad := parse(r)
	if bad != nil {
		problem.Write(w, bad)
		return
	}
	// The ring may be a moment behind a position that the client has from the API.
	head, err := h.cfg.Log.Head(r.Context())
	if err != nil {
		w.Header().Set("Retry-After", "1")
		problem.Write(w, problem.New(http.StatusServiceUnavailable, "log_unavailable", "The log can't be read at the moment."))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx would hold events back
	if r.Method == http.MethodHead {
		return
	}
	h.consumers.Add(1)
	defer h.consumers.Add(-1)
	select {
	case h.arrived <- struct{}{}:
	default:
	}

	c := consumer{w: w, control: http.NewResponseController(w), at: *cmp.Or(q.after, &head.Position)}
	v := h.after(c.at)
	if c.at > head.Position {
		h.dismiss(&c, v, "ahead", "The log has not reached that position, so it is another log or was restored.")
	} else if !v.lost {
		h.feed(r, &c, q)
	} else if base, err := events.BaseOf(r.Context(), h.cfg.Log); err == nil && c.at < base.Head.Position {
		h.dismiss(&c, v, "pruned", "The events after that position were pruned.")
	} else {
		h.dismiss(&c, v, "too_far_behind", "That position is too far back for the stream.")
	}
}

func (h *Hub) feed(r *http.Request, c *consumer, q request) {
	beat := time.NewTicker(heartbeat)
	defer beat.Stop()
	readOnly := token.From(r.Context()).ReadOnly
	c.write(fmt.Appendf(nil, "retry: 1000\nid: %d\n\n", c.at))
	for closing := false; c.err == nil && r.Context().Err() == nil; {
		v := h.after(c.at)
		if v.lost {
			h.dismiss(c, v, "too_slow", "Events came faster than they were taken.")
			return
		}
		for _, f := range v.frames {
			c.at++
			if !q.wants(f) {
				continue
			}
			if text := h.text(f, readOnly); len(text) > 0 {
				c.write(text)
			}
		}
		if len(v.frames) > 0 {
			continue
		}
		c.flush()
		if closing || c.err != nil {
			return
		}
		select {
		case <-v.grown:
		case <-beat.C:
			// The id moves a filtered consumer past the events that it skipped.
			c.write(fmt.Appendf(nil, ": heartbeat\nid: %d\n\n", c.at))
		case <-h.done:
			closing = true
		case <-r.Context().Done():
		}
	}
}

func (h *Hub) dismiss(c *consumer, v view, reason, why string) {
	h.resyncs.Add(1)
	data, _ := json.Marshal(resync{ // strings and numbers always encode
		Type: resyncRequired, Reason: reason, After: c.at, Oldest: v.first,
		Text: why + " Read the room again, and stream from the position that it gives.",
	})
	c.write(fmt.Appendf(nil, "event: %s\ndata: %s\n\n", resyncRequired, data))
	c.flush()
}

// A consumer is one open stream. After an error it writes nothing more.
type consumer struct {
	w       http.ResponseWriter
	control *http.ResponseController
	at      uint64 // the last position sent or skipped
	dirty   bool
	err     error
}

func (c *consumer) write(text []byte) {
	if c.err == nil {
		_ = c.control.SetWriteDeadline(time.Now().Add(stallTime)) // a broken link fails the write too
		_, c.err = c.w.Write(text)
		c.dirty = true
	}
}

func (c *consumer) flush() {
	if c.err == nil && c.dirty {
		c.err, c.dirty = c.control.Flush(), false
	}
}
