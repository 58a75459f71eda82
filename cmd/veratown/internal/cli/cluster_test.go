//go:build unix

package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/cluster"
)

// An etcdServer is a real one, on loopback.
type etcdServer struct {
	url     string
	process *os.Process
}

// startEtcd runs an etcd from PATH or .tools until t ends. If there is none it
// skips t, or fails it if CI is "true".
func startEtcd(t *testing.T) etcdServer {
	t.Helper()
	program, err := exec.LookPath("etcd")
	if found, _ := filepath.Glob("../../../../.tools/etcd-*/bin/etcd"); err != nil && len(found) > 0 {
		program = found[len(found)-1]
	} else if reason := "no etcd on PATH or in .tools; `make etcd` installs one"; err != nil && os.Getenv("CI") == "true" {
		t.Fatal(reason)
	} else if err != nil {
		t.Skip(reason)
	}
	client, peer := freeURL(t), freeURL(t)
	var output strings.Builder
	cmd := exec.CommandContext(t.Context(), program, "--data-dir", filepath.Join(t.TempDir(), "etcd"),
		"--listen-client-urls", client, "--advertise-client-urls", client,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer)
	cmd.Stderr = &output
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() { _ = cmd.Wait(); close(exited) }()
	t.Cleanup(func() { <-exited })
	for {
		if resp, err := http.Get(client + "/health"); err == nil {
			if _ = resp.Body.Close(); resp.StatusCode == http.StatusOK {
				return etcdServer{"etcd" + strings.TrimPrefix(client, "http"), cmd.Process}
			}
		}
		select {
		case <-exited:
			t.Fatalf("%s ended with %v:\n%s", program, cmd.ProcessState, &output)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func freeURL(t *testing.T) string {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	return "http://" + l.Addr().String()
}

// testElections runs nodes whose towns only note who has them.
func testElections(t *testing.T, s *runStage) {
	const towns = 4
	etcd := startEtcd(t)
	address, err := cluster.ParseAddress(etcd.url)
	s.must(err)

	var mu sync.Mutex
	owners, terms := map[string]string{}, 0
	// await returns each node's share once n towns are owned, none of them by gone.
	await := func(n int, gone string) (shares map[string]int) {
		s.until(fmt.Sprint(n, " towns to be owned"), func() bool {
			mu.Lock()
			defer mu.Unlock()
			shares = map[string]int{}
			for _, name := range owners {
				shares[name]++
			}
			return len(owners) == n && shares[gone] == 0
		})
		t.Log("shares:", shares)
		return shares
	}
	join := func(name string) (leave func()) {
		ctx, cancel := context.WithCancel(s.ctx)
		quiet := slog.New(slog.DiscardHandler)
		n, err := cluster.Join(ctx, cluster.Config{Address: address, Name: name, Lease: 4 * time.Second, Towns: towns, Logger: quiet})
		s.must(err)
		var serving sync.WaitGroup
		for i := range towns {
			town := fmt.Sprint("town", i)
			run := func(ctx context.Context, lease *cluster.Lease) error {
				mu.Lock()
				if other := owners[town]; other != "" {
					t.Errorf("%s has both %s and %s", town, other, name)
				}
				owners[town], terms = name, terms+1
				mu.Unlock()
				<-ctx.Done()
				mu.Lock()
				defer mu.Unlock()
				delete(owners, town)
				return lease.Err()
			}
			serving.Go(func() {
				for errors.Is(n.Serve(ctx, town, quiet, run), cluster.ErrLost) {
					continue
				}
			})
		}
		leave = sync.OnceFunc(func() { cancel(); serving.Wait(); n.Close() })
		t.Cleanup(leave)
		return leave
	}

	// How even the split is depends on the machine's load.
	leaveA := join("a")
	join("b")
	first := await(towns, "")
	if len(first) != 2 {
		t.Error("one node took all")
	}
	join("c")
	leaveA()
	if await(towns, "a")["c"] == 0 {
		t.Error("the idle node got nothing")
	}
	if mu.Lock(); terms != towns+first["a"] {
		t.Errorf("%d terms began: a running town was disturbed", terms)
	}
	mu.Unlock()

	s.must(etcd.process.Signal(syscall.SIGSTOP))
	await(0, "")
	s.must(etcd.process.Signal(syscall.SIGCONT))
	await(towns, "")
}
