package bcsim_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/internal/testkit/fakeclock"
)

type rig struct {
	*testing.T
	*bcsim.Server
	clock *fakeclock.Clock
}

func newRig(t *testing.T, opts bcsim.Options) *rig {
	clock := fakeclock.New(time.Unix(1e9, 0))
	opts.Clock = clock
	return &rig{t, bcsim.NewServer(opts), clock}
}

// A probe is a bare link that writes down what it hears.
type probe struct {
	socket.Conn
	rig *rig
	log []string
}

func (p *probe) Receive(pk bc.Packet) {
	if pk.Event != "ServerInfo" {
		p.log = append(p.log, pk.Event+" "+string(pk.Payload))
	}
}

func (p *probe) Closed(error) { p.log = append(p.log, closed) }

func (r *rig) dial() *probe {
	p := &probe{rig: r}
	p.Conn = r.Dialer(origin).Dial(p)
	r.clock.Advance(0)
	return p
}

func (r *rig) register(name string) *probe {
	p := r.dial()
	p.send("AccountCreate", `{"Name":%q,"AccountName":%[1]q,"Password":"x","Email":"%[1]s@example.invalid"}`, name)
	return p
}

// pair returns members 1 and 2, in one room.
func (r *rig) pair() (a, b *probe) {
	a, b = r.register("a"), r.register("b")
	a.send("ChatRoomCreate", `{"Name":"r","Description":"","Background":"","Private":false}`)
	b.send("ChatRoomJoin", `{"Name":"r"}`)
	r.clock.Advance(2 * time.Second)
	a.log, b.log = nil, nil
	return a, b
}

func (p *probe) send(event, format string, args ...any) {
	p.rig.Helper()
	if err := p.Send(bc.Packet{Event: event, Payload: fmt.Appendf(nil, format, args...)}); err != nil {
		p.rig.Fatal(err)
	}
	p.rig.clock.Advance(0)
}

// want checks that each packet since the last check contains its part.
func (p *probe) want(parts ...string) {
	p.rig.Helper()
	if !slices.EqualFunc(p.log, parts, strings.Contains) {
		p.rig.Errorf("got %.300q, want %q", p.log, parts)
	}
	p.log = nil
}

func TestLinkContract(t *testing.T) {
	r := newRig(t, bcsim.Options{})
	p := &probe{rig: r}
	p.Conn = r.Dialer(origin).Dial(p)
	if p.Send(bc.Packet{Event: "AccountLogin"}) == nil {
		t.Error("sent before the first packet")
	}
	r.clock.Advance(0)
	if p.Send(bc.Packet{Event: "AccountLogin", Payload: []byte("{")}) == nil {
		t.Error("sent broken JSON")
	}
	p.send("AccountLogin", `"%s"`, strings.Repeat("x", bc.MaxPacketBytes))
	p.want(closed)
	if p.Send(bc.Packet{Event: "AccountLogin"}) == nil {
		t.Error("sent after the end")
	}

	a, b := r.pair()
	_ = b.Send(bc.Packet{Event: "ChatRoomChat", Payload: []byte(`{"Type":"Chat","Content":"last words"}`)})
	b.Close()
	b.Close()
	r.clock.Advance(time.Hour)
	a.want("last words", "ServerDisconnect", "MemberLeave")
	b.want()
	a.Close()
	r.clock.Advance(0)
	if r.clock.Pending() > 0 {
		t.Error("a timer outlived the last link")
	}
}

func TestRateLimitWindow(t *testing.T) {
	for gap, want := range map[time.Duration]int{50 * ms: 1, 51 * ms: 0} {
		r := newRig(t, bcsim.Options{})
		p := r.dial()
		for range 21 {
			p.send("Unknown", "")
			r.clock.Advance(gap)
		}
		if got := r.RateLimited(); got != want {
			t.Errorf("a packet every %v: %d disconnects, want %d", gap, got, want)
		}
	}
}

func TestStallBunchesPackets(t *testing.T) {
	r := newRig(t, bcsim.Options{})
	a, b := r.pair()
	r.Stall(2, 3*time.Second)
	a.send("ChatRoomChat", `{"Type":"Hidden","Content":"held","Target":2}`)
	for range 21 {
		b.send("Unknown", "")
		r.clock.Advance(100 * ms)
	}
	b.want()
	r.clock.Advance(time.Second)
	b.want("held", "ErrorRateLimited", closed)
}

func TestSilenceEndsWithThePing(t *testing.T) {
	r := newRig(t, bcsim.Options{})
	a, b := r.pair()
	r.Silence(2)
	b.send("ChatRoomChat", `{"Type":"Chat","Content":"lost"}`)
	a.send("ChatRoomChat", `{"Type":"Hidden","Content":"lost","Target":2}`)
	r.clock.Advance(79 * time.Second)
	a.want()
	b.want()
	r.clock.Advance(time.Second)
	a.want("ServerDisconnect", "MemberLeave")
	b.want(closed)
}

