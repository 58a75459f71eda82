package app

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
)

// closeTime is a little over the time that a closed link has to send its last packets.
const closeTime = 1100 * time.Millisecond

// links is a dialer that knows which of its links are still open, so that the
// process doesn't exit with its last packets unsent.
type links struct {
	dialer socket.Dialer

	mu   sync.Mutex
	open map[*link]struct{}
}

type link struct {
	socket.Handler
	of     *links
	closed chan struct{}
}

// gates holds a *socket.Gate for each server. It belongs to the process, as
// the network address does by which the server counts.
var gates sync.Map

// gateFor returns nil for a town with a dialer of its own, which may not use the network.
func gateFor(cfg *config.Config, opts Options) *socket.Gate {
	server, err := url.Parse(cfg.Server)
	if opts.Dialer != nil || err != nil {
		return nil
	}
	gate, _ := gates.LoadOrStore(server.Hostname()+":"+cmp.Or(server.Port(), "443"), new(socket.Gate))
	return gate.(*socket.Gate)
}

// newLinks returns nil for a town with no rooms, which needs no server.
func newLinks(cfg *config.Config, opts Options, stops *closers) (socket.Dialer, error) {
	if len(cfg.Rooms) == 0 {
		return nil, nil
	}
	l := &links{dialer: opts.Dialer, open: map[*link]struct{}{}}
	if l.dialer == nil {
		var err error
		if l.dialer, err = socket.NewDialer(cfg.Server, cfg.Origin); err != nil {
			return nil, err
		}
	}
	if opts.Lease != nil {
		l.dialer = leasedDialer{l.dialer, opts.Lease}
	}
	stops.add(l.await)
	return l, nil
}

func (l *links) Dial(h socket.Handler) socket.Conn {
	k := &link{Handler: h, of: l, closed: make(chan struct{})}
	l.mu.Lock()
	l.open[k] = struct{}{}
	l.mu.Unlock()
	return l.dialer.Dial(k)
}

func (k *link) Closed(cause error) {
	k.Handler.Closed(cause)
	k.of.mu.Lock()
	delete(k.of.open, k)
	k.of.mu.Unlock()
	close(k.closed)
}

func (l *links) await(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, closeTime)
	defer cancel()
	l.mu.Lock()
	open := slices.Collect(maps.Keys(l.open))
	l.mu.Unlock()
	for _, k := range open {
		select {
		case <-k.closed:
		case <-ctx.Done():
		}
	}
	return nil
}
