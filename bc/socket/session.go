package socket

import (
	"errors"
	"fmt"
	"math"

	"github.com/zishang520/socket.io/clients/engine/v3"
	client "github.com/zishang520/socket.io/clients/socket/v3"
	"github.com/zishang520/socket.io/parsers/engine/v3/packet"
	engineparser "github.com/zishang520/socket.io/parsers/engine/v3/parser"
	"github.com/zishang520/socket.io/parsers/socket/v3/parser"
	"github.com/zishang520/socket.io/v3/pkg/types"
)

// A session is the Socket.IO client of one link. The library does the
// handshakes and the heartbeat. The link keeps three things from it:
//
//   - The WebSocket, for which session stands in as the transport. The stock one
//     dials before anyone listens for the result, can't be interrupted, and
//     drops unwritten frames when it is closed.
//   - Outgoing events. Emit hides every failure, keeps packets for later, and
//     encodes again, which changes their size.
//   - Incoming events; see decoder.
type session struct {
	engine.Transport
	link   *link
	socket *client.Socket
}

// newSession returns a session that waits for OnOpen and OnData.
func newSession(server string, l *link) *session {
	s := &session{Transport: engine.MakeTransport(), link: l}
	s.Prototype(s)

	opts := client.DefaultManagerOptions()
	opts.SetTransports(types.NewSet[engine.TransportCtor](s))
	opts.SetParser(eventParser{parser.NewParser(), l})
	opts.SetUpgrade(false)
	opts.SetAutoConnect(false)
	opts.SetReconnection(false)
	opts.SetTimeout(math.MaxInt64) // the deadline is the caller's
	manager := client.NewManager(server, opts)
	s.socket = manager.Socket("/", nil).Connect()

	_ = manager.Engine().On("error", func(args ...any) {
		l.end(fmt.Errorf("the server does not speak Socket.IO: %v", args))
	})
	_ = manager.Engine().On("close", func(args ...any) {
		l.end(fmt.Errorf("connection lost: %v", args[0]))
	})
	return s
}

func (s *session) url() string {
	if s.Opts().Secure() {
		return s.CreateUri("wss", s.Query()).String()
	}
	return s.CreateUri("ws", s.Query()).String()
}

// stop releases the library's timers, once the link has ended.
func (s *session) stop() { s.socket.Disconnect() }

// New makes s the only transport that its engine ever gets.
func (s *session) New(socket engine.Socket, opts engine.SocketOptionsInterface) engine.Transport {
	s.Construct(socket, opts)
	return s
}

func (*session) Name() string { return "websocket" }

func (s *session) Write(packets []*packet.Packet) {
	for _, p := range packets {
		frame, err := engineparser.Parserv4().EncodePacket(p, false)
		if err != nil {
			s.link.end(fmt.Errorf("encode a control packet: %w", err))
			return
		}
		s.link.sendControl(frame.Bytes())
	}
}

type eventParser struct {
	parser.Parser
	link *link
}

func (p eventParser) NewDecoder() parser.Decoder { return decoder{p.Parser.NewDecoder(), p.link} }

// A decoder takes events and goodbyes for the link, on the reading goroutine.
// The stock one loses detail, drops the link over payloads that any player can
// send, and reports through a queue that the end of the link overtakes.
type decoder struct {
	parser.Decoder
	link *link
}

func (d decoder) Add(data any) error {
	frame, ok := data.(*types.StringBuffer)
	if !ok || frame.Len() == 0 {
		return nil
	}
	text := frame.Bytes()
	switch parser.PacketType(text[0] - '0') {
	case parser.EVENT, parser.BINARY_EVENT:
		if p, ok := decodeEvent(text); ok {
			d.link.deliver(p)
		}
	case parser.CONNECT:
		return d.Decoder.Add(data)
	case parser.CONNECT_ERROR:
		d.link.end(fmt.Errorf("the server refused the connection: %.200q", text[1:]))
	case parser.DISCONNECT:
		d.link.end(errors.New("disconnected by the server"))
	default: // we ask for no acknowledgements
	}
	return nil
}
