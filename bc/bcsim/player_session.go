package bcsim

import (
	"errors"
	"fmt"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/socket"
)

// retryDelay outlasts the second over which the server counts new sockets.
const retryDelay = 1100 * time.Millisecond

var errCredentials = errors.New("a name is 1 to 20 letters and spaces; an account and a password, 1 to 20 letters and digits")

// A connection is one of a player's links. Once it is not the player's line, it hears nothing.
type connection struct {
	player   *Player
	conn     socket.Conn
	hello    bc.Packet // the login, sent when the server first speaks
	greeted  bool
	loggedIn bool
	evicted  string // the reason in ForceDisconnect

	outbox      []bc.Packet
	short, long window
	pace        timer
}

func (p *Player) dial(hello bc.Packet) {
	c := &connection{player: p, hello: hello, short: window{limit: 14}, long: window{limit: 20}}
	p.line = c
	c.conn = p.dialer.Dial(c)
}

// disconnect ends the link, and leaves the script alone.
func (p *Player) disconnect() {
	p.exit()
	p.outfit.saving.stop()
	if c := p.line; c != nil {
		p.line = nil
		c.pace.stop()
		c.conn.Close()
	}
}

// hangUp ends the link and, with it, the step that is under way.
func (p *Player) hangUp(cause error) {
	p.disconnect()
	p.finish(cause)
}

func (p *Player) loggedIn() bool { return p.line != nil && p.line.loggedIn }

func (p *Player) send(event string, payload any) { p.sendPacket(packet(event, payload)) }

func (p *Player) sendPacket(pk bc.Packet) {
	if c := p.line; c != nil {
		c.outbox = append(c.outbox, pk)
		c.flush()
	}
}

// flush keeps to 14 packets in 1.2 s, as the game's client does, and to 20 in
// 1.7 s, so that a busy machine can't bunch them past the server's limit.
func (c *connection) flush() {
	p := c.player
	for len(c.outbox) > 0 && !c.pace.running() {
		now := p.clock.Now()
		wait := max(c.short.wait(now, 1200*time.Millisecond), c.long.wait(now, 1700*time.Millisecond))
		if wait > 0 {
			p.arm(&c.pace, wait, c.flush)
			return
		}
		c.short.add(now)
		c.long.add(now)
		_ = c.conn.Send(c.outbox[0]) // A dead link says so through Closed.
		c.outbox = c.outbox[1:]
	}
}

// wait returns how long until another event keeps w within its limit for each span.
func (w *window) wait(now time.Time, span time.Duration) time.Duration {
	if t, full := w.oldest(); full {
		return t.Add(span).Sub(now)
	}
	return 0
}

// Receive implements [socket.Handler].
func (c *connection) Receive(pk bc.Packet) {
	p := c.player
	p.mu.Lock()
	if p.line != c {
		p.mu.Unlock()
		return
	}
	shown := len(p.seen)
	v := payload(pk)
	c.hear(pk.Event, v)
	if call := p.current(); call != nil && call.hear != nil {
		if err := call.hear(pk.Event, v); err != nil {
			p.finish(err)
		}
	}
	lines := p.seen[shown:]
	p.unlock()
	if p.cfg.OnSee != nil {
		for _, l := range lines {
			p.cfg.OnSee(l)
		}
	}
	if p.cfg.OnPacket != nil {
		p.cfg.OnPacket(pk)
	}
}

func (c *connection) hear(event string, v value) {
	p := c.player
	if event == "LoginResponse" || event == "AccountBeep" || event == "ChatRoomMessage" {
		p.hearSocial(event, v.object())
	}
	defer p.hearOutfit(event, v)
	switch event {
	case "ServerInfo":
		if !c.greeted {
			c.greeted = true
			p.sendPacket(c.hello)
		}
	case "ForceDisconnect":
		c.evicted = v.str()
	case "LoginResponse", "CreationResponse":
		if v.isObject() {
			p.number, c.loggedIn = v.object()["MemberNumber"].member()
		} else {
			p.hangUp(RefusedError(v.str()))
		}
	default:
		p.hearRoom(event, v)
	}
}

