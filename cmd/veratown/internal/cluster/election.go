package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
)

var errBeaten = errors.New("another node won")

// An election is one node's view of one town's.
type election struct {
	*Node
	prefix string // of its keys, with a final slash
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
	return e.client.Get(ctx, e.prefix, clientv3.WithFirstCreate()...)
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
		e.watcher.awaitChange(ctx, e.prefix, leader.Header.Revision, callTime)
	}
}

// awaitTurn takes the node's turn, after a wait that grows with its share of the
// towns. The share may grow during the wait. Another's campaign ends it, so that
// the time waited never counts towards a later vacancy.
func (e *election) awaitTurn(ctx context.Context, revision int64) error {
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
		if e.watcher.awaitChange(ctx, e.prefix, revision, wait) {
			return errBeaten
		} else if ctx.Err() != nil {
			return ctx.Err()
		}
	}
}

// campaign puts the node's key in the election if that has none, and else returns errBeaten.
func (e *election) campaign(ctx context.Context) (*Lease, error) {
	if leader, err := e.leader(ctx); err != nil {
		return nil, err
	} else if len(leader.Kvs) > 0 {
		return nil, errBeaten
	}
	ctx, cancel := context.WithTimeout(ctx, callTime)
	defer cancel()
	lease, err := e.grant(ctx)
	if err != nil {
		return nil, err
	}
	lease.key = fmt.Sprintf("%s%x", e.prefix, lease.id)
	vacant := clientv3.Compare(clientv3.CreateRevision(e.prefix), "=", 0).WithPrefix()
	ballot, err := e.client.Txn(ctx).If(vacant).Then(clientv3.OpPut(lease.key, e.cfg.Name, clientv3.WithLease(lease.id))).Commit()
	if err == nil && !ballot.Succeeded {
		err = errBeaten
	} else if err == nil {
		// The campaign may have used up much of a short lease.
		err = lease.Confirm(ctx)
	}
	if err != nil {
		lease.release()
		if errors.Is(err, ErrLost) {
			err = errBeaten
		}
		return nil, err
	}
	go lease.keep()
	return lease, nil
}
