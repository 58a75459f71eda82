//go:build unix

package systemtest

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/internal/testkit/flaky"
	"github.com/veratown-bot/veratown/internal/testkit/promtext"
)

const (
	rigRoom   = "Plaza"
	rigOrigin = "http://localhost"
	// rigPatience bounds each wait, so that a hang is a failure.
	rigPatience = 2 * time.Minute

	logDown = "write my log" // in the notice

	botPassword = "Kq7plantedBotWord"
	fullToken   = "Vd3plantedFullToken8Hs2LmQx"
)

// A rig is the built program running one room, with a server and players. The
// program reaches the server through a proxy. Any error fails the test.
type rig struct {
	t       *testing.T
	program string
	dir     string   // holds the configuration
	data    string   // the program's data directory
	env     []string // added to the program's
	config  string   // further lines for the configuration

	server *bcsim.Server // nil if the server is another's
	url    string        // the server's
	dialer socket.Dialer // the players'
	link   *flaky.Proxy
	floor  *grid.Map

	account string          // the bot's
	number  bc.MemberNumber // the bot's
	helper  bool            // whether the town has one, called guard
	notices atomic.Int64    // that the log is down
	packets atomic.Int64    // all others that the simulator took from the bot
	bot     *exec.Cmd       // nil while it is stopped
	output  transcript      // of all its runs

	admin   *bcsim.Player
	players []*bcsim.Player // the admin first
}

// newRig returns a rig that [rig.open] starts. It skips t, except under `make faults`.
func newRig(t *testing.T) *rig {
	t.Helper()
	program := os.Getenv("VERATOWN_TEST_PROGRAM")
	if program == "" {
		t.Skip("`make faults` runs this")
	}
	dir := t.TempDir()
	r := &rig{t: t, program: program, dir: dir, data: filepath.Join(dir, "data")}
	r.server = bcsim.NewServer(bcsim.Options{OnPacket: func(from bc.MemberNumber, p bc.Packet) {
		switch {
		case from != 1: // the bot's is the first account
		case bytes.Contains(p.Payload, []byte(logDown)):
			r.notices.Add(1)
		default:
			r.packets.Add(1)
		}
	}})
	listener, err := r.server.Listen("127.0.0.1:0")
	r.must(err)
	t.Cleanup(func() { _ = listener.Close() })
	r.url, r.dialer = listener.URL(), r.server.Dialer(rigOrigin)
	return r
}

// open starts the program, qualifies it, and has the admin join.
func (r *rig) open() {
	r.t.Helper()
	r.link = flaky.New(r.t, r.url)
	r.account, r.number = r.newAccount("Bot", botPassword)
	r.admin = r.newPlayer("Admin")
	r.players = append(r.players, r.admin)
	if r.helper {
		account, _ := r.newAccount("Guard", botPassword)
		r.config += fmt.Sprintf("helpers: [{key: guard, account: %s}]\n", account)
	}

	var err error
	r.floor, err = grid.ParseSketch(strings.Repeat(strings.Repeat(".", grid.Size)+"\n", grid.Size-1))
	r.must(err)
	r.must(os.WriteFile(filepath.Join(r.dir, "floor.map"), []byte(r.floor.Export()), 0o600))
	r.must(os.WriteFile(filepath.Join(r.dir, "veratown.yaml"), fmt.Appendf(nil,
		"server: %s\ndata: %q\nhttp: 127.0.0.1:0\n%srooms:\n  - {name: %s, account: %s, limit: 20, admins: [%d], map: floor.map}\n",
		r.link.URL, r.data, r.config, rigRoom, r.account, r.admin.Number()), 0o600))
	r.t.Cleanup(func() {
		if r.bot != nil {
			r.kill()
		}
		if r.t.Failed() {
			text := r.output.String()
			r.t.Logf("the program's last output:\n%s", text[max(0, len(text)-6000):])
		}
	})
	r.start()
	r.cli("qualify", "--scripted")
	r.wait(r.admin.Join(rigRoom))
}

// accounts numbers the accounts, whose names must differ from those of earlier
// runs on the same server.
var accounts atomic.Int64

func accountName() string { return fmt.Sprintf("A%dx%d", os.Getpid(), accounts.Add(1)) }

func (r *rig) newAccount(name, password string) (string, bc.MemberNumber) {
	account := accountName()
	p := bcsim.NewPlayer(r.dialer, bcsim.PlayerConfig{Name: name, Account: account, Password: password})
	defer p.Close()
	r.wait(p.Register())
	return account, p.Number()
}

func (r *rig) newPlayer(name string) *bcsim.Player {
	p := bcsim.NewPlayer(r.dialer, bcsim.PlayerConfig{Name: name, Account: accountName()})
	r.t.Cleanup(p.Close)
	r.wait(p.Register())
	p.Wear(bcsim.Everyday()...)
	return p
}

