//go:build unix

package systemtest

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/internal/testkit/flaky"
	"github.com/veratown-bot/veratown/internal/testkit/mongotest"
)

// busy returns once the simulator has taken n more packets from the bot.
func (r *rig) busy(n int) {
	r.t.Helper()
	want := r.packets.Load() + int64(n)
	r.until("the bot to send packets", func() bool { return r.packets.Load() >= want })
}

func TestFaultKills(t *testing.T) {
	r := newRig(t)
	kills, err := strconv.Atoi(cmp.Or(os.Getenv("VERATOWN_TEST_KILLS"), "200"))
	r.must(err)
	r.fill()
	stop := r.load()
	dice, leftOpen := rand.New(rand.NewPCG(1, 0)), 0
	r.busy(50)
	for i := range kills {
		switch i % 5 {
		case 1: // while it recovers from the last
			time.Sleep(time.Duration(dice.IntN(200)) * time.Millisecond)
		case 3: // the other kills come so fast that a door's packet is seldom written
			r.until("a door to open", func() bool { return r.openDoors() > 0 })
		default:
			r.busy(4 + dice.IntN(12))
			time.Sleep(time.Duration(dice.IntN(300)) * time.Millisecond)
		}
		r.kill()
		leftOpen += min(r.openDoors(), 1)
		r.launch()
	}
	r.busy(20)
	stop()
	r.serves()
	t.Logf("%d kills, %d of them with a door open", kills, leftOpen)
	if leftOpen == 0 {
		t.Error("no kill met an open door")
	}
	r.wantSome(r.closeBooks(), "town.claimed", "route.stopped restarted", "wallet.moved refund", "door.opened")
}

// outage checks that between down and up, under load, the bot says that its log
// is down, locks its doors and sends nothing else, and that it then carries on by itself.
func (r *rig) outage(down, up func()) {
	r.t.Helper()
	r.busy(60)
	from, notices := r.output.len(), r.notices.Load()
	down()
	r.untilPrinted(from, "the log can't be written")
	r.until("a notice", func() bool { return r.notices.Load() > notices })
	time.Sleep(3 * time.Second) // for packets whose requests were durable before
	packets, before := r.packets.Load(), r.roomMap()
	time.Sleep(10 * time.Second)
	cells, _ := grid.Diff(before, r.roomMap())
	if n := r.packets.Load() - packets; n > int64(len(cells)) {
		r.t.Errorf("the bot sent %d packets without a log, for %d locks", n, len(cells))
	}
	if slices.ContainsFunc(cells, func(c grid.Change) bool { return !slices.Contains(doors[:], c.At) }) {
		r.t.Errorf("the map changed without a log: %v", cells)
	}
	if n := r.openDoors(); n > 0 {
		r.t.Errorf("%d doors are open without a log", n)
	}
	from = r.output.len()
	up()
	begun := time.Now()
	r.untilPrinted(from, "the log is back")
	r.t.Logf("%d notices; the log was in use %.1f s after its return", r.notices.Load()-notices, time.Since(begun).Seconds())
	r.busy(60)
}

// recovered checks a rig whose faults and load have ended, and which never lost its link.
func (r *rig) recovered() {
	r.t.Helper()
	r.serves()
	r.until("the projections to catch up", func() bool { return r.metrics()["veratown_projection_lag_events"] == 0 })
	if n := r.metrics()["veratown_reconnects_total"]; n != 0 {
		r.t.Errorf("the bot reconnected %v times", n)
	}
	r.wantSome(r.closeBooks(), "route.stepped", "wallet.moved reserve", "door.opened")
}

func TestFaultDisk(t *testing.T) {
	r := newRig(t)
	r.must(os.Mkdir(r.data, 0o700))
	if out, err := exec.Command("mount", "-t", "tmpfs", "-o", "size=64m,mode=700", "tmpfs", r.data).CombinedOutput(); err != nil {
		t.Skipf("this needs the right to mount a tmpfs, as under `unshare -rm`: %v: %s", err, out)
	}
	t.Cleanup(func() { r.must(exec.Command("umount", r.data).Run()) })
	r.fill()
	stop, filler := r.load(), filepath.Join(r.data, "filler")
	r.outage(func() {
		if err := os.WriteFile(filler, make([]byte, 64<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("filling the disk ended with %v", err)
		}
		// SQLite writes over its write-ahead file, which may need no more space for
		// ever. An open read makes it grow.
		r.holdRead()
	}, func() { r.must(os.Remove(filler)) })
	stop()
	r.recovered()
}

// holdRead keeps a read of the log open for a minute.
func (r *rig) holdRead() {
	r.t.Helper()
	db, err := sql.Open("sqlite", "file:"+filepath.Join(r.data, "events.db")+"?mode=ro")
	r.must(err)
	r.t.Cleanup(func() { _ = db.Close() })
	tx, err := db.BeginTx(r.t.Context(), nil)
	r.must(err)
	r.must(tx.QueryRow("SELECT count(*) FROM events").Scan(new(int)))
	time.AfterFunc(time.Minute, func() { _ = tx.Rollback() })
}

func TestFaultMongoLog(t *testing.T) {
	r, db := newRig(t), mongotest.Launch(t)
	r.config = fmt.Sprintf("log: %s/town\n", db.URL)
	r.fill()
	stop := r.load()
	for _, signal := range []os.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		r.outage(func() { db.Stop(signal) }, db.Start)
	}
	stop()
	r.recovered()
}