// Closed implements [socket.Handler].
func (c *connection) Closed(cause error) {
	p := c.player
	p.mu.Lock()
	defer p.unlock()
	if p.line != c {
		return
	}
	if c.evicted == "ErrorRateLimited" && !c.greeted {
		// Too many new sockets from this address: nothing was sent, so try again.
		p.disconnect()
		p.arm(&p.retry, p.backOff(), func() { p.dial(c.hello) })
		return
	}
	if c.evicted != "" {
		cause = RefusedError(c.evicted)
	}
	p.hangUp(fmt.Errorf("%w: %w", ErrOffline, cause))
	if c.loggedIn && c.evicted != "ErrorDuplicatedLogin" {
		p.comeBack()
	}
}

func (p *Player) backOff() time.Duration {
	return retryDelay + time.Duration(p.rand.Int64N(int64(retryDelay)))
}

// comeBack keeps trying to get back to where the player was, if it behaves so.
func (p *Player) comeBack() {
	if !p.behaviour.Reconnects || p.closed {
		return
	}
	p.arm(&p.retry, p.backOff(), func() {
		s := p.rejoinStep(func() bool { return !p.loggedIn() })
		s.then = func(err error) {
			if err != nil {
				p.comeBack()
			}
		}
		p.enqueue("come back", s)
	})
}

func (p *Player) connect(hello bc.Packet) {
	p.retry.stop()
	p.disconnect()
	p.dial(hello)
}

func (p *Player) loginPacket() bc.Packet {
	return packet("AccountLogin", dict{"AccountName": p.cfg.Account, "Password": p.cfg.Password})
}

func (p *Player) sessionStep(start func() error) step {
	return step{start: start, until: p.loggedIn, then: func(err error) {
		if err != nil {
			p.retry.stop()
			p.disconnect()
		}
	}}
}

// Register connects and creates the player's account, which also logs it in.
func (p *Player) Register() *Call {
	return p.do("create account", p.sessionStep(func() error {
		c := p.cfg
		// The server would not answer at all.
		if !characterPattern.MatchString(c.Name) || !credentialPattern.MatchString(c.Account) || !credentialPattern.MatchString(c.Password) {
			return errCredentials
		}
		p.connect(packet("AccountCreate", dict{"Name": c.Name, "AccountName": c.Account, "Password": c.Password, "Email": ""}))
		return nil
	}))
}

// Login connects and logs in to an account that exists.
func (p *Player) Login() *Call {
	return p.do("log in", p.sessionStep(func() error {
		p.connect(p.loginPacket())
		return nil
	}))
}

// Disconnect closes the link without leaving the room first.
func (p *Player) Disconnect() *Call {
	return p.do("disconnect", step{start: func() error {
		p.retry.stop()
		p.disconnect()
		return nil
	}})
}

// Reconnect logs in on a new link and joins the room that the player was in
// when the last one ended, if any.
func (p *Player) Reconnect() *Call {
	return p.do("reconnect", p.rejoinStep(func() bool { return true }))
}

func (p *Player) rejoinStep(redial func() bool) step {
	join := func() {
		if p.lastRoom != "" && p.scene == nil {
			p.send("ChatRoomJoin", dict{"Name": p.lastRoom})
		}
	}
	return step{
		start: func() error {
			if redial() {
				p.connect(p.loginPacket())
			} else {
				join()
			}
			return nil
		},
		hear: func(event string, v value) error {
			if event == "LoginResponse" {
				join()
			}
			return refusal(event, v, "ChatRoomSearchResponse", "JoinedRoom")
		},
		until: func() bool { return p.loggedIn() && (p.lastRoom == "" || p.scene != nil) },
	}
}

// refusal returns an error if this packet is the answer, and not the good one.
func refusal(event string, v value, answer, good string) error {
	if event == answer && v.str() != good {
		return RefusedError(v.str())
	}
	return nil
}

// Send sends any packet, well formed or not. The payload goes through package json.
func (p *Player) Send(event string, payload any) *Call {
	v, err := marshal(payload)
	return p.do("send "+event, step{start: func() error {
		if err != nil {
			return err
		}
		if !p.loggedIn() {
			return ErrOffline
		}
		p.noteOwn(event, v.object())
		p.send(event, v)
		return nil
	}})
}