func (r *rig) command(args ...string) *exec.Cmd {
	cmd := exec.Command(r.program, args...)
	cmd.Dir = r.dir
	cmd.Env = slices.Concat(os.Environ(), []string{"VERATOWN_PASSWORD=" + botPassword, "VERATOWN_TOKEN_RIG=" + fullToken}, r.env)
	return cmd
}

// cli runs a command on the town, which must succeed, and returns all that it printed.
func (r *rig) cli(args ...string) string {
	r.t.Helper()
	out, err := r.command(args...).CombinedOutput()
	if err != nil {
		r.t.Fatalf("veratown %s: %v\n%s", strings.Join(args, " "), err, out[max(0, len(out)-4000):])
	}
	return string(out)
}

// answer is like cli, but leaves out standard error, where a slow command shows its progress.
func (r *rig) answer(args ...string) string {
	r.t.Helper()
	var notes strings.Builder
	cmd := r.command(args...)
	cmd.Stderr = &notes
	out, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("veratown %s: %v\n%s", strings.Join(args, " "), err, &notes)
	}
	return string(out)
}

// launch starts the program, and returns at once.
func (r *rig) launch() {
	r.t.Helper()
	bot := r.command("run", "--log-level", "debug")
	bot.Stdout, bot.Stderr = &r.output, &r.output
	r.must(bot.Start())
	r.bot = bot
}

// start returns once the program is in its room.
func (r *rig) start() {
	r.t.Helper()
	from := r.output.len()
	r.launch()
	r.untilPrinted(from, "in the room")
	r.until("the program to be ready", func() bool { return r.command("health").Run() == nil })
}

func (r *rig) untilPrinted(from int, text string) {
	r.t.Helper()
	r.until("the program to print "+strconv.Quote(text), func() bool { return r.output.contains(from, text) })
}

// kill is kill -9. The program must not have ended by itself.
func (r *rig) kill() {
	r.t.Helper()
	_ = r.bot.Process.Kill()
	_ = r.bot.Wait()
	if state := r.bot.ProcessState; state.Exited() {
		r.t.Errorf("the program ended by itself, with %v", state)
	}
	r.bot = nil
}

// stop ends the program in good order.
func (r *rig) stop() {
	r.t.Helper()
	bot := r.bot
	r.bot = nil
	defer time.AfterFunc(rigPatience, func() { _ = bot.Process.Kill() }).Stop()
	r.must(bot.Process.Signal(syscall.SIGTERM))
	r.must(bot.Wait())
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) wait(c *bcsim.Call) {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), rigPatience)
	defer cancel()
	r.must(c.Wait(ctx))
}

// until polls, because its conditions span several processes.
func (r *rig) until(what string, cond func() bool) {
	r.t.Helper()
	for begun := time.Now(); !cond(); time.Sleep(25 * time.Millisecond) {
		if time.Since(begun) > rigPatience {
			r.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// ask has p type a command, and returns the bot's first line from then on that
// contains answer.
func (r *rig) ask(p *bcsim.Player, command, answer string) (line string) {
	r.t.Helper()
	from := len(p.Seen())
	r.wait(p.Type(command))
	defer func() {
		if line == "" {
			seen := p.Seen()[from:]
			r.t.Logf("after %q came %q", command, seen[:min(len(seen), 10)])
		}
	}()
	r.until(strconv.Quote(answer), func() bool {
		line = r.told(p, from, answer)
		return line != ""
	})
	return line
}

// told returns the bot's first line that contains text, of those that p has seen after the first from.
func (r *rig) told(p *bcsim.Player, from int, text string) string {
	for _, line := range p.Seen()[from:] {
		if line.From == r.number && strings.Contains(line.Text, text) {
			return line.Text
		}
	}
	return ""
}

// get returns the status and the body of one of the program's pages.
func (r *rig) get(path string) (int, string) {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), rigPatience)
	defer cancel()
	answer := r.request(ctx, path)
	defer answer.Body.Close()
	body, err := io.ReadAll(answer.Body)
	r.must(err)
	return answer.StatusCode, string(body)
}

func (r *rig) request(ctx context.Context, path string) *http.Response {
	r.t.Helper()
	base, err := os.ReadFile(filepath.Join(r.data, "http.url"))
	r.must(err)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSpace(string(base))+path, nil)
	r.must(err)
	request.Header.Set("Authorization", "Bearer "+fullToken)
	answer, err := http.DefaultClient.Do(request)
	r.must(err)
	return answer
}

// metrics returns each metric, summed over its labels.
func (r *rig) metrics() map[string]float64 {
	r.t.Helper()
	_, text := r.get("/metrics")
	sums, err := promtext.Sums(text)
	r.must(err)
	return sums
}

// A transcript is a process's output, which may be read while it is written.
type transcript struct {
	mu   sync.Mutex
	text []byte
}

func (s *transcript) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.text = append(s.text, p...)
	return len(p), nil
}

func (s *transcript) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return string(s.text)
}

func (s *transcript) len() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.text)
}

func (s *transcript) contains(from int, text string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return bytes.Contains(s.text[from:], []byte(text))
}