func TestFaultMongoProjections(t *testing.T) {
	r, db := newRig(t), mongotest.Launch(t)
	r.config = fmt.Sprintf("projections: %s/town\n", db.URL)
	r.fill()
	stop := r.load()
	for _, signal := range []os.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		r.busy(60)
		from := r.output.len()
		db.Stop(signal)
		r.untilPrinted(from, "projection is falling behind")
		r.busy(100)
		r.ask(r.admin, "!credits top", "credits")
		db.Start()
		r.untilPrinted(from, "projection has caught up")
	}
	stop()
	r.recovered()
}

// The room is changed first, so that the configuration alone can't bring it back.
func TestFaultServerRestart(t *testing.T) {
	r := newRig(t)
	r.fill()
	var regular []bc.MemberNumber
	for _, p := range r.players {
		regular = append(regular, p.Number())
	}
	r.ask(r.admin, fmt.Sprintf("!room promote @%d", regular[firstStroller]), "admin")
	r.ask(r.admin, "!room ban @999999", "999999")
	r.wait(r.admin.Update(map[string]any{
		"Whitelist": regular, "Access": []string{"Admin", "Whitelist"}, "Visibility": []string{"Admin"},
	}))
	r.until("the room to close", func() bool { room, _ := r.server.Room(rigRoom); return len(room.Access) == 2 })
	before, _ := r.server.Room(rigRoom)
	floor := r.roomMap()

	stop := r.load()
	r.busy(60)
	r.until("a door to open", func() bool { return r.openDoors() > 0 })
	r.server.Restart(3 * time.Second)
	begun := time.Now()
	stop()
	var after bcsim.RoomState
	r.until("the room to come back", func() (ok bool) { after, ok = r.server.Room(rigRoom); return ok })
	t.Logf("the room was back %.1f s after the server went down for 3 s", time.Since(begun).Seconds())
	describe := func(s bcsim.RoomState) string {
		return fmt.Sprint(slices.Sorted(slices.Values(s.Admin)), s.Ban, s.Whitelist, s.Access, s.Visibility)
	}
	if got, want := describe(after), describe(before); got != want {
		t.Errorf("admins, bans, whitelist, access and visibility are\n%s, want\n%s", got, want)
	}
	for _, p := range r.players {
		r.wait(p.Reconnect())
	}
	r.seat()
	r.serves()
	if cells, other := grid.Diff(floor, r.roomMap()); len(cells) > 0 || other {
		t.Errorf("the map came back with changes: %v", cells)
	}
	r.wantSome(r.closeBooks(), "room.exited", "route.stopped disconnected")
}

// VERATOWN_TEST_BC_URL names a copy of the game's own server to use instead of the simulator.
func TestFaultStall(t *testing.T) {
	const stalls, stall = 20, 600 * time.Millisecond
	r := newRig(t)
	if address := os.Getenv("VERATOWN_TEST_BC_URL"); address != "" {
		if u, err := url.Parse(address); err != nil || !flaky.IsLoopback(u.Host) {
			t.Fatal("VERATOWN_TEST_BC_URL must name a server on loopback")
		}
		dialer, err := socket.NewDialer(address, rigOrigin)
		r.must(err)
		r.server, r.url, r.dialer = nil, address, dialer
	}
	r.fill()
	stop := r.load()
	r.until("a full queue", func() bool { return r.metrics()["veratown_queue_depth"] >= 3 })
	const sent = "veratown_queue_wait_seconds_count"
	begun, before := time.Now(), r.metrics()[sent]
	for i := range stalls { // at every phase of the limiter's windows
		r.link.Stall(stall)
		time.Sleep(stall + time.Second + time.Duration(i)*60*time.Millisecond)
	}
	rate := (r.metrics()[sent] - before) / time.Since(begun).Seconds()
	t.Logf("%d stalls of %v at %.1f actions a second", stalls, stall, rate) // some share a packet
	if rate < 10 {
		t.Error("that is not a full load")
	}
	stop()
	r.recovered()

	// The control: through the same stall, the server drops a client that keeps to 18 packets a second.
	dialer, err := socket.NewDialer(r.link.URL, rigOrigin)
	r.must(err)
	hasty := &hastyClient{heard: make(chan struct{}, 1), closed: make(chan struct{})}
	conn := dialer.Dial(hasty)
	defer conn.Close()
	r.until("the control to connect", func() bool { return len(hasty.heard) > 0 })
	for i := range 200 {
		if i%40 == 39 {
			r.link.Stall(stall)
		}
		_ = conn.Send(bc.Packet{Event: "ChatRoomLeave", Payload: []byte(`""`)})
		select {
		case <-hasty.closed:
			t.Logf("the control was dropped at its packet %d; its first stall was at 39", i)
			return
		case <-time.After(time.Second / 18):
		}
	}
	t.Error("the server does not enforce its rate limit")
}

type hastyClient struct{ heard, closed chan struct{} }

func (c *hastyClient) Closed(error) { close(c.closed) }

func (c *hastyClient) Receive(bc.Packet) {
	select {
	case c.heard <- struct{}{}:
	default:
	}
}
