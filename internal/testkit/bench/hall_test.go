package bench

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/bc/socket"
)

// A hall is one bot's process and a full room of guests. It knows the bot only
// from the wire and from /proc, so that it measures any bot in the same way.
type hall struct {
	process
	dir    string // the bot's working directory
	bot    bc.MemberNumber
	guests []*guest
	asked  int
	moves  int
}

// A guest is a bare socket with an account.
type guest struct {
	conn     socket.Conn
	account  string
	number   bc.MemberNumber
	packets  chan bc.Packet // until it has settled
	settled  atomic.Bool
	whispers chan time.Time
	lost     atomic.Bool
}

func (g *guest) Closed(error) { g.lost.Store(true) }

func (g *guest) Receive(p bc.Packet) {
	now := time.Now()
	if _, ok := whisperer(p); ok {
		offer(g.whispers, now)
	} else if !g.settled.Load() {
		offer(g.packets, p)
	}
}

func offer[T any](c chan T, v T) {
	select {
	case c <- v:
	default:
	}
}

// useServer gives the rig the server at VERATOWN_TEST_BC_URL, or else a simulator.
func (r *rig) useServer() {
	if r.url = os.Getenv("VERATOWN_TEST_BC_URL"); r.url != "" {
		u, err := url.Parse(r.url)
		r.must(err)
		if ip, err := netip.ParseAddr(u.Hostname()); err != nil || !ip.IsLoopback() {
			r.b.Fatalf("VERATOWN_TEST_BC_URL is %q: the benchmark creates accounts, so it takes only a loopback address", r.url)
		}
		return
	}
	listener, err := bcsim.NewServer(bcsim.Options{}).Listen("127.0.0.1:0")
	r.must(err)
	r.b.Cleanup(func() { _ = listener.Close() })
	r.url = listener.URL()
}

