package bcsim

import (
	"sync"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/socket"
)

// dialGap keeps three dials further apart than the server's second, with room for jitter.
const dialGap = 600 * time.Millisecond

// Paced returns a dialer that spaces its dials so as to stay within the game's
// two new sockets a second. Share one among all who dial from one address.
func Paced(d socket.Dialer, clock Clock) socket.Dialer {
	return &pacedDialer{dialer: d, clock: orSystem(clock)}
}

type pacedDialer struct {
	dialer socket.Dialer
	clock  Clock

	mu   sync.Mutex
	next time.Time
}

func (d *pacedDialer) Dial(h socket.Handler) socket.Conn {
	d.mu.Lock()
	defer d.mu.Unlock()
	now := d.clock.Now()
	wait := max(d.next.Sub(now), 0)
	d.next = now.Add(wait + dialGap)
	c := &pacedConn{}
	c.stop = d.clock.AfterFunc(wait, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if !c.closed {
			c.conn = d.dialer.Dial(h)
		}
	})
	return c
}

type pacedConn struct {
	stop func() bool

	mu     sync.Mutex
	conn   socket.Conn // nil until its turn has come
	closed bool
}

func (c *pacedConn) Send(p bc.Packet) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.conn == nil {
		return errNotOpen
	}
	return c.conn.Send(p)
}

func (c *pacedConn) Close() {
	c.stop()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	if c.conn != nil {
		c.conn.Close()
	}
}
