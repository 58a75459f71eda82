package bcsim_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/bc/socket"
)

var record = flag.Bool("record", false, "rewrite the conformance scripts' answers from the server at VERATOWN_TEST_BC_URL")

const (
	origin   = "http://localhost"
	patience = 20 * time.Second
)

// TestConformance holds the simulator, and the game's own server when
// VERATOWN_TEST_BC_URL names one, to the same scripts. That server must allow
// about 40 new accounts. A script in testdata/conformance has these lines:
//
//	dial a [ORIGIN|none]       open socket a
//	register a [ORIGIN|none]   the same, and create an account on it
//	close a
//	a EVENT [PAYLOAD]          send
//	    b < EVENT PAYLOAD      what b gets next, whole; or "closed"
//
// A packet that a script doesn't list fails it, except ServerInfo. $a is a's
// member number, $a.id its socket id, $RUN a word new to each run, and {{x*9}}
// nine times x.
func TestConformance(t *testing.T) {
	if !*record {
		t.Run("simulator", func(t *testing.T) {
			conform(t, func(t *testing.T, check func(*testing.T, *target)) {
				synctest.Test(t, func(t *testing.T) {
					l, dialer := bcsim.ListenInBubble(t)
					check(t, &target{url: l.URL(), dialer: dialer})
				})
			})
			l, err := bcsim.NewServer(bcsim.Options{}).Listen("127.0.0.1:0")
			if err != nil {
				t.Fatal(err)
			}
			defer l.Close()
			t.Run("players", func(t *testing.T) { checkPlayers(t, &target{url: l.URL()}) })
		})
	}
	t.Run("real", func(t *testing.T) {
		address := os.Getenv("VERATOWN_TEST_BC_URL")
		if address == "" {
			t.Skip("VERATOWN_TEST_BC_URL is not set")
		}
		if !isLoopback(address) {
			t.Fatalf("VERATOWN_TEST_BC_URL is %q: the suite creates accounts, so it takes only a loopback server", address)
		}
		srv := &target{url: strings.TrimSuffix(address, "/"), dialer: websocket.DefaultDialer, real: true}
		conform(t, func(t *testing.T, check func(*testing.T, *target)) { check(t, srv) })
		t.Run("players", func(t *testing.T) { checkPlayers(t, srv) })
	})
}

func isLoopback(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	ip, err := netip.ParseAddr(u.Hostname())
	return u.Hostname() == "localhost" || err == nil && ip.IsLoopback()
}

func TestOnlyLoopbackServersAreTested(t *testing.T) {
	for address, want := range map[string]bool{
		"http://127.0.0.1:4288": true, "http://[::1]:4288": true, "http://localhost:4288/": true,
		"https://example.com": false, "http://127.0.0.1.example.com": false, "http://localhost@example.com": false,
		"http://192.0.2.1": false, "127.0.0.1:4288": false,
	} {
		if got := isLoopback(address); got != want {
			t.Errorf("isLoopback(%q) = %v", address, got)
		}
	}
}

// conform runs the checks that speak the wire by hand. stage gives each its server.
func conform(t *testing.T, stage func(t *testing.T, check func(*testing.T, *target))) {
	files, err := filepath.Glob("testdata/conformance/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("no scripts: %v", err)
	}
	// The checks spend their time waiting, so all run at once, whatever -parallel says.
	var wg sync.WaitGroup
	run := func(name string, f func(*testing.T, *target)) {
		wg.Go(func() { t.Run(name, func(t *testing.T) { stage(t, f) }) })
	}
	for _, file := range files {
		run(strings.TrimSuffix(filepath.Base(file), ".txt"), func(t *testing.T, srv *target) { runScript(t, srv, file) })
	}
	run("size limit", checkSizeLimit)
	run("rate limit", checkRateLimit)
	run("typed requests", checkTypedRequests)
	wg.Wait()
}

func checkSizeLimit(t *testing.T, srv *target) {
	c := srv.dial(t, origin)
	padding := strings.Repeat("x", bc.MaxPacketBytes-len(`42["AccountLogin",""]`))
	c.send("AccountLogin", `"`+padding+`"`)
	c.expect(`42["LoginResponse","InvalidNamePassword"]`)
	c.send("AccountLogin", `"x`+padding+`"`)
	c.expect(closed)
}

