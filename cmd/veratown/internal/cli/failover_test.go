//go:build unix

package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/testkit/mongotest"
	"github.com/veratown-bot/veratown/internal/testkit/testsize"
)

// A failover is three nodes that stand for one town.
type failover struct {
	*runStage
	etcd  etcdServer
	nodes []*node
}

// A node has a directory of its own, as on a machine of its own.
type node struct {
	*runProcess
	config string
	terms  int // those that the test has seen begin
}

// testFailover kills the town's owner, freezes the next, and stops the third.
func testFailover(t *testing.T, s *runStage) {
	f, log, key := &failover{runStage: s, etcd: startEtcd(t)}, mongotest.URL(t), filepath.Join(s.dir, "key")
	s.must(os.WriteFile(key, []byte(events.NewKeyText()), 0o600))
	text, err := os.ReadFile(filepath.Join(s.dir, config.DefaultFile))
	s.must(err)
	for range 3 {
		dir := t.TempDir()
		n := &node{config: filepath.Join(dir, "plaza.yaml")}
		s.must(os.WriteFile(n.config, fmt.Appendf(slices.Clip(text), "log: %q\nkey_file: %q\n", log, key), 0o600))
		// A shorter lease than the default would run out on a busy machine, with no fault.
		n.runProcess = s.start(runPassword, "--config", dir, "--cluster", f.etcd.url)
		f.nodes = append(f.nodes, n)
	}
	t.Cleanup(func() {
		for i, n := range f.nodes {
			if t.Failed() {
				t.Logf("node %d:\n%s", i, n.printed())
			}
		}
	})

	killed := f.nextOwner()
	s.qualify()
	s.admin.Join("Plaza")
	// A new owner updates the bot's profile seconds later, which would look like the old one's work.
	f.ask("!feature disable welcome", "is off")
	f.ask("!feature enable casino", "is on")
	f.ask("!casino set roulette betting:5m", "Set roulette")
	f.ask(fmt.Sprintf("!credits grant @%d 50", s.admin.Number()), "Granted")
	f.betAndWalk()
	frozen := f.after("kill -9", killed, syscall.SIGKILL)

	// A command that writes reaches the owner, and elsewhere must not unseat it.
	s.exec("", "prune", "--before=2020-01-01", "--config", killed.config).exits(1, "on the node that owns the town")
	s.exec("", "prune", "--before=2020-01-01", "--config", frozen.config).exits(0, "Nothing to prune")

	f.betAndWalk()
	third := f.after("SIGSTOP", frozen, syscall.SIGSTOP)
	f.ask("!casino", "oulette")
	packets, head, before := len(s.botPackets()), len(f.events()), len(frozen.printed())
	s.must(frozen.cmd.Process.Signal(syscall.SIGCONT))
	f.until("the woken node to stand by", func() bool {
		_, rest, _ := strings.Cut(frozen.printed()[before:], "lease is lost")
		return strings.Contains(rest, "standing by")
	})
	if late := s.botPackets()[packets:]; len(late) > 0 {
		t.Errorf("after the old owner woke, the server took %q", late)
	}
	for _, e := range f.events()[head:] {
		if e.Type == (coreevent.ActionRequested{}).EventType() || e.Stream == coreevent.TownStream {
			t.Errorf("after the old owner woke, the log took %s %s", e.Type, e.Data)
		}
	}
	f.ask("!credits", "50")
	if logins := strings.Count(strings.Join(s.botPackets(), " "), "AccountLogin"); logins != 3 {
		t.Errorf("%d logins, want one for each owner", logins)
	}

	// The woken node may have the town again once it is free.
	if f.after("SIGTERM", third, syscall.SIGTERM) != frozen {
		t.Error("the town did not go to the last node")
	}
	third.exits(0, "stopped")
	s.must(frozen.cmd.Process.Signal(syscall.SIGTERM))
	frozen.exits(0, "stopped")
	for _, n := range []*node{killed, frozen} { // the first one's projections are far behind
		s.exec("", "verify", "--config", n.config).exits(0, "")
		s.exec("", "balances", "--json", "--config", n.config).exits(0, `"available":50,"reserved":0`)
	}
	f.wantBooksClosed()
}

