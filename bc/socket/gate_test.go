package socket_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/internal/testkit/fakeclock"
)

type idleDialer struct{}

func (idleDialer) Dial(socket.Handler) socket.Conn { return idleDialer{} }
func (idleDialer) Send(bc.Packet) error            { return nil }
func (idleDialer) Close()                          {}

func TestGateSpacesDialsAndSkipsClosedLinks(t *testing.T) {
	start := time.Unix(0, 0)
	clock := fakeclock.New(start)
	gate := &socket.Gate{Clock: clock}
	var dials []time.Duration
	var conns []socket.Conn
	for range 4 {
		conns = append(conns, gate.Dial(idleDialer{}, nil, func() { dials = append(dials, clock.Now().Sub(start)) }))
	}
	conns[1].Close()
	if err := conns[2].Send(bc.Packet{}); !errors.Is(err, socket.ErrOffline) {
		t.Errorf("a link that waits answers a Send with %v", err)
	}
	for clock.Step(start.Add(time.Minute)) {
	}
	if want := []time.Duration{0, 750 * time.Millisecond, 1500 * time.Millisecond}; !slices.Equal(dials, want) {
		t.Errorf("dials at %v, want %v", dials, want)
	}
	if conns[1].Send(bc.Packet{}) == nil || conns[3].Send(bc.Packet{}) != nil {
		t.Error("the closed link was dialled, or the last was not")
	}
}
