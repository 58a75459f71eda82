package bench

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/sqlitelog"
)

const (
	roomKey     = "bench"
	reportDelay = 500 * time.Millisecond
	// patience bounds the life of a rig, so that a hang is a failure.
	patience = 5 * time.Minute
)

// A rig is a running town of one room, with its server and its players. It
// fails the benchmark on any error, and ends with it.
type rig struct {
	b   *testing.B
	ctx context.Context

	server *bcsim.Server
	url    string // the server's
	dir    string // the log's
	log    events.Reader
	town   *actors.Town
	// stopTown also releases dir.
	stopTown func()
	// players are in the order of their tiles. The first is the only admin.
	players []*bcsim.Player

	// bare gives each guest of a hall one item and no profile, which favours a bot whose work grows with outfits.
	bare bool

	dials   atomic.Int64 // the bot's
	packets atomic.Int64 // that the server took from the bot
}

// newRig returns once the bot has seen a player on each of the tiles of m.
func newRig(b *testing.B, m *grid.Map, tiles []grid.Point) *rig {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.Context(), patience)
	b.Cleanup(cancel)
	r := &rig{b: b, ctx: ctx}

	const bot bc.MemberNumber = 1 // the first account
	r.server = bcsim.NewServer(bcsim.Options{OnPacket: func(from bc.MemberNumber, _ bc.Packet) {
		if from == bot {
			r.packets.Add(1)
		}
	}})
	_, err := r.server.AddAccount("Bot", "Bot")
	r.must(err)
	listener, err := r.server.Listen("127.0.0.1:0")
	r.must(err)
	b.Cleanup(func() { _ = listener.Close() })
	dialer, err := socket.NewDialer(listener.URL(), origin)
	r.must(err)

	for i := range tiles {
		p := bcsim.NewPlayer(dialer, bcsim.PlayerConfig{
			Name: fmt.Sprintf("Player %c", 'A'+i), Behaviour: bcsim.Behaviour{ReportDelay: reportDelay},
		})
		b.Cleanup(p.Close)
		r.must(p.Register().Wait(ctx))
		r.players = append(r.players, p)
	}
	r.startTown(listener.URL(), dialer, m)
	for i, p := range r.players {
		// A player steps off a tile that another seems to be on, and one who has not
		// reported seems to be at the spawn. So nobody steps aside until all are placed.
		p.Behave(bcsim.Behaviour{ReportDelay: reportDelay, Immobile: true})
		r.must(p.Join(roomKey).Wait(ctx))
		r.must(p.Place(tiles[i]).Wait(ctx))
	}
	r.until("the bot and the players to see every player", func() bool {
		room := r.town.Room(roomKey)
		for i, p := range r.players {
			if at, placed := room.Tile(p.Number()); !placed || at != tiles[i] {
				return false
			}
			for _, other := range r.players {
				view, _ := other.Room()
				if at, placed := view.Positions[p.Number()]; other != p && (!placed || at != tiles[i]) {
					return false
				}
			}
		}
		return true
	})
	for _, p := range r.players {
		p.Behave(bcsim.Behaviour{ReportDelay: reportDelay})
	}
	return r
}

func (r *rig) startTown(server string, dialer socket.Dialer, m *grid.Map) {
	r.url, r.dir = server, r.b.TempDir()
	log, err := sqlitelog.Open(r.ctx, r.dir)
	r.must(err)
	closeLog := sync.OnceFunc(func() { r.must(log.Close()) })
	r.b.Cleanup(closeLog)
	r.log = log

	r.town, err = actors.Start(r.ctx, actors.Config{
		Log: log, Server: server, Dialer: countingDialer{dialer, &r.dials},
		Rooms: []actors.Room{{
			Key: roomKey, Account: "Bot", Password: func() string { return "Bot" },
			Settings: bc.Settings{Name: roomKey, Admin: []bc.MemberNumber{r.admin().Number()}, MapData: m.MapData()},
		}},
	})
	r.must(err)
	r.stopTown = sync.OnceFunc(func() {
		r.town.Stop()
		<-r.town.Done()
		r.must(r.town.Err())
		closeLog()
	})
	r.b.Cleanup(r.stopTown)
	// The checks themselves are not what is measured.
	r.must(r.town.Qualify(r.ctx, events.ByCLI, events.MovementQualified{Server: server, Passed: true, Proved: events.ProvedServer}))
	r.until("the bot to enter its room", func() bool { return r.town.Room(roomKey) != nil })
}

func (r *rig) admin() *bcsim.Player { return r.players[0] }

// disconnects counts the times that the bot had to dial again.
func (r *rig) disconnects() int { return int(r.dials.Load()) - 1 }

func (r *rig) must(err error) {
	r.b.Helper()
	if err != nil {
		r.b.Fatal(err)
	}
}

// until polls cond. No figure depends on when it returns.
func (r *rig) until(what string, cond func() bool) {
	r.b.Helper()
	for !cond() {
		select {
		case <-r.ctx.Done():
			r.b.Fatalf("waiting for %s: %v", what, r.ctx.Err())
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// follow shows see each event from now on, until it returns false.
// Call it before the cause of those events, and wait after.
func (r *rig) follow(see func(events.Event, events.Data) bool) (wait func()) {
	head, err := r.log.Head(r.ctx)
	r.must(err)
	return r.readFrom(head.Position+1, see)
}

// readFrom is like follow, from the event at next.
func (r *rig) readFrom(next uint64, see func(events.Event, events.Data) bool) (wait func()) {
	catalog, err := events.NewCatalog(actors.EventTypes()...)
	r.must(err)
	return func() {
		r.until("the log", func() bool {
			for e, err := range r.log.Read(r.ctx, next) {
				r.must(err)
				data, err := catalog.Decode(e)
				r.must(err)
				next++
				if !see(e, data) {
					return true
				}
			}
			return false
		})
	}
}

type countingDialer struct {
	socket.Dialer
	dials *atomic.Int64
}

func (d countingDialer) Dial(h socket.Handler) socket.Conn {
	d.dials.Add(1)
	return d.Dialer.Dial(h)
}
