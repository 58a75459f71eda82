package actors_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// A town with one room and one feature of its own, on a simulated server.
func Example() {
	ctx := context.Background()
	must := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	server := bcsim.NewServer(bcsim.Options{})
	_, err := server.AddAccount("porter", "secret")
	must(err)
	guest := bcsim.NewPlayer(server.Dialer("http://localhost"), bcsim.PlayerConfig{Name: "Guest"})
	defer guest.Close()
	must(guest.Register().Wait(ctx))
	must(guest.Create(bcsim.RoomSettings{Name: "Lodge"}).Wait(ctx))

	greeter := func() feature.Feature {
		return feature.Feature{Name: "x-greeter", Observe: func(ctx feature.Context, o bc.Observation) {
			if o.Before == nil && o.Room != nil {
				ctx.Whisper(o.Room.Members[0].Number, "Thank you for having me in the "+o.Room.Settings.Name+".")
			}
		}}
	}
	town, err := actors.Start(ctx, actors.Config{
		Log:      memlog.New(),
		Dialer:   server.Dialer("http://localhost"),
		Features: []func() feature.Feature{greeter},
		Rooms: []actors.Room{{
			Key: "lodge", Account: "porter", Password: func() string { return "secret" }, Settings: bc.Settings{Name: "Lodge"},
		}},
	})
	must(err)

	line, err := guest.Await(ctx, "Thank you")
	must(err)
	fmt.Println(line.Text)

	town.Stop()
	<-town.Done()
	must(town.Err())
	// Output: Thank you for having me in the Lodge.
}

// A stuckLog can make appends hang until they are abandoned.
type stuckLog struct {
	*memlog.Log
	stuck atomic.Bool
}

func (l *stuckLog) Append(ctx context.Context, commit []events.Event) error {
	if l.stuck.Load() {
		<-ctx.Done()
	}
	return l.Log.Append(ctx, commit)
}

// A liveTown runs on real goroutines. Its bubble fails the test if any is left.
type liveTown struct {
	*actors.Town
	server *bcsim.Server
	log    *stuckLog
}

func startLive(t *testing.T, helpers ...actors.Helper) liveTown {
	l := liveTown{server: bcsim.NewServer(bcsim.Options{}), log: &stuckLog{Log: memlog.New()}}
	if _, err := l.server.AddAccount("bot", "secret"); err != nil {
		t.Fatal(err)
	}
	for _, h := range helpers {
		if _, err := l.server.AddAccount(h.Account, h.Password()); err != nil {
			t.Fatal(err)
		}
	}
	firstPlayer := bc.MemberNumber(2 + len(helpers))
	floor := grid.NewMap(grid.Always, grid.Cell{Tile: 100, Object: grid.NoObject})
	var err error
	if l.Town, err = actors.Start(t.Context(), actors.Config{
		Log: l.log, Server: "http://sim.invalid", Dialer: l.server.Dialer(simOrigin), Helpers: helpers,
		Rooms: []actors.Room{{
			Key: "plaza", Account: "bot", Password: func() string { return "secret" },
			Settings: bc.Settings{Name: "Plaza", Admin: []bc.MemberNumber{firstPlayer}, MapData: floor.MapData()},
		}},
	}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.stop(t) })
	synctest.Wait()
	return l
}

func (l liveTown) stop(t *testing.T) {
	l.Stop()
	select {
	case <-l.Done():
	case <-time.After(5 * time.Second):
		t.Fatal("the town did not stop within 5 s")
	}
	synctest.Wait()
	if room, ok := l.server.Room("Plaza"); ok && slices.Contains(room.Members, simBot) {
		t.Error("the bot is still in the room")
	}
}

func (l liveTown) count(t *testing.T, eventType, part string) (n int) {
	for e, err := range l.log.Read(t.Context(), 1) {
		if err != nil {
			t.Fatal(err)
		}
		if e.Type == eventType && strings.Contains(string(e.Data), part) {
			n++
		}
	}
	return n
}

