package socket

import (
	"slices"
	"sync"
	"time"

	"github.com/veratown-bot/veratown/bc"
)

// MaxLinks is how many sockets the game's server lets one address hold.
const MaxLinks = 64

// dialGap keeps any three dials 1.5 s apart. The server allows two in a second,
// counted as they arrive, and one handshake may be much slower than the next.
const dialGap = 750 * time.Millisecond

// A Clock tells the time and runs functions later. Wherever one is asked for,
// nil means package time, which is fake inside a testing/synctest bubble.
type Clock interface {
	Now() time.Time
	// AfterFunc runs f once d has passed, and never before it has returned,
	// even if d is zero. stop reports whether it prevented the run.
	AfterFunc(d time.Duration, f func()) (stop func() bool)
}

// A Gate keeps dials within the server's limits for one address. Share one among
// all who dial that server. The zero Gate is ready, and safe for concurrent use.
type Gate struct {
	// Clock, if set before the first use, replaces package time.
	Clock Clock

	mu       sync.Mutex
	next     time.Time // the earliest time of the next dial
	line     []*turn
	disarm   func() bool // set while a timer is due to serve the line
	reserved int
}

// Reserve counts n more accounts against [MaxLinks] until release is called. It
// returns the new total, which it does not limit.
func (g *Gate) Reserve(n int) (total int, release func()) {
	add := func(n int) int {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.reserved += n
		return g.reserved
	}
	return add(n), sync.OnceFunc(func() { add(-n) })
}

// Dial has d dial for h once the earlier callers have, and then calls dialled,
// which may be nil and must not block. It returns at once. A link that is closed
// while it waits gives up its place, and h hears nothing of it.
func (g *Gate) Dial(d Dialer, h Handler, dialled func()) Conn {
	t := &turn{gate: g, dial: func() Conn { return d.Dial(h) }, dialled: dialled}
	g.mu.Lock()
	g.line = append(g.line, t)
	idle := g.disarm == nil
	g.mu.Unlock()
	if idle {
		g.serve()
	}
	return t
}

// Dialer returns d behind the gate.
func (g *Gate) Dialer(d Dialer) Dialer { return gated{g, d} }

type gated struct {
	gate   *Gate
	dialer Dialer
}

func (d gated) Dial(h Handler) Conn { return d.gate.Dial(d.dialer, h, nil) }

// serve lets the first in line dial if it is time, and sets the timer for the next.
// Gaps run from the dials themselves, so a stalled process can't bunch them.
func (g *Gate) serve() {
	g.mu.Lock()
	g.stopTimer()
	now, after := time.Now, func(d time.Duration, f func()) func() bool { return time.AfterFunc(d, f).Stop }
	if g.Clock != nil {
		now, after = g.Clock.Now, g.Clock.AfterFunc
	}
	var first *turn
	if len(g.line) > 0 && !now().Before(g.next) {
		first, g.line, g.next = g.line[0], g.line[1:], now().Add(dialGap)
	}
	if len(g.line) > 0 {
		g.disarm = after(g.next.Sub(now()), g.serve)
	}
	g.mu.Unlock()
	if first != nil {
		first.begin()
	}
}

func (g *Gate) stopTimer() {
	if g.disarm != nil {
		g.disarm()
		g.disarm = nil
	}
}

func (g *Gate) withdraw(t *turn) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.line = slices.DeleteFunc(g.line, func(other *turn) bool { return other == t }); len(g.line) == 0 {
		g.stopTimer()
	}
}

// A turn is a link from the moment that it is asked for.
type turn struct {
	gate    *Gate
	dial    func() Conn
	dialled func()

	mu     sync.Mutex
	conn   Conn // nil until it is dialled
	closed bool
}

func (t *turn) begin() {
	t.mu.Lock()
	wanted := !t.closed
	if wanted {
		t.conn = t.dial()
	}
	t.mu.Unlock()
	if wanted && t.dialled != nil {
		t.dialled()
	}
}

func (t *turn) Send(p bc.Packet) error {
	t.mu.Lock()
	conn := t.conn
	t.mu.Unlock()
	if conn == nil {
		return ErrOffline
	}
	return conn.Send(p)
}

func (t *turn) Close() {
	t.mu.Lock()
	conn := t.conn
	t.closed = true
	t.mu.Unlock()
	if conn == nil {
		t.gate.withdraw(t)
	} else {
		conn.Close()
	}
}
