//go:build unix

package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"regexp"
	"strconv"
	"sync"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/cluster"
)

const etcdLogin = "bot:secret"

// requireLogin turns authentication on. The user of etcdLogin may use the default prefix only.
func (e etcdServer) requireLogin(t *testing.T) {
	t.Helper()
	ctx, c := t.Context(), e.client(t)
	check := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"root", "bot"} {
		check(c.UserAdd(ctx, name, "secret"))
		check(c.RoleAdd(ctx, name))
		check(c.UserGrantRole(ctx, name, name))
	}
	check(c.RoleGrantPermission(ctx, "bot", "/veratown/", clientv3.GetPrefixRangeEnd("/veratown/"), clientv3.PermissionType(clientv3.PermReadWrite)))
	check(c.AuthEnable(ctx))
}

// calls returns how many calls or streams of a gRPC method the server has begun.
func (e etcdServer) calls(s *runStage, method string) int {
	resp, err := http.Get("http://" + e.host + "/metrics")
	s.must(err)
	defer resp.Body.Close()
	metrics, err := io.ReadAll(resp.Body)
	s.must(err)
	count := regexp.MustCompile(`grpc_server_started_total\{grpc_method="` + method + `".*\} (\d+)`).FindSubmatch(metrics)
	if count == nil {
		s.t.Fatalf("etcd's metrics lack %s", method)
	}
	n, err := strconv.Atoi(string(count[1]))
	s.must(err)
	return n
}

// TestEtcdLogin has ten towns renew their leases and change node. etcd is slow to
// check a password, so none of that may take another login.
func TestEtcdLogin(t *testing.T) {
	const towns = 10
	etcd := startEtcd(t)
	etcd.requireLogin(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	s := &runStage{t: t, ctx: ctx}
	address, err := cluster.ParseAddress("etcd://" + etcdLogin + "@" + etcd.host)
	s.must(err)

	elected := make(chan *cluster.Lease, towns)
	join := func(name string) (leave func()) {
		ctx, cancel := context.WithCancel(ctx)
		quiet := slog.New(slog.DiscardHandler)
		// As one of so many towns, none is left to another node for long.
		n, err := cluster.Join(ctx, cluster.Config{Address: address, Name: name, Lease: time.Minute, Towns: 10 * towns, Logger: quiet})
		s.must(err)
		var serving sync.WaitGroup
		for town := range towns {
			serving.Go(func() {
				if err := n.Serve(ctx, fmt.Sprint("town", town), quiet, func(ctx context.Context, lease *cluster.Lease) error {
					elected <- lease
					<-ctx.Done()
					return nil
				}); err != nil {
					t.Errorf("%s never had town %d: %v", name, town, err)
				}
			})
		}
		leave = sync.OnceFunc(func() { cancel(); serving.Wait(); n.Close() })
		t.Cleanup(leave)
		return leave
	}
	renewAll := func() (leases []*cluster.Lease) {
		s.until("every town to be owned", func() bool { return len(elected) == towns })
		var renewing sync.WaitGroup
		for range towns {
			lease := <-elected
			leases = append(leases, lease)
			renewing.Go(func() {
				for range 5 {
					if err := lease.Confirm(ctx); err != nil {
						t.Error(err)
					}
				}
			})
		}
		renewing.Wait()
		return leases
	}

	leaveA := join("a")
	renewAll()
	join("b")
	leaveA()
	leases := renewAll()
	// A node needs one of each. On a busy machine it may repeat a slow login, or replace a slow stream.
	for method, most := range map[string]int{"Authenticate": 4, "LeaseKeepAlive": 8, "Watch": 2} {
		if n := etcd.calls(s, method); n > most {
			t.Errorf("two nodes made %d calls of %s, want at most %d", n, method, most)
		}
	}

	// The leases share a stream, and each must get its own answer.
	root, err := clientv3.New(clientv3.Config{Endpoints: []string{etcd.host}, Username: "root", Password: "secret"})
	s.must(err)
	defer root.Close()
	keys, err := root.Get(ctx, "/veratown/", clientv3.WithPrefix())
	s.must(err)
	_, err = root.Revoke(ctx, clientv3.LeaseID(keys.Kvs[0].Lease))
	s.must(err)
	results := make(chan error, towns)
	for _, lease := range leases {
		go func() { results <- lease.Confirm(ctx) }()
	}
	lost := 0
	for range towns {
		if err := <-results; errors.Is(err, cluster.ErrLost) {
			lost++
		} else {
			s.must(err)
		}
	}
	if lost != 1 {
		t.Errorf("etcd ended one lease, and %d were lost", lost)
	}
}
