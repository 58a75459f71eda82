package web

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/problem"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/token"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/testkit/logtest"
	"github.com/veratown-bot/veratown/projections"
)

// pipes is a listener whose links buffer nothing, and run on fake time.
type pipes struct {
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func (l *pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipes) Close() error   { l.once.Do(func() { close(l.closed) }); return nil }
func (l *pipes) Addr() net.Addr { return &net.TCPAddr{} }

func (l *pipes) dial(context.Context, string, string) (net.Conn, error) {
	near, far := net.Pipe()
	l.conns <- far
	return near, nil
}

// A site is a server with a log, and an API that tells the caller who they are.
type site struct {
	*testing.T
	log     *memlog.Log
	writer  logtest.Writer
	commits chan struct{}
	tokens  *token.Store
	room    *bc.Room
	client  *http.Client
	stop    func()
}

func (s *site) Room(string) *bc.Room { return s.room }
func (*site) LogDown() bool          { return false }

func (s *site) Helpers() []actors.HelperLink {
	return []actors.HelperLink{{Key: "guard", Home: "plaza", Room: "plaza"}}
}

func (s *site) Link(string) actors.Link { return actors.Link{Queued: 3, Reconnects: 2, Shed: 7} }

func onSite(t *testing.T, test func(*site)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s := &site{T: t, log: memlog.New(), commits: make(chan struct{}, 1)}
		var err error
		s.tokens, err = token.Open(t.TempDir(), nil)
		s.must(err)
		_, err = s.tokens.Init()
		s.must(err)
		s.start()
		test(s)
	})
}

func (s *site) start() {
	l := &pipes{conns: make(chan net.Conn), closed: make(chan struct{})}
	server, err := Serve(s.Context(), l, Config{
		Hosts: []string{"town.example"}, Tokens: s.tokens, Town: s, Rooms: []string{"plaza"},
		Log: s.log, Commits: s.commits, Logger: slog.New(slog.DiscardHandler),
		Render: func(e events.Event) ([]byte, error) { return json.MarshalIndent(e.Position, "", " ") },
		Progress: func(context.Context) ([]projections.Progress, error) {
			return []projections.Progress{{Projection: "journal", Lag: 4}}, nil
		},
		API: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/api/v1/fault" {
				panic("a fault")
			}
			fmt.Fprint(w, token.From(r.Context()).By())
		}),
	})
	s.must(err)
	s.client = &http.Client{Transport: &http.Transport{DialContext: l.dial}}
	s.stop = sync.OnceFunc(func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(s.Context()), time.Second)
		defer cancel()
		server.Close(ctx)
	})
	s.Cleanup(s.stop)
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// pass lets fake time go by.
func pass(d time.Duration) { <-time.After(d); synctest.Wait() }

func (s *site) commit(entries ...logtest.Entry) []events.Event {
	committed := s.writer.Append(s.T, s.log, entries...)
	s.commits <- struct{}{}
	pass(20 * time.Millisecond)
	return committed
}

type reply struct {
	status int
	header http.Header
	*bufio.Reader
}

// open sends "METHOD /path" with the named token, if any, and "Name: value" headers.
func (s *site) open(as, request, body string, headers ...string) reply {
	s.Helper()
	method, path, _ := strings.Cut(request, " ")
	req, err := http.NewRequestWithContext(s.Context(), method, "http://localhost:8420"+path, strings.NewReader(body))
	s.must(err)
	if as != "" {
		t, err := s.tokens.Get(as)
		s.must(err)
		req.Header.Set("Authorization", "Bearer "+t.Secret)
	}
	for _, h := range headers {
		if name, value, _ := strings.Cut(h, ": "); name == "Host" {
			req.Host = value
		} else {
			req.Header.Set(name, value)
		}
	}
	resp, err := s.client.Do(req)
	s.must(err)
	s.Cleanup(func() { _ = resp.Body.Close() })
	return reply{resp.StatusCode, resp.Header, bufio.NewReader(resp.Body)}
}

