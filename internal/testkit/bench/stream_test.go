package bench

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events/sqlitelog"
)

const (
	consumers = 100
	// streamWalkers is as many as stay under the packet limit, which would hide a delay.
	streamWalkers = 5
	goalStreams   = 1.05
	benchToken    = "bench-bench-bench-bench-bench"
)

// BenchmarkStreamConsumers has the built program walk members across the map with
// no consumer of its event stream, and back with many, of which one never reads.
func BenchmarkStreamConsumers(b *testing.B) {
	program := buildProgram(b)
	var none, many float64
	for range b.N {
		r := newRowRig(b, streamWalkers)
		base := r.handOver(program)
		none += r.walkTo(grid.Size - 1).stepMillis()

		// It asks for the whole first walk, which is more than the sockets hold.
		r.get(stalling, base+"/api/v1/stream?after=0")
		seen := make([]atomic.Uint64, consumers-1)
		for i := range seen {
			go consume(r.get(http.DefaultClient, base+"/api/v1/stream"), &seen[i])
		}
		many += r.walkTo(0).stepMillis()

		head, err := r.log.Head(r.ctx)
		r.must(err)
		for i := range seen {
			r.until("every consumer to have every event", func() bool { return seen[i].Load() >= head.Position })
		}
		text, err := io.ReadAll(r.get(http.DefaultClient, base+"/metrics"))
		r.must(err)
		if !slices.Contains(strings.Split(string(text), "\n"), fmt.Sprint("veratown_stream_consumers ", consumers)) {
			b.Fatalf("the streams are not all open:\n%s", text)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(none/float64(b.N), "ms/step-none")
	b.ReportMetric(many/float64(b.N), "ms/step-100")
	b.ReportMetric(many/none, "ratio")
	b.ReportMetric(goalStreams, "ratio-goal")
}

// buildProgram returns the path of a copy of the program: of VERATOWN_PROGRAM if that is set,
// so that two builds can be compared, or else of this tree's. Linux maps a file that comes
// straight from the linker in larger pieces than an installed one, which shows as memory.
func buildProgram(b *testing.B) string {
	run := func(name string, args ...string) {
		if out, err := exec.CommandContext(b.Context(), name, args...).CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, out)
		}
	}
	built, program := os.Getenv("VERATOWN_PROGRAM"), filepath.Join(b.TempDir(), "veratown")
	if built == "" {
		built = program + ".built"
		run("go", "build", "-tags=grpcnotrace", "-o", built, "../../../cmd/veratown")
	}
	run("cp", built, program)
	return program
}

// stepMillis is the mean time from one confirmed step to the same member's next.
func (w walk) stepMillis() (total float64) {
	for _, times := range w.confirmed {
		total += millis(times[len(times)-1].Sub(times[0]))
	}
	return total / float64(w.steps()-len(w.confirmed))
}

// handOver replaces the rig's town with the program, on the same log, and returns
// its URL once it is in the room.
func (r *rig) handOver(program string) (base string) {
	r.stopTown()
	bot := exec.CommandContext(r.ctx, program, "run", "--server", r.url, "--account", "Bot", "--room", roomKey,
		"--data", r.dir, "--http", "127.0.0.1:0", "--log-level", "warn")
	bot.Env, bot.Stderr = append(os.Environ(), "VERATOWN_PASSWORD=Bot", "VERATOWN_TOKEN_BENCH="+benchToken), os.Stderr
	r.must(bot.Start())
	r.b.Cleanup(func() { _ = bot.Wait() }) // r.ctx has ended by then
	r.until("the program to enter its room", func() bool {
		return exec.CommandContext(r.ctx, program, "health", "--data", r.dir).Run() == nil
	})
	log, err := sqlitelog.OpenReader(r.ctx, r.dir)
	r.must(err)
	r.b.Cleanup(func() { r.must(log.Close()) })
	r.log = log
	text, err := os.ReadFile(filepath.Join(r.dir, "http.url"))
	r.must(err)
	return strings.TrimSpace(string(text))
}

// stalling has little room for what its caller does not read.
var stalling = &http.Client{Transport: &http.Transport{
	DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return conn, conn.(*net.TCPConn).SetReadBuffer(4 << 10)
	},
}}

func (r *rig) get(client *http.Client, url string) io.Reader {
	req, err := http.NewRequestWithContext(r.ctx, http.MethodGet, url, nil)
	r.must(err)
	req.Header.Set("Authorization", "Bearer "+benchToken)
	resp, err := client.Do(req)
	r.must(err)
	r.b.Cleanup(func() { _ = resp.Body.Close() })
	if resp.StatusCode != http.StatusOK {
		r.b.Fatalf("%s: %s", url, resp.Status)
	}
	return resp.Body
}

// consume notes the last position of a stream, and gives up at a gap.
func consume(stream io.Reader, seen *atomic.Uint64) {
	for lines := bufio.NewScanner(stream); lines.Scan(); {
		if id, ok := strings.CutPrefix(lines.Text(), "id: "); ok {
			position, _ := strconv.ParseUint(id, 10, 64)
			if last := seen.Load(); last != 0 && position > last+1 {
				return
			}
			seen.Store(position)
		}
	}
}