// until polls, because its conditions span several processes.
func (s *runStage) until(what string, cond func() bool) {
	s.t.Helper()
	for !cond() {
		select {
		case <-s.ctx.Done():
			s.t.Fatalf("gave up waiting for %s", what)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// nextOwner waits for a node to enter the room, and points the stage at its files.
func (f *failover) nextOwner() (owner *node) {
	f.t.Helper()
	f.until("an owner", func() bool {
		for _, n := range f.nodes {
			if strings.Count(n.printed(), "in the room") > n.terms {
				n.terms, owner = n.terms+1, n
			}
		}
		return owner != nil
	})
	var err error
	f.cfg, err = config.Load(owner.config)
	f.must(err)
	return owner
}

func (f *failover) ask(command, answer string) {
	f.t.Helper()
	f.must(f.admin.Type(command).Wait(f.ctx))
	if _, err := f.admin.Await(f.ctx, answer); err != nil {
		f.t.Fatalf("%s: no %q in %q", command, answer, f.admin.Seen())
	}
}

// betAndWalk returns with a stake reserved and a long walk under way.
func (f *failover) betAndWalk() {
	f.t.Helper()
	f.admin.Place(grid.Point{X: 1, Y: 10})
	f.ask("!roulette red 10", "you bet 10 on red")
	steps := f.admin.Teleports()
	f.admin.Type(fmt.Sprintf("!map walk @%d to xy:38,10", f.admin.Number()))
	if f.admin.Until(f.ctx, func() bool { return f.admin.Teleports() >= steps+2 }) != nil {
		f.t.Fatalf("no walk began; the admin saw %q", f.admin.Seen())
	}
}

// after signals the owner, and returns the next once that has answered a command.
func (f *failover) after(fault string, owner *node, signal syscall.Signal) *node {
	f.t.Helper()
	start := time.Now()
	f.must(owner.cmd.Process.Signal(signal))
	if signal == syscall.SIGKILL && testsize.Pick(true, false) {
		// A quick run waits out only the frozen node's lease.
		<-owner.done
		_, err := f.etcd.client(f.t).Delete(f.ctx, "/veratown/", clientv3.WithPrefix())
		f.must(err)
	}
	if signal == syscall.SIGSTOP {
		// This waits in the frozen node's socket, and must never be carried out.
		f.admin.Pause(500 * time.Millisecond)
		f.admin.Type(fmt.Sprintf("!credits grant @%d 7", f.admin.Number()))
	}
	next := f.nextOwner()
	f.ask("!credits", "50")
	f.t.Logf("%s: the town answered after %.1f s", fault, time.Since(start).Seconds())
	return next
}

func (f *failover) events() (all []events.Event) {
	f.t.Helper()
	log, err := app.OpenReader(f.ctx, f.cfg)
	f.must(err)
	defer log.Close()
	for e, err := range log.Read(f.ctx, 1) {
		f.must(err)
		all = append(all, e)
	}
	return all
}

// wantBooksClosed checks that each fault cost a walk and a round, and no credit.
func (f *failover) wantBooksClosed() {
	f.t.Helper()
	var ledger events.Ledger
	var story []string
	for _, e := range f.events() {
		switch e.Type {
		case events.CreditsMoved{}.EventType():
			var move events.CreditsMoved
			f.must(json.Unmarshal(e.Data, &move))
			ledger.Post(move.Entries)
			story = append(story, fmt.Sprint(move.Kind, " ", move.Amount))
		case events.RouteStopped{}.EventType():
			var stop events.RouteStopped
			f.must(json.Unmarshal(e.Data, &stop))
			story = append(story, string(stop.Reason))
		}
	}
	round := fmt.Sprintf(", reserve 10, %s, refund 10", events.Restarted)
	if got, want := strings.Join(story, ", "), "grant 50"+round+round; got != want {
		f.t.Errorf("the log tells of\n%s, want\n%s", got, want)
	}
	if got := ledger.Members[f.admin.Number()]; ledger.House != -50 || got.Available != 50 || got.Reserved != 0 {
		f.t.Errorf("the ledger is %+v", ledger)
	}
}

// testDirectory runs two plain files beside one that is bad and one that fails.
func testDirectory(t *testing.T, s *runStage) {
	dir := t.TempDir()
	for file, account := range map[string]string{"east.yaml": "TownBot", "West Side.YML": "WestBot", "lost.yml": "Nobody", "bad.yaml": "[", ".hidden.yaml": "TownBot"} {
		s.must(os.WriteFile(filepath.Join(dir, file), fmt.Appendf(nil, "server: %s\nrooms:\n- {name: %s, account: %[2]s}\n", s.cfg.Server, account), 0o600))
	}
	_, err := s.server.AddAccount("WestBot", runPassword)
	s.must(err)
	bot := s.exec(runPassword, "run", "--config", dir)
	for _, text := range []string{"in the room town=east", `in the room town="West Side"`, "next start town=lost", "next start town=bad"} {
		bot.await(text)
	}
	for _, file := range []string{"east.yaml", "West Side.YML"} {
		s.exec("", "health", "--config", filepath.Join(dir, file)).exits(0, "Ready")
	}
	s.must(bot.cmd.Process.Signal(syscall.SIGTERM))
	if out := bot.exits(1, "the name or the password is wrong"); !strings.Contains(out, "stopped town=east") {
		t.Errorf("a healthy town did not stop in good order:\n%s", out)
	}
	s.exec("", "events", "--config", filepath.Join(dir, "east.yaml")).exits(0, "town.released")
}
