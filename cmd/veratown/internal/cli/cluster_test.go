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
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/cluster"
	"github.com/veratown-bot/veratown/internal/testkit/testsize"
)

const noEtcd = "no etcd on PATH or in .tools; `make etcd` installs one"

// An etcdServer is a real one, on loopback.
type etcdServer struct {
	url     string
	host    string
	process *os.Process
}

func startEtcd(t *testing.T, flags ...string) etcdServer {
	t.Helper()
	return startEtcdMembers(t, 1, flags...)[0]
}

// startEtcdMembers runs an etcd of n members, from PATH or .tools, until t ends.
// If there is none it skips t, or fails it if CI is "true".
func startEtcdMembers(t *testing.T, n int, flags ...string) []etcdServer {
	t.Helper()
	program, err := exec.LookPath("etcd")
	if found, _ := filepath.Glob("../../../../.tools/etcd-*/bin/etcd"); err != nil && len(found) > 0 {
		program = found[len(found)-1]
	} else if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(noEtcd)
	} else if err != nil {
		t.Skip(noEtcd)
	}
	var members []etcdServer
	var peers, initial []string
	for i := range n {
		peers = append(peers, freeURL(t))
		initial = append(initial, fmt.Sprintf("m%d=%s", i, peers[i]))
	}
	for i, peer := range peers {
		client := freeURL(t)
		cmd := exec.CommandContext(t.Context(), program, append([]string{
			"--name", fmt.Sprint("m", i), "--data-dir", filepath.Join(t.TempDir(), "etcd"),
			"--listen-client-urls", client, "--advertise-client-urls", client,
			"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", strings.Join(initial, ","),
		}, flags...)...)
		var output strings.Builder
		cmd.Stderr = &output
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		exited := make(chan struct{})
		go func() { _ = cmd.Wait(); close(exited) }()
		t.Cleanup(func() { <-exited })
		host := strings.TrimPrefix(client, "http://")
		members = append(members, etcdServer{"etcd://" + host, host, cmd.Process})
		// No member is healthy before most have started.
		defer func() {
			for !healthy(client) {
				select {
				case <-exited:
					t.Fatalf("%s ended with %v:\n%s", program, cmd.ProcessState, &output)
				case <-time.After(50 * time.Millisecond):
				}
			}
		}()
	}
	return members
}

func healthy(url string) bool {
	resp, err := http.Get(url + "/health")
	if err != nil {
		return false
	}
	_ = resp.Body.Close()
	return resp.StatusCode == http.StatusOK
}

func (e etcdServer) client(t *testing.T) *clientv3.Client {
	t.Helper()
	client, err := clientv3.New(clientv3.Config{Endpoints: []string{e.host}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = client.Close() })
	return client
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
	join := func(name string, lease time.Duration) (leave func()) {
		ctx, cancel := context.WithCancel(s.ctx)
		quiet := slog.New(slog.DiscardHandler)
		n, err := cluster.Join(ctx, cluster.Config{Address: address, Name: name, Lease: lease, Towns: towns, Logger: quiet})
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
	const ample = 30 * time.Second // a lease that no load makes a node lose
	leaveA, leaveB := join("a", ample), join("b", ample)
	first := await(towns, "")
	if len(first) != 2 {
		t.Error("one node took all")
	}
	leaveC := join("c", ample)
	leaveA()
	if await(towns, "a")["c"] == 0 {
		t.Error("the idle node got nothing")
	}
	mu.Lock()
	if terms != towns+first["a"] {
		t.Errorf("%d terms began: a running town was disturbed", terms)
	}
	mu.Unlock()

	leaveB()
	leaveC()
	join("d", 4*time.Second)
	s.until("a town to be owned", func() bool {
		mu.Lock()
		defer mu.Unlock()
		return len(owners) > 0
	})
	s.must(etcd.process.Signal(syscall.SIGSTOP))
	await(0, "")
	s.must(etcd.process.Signal(syscall.SIGCONT))
	await(towns, "")
}

// TestEtcdFaults waits in wall time for things not to happen, so only a full run has it.
func TestEtcdFaults(t *testing.T) {
	if testsize.Pick(true, false) {
		t.Skip("`make test-full` runs this")
	}
	// serve has a node of its own stand for a town, once.
	serve := func(ctx context.Context, url, town string, logger *slog.Logger, run func(context.Context, *cluster.Lease) error) error {
		address, err := cluster.ParseAddress(url)
		if err != nil {
			return err
		}
		n, err := cluster.Join(ctx, cluster.Config{Address: address, Lease: cluster.DefaultLease, Towns: 1, Logger: logger})
		if err != nil {
			return err
		}
		defer n.Close()
		return n.Serve(ctx, town, logger, run)
	}

	for _, fault := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP} {
		t.Run("the leader of three: "+fault.String(), func(t *testing.T) {
			members := startEtcdMembers(t, 3)
			members[0].requireLogin(t)
			url := fmt.Sprintf("etcd://%s@%s,%s,%s", etcdLogin, members[0].host, members[1].host, members[2].host)
			ctx, cancel := context.WithCancel(t.Context())
			var serving sync.WaitGroup
			defer serving.Wait()
			defer cancel()
			for town := range 20 { // whose calls meet the leader by chance
				elected := make(chan struct{})
				serving.Go(func() {
					if err := serve(ctx, url, fmt.Sprint(town), slog.New(slog.DiscardHandler), func(ctx context.Context, lease *cluster.Lease) error {
						close(elected)
						<-ctx.Done()
						return lease.Err()
					}); err != nil {
						t.Errorf("town %d: %v", town, err)
					}
				})
				<-elected
				time.Sleep(cluster.DefaultLease / 100) // to spread their renewals
			}
			leader := slices.IndexFunc(members, func(m etcdServer) bool {
				status, err := m.client(t).Status(ctx, m.host)
				return err == nil && status.Leader == status.Header.MemberId
			})
			if leader < 0 || members[leader].process.Signal(fault) != nil {
				t.Fatal("no leader could be stopped")
			}
			time.Sleep(2 * cluster.DefaultLease)
		})
	}

	t.Run("a full one is reported once", func(t *testing.T) {
		url := startEtcd(t, "--quota-backend-bytes=1").url
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
		defer cancel()
		var said strings.Builder
		_ = serve(ctx, url, "main", slog.New(slog.NewTextHandler(&said, nil)), func(context.Context, *cluster.Lease) error { return nil })
		if got := said.String(); strings.Count(got, "\n") != 1 || !strings.Contains(got, "space exceeded") {
			t.Errorf("the node said:\n%s", got)
		}
	})
}
