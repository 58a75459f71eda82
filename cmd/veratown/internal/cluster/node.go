// Package cluster gives each town one owner among several processes, with a lease
// and an election in etcd for each town. Nodes know nothing of each other.
//
// A node campaigns only for a town that has no owner, and only one can
// win. So nobody queues, and each vacancy goes to a node that has few towns then.
//
// An election only chooses who may try. What keeps two nodes from running one town
// is the log, which takes one claim at each position.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"sync/atomic"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/status"
)

// The bounds of [Config.Lease]. etcd grants nothing shorter than MinLease.
const (
	DefaultLease = 10 * time.Second
	MinLease     = 2 * time.Second
	MaxLease     = 10 * time.Minute
)

const (
	// spread is how long a node that owned every town would leave a vacant one to others.
	spread = 3 * time.Second
	// callTime bounds one request to etcd, and retryTime follows one that failed.
	callTime  = 3 * time.Second
	retryTime = 500 * time.Millisecond
	// pingTime finds a dead server. etcd hangs up on pings less than 5 s apart.
	pingTime = 10 * time.Second
	// partTime is when a stopping node gives up on etcd. Towns stop before it.
	partTime = 4850 * time.Millisecond
)

// redial replaces gRPC's pauses, which grow to two minutes.
var redial = grpc.ConnectParams{
	Backoff:           backoff.Config{BaseDelay: retryTime, Multiplier: 1.6, Jitter: 0.2, MaxDelay: 2 * time.Second},
	MinConnectTimeout: callTime,
}

// Config describes a node.
type Config struct {
	Address Address
	// Name is how other nodes, and etcdctl, show this one.
	Name string
	// Lease is how long a town stays with a node that has gone silent, in whole seconds.
	Lease time.Duration
	// Towns is how many towns the node stands for.
	Towns  int
	Logger *slog.Logger
}

// A Node is one process's part in a cluster. It is safe for concurrent use.
type Node struct {
	cfg     Config
	client  *clientv3.Client
	renewer *renewer
	watcher *watcher
	// turn is held for a campaign, so that each one counts the towns won before it.
	turn  chan struct{}
	owned atomic.Int64

	down    atomic.Bool
	failure atomic.Pointer[string] // gRPC's words for the last call, if it failed
}

// Join returns a node, and waits for etcd only if it has to log in. When ctx ends
// the node has under 5 s left to give its towns up.
func Join(ctx context.Context, cfg Config) (*Node, error) {
	n := &Node{cfg: cfg, turn: make(chan struct{}, 1)}
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	abort := context.AfterFunc(ctx, end)
	etcd := clientv3.Config{
		Endpoints: cfg.Address.endpoints, TLS: cfg.Address.tls, Context: life, Logger: zap.NewNop(),
		DialTimeout: callTime, DialKeepAliveTime: pingTime, DialKeepAliveTimeout: callTime,
		DialOptions: []grpc.DialOption{
			grpc.WithChainUnaryInterceptor(n.noteFailure), grpc.WithConnectParams(redial),
			// The client's own interceptor logs in again for each stream, and etcd is slow to
			// check a password. Without it a stream takes the token that other calls keep fresh.
			grpc.WithStreamInterceptor(nil),
		},
	}
	if cfg.Address.user != "" {
		etcd.Username, etcd.Password = cfg.Address.user, cfg.Address.password()
	}
	for {
		var err error
		if n.client, err = clientv3.New(etcd); err == nil {
			abort()
			context.AfterFunc(ctx, func() { time.AfterFunc(partTime, end) })
			n.renewer = &renewer{client: n.client, patience: min(cfg.Lease/10, time.Second)}
			n.watcher = watch(n.client, cfg.Address.prefix)
			return n, nil
		} else if errors.Is(err, rpctypes.ErrAuthFailed) {
			return nil, fmt.Errorf("%s refused the login: the user or the password is wrong", cfg.Address)
		} else if err := n.pause(ctx, err); err != nil {
			return nil, err
		}
	}
}

// Close ends the link to etcd. Call it once every [Node.Serve] has returned.
func (n *Node) Close() { _ = n.client.Close() } // it only reports its own cancellation

// Serve waits until this node is elected for the town, calls run, resigns, and
// returns run's error. It outwaits any trouble with etcd. run's context also ends
// if the lease is lost.
func (n *Node) Serve(ctx context.Context, town string, logger *slog.Logger, run func(context.Context, *Lease) error) error {
	e := election{Node: n, prefix: n.cfg.Address.prefix + "/" + url.PathEscape(town) + "/", logger: logger}
	for {
		lease, err := e.win(ctx)
		if err == nil {
			defer n.owned.Add(-1)
			defer lease.release()
			logger.Info("elected", "node", n.cfg.Name)
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(lease.held, cancel)()
			return run(ctx, lease)
		}
		if err := n.pause(ctx, err); err != nil {
			return err
		}
	}
}

// pause reports the start of an outage, and waits before the next try.
func (n *Node) pause(ctx context.Context, cause error) error {
	if ctx.Err() == nil && !n.down.Swap(true) {
		if words := n.failure.Load(); words != nil {
			cause = errors.New(*words)
		}
		n.cfg.Logger.Warn("etcd can't be used; no town starts here until it can", "etcd", n.cfg.Address.String(), "cause", cause)
	}
	return sleep(ctx, retryTime)
}

// answered reports the end of an outage. A vacancy is no sign of that: an etcd that
// is full, or a user who may not write, can still read.
func (n *Node) answered() {
	if n.down.Swap(false) {
		n.cfg.Logger.Info("etcd is back")
	}
}

// noteFailure keeps the cause, such as a bad certificate, that etcd's client
// replaces by "context deadline exceeded".
func (n *Node) noteFailure(ctx context.Context, method string, req, reply any, cc *grpc.ClientConn, invoke grpc.UnaryInvoker, opts ...grpc.CallOption) error {
	err := invoke(ctx, method, req, reply, cc, opts...)
	if err != nil {
		n.failure.Store(new(status.Convert(err).Message()))
	} else {
		n.failure.Store(nil)
	}
	return err
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}