func TestTownOnRealGoroutines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		town := startLive(t)
		pass := events.MovementQualified{Server: "HTTP://sim.invalid:80/", Passed: true}
		if err := town.Qualify(t.Context(), events.ByCLI, pass); err != nil {
			t.Fatal(err)
		}
		var players []*bcsim.Player
		for i := range 8 {
			p := bcsim.NewPlayer(town.server.Dialer(simOrigin), bcsim.PlayerConfig{Name: "Guest" + string(rune('a'+i))})
			defer p.Close()
			p.Register()
			p.Join("Plaza")
			if err := p.Place(grid.Point{X: 5, Y: 5 + i}).Wait(t.Context()); err != nil {
				t.Fatal(err)
			}
			players = append(players, p)
		}
		walkAll := func(x int, lasting time.Duration) {
			for i, p := range players {
				players[0].Type(fmt.Sprintf("!map walk @%d to xy:%d,%d", p.Number(), x, 5+i))
			}
			<-time.After(lasting)
		}
		walkAll(10, 15*time.Second)
		walkAll(35, 5*time.Second)
		town.server.Cut(simBot)
		<-time.After(5 * time.Second)
		walkAll(35, 5*time.Second)
		town.stop(t)

		for _, reason := range []string{"completed", "disconnected", "cancelled"} {
			if n := town.count(t, "route.stopped", reason); n != len(players) {
				t.Errorf("%d routes ended %s, want %d", n, reason, len(players))
			}
		}
		if begun, ended := town.count(t, "action.requested", ""), town.count(t, "action.finished", ""); begun != ended || town.Err() != nil {
			t.Errorf("%d of %d actions ended; error: %v", ended, begun, town.Err())
		}
		if err := town.Qualify(t.Context(), events.ByCLI, pass); !errors.Is(err, actors.ErrStopped) {
			t.Errorf("a request after the stop gave %v", err)
		}
	})
}

func TestAStopInMidTaskLeavesNothingBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		town := startLive(t, actors.Helper{Key: "guard", Room: "plaza", Account: "guard", Password: func() string { return "secret" }})
		admin := bcsim.NewPlayer(town.server.Dialer(simOrigin), bcsim.PlayerConfig{Name: "Admin"})
		defer admin.Close()
		if err := admin.Register().Wait(t.Context()); err != nil {
			t.Fatal(err)
		}
		<-time.After(10 * time.Second)
		if err := admin.Join("Plaza").Wait(t.Context()); err != nil {
			t.Fatal(err)
		}
		admin.Place(grid.Point{X: 5, Y: 5})
		for _, line := range []string{"!patrol add rounds 9,9 30,9", "!patrol start", "!helper task guard go xy:38,38", "!helper task guard say later"} {
			admin.Type(line)
			<-time.After(2 * time.Second)
		}
		// The last position is still waiting for a commit when the stop begins.
		if err := admin.Place(grid.Point{X: 7, Y: 33}).Wait(t.Context()); err != nil {
			t.Fatal(err)
		}
		<-time.After(10 * time.Millisecond)
		town.stop(t)

		for _, want := range [][2]string{
			{"helper.task_started", ""}, {"helper.task_ended", ""}, {"helper.task_ended", "interrupted"},
			{coreevent.MemberMoved{}.EventType(), "[7,33]"},
		} {
			if n := town.count(t, want[0], want[1]); n != 1 {
				t.Errorf("the log has %d of %q", n, want)
			}
		}
		if town.Err() != nil {
			t.Error(town.Err())
		}
	})
}

func TestHangingLogNeitherDropsTheLinkNorHoldsUpAStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		town := startLive(t)
		town.log.stuck.Store(true)
		<-time.After(5*time.Minute + 500*time.Millisecond)
		if town.Room("plaza") == nil {
			t.Error("the log's silence was taken for the server's")
		}
		town.stop(t)
		if town.Err() == nil {
			t.Error("the lost events were not reported")
		}
	})
}

func TestStartRefusesABadConfig(t *testing.T) {
	good := actors.Room{Key: "plaza", Account: "bot", Password: func() string { return "x" }, Settings: bc.Settings{Name: "Plaza"}}
	slash, anonymous := good, good
	slash.Key, anonymous.Account = "a/b", ""
	for want, rooms := range map[string][]actors.Room{"unique": {good, good}, `"a/b"`: {slash}, "needs an Account": {anonymous}} {
		_, err := actors.Start(t.Context(), actors.Config{Log: memlog.New(), Dialer: bcsim.NewServer(bcsim.Options{}).Dialer(simOrigin), Rooms: rooms})
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
