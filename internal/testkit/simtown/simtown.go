// Package simtown is a kit for tests of towns with several rooms and helpers: an
// [actortest.Town], held to all its rules, on a [bcsim.Server] and fake time.
package simtown

import (
	"cmp"
	"maps"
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
)

const origin = "http://localhost"

// A Room is one of the town's rooms.
type Room struct {
	// Key is also the room's name, and its bot's account.
	Key string
	// Sketch is its map, for [grid.ParseSketch]. The default is 12 by 12 tiles of floor.
	Sketch string
	// Limit is the most members. The default is 20.
	Limit int
}

// A Helper is one of the town's helpers. Its Key is also its account, and Room its home.
type Helper struct{ Key, Room string }

// Options describe the town. Keys are letters only, as names in BC are.
type Options struct {
	Rooms   []Room
	Helpers []Helper
	// Town is passed on. Its Configure runs after the rooms and helpers are set.
	Town actortest.Options
	// Server is passed on, with the town's clock.
	Server bcsim.Options
	// Wire, if set, stands between the town and the server. Players don't use it.
	Wire func(socket.Dialer) socket.Dialer
	// Unready returns at once, without waiting for the accounts to enter their rooms.
	Unready bool
}

// A Town is a town under test, with its server. Of the methods of
// [actortest.Town], those that send synthetic syncs can't be used.
type Town struct {
	*actortest.Town
	Server *bcsim.Server
	Clock  socket.Clock

	t       testing.TB
	opts    Options
	numbers map[string]bc.MemberNumber
	admins  []bc.MemberNumber
}

// New starts a town, and waits until each of its accounts stands in its room.
func New(t testing.TB, opts Options) *Town {
	t.Helper()
	s := &Town{t: t, opts: opts, numbers: map[string]bc.MemberNumber{}}
	town := opts.Town
	town.Dialer, town.Configure = s.serve, s.configure
	s.Town = actortest.New(t, town)
	if !opts.Unready {
		s.Ready()
	}
	return s
}

// adminNames are the players whom every room has as admins.
var adminNames = []string{"Admin", "Deputy"}

func (s *Town) serve(clock socket.Clock) socket.Dialer {
	s.opts.Server.Clock = clock
	s.Server, s.Clock = bcsim.NewServer(s.opts.Server), clock
	for _, name := range adminNames {
		s.admins = append(s.admins, s.account(name))
	}
	for _, key := range s.keys() {
		s.account(key)
	}
	if s.opts.Wire != nil {
		return s.opts.Wire(s.Server.Dialer(origin))
	}
	return s.Server.Dialer(origin)
}

func (s *Town) keys() (keys []string) {
	for _, r := range s.opts.Rooms {
		keys = append(keys, r.Key)
	}
	for _, h := range s.opts.Helpers {
		keys = append(keys, h.Key)
	}
	return keys
}

func (s *Town) account(name string) bc.MemberNumber {
	if s.numbers[name] == 0 {
		n, err := s.Server.AddAccount(name, actortest.Password)
		if err != nil {
			s.t.Fatalf("simtown: account %s: %v", name, err)
		}
		s.numbers[name] = n
	}
	return s.numbers[name]
}

func (s *Town) configure(cfg *actors.Config) {
	password := func() string { return actortest.Password }
	cfg.Rooms = nil
	for _, r := range s.opts.Rooms {
		m, err := grid.ParseSketch(cmp.Or(r.Sketch, strings.Repeat("............\n", 12)))
		if err != nil {
			s.t.Fatalf("simtown: the map of %s: %v", r.Key, err)
		}
		cfg.Rooms = append(cfg.Rooms, actors.Room{
			Key: r.Key, Account: r.Key, Password: password,
			Settings: bc.Settings{Name: r.Key, Limit: r.Limit, Admin: slices.Clone(s.admins), MapData: m.MapData()},
		})
	}
	for _, h := range s.opts.Helpers {
		cfg.Helpers = append(cfg.Helpers, actors.Helper{Key: h.Key, Account: h.Key, Password: password, Room: h.Room})
	}
	if s.opts.Town.Configure != nil {
		s.opts.Town.Configure(cfg)
	}
}

// Ready waits until each of the town's accounts stands in a room, as after a start.
func (s *Town) Ready() {
	s.t.Helper()
	for _, key := range s.keys() {
		if !s.Until(2*time.Minute, func() bool { _, placed := s.Tile(key); return placed }) {
			s.t.Fatalf("simtown: %s stands in no room:\n%s", key, strings.Join(s.Output(), "\n"))
		}
	}
	s.Wait(100 * time.Millisecond)
	s.Trace()
}

// Number returns the member number of a helper, a room's bot or a player.
// Admin is 1 and Deputy 2; the rooms' bots follow, and then the helpers.
func (s *Town) Number(name string) bc.MemberNumber {
	s.t.Helper()
	if s.numbers[name] == 0 {
		s.t.Fatalf("simtown: %q is none of %v", name, slices.Sorted(maps.Keys(s.numbers)))
	}
	return s.numbers[name]
}

// Where returns the key of the room in which the server has name, or "".
func (s *Town) Where(name string) string {
	for _, r := range s.opts.Rooms {
		if state, _ := s.Server.Room(r.Key); slices.Contains(state.Members, s.Number(name)) {
			return r.Key
		}
	}
	return ""
}

// Tile returns name's last report, as the server has it.
func (s *Town) Tile(name string) (grid.Point, bool) {
	state, _ := s.Server.Room(s.Where(name))
	at, placed := state.Positions[s.Number(name)]
	return at, placed
}

// Join brings a new player into a room, on a tile. Those named Admin and Deputy
// are admins of every room.
func (s *Town) Join(name, room string, x, y int) *bcsim.Player {
	s.t.Helper()
	s.account(name)
	p := bcsim.NewPlayer(s.Server.Dialer(origin), bcsim.PlayerConfig{Name: name, Password: actortest.Password, Clock: s.Clock})
	s.Do(p.Login(), p.Join(room), p.Place(grid.Point{X: x, Y: y}))
	return p
}

// Do lets time pass until the players' calls have ended, and fails the test if one fails.
func (s *Town) Do(calls ...*bcsim.Call) {
	s.t.Helper()
	for _, c := range calls {
		if !s.Until(time.Minute, func() bool { return c.Err() == nil }) {
			s.t.Fatalf("simtown: %v", c.Err())
		}
	}
	s.Wait(50 * time.Millisecond)
}

// Command has p say a line such as "!helper list", lets half a second pass, and
// returns what p has been whispered since the last [actortest.Town.Replies], a line each.
func (s *Town) Command(p *bcsim.Player, line string) string {
	s.t.Helper()
	s.Do(p.Type(line))
	s.Wait(450 * time.Millisecond)
	return strings.Join(s.Replies(p.Number()), "\n")
}
