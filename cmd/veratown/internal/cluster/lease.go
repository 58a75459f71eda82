package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
)

// ErrLost means that another node may own the town by now.
var ErrLost = errors.New("the town's lease is lost")

var (
	errExpired = fmt.Errorf("%w: it was not renewed in time", ErrLost)
	errEnded   = fmt.Errorf("%w: etcd has ended it", ErrLost)
)

// resignTime bounds the farewell to etcd. Without one, the lease runs out.
const resignTime = time.Second

// A Lease is a node's right to run one town. Once lost it stays lost. It is safe
// for concurrent use.
//
// A process that wakes from a freeze may do much before it hears of a loss. So a
// Lease knows until when it is certain, counted from before a request that etcd answered.
type Lease struct {
	node *Node
	id   clientv3.LeaseID
	key  string
	ttl  time.Duration
	held context.Context
	lose context.CancelCauseFunc

	mu    sync.Mutex
	until time.Time
}

func (n *Node) grant(ctx context.Context) (*Lease, error) {
	asked := time.Now()
	granted, err := n.client.Grant(ctx, int64(n.cfg.Lease/time.Second))
	if err != nil {
		return nil, err
	}
	l := &Lease{node: n, id: granted.ID, ttl: time.Duration(granted.TTL) * time.Second}
	l.held, l.lose = context.WithCancelCause(context.Background())
	l.extend(asked)
	return l, nil
}

// extend leaves a tenth of the lease for clocks that drift and packets under way.
func (l *Lease) extend(asked time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if until := asked.Add(l.ttl - l.ttl/10); until.After(l.until) {
		l.until = until
	}
}

// left goes by both clocks, because the monotonic one stands still while a machine sleeps.
func (l *Lease) left() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return min(time.Until(l.until), time.Until(l.until.Round(0)))
}

// Err returns nil while the lease is certainly held, and after that an error that
// wraps [ErrLost]. It reads the clock, and never blocks.
func (l *Lease) Err() error {
	if l.left() <= 0 {
		l.lose(errExpired)
	}
	return context.Cause(l.held)
}

// Confirm asks etcd whether the node still leads, and renews the lease. An error
// that does not wrap [ErrLost] means that there was no answer.
func (l *Lease) Confirm(ctx context.Context) error {
	if err := l.Err(); err != nil {
		return err
	}
	// Short enough to leave time for another server.
	ctx, cancel := context.WithTimeout(ctx, min(l.left(), l.ttl/3))
	defer cancel()
	asked := time.Now()
	renewErr := l.node.renewer.renew(ctx, l.id)
	// Unlike a renewal, a read needs a quorum. It also finds a key that was deleted by
	// hand, and replaces a login token that has expired.
	ours, err := l.node.client.Get(ctx, l.key)
	err = cmp.Or(renewErr, err)
	if errors.Is(err, rpctypes.ErrLeaseNotFound) || err == nil && len(ours.Kvs) == 0 {
		l.lose(errEnded)
	}
	if lost := l.Err(); lost != nil {
		return lost
	} else if err != nil {
		return fmt.Errorf("confirm the lease with etcd: %w", err)
	}
	l.extend(asked)
	return nil
}

// keep confirms the lease whenever a fifth of it has passed, until it is lost or
// released. No try waits for another: the client sends each call to the next
// member in turn, a silent one included, until a ping goes unanswered.
func (l *Lease) keep() {
	for l.Err() == nil {
		pause := l.left() - l.ttl*7/10
		if pause <= 0 {
			go func() { _ = l.Confirm(l.held) }() // its result shows in l
			pause = min(l.ttl/25, l.left())
		}
		_ = sleep(l.held, pause)
	}
}

// release resigns: the election's key goes with the lease.
func (l *Lease) release() {
	l.lose(ErrLost)
	client := l.node.client
	ctx, cancel := context.WithTimeout(client.Ctx(), resignTime)
	defer cancel()
	_, _ = client.Revoke(ctx, l.id)
}
