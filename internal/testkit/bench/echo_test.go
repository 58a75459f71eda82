package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/socket"
)

// echoArg makes the test binary the echo client, which so has a process of its
// own, as a bot does.
const echoArg = "echo"

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == echoArg {
		fmt.Fprintln(os.Stderr, "echo client:", runEcho())
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// An echo is the least that a bot can be. It answers each whisper from the
// socket's reader, and decodes nothing else.
type echo struct {
	conn   socket.Conn
	dialed chan struct{} // closed once conn is set
	ended  chan error
	begun  bool
}

func runEcho() error {
	dialer, err := socket.NewDialer(os.Getenv("BOT_SERVER"), origin)
	if err != nil {
		return err
	}
	e := &echo{dialed: make(chan struct{}), ended: make(chan error, 2)}
	e.conn = dialer.Dial(e)
	close(e.dialed)
	return <-e.ended
}

func (e *echo) Closed(cause error) { e.ended <- cause }

func (e *echo) Receive(p bc.Packet) {
	<-e.dialed
	switch {
	case !e.begun:
		e.begun = true
		e.send("AccountLogin", object{"AccountName": os.Getenv("BOT_ACCOUNT"), "Password": os.Getenv("BOT_PASSWORD")})
	case p.Event == "LoginResponse":
		e.send("ChatRoomCreate", object{
			"Name": os.Getenv("BOT_ROOM"), "Description": "", "Background": "MainHall", "Limit": fullRoom + 1,
			"Visibility": []string{"All"}, "Access": []string{"All"}, "MapData": object{"Type": "Always"},
		})
	default:
		if from, ok := whisperer(p); ok {
			e.send("ChatRoomChat", whisper(from, "You are not being moved."))
		}
	}
}

func (e *echo) send(event string, payload object) {
	if err := send(e.conn, event, payload); err != nil {
		e.conn.Close()
	}
}

func send(conn socket.Conn, event string, payload object) error {
	text, err := json.Marshal(payload)
	if err != nil {
		return err
	}
	return conn.Send(bc.Packet{Event: event, Payload: text})
}

func whisper(to bc.MemberNumber, text string) object {
	return object{"Type": "Whisper", "Target": to, "Content": text}
}

// whisperer returns the sender of p, if it is a whisper, or an emote as "tell" sends.
func whisperer(p bc.Packet) (bc.MemberNumber, bool) {
	var m struct {
		Type   string
		Sender bc.MemberNumber
	}
	ok := p.Event == "ChatRoomMessage" && json.Unmarshal(p.Payload, &m) == nil && (m.Type == "Whisper" || m.Type == "Emote")
	return m.Sender, ok
}