func (s *site) expect(r reply, status int, wants ...string) string {
	s.Helper()
	body, err := io.ReadAll(r)
	s.must(err)
	if r.status != status || status >= 400 && r.header.Get("Content-Type") != problem.MediaType {
		s.Errorf("got %d as %s, want %d: %.300s", r.status, r.header.Get("Content-Type"), status, body)
	}
	for _, want := range wants {
		if !strings.Contains(string(body), want) {
			s.Errorf("no %q in %.3000s", want, body)
		}
	}
	if r.header.Get("Content-Security-Policy") == "" || r.header.Get("Access-Control-Allow-Origin") != "" {
		s.Errorf("the headers are %v", r.header)
	}
	return string(body)
}

func TestGuards(t *testing.T) {
	onSite(t, func(s *site) {
		for _, c := range []struct {
			as, request, headers string
			status               int
			want                 string
		}{
			{"", "GET /healthz", "", 200, "ok"},
			{"", "GET /readyz", "", 503, "outside 1 of its 1 rooms"},
			{"", "GET /", "Sec-Fetch-Site: cross-site|Sec-Fetch-Mode: navigate", 200, ""},
			{"", "GET /missing", "", 404, "not_found"},
			{"", "POST /", "", 405, "method_not_allowed"},
			{"", "POST /healthz", "", 405, "method_not_allowed"},
			{"", "GET /metrics", "", 401, "veratown token show"},
			{"", "GET /api/v1/stream", "", 401, "unauthorized"},
			{"", "GET /api/v1/rooms", "Authorization: Bearer wrong", 401, "revoked"},
			{"admin", "POST /api/v1/rooms/plaza/commands", "Origin: http://localhost:8420", 200, "token:admin"},
			{"admin", "GET /api/v1/rooms", "Host: [::1]:9", 200, "token:admin"},
			{"admin", "GET /api/v1/rooms", "Host: Town.Example|Origin: https://town.example", 200, "token:admin"},
			{"admin", "GET /api/v1/rooms", "Origin: https://town.example", 200, "token:admin"},
			{"admin", "GET /api/v1/rooms", "Host: other.example", 403, "http_hosts"},
			{"admin", "GET /api/v1/rooms", "Host: localhost.other.example", 403, "foreign_host"},
			{"admin", "GET /api/v1/rooms", "Origin: http://localhost:3000", 403, "foreign_origin"},
			{"admin", "GET /api/v1/rooms", "Origin: null", 403, "foreign_origin"},
			{"admin", "GET /api/v1/rooms", "Sec-Fetch-Site: same-site", 403, "foreign_origin"},
			{"admin", "POST /api/v1/stream", "", 405, "method_not_allowed"},
			{"admin", "GET /api/v1/stream?after=-1", "", 400, "position"},
			{"admin", "GET /api/v1/stream?rooms=plaza", "", 400, "no parameter"},
			{"admin", "GET /api/v1/fault", "", 500, "internal"},
			{"auditor", "GET /api/v1/rooms", "", 200, "token:auditor"},
			{"auditor", "POST /api/v1/rooms/plaza/preview", "", 200, "token:auditor"},
			{"auditor", "POST /api/v1/rooms/plaza/do", "", 200, "token:auditor"},
			{"auditor", "PUT /api/v1/rooms/plaza/do", "", 403, "read_only"},
			{"auditor", "POST /api/v1/rooms/plaza/commands", "", 403, "read_only"},
			{"auditor", "PUT /api/v1/rooms/plaza/locations/preview", "", 403, "read_only"},
		} {
			s.Log(c)
			s.expect(s.open(c.as, c.request, "", strings.FieldsFunc(c.headers, func(r rune) bool { return r == '|' })...), c.status, c.want)
		}
		s.expect(s.open("admin", "PUT /api/v1/x", strings.Repeat("x", maxBody)), 200)
		s.expect(s.open("admin", "PUT /api/v1/rooms/plaza/world", strings.Repeat("x", maxWorldBody)), 200)
		s.expect(s.open("admin", "POST /api/v1/rooms/plaza/world/preview", strings.Repeat("x", maxWorldBody+1)), 413, "too_large")
		s.expect(s.open("admin", "PUT /api/v1/x", strings.Repeat("x", maxBody+1)), 413, "too_large")
		s.room = &bc.Room{}
		s.expect(s.open("", "GET /readyz", ""), 200)
	})
}

