package bcsim

import (
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"
	frames "github.com/zishang520/socket.io/parsers/engine/v3/packet"
	"github.com/zishang520/socket.io/servers/engine/v3"
)

// pipes is a listener without the network, on which a synctest bubble can't wait.
type pipes chan net.Conn

func (p pipes) Accept() (net.Conn, error) {
	if conn, ok := <-p; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (p pipes) Close() error { close(p); return nil }
func (pipes) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 1} }

// ListenInBubble serves a new Server until t ends, to the dialer that it returns.
func ListenInBubble(t *testing.T) (*Listener, *websocket.Dialer) {
	p := make(pipes)
	l := NewServer(Options{}).serve(p)
	t.Cleanup(func() {
		_ = l.Close()
		time.Sleep(time.Hour) // for the library's timers, each of which holds a goroutine
	})
	return l, &websocket.Dialer{NetDial: func(_, _ string) (net.Conn, error) {
		near, far := net.Pipe()
		p <- far
		return near, nil
	}}
}

func TestHeartbeat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, dialer := ListenInBubble(t)
		// The pauses keep pings off the instants of ServerInfo, whose writer would send them.
		time.Sleep(time.Second)
		ws, response, err := dialer.Dial("ws://127.0.0.1:1/socket.io/?EIO=4&transport=websocket", nil)
		if err != nil {
			t.Fatal(err)
		}
		_ = response.Body.Close()
		defer ws.Close()
		time.Sleep(time.Second)
		_ = ws.WriteMessage(websocket.TextMessage, []byte("40"))
		synctest.Wait()

		// Each pong is handled before the call that sent its ping returns.
		ponged := make(chan struct{}, 1)
		const pongs = 10
		pings := 0
		l.io.Engine().Clients().Range(func(_ string, conn engine.Socket) bool {
			_ = conn.On("heartbeat", func(...any) { ponged <- struct{}{} })
			_ = conn.On("packetCreate", func(args ...any) {
				if args[0].(*frames.Packet).Type == frames.PING {
					if pings++; pings <= pongs {
						_ = conn.Once("drain", func(...any) { <-ponged })
					}
				}
			})
			return true
		})

		var last time.Time
		answered := 0
		for {
			_, frame, err := ws.ReadMessage()
			if err != nil {
				break
			}
			if string(frame) == "2" && answered < pongs {
				answered, last = answered+1, time.Now()
				_ = ws.WriteMessage(websocket.TextMessage, []byte("3"))
			}
		}
		if silence := time.Since(last); answered != pongs || silence != pingInterval+pingTimeout {
			t.Errorf("dropped %v after pong %d, want %v after pong %d", silence, answered, pingInterval+pingTimeout, pongs)
		}
	})
}