func checkRateLimit(t *testing.T, srv *target) {
	c := srv.dial(t, origin)
	for range 19 {
		c.write(`42["Unknown"]`)
	}
	c.write(`42["AccountLogin"]`)
	c.expect(`42["LoginResponse","InvalidNamePassword"]`)
	c.write(`42["AccountLogin"]`)
	c.expect(`42["ForceDisconnect","ErrorRateLimited"]`)
	c.expect("41")
	c.expect(closed)
}

func checkPlayers(t *testing.T, srv *target) {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	dialer, err := socket.NewDialer(srv.url, origin)
	if err != nil {
		t.Fatal(err)
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	word := newWord()
	player := func(name string) *bcsim.Player {
		p := bcsim.NewPlayer(dialer, bcsim.PlayerConfig{Name: name, Account: name + word})
		t.Cleanup(p.Close)
		srv.awaitTurn()
		must(p.Register().Wait(ctx))
		return p
	}
	host, guest := player("Host"), player("Guest")
	must(host.Create(bcsim.RoomSettings{Name: word, MapData: field(grid.Always).MapData()}).Wait(ctx))
	must(host.Place(grid.Point{}).Wait(ctx))
	must(guest.Join(word).Wait(ctx))

	to := grid.Point{X: 30, Y: 0}
	must(host.Send("ChatRoomChat", teleport(guest.Number(), to)).Wait(ctx))
	must(host.Until(ctx, func() bool {
		room, _ := host.Room()
		return room.Positions[guest.Number()] == to
	}))
	srv.awaitTurn()
	must(guest.Reconnect().Wait(ctx))
	must(guest.Type("(back again").Wait(ctx))
	_, err = host.Await(ctx, "(back again)")
	must(err)
	must(host.Update(map[string]any{"Description": "new"}).Wait(ctx))
	must(host.Ban(guest.Number()).Wait(ctx))
	if err := guest.Join(word).Wait(ctx); !errors.Is(err, bcsim.RefusedError("RoomBanned")) {
		t.Errorf("joining after a ban: %v", err)
	}
}

func newWord() string { return "R" + rand.Text()[:7] }

// A target is the server under test.
type target struct {
	url    string
	dialer *websocket.Dialer
	real   bool
	mu     sync.Mutex
}

// awaitTurn keeps to a real server's limit on new sockets.
func (srv *target) awaitTurn() {
	if srv.real {
		srv.mu.Lock()
		defer srv.mu.Unlock()
		time.Sleep(600 * time.Millisecond)
	}
}

const closed = "closed"

// A client speaks the wire by hand, so that no library hides what the server does.
type client struct {
	t        *testing.T
	ws       *websocket.Conn
	writing  sync.Mutex
	frames   chan string
	sent     []time.Time
	id       string
	number   string
	finished bool
}

func (srv *target) dial(t *testing.T, origin string) *client {
	srv.awaitTurn()
	header := http.Header{}
	if origin != "none" {
		header.Set("Origin", origin)
	}
	ws, response, err := srv.dialer.Dial("ws"+strings.TrimPrefix(srv.url, "http")+"/socket.io/?EIO=4&transport=websocket", header)
	if err != nil {
		t.Fatal(err)
	}
	_ = response.Body.Close()
	t.Cleanup(func() { _ = ws.Close() })
	next := func(prefix string, into any) {
		_, frame, err := ws.ReadMessage()
		if rest, ok := bytes.CutPrefix(frame, []byte(prefix)); !ok || json.Unmarshal(rest, into) != nil {
			t.Fatalf("handshake: got %q, %v; want %s…", frame, err, prefix)
		}
	}
	c := &client{t: t, ws: ws, frames: make(chan string, 1000)}
	_ = ws.SetReadDeadline(time.Now().Add(patience))
	var hello struct{ PingInterval, PingTimeout, MaxPayload int }
	next("0", &hello)
	if hello.PingInterval+hello.PingTimeout != 80000 || hello.MaxPayload != bc.MaxPacketBytes {
		t.Fatalf("handshake: %+v", hello)
	}
	c.write("40")
	var welcome struct{ SID string }
	next("40", &welcome)
	c.id = welcome.SID
	var info []any
	next("42", &info)
	if info[0] != "ServerInfo" {
		t.Fatalf("the first event is %v", info)
	}
	_ = ws.SetReadDeadline(time.Time{})
	go c.read()
	return c
}

func (c *client) read() {
	for {
		_, frame, err := c.ws.ReadMessage()
		switch text := string(frame); {
		case err != nil:
			c.frames <- closed
			return
		case text == "2":
			c.write("3")
		case !strings.HasPrefix(text, `42["ServerInfo"`):
			c.frames <- text
		}
	}
}

func (c *client) write(frame string) {
	c.writing.Lock()
	defer c.writing.Unlock()
	_ = c.ws.WriteMessage(websocket.TextMessage, []byte(frame)) // read reports a dead socket
}

// send keeps within the rate limit.
func (c *client) send(event, payload string) {
	if n := len(c.sent); n >= 20 {
		time.Sleep(time.Until(c.sent[n-20].Add(1700 * time.Millisecond)))
	}
	c.sent = append(c.sent, time.Now())
	if payload != "" {
		payload = "," + payload
	}
	c.write(`42["` + event + `"` + payload + "]")
}

var ownNumber = regexp.MustCompile(`^42\["(?:Creation|Login)Response",\{.*"MemberNumber":(\d+)`)

// next returns "" if no frame comes in time.
func (c *client) next(wait time.Duration) string {
	select {
	case frame := <-c.frames:
		if m := ownNumber.FindStringSubmatch(frame); m != nil {
			c.number = m[1]
		}
		c.finished = frame == closed
		decodeFrame(c.t, frame)
		return frame
	case <-time.After(wait):
		return ""
	}
}

func (c *client) expect(want string) {
	c.t.Helper()
	if got := c.next(patience); got != want {
		c.t.Fatalf("got %q, want %q", got, want)
	}
}

// sync returns what arrives before the answer to a request that always fails at once.
func (c *client) sync() (unexpected string) {
	event, answer := "AccountUpdateEmail", `"EmailUpdate"`
	if c.number == "" {
		event, answer = "AccountLogin", `"InvalidNamePassword"`
	}
	c.send(event, "")
	if frame := c.next(patience); !strings.Contains(frame, answer) {
		return strconv.Quote(frame)
	}
	return ""
}

// A script is one run of one file.
type script struct {
	t       *testing.T
	srv     *target
	word    string
	names   []string
	clients map[string]*client
}

func runScript(t *testing.T, srv *target, file string) {
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	s := &script{t: t, srv: srv, word: newWord(), clients: map[string]*client{}}
	lines := strings.Split(strings.TrimSpace(string(data)), "\n")
	isAnswer := func(i int) bool { return i < len(lines) && strings.HasPrefix(lines[i], " ") }
	var recorded strings.Builder
	for i, line := range lines {
		switch {
		case isAnswer(i) && *record:
		case isAnswer(i):
			name, want, _ := strings.Cut(strings.TrimSpace(line), " < ")
			if got := s.describe(s.clients[name].next(patience)); got != want {
				t.Fatalf("%s:%d: %s\n got %s\nwant %s", file, i+1, name, got, want)
			}
		case line == "" || line[0] == '#':
			fmt.Fprintln(&recorded, line)
		default:
			sender := s.do(line)
			fmt.Fprintln(&recorded, line)
			if *record {
				s.recordAnswers(&recorded)
			} else if sender != nil && !isAnswer(i+1) {
				if got := sender.sync(); got != "" {
					t.Fatalf("%s:%d: got %s, want silence", file, i+1, got)
				}
			}
		}
	}
	for _, name := range s.names {
		if c := s.clients[name]; !c.finished {
			if got := c.sync(); got != "" {
				t.Errorf("%s: at the end, %s got %s", file, name, got)
			}
		}
	}
	if *record {
		if err := os.WriteFile(file, []byte(recorded.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func (s *script) recordAnswers(out *strings.Builder) {
	time.Sleep(time.Second)
	for _, name := range s.names {
		for c := s.clients[name]; len(c.frames) > 0; {
			fmt.Fprintf(out, "    %s < %s\n", name, s.describe(c.next(patience)))
		}
	}
}

// do runs one line, and returns the client that sent a packet, if any.
func (s *script) do(line string) *client {
	verb, rest, _ := strings.Cut(line, " ")
	object, rest, _ := strings.Cut(rest, " ")
	switch verb {
	case "dial", "register":
		if rest == "" {
			rest = origin
		}
		c := s.srv.dial(s.t, rest)
		s.names, s.clients[object] = append(s.names, object), c
		if verb == "register" {
			c.send("AccountCreate", fmt.Sprintf(`{"Name":%q,"AccountName":%q,"Password":"secret","Email":""}`, strings.ToUpper(object), object+s.word))
			frame := c.next(patience)
			if c.number == "" {
				s.t.Fatalf("%s: got %q", line, frame)
			}
		}
		return nil
	case "close":
		_ = s.clients[object].ws.Close()
		return nil
	}
	payload := s.expand(rest)
	var address bc.PasswordReset
	if object == address.ClientEvent() && json.Unmarshal([]byte(payload), &address) == nil && address != "" {
		typedRun{s.t, map[string]bool{}}.send(s.clients[verb], address)
	} else {
		s.clients[verb].send(object, payload)
	}
	return s.clients[verb]
}

var repetition = regexp.MustCompile(`\{\{([^{*]+)\*(\d+)\}\}`)

func (s *script) expand(text string) string {
	pairs := []string{"$RUN", s.word}
	for _, name := range s.names {
		pairs = append(pairs, "$"+name+".id", s.clients[name].id, "$"+name, s.clients[name].number)
	}
	return repetition.ReplaceAllStringFunc(strings.NewReplacer(pairs...).Replace(text), func(match string) string {
		m := repetition.FindStringSubmatch(match)
		n, _ := strconv.Atoi(m[2])
		return strings.Repeat(m[1], n)
	})
}

var (
	memberKey    = regexp.MustCompile(`MemberNumber$|^(Sender|Source|Target|Admin|Ban|Whitelist|PlayerOrder)$|List$|ListedBy$|Character$`)
	volatileKeys = []string{"Creation", "LastChange", "LastLogin", "RNG", "Start", "_id"}
)

// describe returns a frame with its keys sorted, and without what differs from run to run.
func (s *script) describe(frame string) string {
	var args []any
	frame = strings.ReplaceAll(frame, `\ud800`, "<lone surrogate>") // which decoding would hide
	if json.Unmarshal([]byte(strings.TrimPrefix(frame, "42")), &args) != nil || len(args) != 2 {
		return frame
	}
	var out strings.Builder
	e := json.NewEncoder(&out)
	e.SetEscapeHTML(false)
	if err := e.Encode(s.generalise("", args[1])); err != nil {
		s.t.Fatal(err)
	}
	return fmt.Sprintf("%s %s", args[0], strings.TrimSpace(out.String()))
}

func (s *script) generalise(key string, v any) any {
	if slices.Contains(volatileKeys, key) {
		return "*"
	}
	switch v := v.(type) {
	case map[string]any:
		for k := range v {
			v[k] = s.generalise(k, v[k])
		}
	case []any:
		for i := range v {
			v[i] = s.generalise(key, v[i])
		}
	case float64:
		for _, name := range s.names {
			if memberKey.MatchString(key) && s.clients[name].number == strconv.Itoa(int(v)) {
				return "$" + name
			}
		}
	case string:
		for _, name := range s.names {
			if v == s.clients[name].id {
				return "$" + name + ".id"
			}
		}
		if len(v) > 200 {
			return fmt.Sprintf("<%d bytes>", len(v))
		}
		return strings.ReplaceAll(v, s.word, "$RUN")
	}
	return v
}
