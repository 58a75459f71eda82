//go:build unix

package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/control"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/sqlitelog"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

const runPassword = "Sesame4711"

// TestRun uses the built program, since the Socket.IO library treats signals
// differently in a test binary.
func TestRun(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "veratown")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", binary, "../..").CombinedOutput(); err != nil {
		t.Fatalf("build: %v\n%s", err, out)
	}
	scenario := func(name string, f func(*testing.T, *runStage)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f(t, newRunStage(t, binary))
		})
	}

	scenario("failover", testFailover)
	scenario("elections", testElections)
	scenario("a directory", testDirectory)

	scenario("SIGTERM in mid-walk", func(t *testing.T, s *runStage) {
		bot := s.start(runPassword)
		bot.await("veratown qualify")
		s.startWalk(bot)
		s.must(bot.cmd.Process.Signal(syscall.SIGTERM))
		bot.exits(0, "stopped")
		s.wantClosed(events.Cancelled)
		select {
		case <-s.left:
		case <-s.ctx.Done():
			t.Error("the server never got the bot's ChatRoomLeave")
		}
	})

	scenario("kill -9 in mid-walk", func(t *testing.T, s *runStage) {
		bot := s.start(runPassword)
		s.startWalk(bot)
		s.must(bot.cmd.Process.Kill())
		bot.exits(-1, "")

		bot = s.start(runPassword, "--log-json")
		bot.await("in the room")
		s.qualify() // through a new socket, in the stale one's place
		s.must(bot.cmd.Process.Signal(syscall.SIGINT))
		for line := range strings.Lines(bot.exits(0, "stopped")) {
			if !json.Valid([]byte(line)) || strings.Contains(line, "movement is off") {
				t.Errorf("the restarted bot logged %q", line)
			}
		}
		s.wantClosed(events.Restarted)
	})

	scenario("the town is taken", func(_ *testing.T, s *runStage) {
		first := s.start(runPassword)
		first.await("in the room")
		s.start(runPassword).exits(1, fmt.Sprintf("in use by another Veratown (pid %d", first.cmd.Process.Pid))
		s.exec(runPassword, "qualify", "--targets", "8,9").exits(1, "the bot must be stopped first")
	})

	scenario("failed checks are recorded", func(t *testing.T, s *runStage) {
		other := bcsim.NewPlayer(s.server.Dialer("http://localhost"), bcsim.PlayerConfig{Name: "Other"})
		defer other.Close()
		s.must(other.Register().Wait(s.ctx))
		targets := fmt.Sprintf("%d,%d", s.admin.Number(), other.Number())

		checks := s.exec(runPassword, "qualify", "--targets", targets)
		checks.await("Ctrl-C")
		s.must(checks.cmd.Process.Signal(syscall.SIGINT))
		checks.exits(1, "interrupted")
		if out := s.exec("", "events", "--json").exits(0, ""); out != "" {
			t.Errorf("an interrupted run recorded %s", out)
		}

		checks = s.exec(runPassword, "qualify", "--targets", targets, "--json")
		checks.await("Ctrl-C")
		for _, p := range []*bcsim.Player{s.admin, other} {
			p.Behave(bcsim.Behaviour{LeaveAtTeleport: 1})
			p.Join(regexp.MustCompile(`The room "(.+?)"`).FindStringSubmatch(checks.printed())[1])
			p.Type("!ready")
		}
		checks.exits(1, `"passed":false,"proved":"server and clients"`)
		s.exec("", "events", "--type", "town.qualified").exits(0, "The movement checks failed")
	})

	scenario("wrong password", func(_ *testing.T, s *runStage) {
		s.start(runPassword+"x", "--log-level", "DEBUG").exits(1, "the name or the password is wrong")
	})

	scenario("ban", func(_ *testing.T, s *runStage) {
		bot := s.start(runPassword)
		bot.await("in the room")
		s.must(s.admin.Join("Plaza").Wait(s.ctx))
		s.must(s.admin.Ban(s.bot).Wait(s.ctx))
		bot.exits(1, "ask one of its admins to unban")
	})
}

// A runStage is a simulator on loopback, with an admin and a configuration.
type runStage struct {
	t           *testing.T
	ctx         context.Context
	binary, dir string
	server      *bcsim.Server
	bot         bc.MemberNumber
	admin       *bcsim.Player
	left        chan struct{} // closed when the bot leaves the room in good order
	cfg         *config.Config

	packetsMu sync.Mutex
	packets   []string // the names of all that the server took from anyone but the admin
}

func (s *runStage) botPackets() []string {
	s.packetsMu.Lock()
	defer s.packetsMu.Unlock()
	return slices.Clone(s.packets)
}

