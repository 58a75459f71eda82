package bcsim

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/zishang520/socket.io/parsers/socket/v3/parser"
	"github.com/zishang520/socket.io/servers/engine/v3"
	sio "github.com/zishang520/socket.io/servers/socket/v3"
	"github.com/zishang520/socket.io/v3/pkg/types"

	"github.com/veratown-bot/veratown/bc"
)

// lingerTime is how long a socket stays open after the server's goodbye.
const lingerTime = time.Second

// A Listener serves a [Server] over Socket.IO, by WebSocket or by polling.
type Listener struct {
	url  string
	http *http.Server
	io   *sio.Server
	done chan struct{}
}

// Listen serves s on a TCP address, such as "127.0.0.1:0" for any free port.
// Its clients meet those of [Server.Dialer], and the server's controls reach both.
func (s *Server) Listen(addr string) (*Listener, error) {
	tcp, err := net.Listen("tcp", addr)
	if err != nil {
		return nil, err
	}
	return s.serve(tcp), nil
}

func (s *Server) serve(tcp net.Listener) *Listener {
	opts := sio.DefaultServerOptions()
	opts.SetCors(&types.Cors{Origin: "*"})
	opts.SetMaxHttpBufferSize(bc.MaxPacketBytes)
	// The library arms a ping's time-out after it has sent the ping, so a quick pong
	// fails to clear it. The next ping does, provided that it comes first: hence the
	// game's two times are swapped. Both ends still give up after their sum.
	opts.SetPingInterval(pingTimeout)
	opts.SetPingTimeout(pingInterval)
	opts.SetServeClient(false)
	opts.SetParser(controlParser{parser.NewParser()})
	io := sio.NewServer(nil, opts)

	// The library confirms a connection before it announces it, and a client may
	// emit in between. Middleware runs earlier than both.
	io.Use(func(sock *sio.Socket, next func(*sio.ExtendedError)) {
		w := &wire{conn: sock.Conn()}
		sock.SetData(w)
		_ = w.conn.On("data", func(args ...any) { w.read(args[0]) })
		_ = w.conn.Once("close", func(...any) { w.hangUp() })
		next(nil)
	})
	_ = io.On("connection", func(args ...any) {
		if sock, ok := args[0].(*sio.Socket); ok {
			s.attach(sock)
		}
	})

	mux := http.NewServeMux()
	mux.Handle("/socket.io/", io.ServeHandler(nil))
	l := &Listener{
		url:  "http://" + tcp.Addr().String(),
		http: &http.Server{Handler: mux, ReadHeaderTimeout: pingTimeout},
		io:   io,
		done: make(chan struct{}),
	}
	go func() {
		defer close(l.done)
		_ = l.http.Serve(tcp) // It ends only when closed.
	}()
	return l
}

// URL returns the address to dial, such as "http://127.0.0.1:4288".
func (l *Listener) URL() string { return l.url }

// Close stops listening and breaks this listener's sockets. The Server lives on.
func (l *Listener) Close() error {
	err := l.http.Close()
	<-l.done
	l.io.Close(nil)
	return err
}

// controlParser leaves the library only the frames that open and close a
// socket. It would decode events with loss, and let a close overtake them.
type controlParser struct{ parser.Parser }

func (p controlParser) NewDecoder() parser.Decoder { return controlDecoder{p.Parser.NewDecoder()} }

type controlDecoder struct{ parser.Decoder }

func (d controlDecoder) Add(data any) error {
	if text := frameText(data); len(text) > 0 && parser.PacketType(text[0]-'0') == parser.CONNECT {
		return d.Decoder.Add(types.NewStringBuffer(bytes.Clone(text)))
	}
	return nil
}

// frameText returns nil for a binary frame.
func frameText(data any) []byte {
	if b, ok := data.(*types.StringBuffer); ok {
		return b.Bytes()
	}
	return nil
}

// A wire joins one Engine.IO socket to a link, as that link's client.
type wire struct {
	conn engine.Socket

	mu     sync.Mutex
	link   *link       // nil until the library announces the socket
	early  []bc.Packet // what came before that
	closed bool
}

func (s *Server) attach(sock *sio.Socket) {
	w, ok := sock.Data().(*wire)
	if !ok {
		return
	}
	request := sock.Request().Request()
	host, _, _ := net.SplitHostPort(request.RemoteAddr)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.link = s.dial(w, request.Header.Get("Origin"), host, string(sock.Id()))
	for _, p := range w.early {
		_ = w.link.Send(p) // It fails only once the link is over.
	}
	w.early = nil
	if w.closed {
		w.link.Close()
	}
}

func (w *wire) read(data any) {
	text := frameText(data)
	if len(text) == 0 {
		return
	}
	switch parser.PacketType(text[0] - '0') {
	case parser.EVENT:
		// An acknowledgement id may follow the type. The game acknowledges nothing.
		args := value(bytes.TrimLeft(text[1:], "0123456789")).array()
		if len(args) == 0 || !args[0].isString() {
			w.conn.Close(true)
			return
		}
		p := bc.Packet{Event: args[0].str()}
		if len(args) > 1 {
			p.Payload = []byte(args[1])
		}
		w.forward(p)
	case parser.DISCONNECT:
		w.conn.Close(true)
	default:
	}
}

func (w *wire) forward(p bc.Packet) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.link == nil {
		w.early = append(w.early, p)
		return
	}
	_ = w.link.Send(p) // It fails only once the link is over.
}

func (w *wire) hangUp() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = true
	if w.link != nil {
		w.link.Close()
	}
}

// Receive implements socket.Handler. The payload goes out byte for byte.
func (w *wire) Receive(p bc.Packet) {
	w.conn.Write(types.NewStringBuffer(fmt.Appendf(nil, "2[%s,%s]", encode(p.Event), p.Payload)), nil, nil)
}

// Closed implements socket.Handler.
func (w *wire) Closed(cause error) {
	if !errors.Is(cause, errDisconnected) {
		w.conn.Close(true)
		return
	}
	// Closing now would lose the ForceDisconnect: the library drops unwritten
	// frames, and TCP resets a peer that is still sending. So say goodbye, upon
	// which a client closes the socket itself.
	w.conn.Write(types.NewStringBufferString("1"), nil, nil)
	time.AfterFunc(lingerTime, func() { w.conn.Close(true) })
}
