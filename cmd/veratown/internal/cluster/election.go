package cluster

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/client/v3/concurrency"
)

var errBeaten = errors.New("another node won")

// An election is one node's view of one town's.
type election struct {
	*Node
	prefix string
	logger *slog.Logger
	owner  string // the last one that was logged
}

// win returns once the node owns the town, and has counted it.
func (e *election) win(ctx context.Context) (*Lease, error) {
	for {
		revision, err := e.awaitVacancy(ctx)
		if err == nil {
			err = e.awaitTurn(ctx, revision)
		}
		if errors.Is(err, errBeaten) {
			continue
		} else if err != nil {
			return nil, err
		}
		lease, err := e.campaign(ctx)
		if err == nil {
			e.owned.Add(1)
			e.answered()
		}
		<-e.turn
		if !errors.Is(err, errBeaten) {
			return lease, err
		}
	}
}

func (e *election) leader(ctx context.Context) (*clientv3.GetResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, callTime)
	defer cancel()
	return e.client.Get(ctx, e.prefix+"/", clientv3.WithFirstCreate()...)
}

// awaitVacancy returns a revision of etcd at which the town had no owner.
func (e *election) awaitVacancy(ctx context.Context) (int64, error) {
	for {
		leader, err := e.leader(ctx)
		if err != nil {
			return 0, err
		}
		if len(leader.Kvs) == 0 {
			return leader.Header.Revision, nil
		}
		e.answered()
		if owner := string(leader.Kvs[0].Value); owner != e.owner {
			e.owner = owner
			e.logger.Info("standing by", "owner", owner)
		}
		// A watch can go silent with its server, so it only hastens the next look.
		watch, cancel := context.WithTimeout(clientv3.WithRequireLeader(ctx), callTime)
		change := <-e.client.Watch(watch, string(leader.Kvs[0].Key), clientv3.WithRev(leader.Header.Revision+1))
		cancel()
		if err := change.Err(); err != nil && !errors.Is(err, context.DeadlineExceeded) {
			return 0, err
		}
	}
}

// awaitTurn takes the node's turn, after a wait that grows with its share of the
// towns. The share may grow during the wait. Another's campaign ends it, so that
// the time waited never counts towards a later vacancy.
func (e *election) awaitTurn(ctx context.Context, revision int64) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var rivals clientv3.WatchChan
	for vacant := time.Now(); ; {
		select {
		case e.turn <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
		wait := spread*time.Duration(e.owned.Load())/time.Duration(e.cfg.Towns) - time.Since(vacant)
		if wait <= 0 {
			return nil
		}
		<-e.turn
		if rivals == nil {
			rivals = e.client.Watch(ctx, e.prefix+"/", clientv3.WithPrefix(), clientv3.WithRev(revision+1))
		}
		select {
		case <-time.After(wait):
		case change := <-rivals: // closed when ctx ends
			return cmp.Or(ctx.Err(), change.Err(), errBeaten)
		}
	}
}

// campaign returns errBeaten rather than wait behind another node.
func (e *election) campaign(ctx context.Context) (*Lease, error) {
	if leader, err := e.leader(ctx); err != nil {
		return nil, err
	} else if len(leader.Kvs) > 0 {
		return nil, errBeaten
	}
	ctx, cancel := context.WithTimeout(ctx, callTime)
	defer cancel()
	lease, err := grant(ctx, e.client, e.cfg.Lease)
	if err != nil {
		return nil, err
	}
	ballot := concurrency.NewElection(lease.session, e.prefix)

	ctx, withdraw := context.WithCancelCause(ctx)
	defer withdraw(nil)
	leaders := ballot.Observe(ctx)
	go func() {
		for leader := range leaders {
			if clientv3.LeaseID(leader.Kvs[0].Lease) != lease.session.Lease() {
				withdraw(errBeaten)
			}
		}
	}()
	if err = ballot.Campaign(ctx, e.cfg.Name); err == nil {
		// Campaign also succeeds for a node whose lease ran out while it waited.
		lease.key = ballot.Key()
		err = lease.Confirm(ctx)
	}
	if err != nil {
		lease.release()
		if errors.Is(err, ErrLost) || errors.Is(context.Cause(ctx), errBeaten) {
			err = errBeaten
		}
		return nil, err
	}
	go lease.keep()
	return lease, nil
}