func newRunStage(t *testing.T, binary string) *runStage {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	s := &runStage{t: t, ctx: ctx, binary: binary, dir: t.TempDir(), left: make(chan struct{})}
	leave := sync.OnceFunc(func() { close(s.left) })
	server := bcsim.NewServer(bcsim.Options{OnPacket: func(from bc.MemberNumber, p bc.Packet) {
		if from == 0 || from == s.bot {
			s.packetsMu.Lock()
			s.packets = append(s.packets, p.Event)
			s.packetsMu.Unlock()
		}
		if p.Event == "ChatRoomLeave" {
			leave()
		}
	}})
	s.server = server
	listener, err := server.Listen("127.0.0.1:0")
	s.must(err)
	t.Cleanup(func() { _ = listener.Close() })
	s.bot, err = server.AddAccount("TownBot", runPassword)
	s.must(err)
	s.admin = bcsim.NewPlayer(server.Dialer("http://localhost"), bcsim.PlayerConfig{Name: "Admin"})
	t.Cleanup(s.admin.Close)
	s.must(s.admin.Register().Wait(ctx))

	file := filepath.Join(s.dir, config.DefaultFile)
	s.must(os.WriteFile(file, fmt.Appendf(nil, "server: %s\nrooms:\n- {name: Plaza, account: TownBot, map_mode: Always, admins: [%d]}\n",
		listener.URL(), s.admin.Number()), 0o600))
	s.cfg, err = config.Load(file)
	s.must(err)
	return s
}

func (s *runStage) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *runStage) qualify() {
	s.t.Helper()
	_, err := control.Qualify.Do(s.ctx, app.Target(s.cfg), events.MovementQualified{Server: s.cfg.Server, Passed: true, Proved: events.ProvedServer})
	s.must(err)
}

// startWalk returns with the second step of a long walk in flight.
func (s *runStage) startWalk(bot *runProcess) {
	s.t.Helper()
	bot.await("in the room")
	s.qualify()
	s.admin.Join("Plaza")
	s.admin.Place(grid.Point{X: 1, Y: 10})
	s.must(s.admin.Type(fmt.Sprintf("!map walk @%d to xy:38,10", s.admin.Number())).Wait(s.ctx))
	if s.admin.Until(s.ctx, func() bool { return s.admin.Teleports() >= 2 }) != nil {
		s.t.Fatalf("no walk began; the admin saw %q", s.admin.Seen())
	}
}

// wantClosed checks that every action has one final event, and the route too.
func (s *runStage) wantClosed(reason events.StopReason) {
	s.t.Helper()
	log, err := sqlitelog.OpenReader(s.ctx, s.cfg.Data)
	s.must(err)
	defer log.Close()
	open := map[string]int{}
	var reasons []events.StopReason
	for e, err := range log.Read(s.ctx, 1) {
		s.must(err)
		if bytes.Contains(e.Data, []byte(runPassword)) {
			s.t.Errorf("%s holds the password", e.Type)
		}
		var data struct {
			Action string
			Reason events.StopReason
		}
		switch e.Type {
		case coreevent.ActionRequested{}.EventType():
			open[e.ID]++
		case coreevent.ActionFinished{}.EventType():
			s.must(json.Unmarshal(e.Data, &data))
			open[data.Action]--
		case events.RouteStopped{}.EventType():
			s.must(json.Unmarshal(e.Data, &data))
			reasons = append(reasons, data.Reason)
		}
	}
	for id, n := range open {
		if n != 0 {
			s.t.Errorf("action %s has %d final events", id, 1-n)
		}
	}
	if len(reasons) != 1 || reasons[0] != reason {
		s.t.Errorf("the route ended with %q, want %q", reasons, reason)
	}
}

// A runProcess is the program, and all that it has printed.
type runProcess struct {
	*runStage
	cmd  *exec.Cmd
	done chan struct{}

	mu     sync.Mutex
	output strings.Builder
	grown  chan struct{}
}

func (s *runStage) start(password string, args ...string) *runProcess {
	return s.exec(password, append([]string{"run", "--http", "127.0.0.1:0"}, args...)...)
}

func (s *runStage) exec(password string, args ...string) *runProcess {
	p := &runProcess{runStage: s, cmd: exec.CommandContext(s.ctx, s.binary, args...), done: make(chan struct{}), grown: make(chan struct{}, 1)}
	p.cmd.Dir, p.cmd.Env = s.dir, append(os.Environ(), config.DefaultPasswordEnv+"="+password)
	p.cmd.Stdout, p.cmd.Stderr = p, p
	s.must(p.cmd.Start())
	go func() {
		_ = p.cmd.Wait()
		close(p.done)
	}()
	s.t.Cleanup(func() { <-p.done })
	return p
}

func (p *runProcess) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	select {
	case p.grown <- struct{}{}:
	default:
	}
	return p.output.Write(text)
}

func (p *runProcess) printed() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

func (p *runProcess) await(text string) {
	p.t.Helper()
	for !strings.Contains(p.printed(), text) {
		select {
		case <-p.grown:
		case <-p.done:
			p.t.Fatalf("the program ended while %q was awaited:\n%s", text, p.printed())
		}
	}
}

func (p *runProcess) exits(status int, text string) string {
	p.t.Helper()
	<-p.done
	out := p.printed()
	if got := p.cmd.ProcessState.ExitCode(); got != status || !strings.Contains(out, text) || strings.Contains(out, runPassword) {
		p.t.Errorf("exit status %d; want %d, %q and no password in:\n%s", got, status, text, out)
	}
	return out
}
