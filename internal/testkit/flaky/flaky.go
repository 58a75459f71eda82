// Package flaky puts a link that can fail between a test's client and its server.
package flaky

import (
	"bytes"
	"net"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"
)

// A Proxy forwards TCP connections on loopback until it is told otherwise.
type Proxy struct {
	// URL is the server's, with the proxy's address in place of its own.
	URL string

	mu     sync.Mutex
	conns  map[net.Conn]bool
	down   bool
	marker []byte
	resume time.Time // the end of a stall
	delay  time.Duration
}

// IsLoopback reports whether address is one host and port on this machine.
func IsLoopback(address string) bool {
	host, _, err := net.SplitHostPort(address)
	return err == nil && (strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback())
}

// New starts a proxy to the server at a URL, until t ends.
func New(t testing.TB, server string) *Proxy {
	t.Helper()
	u, err := url.Parse(server)
	if err != nil || !IsLoopback(u.Host) {
		t.Fatal("a test's server must be one host and port on loopback")
	}
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	target := u.Host
	u.Host = l.Addr().String()
	p := &Proxy{URL: u.String(), conns: make(map[net.Conn]bool)}
	var running sync.WaitGroup
	running.Go(func() {
		for {
			client, err := l.Accept()
			if err != nil {
				return
			}
			running.Go(func() { p.serve(client, target) })
		}
	})
	t.Cleanup(func() {
		_ = l.Close()
		p.Down()
		running.Wait()
	})
	return p
}

// Down cuts every connection, and each new one until [Proxy.Up].
func (p *Proxy) Down() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.down = true
	for conn := range p.conns {
		_ = conn.Close()
	}
}

// Up ends an outage.
func (p *Proxy) Up() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.down, p.marker = false, nil
}

// Stall holds all traffic, both ways, for d. It then arrives at once.
func (p *Proxy) Stall(d time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.resume = time.Now().Add(d)
}

// Delay holds up each piece of traffic for d, either way, as distance would.
func (p *Proxy) Delay(d time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.delay = d
}

// MuteAfter lets the next request that contains marker reach the server, and
// drops all that the server says on that connection from then on.
func (p *Proxy) MuteAfter(marker string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.marker = []byte(marker)
}

func (p *Proxy) serve(client net.Conn, target string) {
	defer client.Close()
	p.mu.Lock()
	down := p.down
	if !down {
		p.conns[client] = true
	}
	p.mu.Unlock()
	if down {
		return
	}
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.conns, client)
	}()
	server, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	var muted bool
	var answers sync.WaitGroup
	defer answers.Wait()
	answers.Go(func() { p.forward(client, server, func([]byte) bool { return !muted }) })
	p.forward(server, client, func(request []byte) bool {
		if p.marker != nil && bytes.Contains(request, p.marker) {
			muted, p.marker = true, nil
		}
		return true
	})
}

// forward copies what pass lets through, which it calls with the lock held.
func (p *Proxy) forward(to, from net.Conn, pass func([]byte) bool) {
	defer to.Close()
	buf := make([]byte, 64<<10)
	for {
		n, err := from.Read(buf)
		if err != nil {
			return
		}
		p.mu.Lock()
		ok, wait := pass(buf[:n]), max(time.Until(p.resume), p.delay)
		p.mu.Unlock()
		time.Sleep(wait)
		if ok {
			if _, err := to.Write(buf[:n]); err != nil {
				return
			}
		}
	}
}
