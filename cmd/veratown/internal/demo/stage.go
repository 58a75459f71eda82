package demo

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/script"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/custom"
)

const (
	origin = "http://localhost"
	// setUpTime bounds all that comes before the tour.
	setUpTime = time.Minute
)

// A stage is all that a scene plays on: the server, the bot in its room, and the
// cast, each on a socket of their own.
type stage struct {
	show display
	// key and name are those of the room in which the cast plays.
	key, name string
	// watched is set if the tour should leave time to read it.
	watched bool
	// inGarden is set while the garden is drawn in place of the square.
	inGarden atomic.Bool

	server   *bcsim.Server
	listener *bcsim.Listener
	bot      bc.MemberNumber
	guard    bc.MemberNumber
	numbers  map[role]bc.MemberNumber
	players  map[role]*bcsim.Player
	app      *app.App
	town     *actors.Town
	ledger   *ledger
	// console says how to open the web console, or is "" if there is none.
	console string
}

// newStage returns once the bot has seen all the cast.
func newStage(ctx context.Context, opts Options, show display) (*stage, error) {
	ctx, cancel := context.WithTimeout(ctx, setUpTime)
	defer cancel()
	s := emptyStage(show, roomKey, roomName)
	for _, step := range []func() error{
		func() error { return s.startServer(ctx, opts.Data, nil) },
		func() error { return s.startTown(ctx, opts) },
		func() error { return s.admitCast(ctx) },
	} {
		if err := step(); err != nil {
			return nil, errors.Join(err, s.close())
		}
	}
	return s, nil
}

func emptyStage(show display, key, name string) *stage {
	return &stage{show: show, key: key, name: name, numbers: map[role]bc.MemberNumber{}, players: map[role]*bcsim.Player{}}
}

func (s *stage) number(r role) bc.MemberNumber { return s.numbers[r] }

// startServer prefers the address of the last run, whose pass then still holds.
// Overhear, if set, is shown each packet that reaches it.
func (s *stage) startServer(ctx context.Context, dir string, overhear func(bc.MemberNumber, bc.Packet)) error {
	port, err := lastPort(ctx, dir)
	if err != nil {
		return err
	}
	s.server = bcsim.NewServer(bcsim.Options{OnPacket: overhear})
	if s.bot, err = s.server.AddAccount(botAccount, botAccount); err != nil {
		return err
	}
	for _, c := range cast {
		if s.numbers[c.role], err = s.server.AddAccount(string(c.role), string(c.role)); err != nil {
			return err
		}
	}
	if _, err = s.server.AddAccount(gardenAccount, gardenAccount); err != nil {
		return err
	}
	if s.guard, err = s.server.AddAccount(guardAccount, guardAccount); err != nil {
		return err
	}
	if s.listener, err = s.server.Listen("127.0.0.1:" + port); err != nil {
		if s.listener, err = s.server.Listen("127.0.0.1:0"); err != nil {
			return err
		}
	}
	s.show.say(entry{note, "", "A simulated server is listening on " + s.listener.URL()})
	return nil
}

// startTown starts the bot in the rooms of the tour.
func (s *stage) startTown(ctx context.Context, opts Options) error {
	m, err := grid.ParseSketch(sketch)
	if err != nil {
		return err
	}
	garden, err := grid.ParseSketch(gardenSketch)
	if err != nil {
		return err
	}
	admins := []bc.MemberNumber{s.number(mayor)}
	return s.startBot(ctx, opts, nil, []config.Room{
		{Key: roomKey, Name: roomName, Account: botAccount, Settings: config.Settings{Admins: admins, Map: m}},
		{Key: gardenKey, Name: gardenName, Account: gardenAccount, Settings: config.Settings{Admins: admins, Map: garden}},
	}, []config.Helper{{Key: guardKey, Account: guardAccount, Room: roomKey}})
}

// startBot returns once it is in the cast's room. The engine may be nil.
func (s *stage) startBot(ctx context.Context, opts Options, engine script.Engine, rooms []config.Room, helpers []config.Helper) (err error) {
	s.app, err = app.Start(ctx, &config.Config{
		Server: s.listener.URL(), Origin: origin, Data: opts.Data, HTTP: opts.HTTP, Rooms: rooms, Helpers: helpers,
	}, app.Options{Version: opts.Version, Features: custom.Features(ctx), Scripts: engine, Password: func(r config.Room) string { return r.Account }})
	if err != nil {
		return err
	}
	s.town = s.app.Town()
	if s.app.URL() != "" {
		link, err := s.app.ConsoleLink()
		if err != nil { // its token was revoked, so the page will ask for another
			link = s.app.URL()
		}
		s.console = "Web console: " + link
	}
	if err := poll(ctx, func() (bool, error) { return s.town.Room(s.key) != nil, s.town.Err() }); err != nil {
		return fmt.Errorf("waiting for the bot to enter its room: %w", err)
	}
	s.ledger, err = newLedger(ctx, s.app.Log())
	return err
}

func (s *stage) admitCast(ctx context.Context) error {
	dialer, err := socket.NewDialer(s.listener.URL(), origin)
	if err != nil {
		return err
	}
	for _, c := range cast {
		cfg := bcsim.PlayerConfig{Name: string(c.role)}
		if c.role == mayor {
			cfg.OnSee = s.overhear
		}
		p := bcsim.NewPlayer(dialer, cfg)
		s.players[c.role] = p
		for _, call := range []*bcsim.Call{p.Login(), p.Join(roomName), p.Place(c.at)} {
			if err := call.Wait(ctx); err != nil {
				return err
			}
		}
		if err := s.awaitTile(ctx, c.role, c.at); err != nil {
			return err
		}
	}
	s.show.say(entry{note, "", fmt.Sprintf("The bot runs %q over Socket.IO. This is the Mayor's chat.", roomName)})
	return nil
}

// awaitTile returns once the bot has seen r on tile.
func (s *stage) awaitTile(ctx context.Context, r role, tile grid.Point) error {
	if err := poll(ctx, func() (bool, error) {
		at, placed := s.town.Room(roomKey).Tile(s.number(r))
		return placed && at == tile, s.town.Err()
	}); err != nil {
		return fmt.Errorf("waiting for the bot to see the %s: %w", r, err)
	}
	return nil
}

// overhear shows a line of the mayor's chat. It skips the server's own notices,
// which are keys that only the game's client can put into words.
func (s *stage) overhear(l bcsim.Line) {
	if l.Type == "Chat" || l.Type == "Whisper" || l.Type == "Emote" {
		s.show.say(entryOf(l, s.isReply(l)))
	}
}

// close stops whatever has been started, the bot first.
func (s *stage) close() (err error) {
	if s.app != nil {
		err = s.app.Stop()
	}
	for _, p := range s.players {
		p.Close()
	}
	if s.listener != nil {
		err = errors.Join(err, s.listener.Close())
	}
	return err
}