func TestCutBeforeTheAnswer(t *testing.T) {
	var r *rig
	r = newRig(t, bcsim.Options{OnPacket: func(from bc.MemberNumber, p bc.Packet) {
		if p.Event == "ChatRoomLeave" {
			r.Cut(from)
		}
	}})
	a, b := r.pair()
	b.send("ChatRoomLeave", `""`)
	a.want("ServerDisconnect", "MemberLeave")
	b.want(closed)
	if r.Cut(2) {
		t.Error("cut a member who is offline")
	}
}

func TestLoginQueue(t *testing.T) {
	r := newRig(t, bcsim.Options{LoginTime: 100 * ms})
	var probes []*probe
	for range 17 {
		p := r.dial()
		p.send("AccountLogin", `{"AccountName":"a","Password":"x"}`)
		probes = append(probes, p)
	}
	r.clock.Advance(100 * ms)
	probes[0].want("InvalidNamePassword")
	probes[15].want()
	probes[16].want("LoginQueue 17")
	r.clock.Advance(16 * 150 * ms)
	probes[16].want("InvalidNamePassword")
}

func TestAddressLimits(t *testing.T) {
	r := newRig(t, bcsim.Options{AddressLimits: true})
	r.dial().want()
	r.dial().want()
	r.dial().want("ErrorRateLimited", closed)

	p := bcsim.NewPlayer(r.Dialer(origin), bcsim.PlayerConfig{Name: "Late", Clock: r.clock})
	call := p.Register()
	r.clock.Advance(3 * time.Second)
	if call.Err() != nil {
		t.Errorf("a refused player did not try again: %v", call.Err())
	}
	for i, want := range []string{"AccountCreated", "AccountCreated", "AccountCreated", "per day exceeded"} {
		r.clock.Advance(time.Second)
		r.register(string(rune('a' + i))).want(want)
	}
}

func TestPasswordReset(t *testing.T) {
	var account, number string
	r := newRig(t, bcsim.Options{OnMail: func(a, n string) { account, number = a, n }})
	r.register("a")
	p := r.dial()
	p.send("PasswordReset", `"a@example.invalid"`)
	p.send("PasswordResetProcess", `{"AccountName":%q,"ResetNumber":%q,"NewPassword":"new"}`, account, number)
	p.send("AccountLogin", `{"AccountName":"a","Password":"new"}`)
	p.want("EmailSent", "PasswordResetSuccessful", `"MemberNumber":1`)
}

func TestBondsRipenInAWeek(t *testing.T) {
	for event, stage := range map[string]string{"AccountOwnership": "EndTrial", "AccountLovership": "BeginEngagement"} {
		r := newRig(t, bcsim.Options{})
		a, b := r.pair()
		a.send(event, `{"MemberNumber":2,"Action":"Propose"}`)
		b.send(event, `{"MemberNumber":1,"Action":"Accept"}`)
		r.clock.Advance(7 * 24 * time.Hour)
		a.log, b.log = nil, nil
		a.send(event, `{"MemberNumber":2}`)
		a.want("CanOffer" + stage)
		a.send(event, `{"MemberNumber":2,"Action":"Propose"}`)
		b.send(event, `{"MemberNumber":1,"Action":"Accept"}`)
		if got := strings.Join(b.log, "\n"); !strings.Contains(got, `"Stage":1`) {
			t.Errorf("%s: got %s", event, got)
		}
	}
}

// No payload, of any shape or depth, harms the server or the room.
func TestAnyPayloadIsSurvived(t *testing.T) {
	events := strings.Fields(`AccountUpdate AccountUpdateEmail AccountQuery AccountBeep AccountOwnership AccountLovership
		AccountDifficulty ChatRoomSearch ChatRoomCreate ChatRoomJoin ChatRoomChat ChatRoomCharacterUpdate ChatRoomAdmin
		ChatRoomCharacterExpressionUpdate ChatRoomCharacterPoseUpdate ChatRoomCharacterArousalUpdate ChatRoomGame
		ChatRoomCharacterItemUpdate ChatRoomCharacterMapDataUpdate ChatRoomAllowItem`)
	payloads := []string{
		"", "null", "1e999", `""`, "[]", "{}", `{"MemberNumber":1e99,"Action":"Break"}`, `{"MemberNumber":-1,"Action":"Release"}`,
		`{"MemberNumber":0,"Action":"Swap"}`, `{"Type":"Chat","Content":""}`, `{"a` + strings.Repeat(".a", 5000) + `":1}`,
		strings.Repeat("[", 10000) + strings.Repeat("]", 10000),
	}
	r := newRig(t, bcsim.Options{})
	a, _ := r.pair()
	for _, event := range events {
		for _, payload := range payloads {
			a.send(event, "%s", payload)
			r.clock.Advance(100 * ms)
		}
	}
	if room, _ := r.Room("R"); !slices.Equal(room.Members, []bc.MemberNumber{1, 2}) {
		t.Errorf("the room has %v", room.Members)
	}
}