// newHall starts the bot whose command line is args, and fills its room. The
// bot's environment says where to log in and what room to create.
func (r *rig) newHall(args func(account, room string) []string) *hall {
	own := r.newGuest()
	r.must(send(own.conn, "AccountUpdate", profile(0))) // some bots can't start with no outfit
	own.conn.Close()
	r.until("the bot's account to be free", own.lost.Load)
	h, room := &hall{dir: r.b.TempDir(), bot: own.number}, own.account

	output, err := os.Create(filepath.Join(h.dir, "output"))
	r.must(err)
	line := args(own.account, room)
	cmd := exec.CommandContext(r.ctx, line[0], line[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = h.dir, output, os.Stderr
	cmd.Env = append(os.Environ(), "BOT_SERVER="+r.url, "BOT_ACCOUNT="+own.account, "BOT_PASSWORD="+password, "BOT_ROOM="+room,
		"VERATOWN_TOKEN_BENCH="+benchToken)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 10 * time.Second
	r.must(cmd.Start())
	r.must(output.Close())
	r.b.Cleanup(func() { _ = cmd.Wait() }) // r.ctx has ended by then
	h.process = process{r, cmd.Process.Pid}

	for i := range fullRoom {
		g := r.newGuest()
		r.must(send(g.conn, "AccountUpdate", r.guestProfile(i)))
		r.until("the bot's room to admit a guest", func() bool {
			time.Sleep(50 * time.Millisecond) // or the tries would pass the packet limit
			r.must(send(g.conn, "ChatRoomJoin", object{"Name": room}))
			return string(r.await(g, "ChatRoomSearchResponse")) == `"JoinedRoom"`
		})
		g.settled.Store(true)
		h.guests = append(h.guests, g)
	}
	return h
}

func (r *rig) guestProfile(seed int) object {
	p := profile(seed)
	if r.bare {
		return object{"Appearance": p["Appearance"].([]object)[:1], "OnlineSharedSettings": object{"GameVersion": "R131"}}
	}
	return p
}

func (r *rig) newGuest() *guest {
	dialer, err := socket.NewDialer(r.url, origin)
	r.must(err)
	g := &guest{account: "B" + rand.Text()[:12], packets: make(chan bc.Packet, 64), whispers: make(chan time.Time, 64)}
	g.conn = dialer.Dial(g)
	r.b.Cleanup(g.conn.Close)
	r.await(g, "ServerInfo")
	r.must(send(g.conn, "AccountCreate", object{"Name": "Guest", "AccountName": g.account, "Password": password, "Email": ""}))
	var created struct{ MemberNumber bc.MemberNumber }
	if answer := r.await(g, "CreationResponse"); json.Unmarshal(answer, &created) != nil {
		r.b.Fatalf("the server made no account: %s", answer)
	}
	g.number = created.MemberNumber
	return g
}

func (r *rig) await(g *guest, event string) json.RawMessage {
	for {
		if p := receive(r, g.packets, event); p.Event == event {
			return p.Payload
		}
	}
}

func receive[T any](r *rig, c chan T, what string) (v T) {
	select {
	case v = <-c:
	case <-time.After(30 * time.Second):
		r.b.Fatalf("waited in vain for %s", what)
	}
	return v
}

// ask is askWith for a command that every bot answers.
func (h *hall) ask(n int) time.Duration { return h.askWith("!stop", n) }

// askWith has the next n guests whisper a command at once, and returns the time until
// the last has an answer.
func (h *hall) askWith(command string, n int) time.Duration {
	var askers []*guest
	for range n {
		g := h.guests[h.asked%len(h.guests)]
		for len(g.whispers) > 0 {
			<-g.whispers
		}
		askers, h.asked = append(askers, g), h.asked+1
	}
	typed := time.Now()
	for _, g := range askers {
		h.must(send(g.conn, "ChatRoomChat", whisper(h.bot, command)))
	}
	var took time.Duration
	for _, g := range askers {
		took = max(took, receive(h.rig, g.whispers, "an answer").Sub(typed))
	}
	return took
}

// pace has the guests of each hall take turns to report a step, evenly and at that rate.
func pace(steps, perSecond int, halls ...*hall) {
	start := time.Now()
	for step := range steps {
		for _, h := range halls {
			round, i := h.moves/len(h.guests), h.moves%len(h.guests)
			if h.guests[i].lost.Load() {
				h.b.Fatal("a guest was disconnected")
			}
			h.must(send(h.guests[i].conn, "ChatRoomCharacterMapDataUpdate", object{
				"Pos": object{"X": round % grid.Size, "Y": i}, "PrivateState": object{},
			}))
			h.moves++
		}
		time.Sleep(time.Until(start.Add(time.Duration(step+1) * time.Second / time.Duration(perSecond))))
	}
}

// settle lets a bot finish what it has put off: a commit, and then the projections.
const settle = 1500 * time.Millisecond

// veratown is the command line of the built program as operators run it, with
// SQLite, projections and HTTP.
func (r *rig) veratown(program string) func(account, room string) []string {
	return func(account, room string) []string {
		path := filepath.Join(r.dir, "veratown.yaml")
		r.must(os.WriteFile(path, fmt.Appendf(nil, "server: %s\norigin: %s\ndata: .\nhttp: 127.0.0.1:0\nrooms:\n"+
			"  - {name: %s, account: %s, password_env: BOT_PASSWORD, limit: 20, map_mode: Always}\n", r.url, origin, room, account), 0o600))
		return []string{program, "run", "--config", path, "--log-level", "error"}
	}
}

// newOwnHall runs the program with a log and a rig of its own.
func newOwnHall(b *testing.B, program string) *hall {
	ctx, cancel := context.WithTimeout(b.Context(), patience)
	b.Cleanup(cancel)
	r := &rig{b: b, ctx: ctx, dir: b.TempDir()}
	r.useServer()
	return r.newHall(r.veratown(program))
}

// operate runs a command line on the rig's town, and returns its output.
func (r *rig) operate(program string, args ...string) []byte {
	out, err := exec.CommandContext(r.ctx, program, append(args, "--data", r.dir)...).CombinedOutput()
	if err != nil {
		r.b.Fatalf("%v: %.2000s", err, out)
	}
	return out
}
