package bench

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/sqlitelog"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/testkit/promtext"
)

const (
	fewRooms, manyRooms = 5, 50
	warmUp, measured    = 3 * time.Second, 12 * time.Second

	goalRoomBytes = 2e6
	goalRoomsCPU  = 1.5
)

// BenchmarkRooms compares what the built program costs with few and with many
// full rooms, in which every member keeps moving.
func BenchmarkRooms(b *testing.B) {
	program := buildProgram(b)
	var few, many cost
	for _, run := range []struct {
		rooms int
		cost  *cost
	}{{fewRooms, &few}, {manyRooms, &many}} {
		b.Run(strconv.Itoa(run.rooms), func(b *testing.B) {
			c := measureRooms(b, program, run.rooms)
			*run.cost = c
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(c.syncs/c.wall.Seconds(), "syncs/s")
			b.ReportMetric(c.microsPerSync(), "cpu-µs/sync")
			b.ReportMetric(c.resident/1e6, "MB-resident")
			b.ReportMetric(c.live/1e6, "MB-live")
			if run.rooms != manyRooms || few.syncs == 0 {
				return
			}
			const extra = manyRooms - fewRooms
			b.ReportMetric((many.resident-few.resident)/extra/1e6, "MB-resident/room")
			b.ReportMetric((many.live-few.live)/extra/1e6, "MB-live/room")
			b.ReportMetric(goalRoomBytes/1e6, "MB/room-goal")
			b.ReportMetric(many.microsPerSync()/few.microsPerSync(), "cpu-ratio")
			b.ReportMetric(goalRoomsCPU, "cpu-ratio-goal")
		})
	}
}

// A cost is what the program used while it was measured.
type cost struct {
	wall, cpu time.Duration
	syncs     float64 // that it logged in that time
	// resident is the peak of its whole life, and live the heap that the last
	// collection found in use. Both are in bytes.
	resident, live float64
}

func (c cost) microsPerSync() float64 { return c.cpu.Seconds() * 1e6 / c.syncs }

func measureRooms(b *testing.B, program string, rooms int) cost {
	needProc(b)
	ctx, cancel := context.WithTimeout(b.Context(), patience)
	b.Cleanup(cancel)
	r := &rig{b: b, ctx: ctx, dir: b.TempDir(), server: bcsim.NewServer(bcsim.Options{})}
	bot, base := r.runRooms(program, rooms)

	crowd := r.newCrowd(rooms)
	r.until("the program to see every member", func() bool {
		return r.scrape(base)["veratown_room_members"] == float64(rooms*(crowdPerRoom+1))
	})
	begun := time.Now().Truncate(time.Millisecond)
	moves := crowd.move(warmUp)
	from, before := time.Now(), bot.cpu()
	moves += crowd.move(measured)
	until, after := time.Now(), bot.cpu()

	c := cost{wall: until.Sub(from), cpu: after - before, resident: bot.peakResident()}
	logged := 0
	r.readFrom(1, func(e events.Event, d events.Data) bool {
		if moved, ok := d.(coreevent.MemberMoved); ok && !e.Time.Before(begun) && moved.Member > crowd.lastBot {
			logged++
			if e.Time.After(from) && e.Time.Before(until) {
				c.syncs++
			}
		}
		return logged < moves
	})()
	var metrics map[string]float64
	r.until("the projections to catch up", func() bool {
		metrics = r.scrape(base)
		return metrics["veratown_projection_lag_events"] == 0
	})
	for name, want := range map[string]int{
		"veratown_input_shed_total": 0, "veratown_reconnects_total": 0, "veratown_room_members": rooms * (crowdPerRoom + 1),
	} {
		if got, ok := metrics[name]; !ok || got != float64(want) {
			b.Fatalf("%s is %v, want %d", name, got, want)
		}
	}
	c.live = metrics["go_gc_heap_live_bytes"]
	return c
}

func roomName(i int) string { return fmt.Sprint("Room ", i+1) }

// runRooms starts the program on a town of that many rooms, and returns its URL
// once it is in them all. Their accounts are the server's first.
func (r *rig) runRooms(program string, rooms int) (bot process, base string) {
	listener, err := r.server.Listen("127.0.0.1:0")
	r.must(err)
	r.b.Cleanup(func() { _ = listener.Close() })
	config := fmt.Appendf(nil, "server: %s\norigin: %s\ndata: .\nhttp: 127.0.0.1:0\nrooms:\n", listener.URL(), origin)
	for i := range rooms {
		account := fmt.Sprint("Bot", i+1)
		_, err := r.server.AddAccount(account, password)
		r.must(err)
		config = fmt.Appendf(config, "  - {name: %s, account: %s, password_env: PASSWORD, limit: 20, map_mode: Always}\n", roomName(i), account)
	}
	path := filepath.Join(r.dir, "veratown.yaml")
	r.must(os.WriteFile(path, config, 0o600))

	cmd := exec.CommandContext(r.ctx, program, "run", "--config", path, "--log-level", "error")
	cmd.Env, cmd.Stderr = append(os.Environ(), "PASSWORD="+password, "VERATOWN_TOKEN_BENCH="+benchToken), os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 10 * time.Second
	r.must(cmd.Start())
	r.b.Cleanup(func() { _ = cmd.Wait() }) // r.ctx has ended by then
	r.until("the program to serve HTTP", func() bool {
		text, _ := os.ReadFile(filepath.Join(r.dir, "http.url"))
		base = strings.TrimSpace(string(text))
		return base != ""
	})
	r.until("the program to enter its rooms", func() bool {
		for i := range rooms {
			if _, ok := r.server.Room(roomName(i)); !ok {
				return false
			}
		}
		return true
	})
	log, err := sqlitelog.OpenReader(r.ctx, r.dir)
	r.must(err)
	r.b.Cleanup(func() { r.must(log.Close()) })
	r.log = log
	return process{r, cmd.Process.Pid}, base
}

// scrape returns each metric, summed over its labels.
func (r *rig) scrape(base string) map[string]float64 {
	text, err := io.ReadAll(r.get(http.DefaultClient, base+"/metrics"))
	r.must(err)
	sums, err := promtext.Sums(string(text))
	r.must(err)
	return sums
}

func needProc(b *testing.B) {
	if _, err := os.Stat("/proc/self/schedstat"); err != nil {
		b.Skip("this needs Linux's /proc")
	}
}

// A process is asked through /proc, which costs it nothing.
type process struct {
	*rig
	pid int
}

// cpu returns user and system time together. The scheduler counts them in
// nanoseconds, where stat has only hundredths of a second.
func (p process) cpu() (total time.Duration) {
	threads, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", p.pid))
	p.must(err)
	for _, path := range threads {
		total += time.Duration(p.numberAfter(path, ""))
	}
	return total
}

func (p process) peakResident() float64 {
	return float64(p.numberAfter(fmt.Sprintf("/proc/%d/status", p.pid), "VmHWM:") << 10)
}

func (p process) numberAfter(path, label string) (n int64) {
	text, err := os.ReadFile(path)
	p.must(err)
	_, rest, _ := strings.Cut(string(text), label)
	_, err = fmt.Sscan(rest, &n)
	p.must(err)
	return n
}
