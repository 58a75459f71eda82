package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/archive"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/events"
)

// A Lease is the right to run a town that other nodes could run too. It is asked
// before every write, dial and packet, so it does not matter which of a woken
// process's timers fires first.
type Lease interface {
	// Err returns nil until the lease is lost. It must not block.
	Err() error
	// Confirm is Err with a word from whoever grants the lease.
	Confirm(context.Context) error
}

// NodeName names this process, as its claims in a log do.
func NodeName() string { return owner() }

// CheckShared returns why several nodes can't take turns at cfg's town.
func CheckShared(cfg *config.Config) error {
	if cfg.Log == "" {
		return errors.New(`a cluster needs a log that every node can reach: set "log" to a MongoDB or KurrentDB URL`)
	}
	// A key in the data directory may be one that this node made for itself.
	if !cfg.KeyGiven() {
		return fmt.Errorf(`a cluster needs the same town key on every node: set %s or "key_file"; `+
			"a town that has run before has its key in town.key in its data directory", config.KeyEnv)
	}
	_, err := cfg.Key()
	return err
}

// CheckPasswords returns the error with which a missing password would fail [Start].
func CheckPasswords(cfg *config.Config) error {
	_, roomErr := newRooms(cfg, Options{})
	_, helperErr := newHelpers(cfg, Options{})
	return errors.Join(roomErr, helperErr)
}

// lost returns a conflict once the lease is gone, which stops the town as another
// node's claim would: with nothing more sent or logged.
func (o Options) lost() error {
	if o.Lease == nil {
		return nil
	}
	if err := o.Lease.Err(); err != nil {
		return fmt.Errorf("%w: %w", events.ErrConflict, err)
	}
	return nil
}

// A leasedLog takes writes only while the lease holds.
type leasedLog struct {
	archive.Log
	opts Options
}

// Append confirms the lease before a claim. The claim's position is fixed by then,
// so one that is held up after this point conflicts with the next owner's.
func (l leasedLog) Append(ctx context.Context, commit []events.Event) error {
	var unconfirmed error
	if slices.ContainsFunc(commit, isClaim) {
		unconfirmed = l.opts.Lease.Confirm(ctx)
	}
	if err := cmp.Or(l.opts.lost(), unconfirmed); err != nil {
		return err
	}
	return l.Log.Append(ctx, commit)
}

func (l leasedLog) SaveSnapshot(ctx context.Context, s events.Snapshot) error {
	if err := l.opts.lost(); err != nil {
		return err
	}
	return l.Log.SaveSnapshot(ctx, s)
}

// A leasedDialer reaches the server only while the lease holds.
type leasedDialer struct {
	socket.Dialer
	lease Lease
}

func (d leasedDialer) Dial(h socket.Handler) socket.Conn {
	if err := d.lease.Err(); err != nil {
		go h.Closed(err)
		return leasedConn{lease: d.lease}
	}
	return leasedConn{d.Dialer.Dial(h), d.lease}
}

// A leasedConn has no conn if the lease was lost before the dial.
type leasedConn struct {
	conn  socket.Conn
	lease Lease
}

func (c leasedConn) Send(p bc.Packet) error {
	if c.lease.Err() != nil {
		c.Close()
		return socket.ErrOffline
	}
	return c.conn.Send(p)
}

func (c leasedConn) Close() {
	if c.conn != nil {
		c.conn.Close()
	}
}