func TestAnOversizedGameIsRefusedUnread(t *testing.T) {
	for size, refused := range map[int]bool{(4<<20)*4/3 + 1000: false, 6 << 20: true} {
		body := strings.NewReader(strings.Repeat("x", size))
		p := readBody(httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/api/v1/rooms/plaza/install", body))
		if (p != nil) != refused || refused && body.Len() != size {
			t.Errorf("for %d bytes the answer is %v, with %d left", size, p, body.Len())
		}
	}
}

func TestABodyOfUnknownLengthIsNotReadPastTheLimit(t *testing.T) {
	body := strings.NewReader(strings.Repeat("x", 2*maxBody))
	p := readBody(httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), http.MethodPut, "/", io.NopCloser(body)))
	if p == nil || body.Len() < maxBody-1 {
		t.Errorf("the answer is %v, with %d bytes left", p, body.Len())
	}
}

func TestRatesAreForEachTokenAndClass(t *testing.T) {
	onSite(t, func(s *site) {
		for range reading.burst {
			s.expect(s.open("admin", "GET /api/v1/rooms", ""), 200)
		}
		refused := s.open("admin", "GET /api/v1/rooms", "")
		s.expect(refused, 429, "100 reads a second")
		if refused.header.Get("Retry-After") != "1" {
			s.Errorf("the headers are %v", refused.header)
		}
		s.expect(s.open("admin", "DELETE /api/v1/rooms/plaza/members/2/route", ""), 200)
		s.expect(s.open("auditor", "GET /api/v1/rooms", ""), 200)
		pass(time.Second)
		s.expect(s.open("admin", "GET /api/v1/rooms", ""), 200)

		for range streaming.open {
			s.open("auditor", "GET /api/v1/stream", "")
		}
		s.expect(s.open("auditor", "GET /api/v1/stream", ""), 429, "256 streams")
	})
}

func TestMetrics(t *testing.T) {
	onSite(t, func(s *site) {
		step := func(d events.Data) string {
			return s.commit(logtest.Entry{Stream: coreevent.MemberStream("plaza", 987654321), Data: d})[0].ID
		}
		id := step(coreevent.ActionRequested{Kind: "map.step", Target: 987654321})
		step(coreevent.ActionDispatched{Action: id})
		step(coreevent.ActionFinished{Action: id, Status: events.Observed})
		step(events.RouteStopped{Member: 987654321, Reason: events.Completed})
		text := s.expect(s.open("auditor", "GET /metrics", ""), 200,
			`veratown_queue_wait_seconds_sum{room="plaza"} 1`, `veratown_step_latency_seconds_sum{room="plaza"} 1`,
			`veratown_action_outcomes_total{kind="map.step",room="plaza",status="observed"} 1`,
			`veratown_route_outcomes_total{reason="completed",room="plaza"} 1`, `veratown_queue_depth{room="plaza"} 3`,
			`veratown_reconnects_total{room="plaza"} 2`, `veratown_input_shed_total{reason="flood",room="plaza"} 7`,
			`veratown_projection_lag_events{projection="journal"} 4`, "go_goroutines")
		if strings.Contains(text, "987654321") {
			s.Error("a metric names the member")
		}
		s.stop()
		s.start()
		s.expect(s.open("auditor", "GET /metrics", ""), 200, "veratown_events_total 0")
	})
}
