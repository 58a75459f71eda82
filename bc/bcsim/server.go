package bcsim

import (
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/socket"
)

// Options configure a [Server]. The zero value is ready for use.
type Options struct {
	Clock socket.Clock
	// Seed fixes socket ids, shuffles and game dice.
	Seed uint64
	// ProductionOrigins share the environment "PROD". All other origins share
	// "DEV", and a link without an origin is alone in an environment of its own.
	ProductionOrigins []string
	// AddressLimits turns on the game's limits for one network address: 64
	// sockets, 2 new ones a second, 4 new accounts an hour and 12 in all. Links
	// in memory count as one address.
	AddressLimits bool
	// LoginTime is how long checking one password takes. Logins wait in line.
	LoginTime time.Duration
	// OnPacket, if set, is shown each client packet just before the server acts
	// on it; from is 0 before login. It may call the Server: a [Server.Cut]
	// from here loses the packet. It must not block.
	OnPacket func(from bc.MemberNumber, p bc.Packet)
	// OnMail, if set, receives the number that a password reset would mail. It
	// may call the Server, and must not block.
	OnMail func(account, resetNumber string)
}

// A Server is a Bondage Club server that keeps its accounts in memory. It is
// safe for concurrent use.
type Server struct {
	opts  Options
	clock socket.Clock

	mu   sync.Mutex
	rand *rand.Rand

	// Everything that crosses a link, either way, waits in this one queue. That
	// gives a run one order whatever the clock does with simultaneous timers.
	queue   []func()
	pumping bool

	accounts    []*account // accounts[n-1] is member n
	byName      map[string]*account
	links       []*link
	sessions    []*session
	rooms       []*room
	logins      []loginRequest
	addresses   map[string]*address
	nextReset   time.Time
	downUntil   time.Time
	rateLimited int
}

// NewServer returns a server with no accounts. It needs no closing.
func NewServer(opts Options) *Server {
	return &Server{
		opts:      opts,
		clock:     orSystem(opts.Clock),
		rand:      seeded(opts.Seed),
		byName:    map[string]*account{},
		addresses: map[string]*address{},
	}
}

// post queues f, which runs with s.mu held.
func (s *Server) post(f func()) {
	s.queue = append(s.queue, f)
	if !s.pumping {
		s.pumping = true
		s.after(0, s.pump)
	}
}

func (s *Server) pump() {
	for len(s.queue) > 0 {
		batch := s.queue
		s.queue = nil
		for _, f := range batch {
			f()
		}
	}
	s.pumping = false
}

// unlocked runs a caller's code. Only posted functions use it, so those calls
// never overlap.
func (s *Server) unlocked(f func()) {
	s.mu.Unlock()
	defer s.mu.Lock()
	f()
}

// after runs f with s.mu held.
func (s *Server) after(d time.Duration, f func()) (stop func() bool) {
	return s.clock.AfterFunc(d, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		f()
	})
}

// now is the time as it goes on the wire.
func (s *Server) now() int64 { return s.clock.Now().UnixMilli() }

func (s *Server) newID() string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	id := make([]byte, 20)
	for i := range id {
		id[i] = alphabet[s.rand.IntN(len(alphabet))]
	}
	return string(id)
}

func (s *Server) environment(origin string) string {
	switch {
	case origin == "":
		return s.newNumber()
	case slices.Contains(s.opts.ProductionOrigins, strings.ToLower(origin)):
		return "PROD"
	}
	return "DEV"
}

func (s *Server) sendInfo(l *link) {
	l.emit("ServerInfo", dict{"Time": s.now(), "OnlinePlayers": len(s.sessions)})
}

// online returns member n's session, or nil.
func (s *Server) online(n bc.MemberNumber) *session { return findSession(s.sessions, n) }

func findSession(list []*session, n bc.MemberNumber) *session {
	for _, m := range list {
		if m.number == n {
			return m
		}
	}
	return nil
}

// dispatch acts on one event. An event that is unknown, or that does not suit
// the link's state, gets no answer.
func (s *Server) dispatch(l *link, event string, v value) {
	switch {
	case l.session != nil:
		s.dispatchMember(l.session, event, v)
	case l.loggedOut:
		s.dispatchLoggedOut(l, event, v)
	case event == "AccountCreate":
		s.createAccount(l, v.object())
	case event == "AccountLogin":
		s.queueLogin(l, v.object())
	case event == "PasswordReset":
		s.startReset(l, v.str())
	case event == "PasswordResetProcess":
		s.finishReset(l, v.object())
	}
}

// dispatchLoggedOut serves a link that sent AccountDisconnect. It can never
// log in again, and only the requests that can fail are answered.
func (s *Server) dispatchLoggedOut(l *link, event string, v value) {
	switch event {
	case "AccountUpdateEmail":
		l.emit("AccountQueryResult", dict{"Query": "EmailUpdate", "Result": false})
	case "ChatRoomCreate":
		l.emit("ChatRoomCreateResponse", choose(creatable(v.object()), "AccountError", "InvalidRoomData"))
	case "ChatRoomJoin":
		l.emit("ChatRoomSearchResponse", choose(v.object()["Name"].str() != "", "AccountError", "InvalidRoomData"))
	}
}

func (s *Server) dispatchMember(m *session, event string, v value) {
	switch event {
	case "AccountUpdate":
		m.update(v)
	case "AccountUpdateEmail":
		m.updateEmail(v.object())
	case "AccountQuery":
		s.query(m, v.object())
	case "AccountBeep":
		s.beep(m, v.object())
	case "AccountOwnership":
		s.ownership(m, v.object())
	case "AccountLovership":
		s.lovership(m, v.object())
	case "AccountDifficulty":
		m.setDifficulty(v, s.now())
	case "AccountDisconnect":
		s.logOut(m)
	case "ChatRoomSearch":
		s.search(m, v.object())
	case "ChatRoomCreate":
		s.createRoom(m, v.object())
	case "ChatRoomJoin":
		s.join(m, v.object()["Name"].str())
	case "ChatRoomLeave":
		s.leave(m, "ServerLeave")
	case "ChatRoomCharacterPoseUpdate":
		m.setPose(v)
	case "ChatRoomCharacterExpressionUpdate":
		m.setExpression(v.object())
	case "ChatRoomCharacterArousalUpdate":
		m.setArousal(v)
	default:
		if m.room != nil {
			s.dispatchInRoom(m, event, v)
		}
	}
}

func (s *Server) dispatchInRoom(m *session, event string, v value) {
	switch event {
	case "ChatRoomChat":
		m.chat(v.object())
	case "ChatRoomCharacterUpdate":
		m.dress(v.object())
	case "ChatRoomCharacterItemUpdate":
		m.changeItem(v)
	case "ChatRoomCharacterMapDataUpdate":
		m.setPosition(v)
	case "ChatRoomAllowItem":
		m.askAllowItem(v.object())
	case "ChatRoomAdmin":
		s.administer(m, v.object())
	case "ChatRoomGame":
		if v.isComposite() {
			m.room.emit(nil, "ChatRoomGameResponse", dict{"Sender": m.number, "Data": v, "RNG": s.rand.Float64()})
		}
	}
}

func choose[T any](cond bool, yes, no T) T {
	if cond {
		return yes
	}
	return no
}

func without[T comparable](list []T, x T) []T {
	if i := slices.Index(list, x); i >= 0 {
		return slices.Delete(list, i, i+1)
	}
	return list
}
