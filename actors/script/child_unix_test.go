//go:build unix

package script

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/internal/testkit/testsize"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// TestTheChildEndsWithItsParent runs itself again as the parent.
func TestTheChildEndsWithItsParent(t *testing.T) {
	if os.Getenv("VERATOWN_TEST_ROLE") == "parent" {
		_, hung := begin(t, newChild(t), `new Array(4e9).includes(1)`, func() {})
		fmt.Println("spinning")
		<-hung
		return
	}
	// The parent and its child inherit the writing end, so the reading ends once both have.
	alive, inherited, err := os.Pipe()
	must(t, err)
	defer alive.Close()
	parent := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestTheChildEndsWithItsParent$")
	parent.Env, parent.ExtraFiles = append(os.Environ(), "VERATOWN_TEST_ROLE=parent"), []*os.File{inherited}
	stdout, err := parent.StdoutPipe()
	must(t, err)
	must(t, parent.Start())
	must(t, inherited.Close())
	_, err = bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	must(t, parent.Process.Kill())
	_ = parent.Wait() // it reports the kill
	must(t, alive.SetReadDeadline(time.Now().Add(time.Minute)))
	_, err = io.ReadAll(alive)
	must(t, err)
}

func TestTheChildOutlastsTheSignalsThatStopTheBot(t *testing.T) {
	c := newChild(t)
	mustEcho(t, c)
	first := c.current
	for _, s := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		must(t, first.cmd.Process.Signal(s))
	}
	mustEcho(t, c)
	if c.current != first {
		t.Error("it was replaced")
	}
}

func TestTimeInWhichTheChildIsStoppedDoesNotCount(t *testing.T) {
	t.Parallel()
	c := newChild(t)
	mustEcho(t, c)
	child := c.current.cmd.Process
	_, result := begin(t, c, `for (let i = 0; i < 1e6; i++); return "fine"`, func() {
		_ = child.Signal(syscall.SIGSTOP)
		time.AfterFunc(MaxTime+2*grace, func() { _ = child.Signal(syscall.SIGCONT) })
	})
	if got := <-result; got != "fine" {
		t.Error(got)
	}
}

func TestAFrozenChildIsReplaced(t *testing.T) {
	if testsize.Pick(true, false) {
		t.Skip("it waits for 10 s")
	}
	t.Parallel()
	c := newChild(t)
	mustEcho(t, c)
	must(t, c.current.cmd.Process.Signal(syscall.SIGSTOP))
	mustEcho(t, c)
}

// BenchmarkTenGames calls them in turn, with pauses as in a room. It reports how long a call takes, and the child's memory.
func BenchmarkTenGames(b *testing.B) {
	c := newChild(b)
	var games []*Program
	for i := range 10 {
		games = append(games, usualGame(fmt.Sprintf(`return ask(input) // %d`, i)))
	}
	var times []time.Duration
	for i := 0; b.Loop(); i++ {
		time.Sleep(5 * time.Millisecond)
		start := time.Now()
		if got := outcome(b.Context(), c, games[i%len(games)], &caller{input: "x"}); got != "x" {
			b.Fatal(got)
		}
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	b.ReportMetric(float64(times[len(times)/2].Nanoseconds()), "ns/op")
	rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", c.current.cmd.Process.Pid)) // only Linux has it
	for line := range strings.Lines(string(rollup)) {
		if f := strings.Fields(line); f[0] == "Rss:" || f[0] == "Pss:" {
			kB, _ := strconv.Atoi(f[1])
			b.ReportMetric(float64(kB)*1024/1e6, f[0][:3]+"-MB")
		}
	}
}
