package socket_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"go.uber.org/goleak"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/socket"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m, goleak.IgnoreCurrent()) // the library starts a timer when imported
}

const origin = "https://town.example"

func next[T any](t *testing.T, c <-chan T) T {
	t.Helper()
	select {
	case v := <-c:
		return v
	case <-time.After(30 * time.Second):
		t.Fatal("timed out")
		panic("unreachable")
	}
}

// A client records a link's packets and its end on one channel, in order.
type client struct {
	socket.Conn
	t     *testing.T
	heard chan any
}

func (c *client) Receive(p bc.Packet) { c.heard <- p }
func (c *client) Closed(cause error)  { c.heard <- cause }

func dial(t *testing.T, url string) *client {
	t.Helper()
	d, err := socket.NewDialer(url, origin)
	if err != nil {
		t.Fatal(err)
	}
	c := &client{t: t, heard: make(chan any, 1000)}
	c.Conn = d.Dial(c)
	t.Cleanup(c.Close)
	return c
}

func (c *client) want(event, payload string) {
	c.t.Helper()
	got := next(c.t, c.heard)
	if p, _ := got.(bc.Packet); p.Event != event || string(p.Payload) != payload {
		c.t.Fatalf("heard %.100s, want %s %.100s", got, event, payload)
	}
}

func (c *client) wantClosed(cause string) {
	c.t.Helper()
	got := next(c.t, c.heard)
	if err, ok := got.(error); !ok || !strings.Contains(err.Error(), cause) {
		c.t.Fatalf("heard %.100s, want the end, caused by %q", got, cause)
	}
	if err := c.Send(packet("Late", "1")); !errors.Is(err, socket.ErrOffline) {
		c.t.Fatalf("Send after the end = %v, want ErrOffline", err)
	}
}

func (c *client) send(event, payload string) {
	c.t.Helper()
	if err := c.Send(packet(event, payload)); err != nil {
		c.t.Fatal(err)
	}
}

func packet(event, payload string) bc.Packet {
	return bc.Packet{Event: event, Payload: json.RawMessage(payload)}
}

// A server hands each WebSocket to the test, which plays BC frame by frame.
type server struct {
	t     *testing.T
	url   string
	peers chan peer
}

type peer struct {
	*websocket.Conn
	t *testing.T
}

func newServer(t *testing.T) *server {
	s := &server{t: t, peers: make(chan peer, 1)}
	upgrader := websocket.Upgrader{
		EnableCompression: true,
		CheckOrigin:       func(r *http.Request) bool { return r.Header.Get("Origin") == origin },
	}
	h := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.String() != "/socket.io/?EIO=4&transport=websocket" {
			t.Errorf("asked for %s", r.URL)
		}
		if ws, err := upgrader.Upgrade(w, r, nil); err == nil {
			_ = ws.SetReadDeadline(time.Now().Add(30 * time.Second))
			s.peers <- peer{ws, t}
		}
	}))
	t.Cleanup(h.Close)
	s.url = h.URL
	return s
}

func (s *server) accept() (*client, peer) {
	c := dial(s.t, s.url)
	p := next(s.t, s.peers)
	s.t.Cleanup(func() { _ = p.Close() })
	return c, p
}

func (s *server) connect() (*client, peer) {
	c, p := s.accept()
	p.open(50000)
	p.send(`40{"sid":"b"}`, `42["ServerInfo",{}]`)
	c.want("ServerInfo", "{}")
	return c, p
}

func (p peer) open(pingMillis int) {
	p.send(fmt.Sprintf(`0{"sid":"a","upgrades":[],"pingInterval":%d,"pingTimeout":%[1]d,"maxPayload":180000}`, pingMillis))
	p.want("40{}")
}

func (p peer) send(frames ...string) {
	p.t.Helper()
	for _, f := range frames {
		if err := p.WriteMessage(websocket.TextMessage, []byte(f)); err != nil {
			p.t.Fatal(err)
		}
	}
}

