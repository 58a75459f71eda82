package bcsim

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/socket"
)

const (
	packetsPerSecond  = 20
	socketsPerSecond  = 2
	socketsPerAddress = 64
	infoInterval      = time.Minute
	pingInterval      = 50 * time.Second
	pingTimeout       = 30 * time.Second
)

var (
	errRefused      = errors.New("bcsim: connection refused")
	errDisconnected = errors.New("bcsim: the server ended the connection")
	errBroken       = errors.New("bcsim: the connection broke")
	errPingTimeout  = errors.New("bcsim: ping timeout")
	errNotOpen      = errors.New("bcsim: the link is not open")
)

// Dialer returns a dialer whose links reach s in memory, as if from a page at
// origin. Links that should meet need an origin: see [Options].
func (s *Server) Dialer(origin string) socket.Dialer { return dialer{s, origin} }

type dialer struct {
	server *Server
	origin string
}

func (d dialer) Dial(h socket.Handler) socket.Conn { return d.server.dial(h, d.origin, "", "") }

// A link is one socket. Its two ends learn of its death at different times.
type link struct {
	server  *Server
	id      string
	origin  string
	address string

	// The client's end.
	handler socket.Handler // nil once the client knows that the link is over
	usable  bool

	// The network.
	lossy  bool     // nothing gets through any more
	stalls int      // while above zero, traffic waits in held
	held   []func() // in the order sent

	// The server's end.
	open      bool
	arrivals  window
	session   *session
	loggedOut bool
	stopInfo  func() bool
}

// An address is what AddressLimits counts for one client address.
type address struct {
	sockets  []time.Time
	accounts []time.Time
}

// dial opens a link. A socket that brings its id has shaken hands already, and
// may send at once.
func (s *Server) dial(h socket.Handler, origin, addr, id string) *link {
	s.mu.Lock()
	defer s.mu.Unlock()
	l := &link{server: s, id: id, origin: origin, address: addr, handler: h, arrivals: window{limit: packetsPerSecond}}
	if l.usable = id != ""; !l.usable {
		l.id = s.newID()
	}
	s.post(l.accept)
	return l
}

func (l *link) accept() {
	s := l.server
	now := s.clock.Now()
	if now.Before(s.downUntil) {
		l.tellClosed(errRefused)
		return
	}
	if s.opts.AddressLimits {
		a := s.addresses[l.address]
		if a == nil {
			a = &address{}
			s.addresses[l.address] = a
		}
		n := len(a.sockets)
		if n >= socketsPerAddress || n >= socketsPerSecond && now.Sub(a.sockets[n-socketsPerSecond]) <= time.Second {
			s.rateLimited++
			l.evict("ErrorRateLimited")
			return
		}
		a.sockets = append(a.sockets, now)
	}
	l.open = true
	s.links = append(s.links, l)
	l.keepInformed()
}

func (l *link) keepInformed() {
	if l.open {
		l.server.sendInfo(l)
		l.stopInfo = l.server.after(infoInterval, l.keepInformed)
	}
}

// Send implements [socket.Conn]. An oversized packet is accepted and then costs
// the link, as it does on the wire.
func (l *link) Send(p bc.Packet) error {
	if len(p.Payload) > 0 && !json.Valid(p.Payload) {
		return fmt.Errorf("bcsim: the payload of %s is not JSON", p.Event)
	}
	p.Payload = bytes.Clone(p.Payload)
	s := l.server
	s.mu.Lock()
	defer s.mu.Unlock()
	if !l.usable {
		return errNotOpen
	}
	// The arrival is stamped now, so that a busy pump can't bunch packets.
	sent, stalled := s.clock.Now(), l.stalls > 0
	l.carry(func() { l.arrive(p, choose(stalled, s.clock.Now(), sent)) })
	return nil
}

// Close implements [socket.Conn].
func (l *link) Close() {
	l.server.mu.Lock()
	defer l.server.mu.Unlock()
	l.handler, l.usable = nil, false
	l.carry(l.drop)
}

// carry takes f across the network, in either direction.
func (l *link) carry(f func()) {
	if l.stalls > 0 {
		l.held = append(l.held, f)
		return
	}
	l.server.post(func() {
		if !l.lossy {
			f()
		}
	})
}

func (l *link) arrive(p bc.Packet, at time.Time) {
	s := l.server
	if l.open && s.opts.OnPacket != nil {
		var from bc.MemberNumber
		if l.session != nil {
			from = l.session.number
		}
		s.unlocked(func() { s.opts.OnPacket(from, p) })
	}
	if !l.open || l.lossy {
		return
	}
	if frameBytes(p) > bc.MaxPacketBytes {
		l.drop()
		l.carry(func() { l.tellClosed(errBroken) })
		return
	}
	if t, full := l.arrivals.oldest(); full && at.Sub(t) <= time.Second {
		s.rateLimited++
		l.evict("ErrorRateLimited")
		return
	}
	l.arrivals.add(at)
	s.dispatch(l, p.Event, payload(p))
}

func frameBytes(p bc.Packet) int {
	n := len(`42[]`) + len(encode(p.Event))
	if len(p.Payload) > 0 {
		n += len(",") + len(p.Payload)
	}
	return n
}

func (l *link) emit(event string, payload any) { l.deliver(packet(event, payload)) }

func (l *link) deliver(p bc.Packet) {
	p.Payload = bytes.Clone(p.Payload)
	l.carry(func() {
		if h := l.handler; h != nil {
			l.usable = true
			l.server.unlocked(func() { h.Receive(p) })
		}
	})
}

// evict ends the link with a reason.
func (l *link) evict(reason string) {
	l.emit("ForceDisconnect", reason)
	l.drop()
	l.carry(func() { l.tellClosed(errDisconnected) })
}

// sever ends the link at both ends, and loses whatever is on its way.
func (l *link) sever(cause error) {
	l.lossy, l.held = true, nil
	l.drop()
	l.server.post(func() { l.tellClosed(cause) })
}

// drop closes the server's end.
func (l *link) drop() {
	if !l.open {
		return
	}
	s := l.server
	l.open = false
	l.stopInfo()
	s.links = without(s.links, l)
	if a := s.addresses[l.address]; a != nil {
		a.sockets = a.sockets[1:]
	}
	if l.session != nil {
		s.logOut(l.session)
	}
}

// tellClosed closes the client's end. It must be posted.
func (l *link) tellClosed(cause error) {
	if h := l.handler; h != nil {
		l.handler, l.usable = nil, false
		l.server.unlocked(func() { h.Closed(cause) })
	}
}
