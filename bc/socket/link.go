package socket

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	"github.com/zishang520/socket.io/v3/pkg/types"

	"github.com/veratown-bot/veratown/bc"
)

// The errors of Conn.Send, for use with errors.Is. None of them ends the link.
var (
	// ErrOffline means that the link is not usable yet, or has ended.
	ErrOffline = errors.New("not connected")
	// ErrTooLarge means that the packet's frame exceeds bc.MaxPacketBytes.
	ErrTooLarge = errors.New("packet too large")
	// ErrInvalid means that the packet has no usable name, or is not JSON.
	ErrInvalid = errors.New("invalid packet")
)

var (
	errClosed  = errors.New("closed by this side")
	errStalled = errors.New("the server has stopped reading")
)

const (
	// flushTimeout bounds the life of a link after Close.
	flushTimeout = time.Second
	// outboxFrames is over a minute of paced sending.
	outboxFrames = 1024
	// keptBytes bounds the buffer that a link keeps between frames.
	keptBytes = 4 << 10
	// maxInboundBytes is far above a full room of the largest characters.
	maxInboundBytes = 64 << 20
)

// A link is one attempt and, if that succeeds, one WebSocket. The goroutine in
// run dials, reads and makes every call to the handler, which is what keeps
// those calls in the order of the wire. A second goroutine writes.
type link struct {
	handler Handler
	ctx     context.Context         // done when the link has ended
	end     context.CancelCauseFunc // the first cause is the one reported
	outbox  chan []byte             // closed by Close

	mu     sync.Mutex
	online bool // a packet has arrived
	closed bool
}

func newLink(h Handler) *link {
	ctx, end := context.WithCancelCause(context.Background())
	return &link{handler: h, ctx: ctx, end: end, outbox: make(chan []byte, outboxFrames)}
}

func (l *link) Send(p bc.Packet) error {
	frame, err := encodeEvent(p)
	if err != nil {
		return err
	}
	l.mu.Lock()
	taken := l.online && l.enqueue(frame)
	l.mu.Unlock()
	if !taken {
		return ErrOffline
	}
	runtime.Gosched() // on one processor, the write would wait for all that the caller starts next
	return nil
}

func (l *link) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return
	}
	l.closed = true
	close(l.outbox)
	if !l.online {
		l.end(errClosed)
		return
	}
	timer := time.AfterFunc(flushTimeout, func() { l.end(errClosed) })
	context.AfterFunc(l.ctx, func() { timer.Stop() })
}

// enqueue reports whether the writer took frame. The caller holds l.mu.
func (l *link) enqueue(frame []byte) bool {
	if l.closed || l.ctx.Err() != nil {
		return false
	}
	select {
	case l.outbox <- frame:
		return true
	default:
		l.end(errStalled)
		return false
	}
}

// sendControl queues a frame of the protocol's own, such as a pong.
func (l *link) sendControl(frame []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.enqueue(frame)
}

func (l *link) deliver(p bc.Packet) {
	l.mu.Lock()
	l.online = true
	closed := l.closed
	l.mu.Unlock()
	if !closed {
		l.handler.Receive(p)
	}
}

func (l *link) run(d dialer) {
	s := newSession(d.server, l)
	var writer sync.WaitGroup
	ws, err := l.dial(s.url(), d.header)
	if err == nil {
		writer.Go(func() { l.write(ws) })
		s.OnOpen()
		err = fmt.Errorf("connection lost: %w", l.read(ws, s))
	}
	l.mu.Lock()
	if l.closed {
		err = errClosed
	}
	l.mu.Unlock()
	l.end(err)
	writer.Wait()
	s.stop()
	l.handler.Closed(context.Cause(l.ctx))
}

// dial opens a WebSocket that is closed when the link ends, even in the middle
// of a handshake, where the dialer no longer watches its context.
func (l *link) dial(url string, header http.Header) (*websocket.Conn, error) {
	d := websocket.Dialer{
		EnableCompression: true,
		NetDialContext: func(ctx context.Context, network, addr string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(ctx, network, addr)
			if err != nil {
				return nil, err
			}
			context.AfterFunc(l.ctx, func() { _ = conn.Close() })
			return quiet(conn), nil
		},
	}
	proxy, err := proxyFor(url)
	if proxy != nil {
		err = useProxy(&d, *proxy)
	}
	if err != nil {
		return nil, err
	}
	ws, resp, err := d.DialContext(l.ctx, url, header) //nolint:bodyclose // the dialer owns the body
	if errors.Is(err, websocket.ErrBadHandshake) && resp != nil {
		return nil, fmt.Errorf("the server answered HTTP %d %s instead of opening a WebSocket", resp.StatusCode, http.StatusText(resp.StatusCode))
	}
	if err != nil {
		return nil, err
	}
	ws.EnableWriteCompression(false) // our packets are small, and a compressor takes a megabyte
	return ws, nil
}

// read feeds s until the link ends, and returns why it did.
func (l *link) read(ws *websocket.Conn, s *session) error {
	var frame bytes.Buffer
	for l.ctx.Err() == nil {
		frame.Reset()
		if frame.Cap() > keptBytes {
			frame = bytes.Buffer{}
		}
		kind, r, err := ws.NextReader()
		if err != nil {
			return err
		}
		if kind != websocket.TextMessage {
			continue // an attachment; its event keeps the placeholder
		}
		n, err := frame.ReadFrom(io.LimitReader(r, maxInboundBytes+1))
		if err != nil {
			return err
		}
		if n > maxInboundBytes {
			return fmt.Errorf("the server sent a packet of over %d MiB", maxInboundBytes>>20)
		}
		// Only this goroutine sets online. From then on the library would merely
		// hand an event back.
		if !l.online || !bytes.HasPrefix(frame.Bytes(), []byte(eventPrefix)) {
			s.OnData(types.NewStringBuffer(bytes.Clone(frame.Bytes())))
		} else if p, ok := decodeEvent(frame.Bytes()); ok {
			l.deliver(p)
		}
	}
	return l.ctx.Err()
}

// write sends the outbox and, after Close, the WebSocket's own goodbye, whose
// answer ends read. It sends no Socket.IO goodbye: a server that gets one
// drops the events that it has read but not yet handled.
func (l *link) write(ws *websocket.Conn) {
	for {
		select {
		case <-l.ctx.Done():
			return
		case frame, ok := <-l.outbox:
			if !ok {
				_ = ws.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseNormalClosure, ""))
				return
			}
			if ws.WriteMessage(websocket.TextMessage, frame) != nil {
				// Ending the link is left to read, which may still have
				// the server's last words to deliver.
				_ = ws.NetConn().SetReadDeadline(time.Now().Add(flushTimeout))
				return
			}
		}
	}
}