func (p peer) want(frame string) {
	p.t.Helper()
	if _, got, err := p.ReadMessage(); err != nil || string(got) != frame {
		p.t.Fatalf("server read %.100q, %v; want %.100q", got, err, frame)
	}
}

func TestAnEndlessPacketEndsTheLink(t *testing.T) {
	c, p := newServer(t).connect()
	p.EnableWriteCompression(false)
	w, err := p.NextWriter(websocket.TextMessage)
	for chunk := make([]byte, 1<<20); err == nil; {
		_, err = w.Write(chunk)
	}
	c.wantClosed("over 64 MiB")
}

func TestPayloadsCrossUnchanged(t *testing.T) {
	c, p := newServer(t).connect()
	for _, payload := range []string{
		`{"b":9007199254740993,"a":"\ud800 <&> \u0000 é"}`,
		`"\\\"],[{\\"`,
		`[[1,2],{"x":[]}]`,
		`null`,
	} {
		c.send("Out", payload)
		p.want(`42["Out",` + payload + `]`)
		p.send(`42["In",` + payload + `]`)
		c.want("In", payload)
	}
	if err := c.Send(bc.Packet{Event: "Bare"}); err != nil {
		t.Fatal(err)
	}
	p.want(`42["Bare"]`)
}

func TestOddFramesLeaveTheLinkUp(t *testing.T) {
	c, p := newServer(t).connect()
	big := `"` + strings.Repeat("x", 5<<20) + `"`
	deep := strings.Repeat("[", 20000) + strings.Repeat("]", 20000)
	p.send(`42["Big",`+big+`]`, `42["Deep",`+deep+`]`, `42["Bare"]`, `427[ "Two" , 1 , 2]`)
	c.want("Big", big)
	c.want("Deep", deep)
	c.want("Bare", "")
	c.want("Two", "1")

	p.send(`4511-["Binary",{"_placeholder":true,"num":0}]`)
	if err := p.WriteMessage(websocket.BinaryMessage, []byte("41")); err != nil {
		t.Fatal(err)
	}
	c.want("Binary", `{"_placeholder":true,"num":0}`)

	p.send(`4`, `42`, `42[]`, `42[7]`, `42[null]`, `42["Cut",{"a":`, `42["Empty",]`, `431[]`, `4x`, `2`)
	p.want("3")
	p.send(`42["Fine",1]`)
	c.want("Fine", "1")
}

func TestSendRefusesWhatWouldEndTheLink(t *testing.T) {
	c, p := newServer(t).connect()
	fits := `"` + strings.Repeat("<", bc.MaxPacketBytes-len(`42["A",""]`)) + `"`
	for _, tt := range []struct {
		packet bc.Packet
		want   error
	}{
		{packet("AB", fits), socket.ErrTooLarge},
		{packet("A", "NaN"), socket.ErrInvalid},
		{packet("A", "1,2"), socket.ErrInvalid},
		{packet("A", "\"\xff\""), socket.ErrInvalid},
		{packet("", "1"), socket.ErrInvalid},
		{packet("disconnect", "1"), socket.ErrInvalid},
	} {
		if err := c.Send(tt.packet); !errors.Is(err, tt.want) {
			t.Errorf("Send(%.20s) = %v, want %v", tt.packet, err, tt.want)
		}
	}
	c.send("A", fits)
	p.want(`42["A",` + fits + `]`)
}

func TestNothingIsKeptForLater(t *testing.T) {
	c, p := newServer(t).accept()
	p.open(50000)
	if err := c.Send(packet("Early", "1")); !errors.Is(err, socket.ErrOffline) {
		t.Fatalf("Send before the first packet = %v, want ErrOffline", err)
	}
	p.send(`40{"sid":"b"}`, `42["ServerInfo",{}]`)
	c.want("ServerInfo", "{}")
	c.send("First", "1")
	p.want(`42["First",1]`)
}

// The two tests below repeat, because what they guard against are races.

