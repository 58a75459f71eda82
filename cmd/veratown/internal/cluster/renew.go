package cluster

import (
	"context"
	"sync"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc"
)

// maxRenewals bounds the unanswered renewals on one stream.
const maxRenewals = 256

// A renewer renews all of a node's leases over one stream.
//
// The KeepAlive of etcd's client would not do. It does not say which request an answer
// is for, which a [Lease] must know, and it stays with a member that has frozen.
type renewer struct {
	client *clientv3.Client
	// patience is how long an answer may take before later renewals get a new stream.
	patience time.Duration

	mu     sync.Mutex
	stream *stream // nil until a renewal needs one
}

type stream struct {
	ctx      context.Context
	end      context.CancelCauseFunc
	renewals chan renewal
}

type renewal struct {
	lease   clientv3.LeaseID
	overdue *time.Timer
	ttl     chan int64 // the answer
}

// renew returns nil once etcd has answered this very request.
func (r *renewer) renew(ctx context.Context, lease clientv3.LeaseID) error {
	s := r.current()
	request := renewal{lease, time.AfterFunc(r.patience, func() { r.retire(s) }), make(chan int64, 1)}
	for unsent := s.renewals; ; {
		select {
		case unsent <- request:
			unsent = nil
		case ttl := <-request.ttl:
			if ttl <= 0 {
				return rpctypes.ErrLeaseNotFound
			}
			return nil
		case <-s.ctx.Done():
			return context.Cause(s.ctx)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (r *renewer) current() *stream {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stream == nil || r.stream.ctx.Err() != nil {
		s := &stream{renewals: make(chan renewal)}
		s.ctx, s.end = context.WithCancelCause(r.client.Ctx())
		go func() { s.end(s.run(r.client)) }()
		r.stream = s
	}
	return r.stream
}

// retire leaves s open for a while, since it may be only slow.
func (r *renewer) retire(s *stream) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stream == s {
		r.stream = nil
		time.AfterFunc(callTime, func() { s.end(context.DeadlineExceeded) })
	}
}

// run carries renewals until the stream fails or is ended. etcd answers them in order.
func (s *stream) run(client *clientv3.Client) error {
	rpc, err := clientv3.RetryLeaseClient(client).LeaseKeepAlive(s.ctx, grpc.WaitForReady(true))
	if err != nil {
		return err
	}
	unanswered := make(chan renewal, maxRenewals)
	go s.send(rpc, unanswered)
	for {
		answer, err := rpc.Recv()
		if err != nil {
			return err
		}
		request, ok := <-unanswered
		if !ok {
			return s.ctx.Err()
		}
		request.overdue.Stop()
		request.ttl <- answer.TTL
	}
}

func (s *stream) send(rpc pb.Lease_LeaseKeepAliveClient, unanswered chan<- renewal) {
	defer close(unanswered)
	for {
		select {
		case request := <-s.renewals:
			select {
			case unanswered <- request:
				_ = rpc.Send(&pb.LeaseKeepAliveRequest{ID: int64(request.lease)}) // Recv reports a failure
			case <-s.ctx.Done():
			}
		case <-s.ctx.Done():
			return
		}
	}
}
