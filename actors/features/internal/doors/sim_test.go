package doors_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/internal/testkit/testsize"
)

// A wire is the bot's way to the simulator. It can hold packets back, in order,
// or lose one update.
type wire struct {
	socket.Conn
	dialer        socket.Dialer
	stalled, lose bool
	held          []bc.Packet
}

func (w *wire) Dial(h socket.Handler) socket.Conn {
	w.Conn = w.dialer.Dial(h)
	return w
}

func (w *wire) Send(p bc.Packet) error {
	switch update := p.Event == "ChatRoomAdmin"; {
	case update && w.lose:
		w.lose = false
	case update && w.stalled || len(w.held) > 0:
		w.held = append(w.held, p)
	default:
		return w.Conn.Send(p)
	}
	return nil
}

// A sim is a scene on the simulator. Its first player is the admin.
type sim struct {
	*actortest.Town
	t       *testing.T
	server  *bcsim.Server
	wire    wire
	players []*bcsim.Player
}

func newSim(t *testing.T, players int) *sim {
	const origin = "http://players.invalid"
	s := &sim{t: t}
	var clock socket.Clock
	s.Town = actortest.New(t, actortest.Options{
		Admins:    []bc.MemberNumber{2}, // the bot is member 1
		Configure: func(cfg *actors.Config) { cfg.Rooms[0].Settings.Limit = 20 },
		Dialer: func(c socket.Clock) socket.Dialer {
			clock, s.server = c, bcsim.NewServer(bcsim.Options{Clock: c})
			if _, err := s.server.AddAccount(actortest.Account, actortest.Password); err != nil {
				t.Fatal(err)
			}
			s.wire.dialer = s.server.Dialer(origin)
			return &s.wire
		},
	})
	s.Wait(2 * time.Second)
	for i := range players {
		p := bcsim.NewPlayer(s.server.Dialer(origin), bcsim.PlayerConfig{Name: "Player " + string(rune('A'+i)), Clock: clock})
		p.Register()
		p.Join(actortest.Room)
		placed := p.Place(grid.Point{X: 9 + i, Y: 11})
		s.Wait(time.Second)
		if placed.Err() != nil {
			t.Fatal(placed.Err())
		}
		s.players = append(s.players, p)
	}
	s.types(0, "door add vault xy:10,10")
	s.types(0, "door code vault visit 77 once")
	return s
}

func (s *sim) types(player int, line string) {
	s.t.Helper()
	typed := s.players[player].Type("/bot " + line)
	if !s.Until(time.Minute, func() bool { return typed.Err() == nil }) { // a client paces its packets
		s.t.Fatal(typed.Err())
	}
	s.Wait(500 * time.Millisecond)
}

func (s *sim) flush() {
	held := s.wire.held
	s.wire.stalled, s.wire.held = false, nil
	for _, p := range held {
		if err := s.wire.Conn.Send(p); err != nil {
			s.t.Fatal(err)
		}
	}
	s.Wait(time.Second)
}

func (s *sim) room() (bcsim.RoomState, *grid.Map) {
	room, _ := s.server.Room(actortest.Room)
	m, err := grid.ParseMapData(room.MapData)
	if err != nil {
		s.t.Fatal(err)
	}
	return room, m
}

func (s *sim) shows(at grid.Point, want uint16) {
	s.t.Helper()
	if _, m := s.room(); m.Cell(at).Object != want {
		s.t.Fatalf("%s has %d, want %d; the admin saw %v", at, m.Cell(at).Object, want, s.players[0].Seen())
	}
}

func (s *sim) saw(player int, text string) bool {
	return strings.Contains(fmt.Sprint(s.players[player].Seen()), text)
}

func TestOpenTimeStartsAtALateWrite(t *testing.T) {
	s := newSim(t, 2)
	s.wire.stalled = true
	s.types(1, "code 77")
	s.Wait(8 * time.Second)
	s.flush()
	s.Wait(8 * time.Second)
	s.shows(vault, open)
	if !s.saw(1, "not confirmed") || !s.saw(1, "is open for") {
		t.Errorf("the guest saw %v", s.players[1].Seen())
	}
	s.Wait(2 * time.Second)
	s.shows(vault, locked)
}

func TestLostWriteIsNeitherClaimedNorRevived(t *testing.T) {
	s := newSim(t, 2)
	s.wire.lose = true
	s.types(1, "code 77")
	s.types(0, "door add side xy:20,20")
	s.Wait(10 * time.Second)
	s.shows(grid.Point{X: 20, Y: 20}, grid.NoObject)
	s.Wait(10 * time.Second)
	s.shows(grid.Point{X: 20, Y: 20}, locked)
	s.shows(vault, locked)
	if s.saw(1, "is open for") || !s.saw(1, "could not open") {
		t.Errorf("the guest saw %v", s.players[1].Seen())
	}
	s.types(1, "code 77")
	s.shows(vault, open)

	s.wire.lose = true
	s.Wait(40 * time.Second)
	s.shows(vault, locked)
}

func TestCrossedUpdateIsRestored(t *testing.T) {
	s := newSim(t, 3)
	wall := grid.Point{X: 30, Y: 30}
	_, m := s.room()
	s.players[0].EditMap(grid.Change{At: wall, Tile: 1000, Object: steel})
	s.Wait(3 * time.Second)
	s.wire.stalled = true
	s.types(1, "code 77")
	s.Wait(2 * time.Second)
	s.players[0].Ban(s.players[2].Number())
	s.Wait(time.Second)
	s.flush()
	s.shows(vault, open)
	s.shows(wall, steel)
	s.Wait(time.Minute)
	s.shows(vault, locked)
	room, now := s.room()
	if cells, _ := grid.Diff(m, now); len(cells) != 1 || !slices.Contains(room.Ban, s.players[2].Number()) {
		t.Errorf("the changed cells are %v, and the bans %v", cells, room.Ban)
	}
}

func TestThirtyDoorsAreRepairedWithinTheRateLimit(t *testing.T) {
	s := newSim(t, testsize.Pick(2, 19)) // each player parses every write of the map
	for x := range 30 {
		s.types(0, fmt.Sprintf("door add d%d xy:%d,30 time:1h", x, x))
		s.types(0, fmt.Sprintf("door open d%d", x))
	}
	s.Wait(5 * time.Second)
	for x := range 30 {
		s.shows(grid.Point{X: x, Y: 30}, open)
	}
	s.Crash()
	s.Start()
	s.Wait(15 * time.Second)
	for x := range 30 {
		s.shows(grid.Point{X: x, Y: 30}, locked)
	}
	if n := s.server.RateLimited(); n != 0 {
		t.Errorf("%d sockets were cut for their rate", n)
	}
}