func TestLastPacketsComeBeforeClosed(t *testing.T) {
	s := newServer(t)
	for i := range 30 {
		c, p := s.connect()
		for n := range 10 {
			p.send(`42["Last",` + strconv.Itoa(n) + `]`)
		}
		cause := "connection lost"
		if i%2 == 0 {
			p.send("41")
			cause = "disconnected by the server"
		}
		_ = p.Close()
		for n := range 10 {
			c.want("Last", strconv.Itoa(n))
		}
		c.wantClosed(cause)
	}
}

func TestCloseFlushes(t *testing.T) {
	s := newServer(t)
	for range 30 {
		c, p := s.connect()
		for n := range 14 {
			c.send("Last", strconv.Itoa(n))
		}
		c.Close()
		c.Close()
		for n := range 14 {
			p.want(`42["Last",` + strconv.Itoa(n) + `]`)
		}
		if _, _, err := p.ReadMessage(); !websocket.IsCloseError(err, websocket.CloseNormalClosure) {
			t.Fatalf("server read %v, want a normal closure", err)
		}
		c.wantClosed("closed by this side")
	}
}

func TestCloseLetsGoOfASilentPeer(t *testing.T) {
	for _, scheme := range []string{"http", "https"} {
		t.Run("before the "+scheme+" handshake", func(t *testing.T) {
			l := listen(t)
			c := dial(t, scheme+"://"+l.Addr().String())
			conn, err := l.Accept()
			if err != nil {
				t.Fatal(err)
			}
			defer conn.Close()
			c.Close()
			c.wantClosed("closed by this side")
			_, _ = io.Copy(io.Discard, conn) // returns only if the socket was closed
		})
	}
	t.Run("before the Socket.IO handshake", func(t *testing.T) {
		c, _ := newServer(t).accept()
		c.Close()
		c.wantClosed("closed by this side")
	})
	t.Run("when online", func(t *testing.T) {
		c, _ := newServer(t).connect()
		c.Close()
		c.wantClosed("closed by this side")
	})
}

func TestFailuresNameTheirCause(t *testing.T) {
	t.Run("refused port", func(t *testing.T) {
		l := listen(t)
		_ = l.Close()
		dial(t, "http://"+l.Addr().String()).wantClosed("refused")
	})
	t.Run("plain web server", func(t *testing.T) {
		h := httptest.NewServer(http.NotFoundHandler())
		defer h.Close()
		dial(t, h.URL).wantClosed("HTTP 404 Not Found")
	})
	t.Run("another protocol", func(t *testing.T) {
		c, p := newServer(t).accept()
		p.send("hello")
		c.wantClosed("does not speak Socket.IO")
	})
	t.Run("refused connection", func(t *testing.T) {
		c, p := newServer(t).accept()
		p.open(50000)
		p.send(`44{"message":"full"}`)
		c.wantClosed("full")
	})
	t.Run("no pings", func(t *testing.T) {
		c, p := newServer(t).accept()
		p.send(`0{"sid":"a","pingInterval":10,"pingTimeout":10}`)
		c.wantClosed("ping timeout")
	})
	t.Run("peer stops reading", func(t *testing.T) {
		c, _ := newServer(t).connect()
		p := packet("Fill", `"`+strings.Repeat("x", 2000)+`"`)
		for c.Send(p) == nil {
			continue
		}
		c.wantClosed("stopped reading")
	})
}

func listen(t *testing.T) net.Listener {
	t.Helper()
	l, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func TestNewDialerChecksItsArguments(t *testing.T) {
	for _, tt := range []struct{ server, origin, want string }{
		{"", "", "must start with"},
		{"localhost:4288", "", "must start with"},
		{"http://", "", "no host"},
		{"http://localhost/room", "", "as in http://localhost"},
		{"http://bot:hunter2@localhost", "", "as in http://localhost"},
		{"http://bot:hunter2@localhost:x", "", "want a URL"},
		{"http://localhost", "http://a\r\nX: 1", "bad origin"},
	} {
		_, err := socket.NewDialer(tt.server, tt.origin)
		if err == nil || !strings.Contains(err.Error(), tt.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("NewDialer(%q, %q) = %v, want %q and no password", tt.server, tt.origin, err, tt.want)
		}
	}
}
