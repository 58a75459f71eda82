package console_test

import (
	"bytes"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"sync/atomic"
	"testing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/token"
	"github.com/veratown-bot/veratown/events"
)

const (
	// server is only a name: the bot reaches the simulator in memory.
	server = "http://localhost"
	markup = "<img src=x onerror=alert(1)>"
)

// The members' numbers follow the order in which startTown adds their accounts.
const (
	mayor   = "3"
	visitor = "4"
	baker   = "5"
	mallory = "6"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A town is a real bot in two simulated rooms, behind a proxy that can fail.
type town struct {
	players        map[string]*bcsim.Player
	admin, auditor string // tokens
	firstWalk      string // its position in the log

	proxy *httptest.Server
	down  atomic.Bool
	// misplace makes the next stream ask for a position that the log lacks.
	misplace atomic.Bool
	// resumed is the position from which the last stream was asked for.
	resumed atomic.Pointer[string]
	// rename gives Mallory a name that neither the game nor the town would let through.
	rename atomic.Bool
	// readings counts the requests for the square.
	readings atomic.Int64
}

func startTown(t *testing.T) *town {
	sim := bcsim.NewServer(bcsim.Options{})
	for _, name := range []string{"Veratown", "Porter", "Mayor", "Visitor", "Baker", "Mallory"} {
		_, err := sim.AddAccount(name, name)
		must(t, err)
	}
	sketch, err := os.ReadFile("../../demo/town.txt")
	must(t, err)
	square, err := grid.ParseSketch(string(sketch))
	must(t, err)
	yard, err := grid.ParseSketch("#########\n#@.bsg.T#\n#>>^!~?*#\n#B#S#G#U#")
	must(t, err)

	cfg := &config.Config{Server: server, Data: t.TempDir(), HTTP: "127.0.0.1:0", Rooms: []config.Room{
		{Key: "square", Name: "Veratown Square", Account: "Veratown", Settings: config.Settings{Admins: []bc.MemberNumber{3}, Map: square}},
		{Key: "yard", Name: "The Yard", Account: "Porter", Settings: config.Settings{Map: yard}},
	}}
	entered := make(chan struct{}, 16)
	bot, err := app.Start(t.Context(), cfg, app.Options{
		Version: "test", Dialer: sim.Dialer(server), Password: func(r config.Room) string { return r.Account },
		Features: []func() feature.Feature{func() feature.Feature {
			return feature.Feature{Name: "x-watch", Observe: func(_ feature.Context, o bc.Observation) {
				if o.Before == nil && o.Room != nil {
					entered <- struct{}{}
				}
			}}
		}},
	})
	must(t, err)
	t.Cleanup(func() { must(t, bot.Stop()) })
	must(t, bot.Town().Qualify(t.Context(), events.ByCLI, events.MovementQualified{Server: server, Passed: true}))
	for range cfg.Rooms {
		<-entered
	}

	tn := &town{players: map[string]*bcsim.Player{}}
	for i, name := range []string{"Mayor", "Visitor", "Baker", "Mallory"} {
		p := bcsim.NewPlayer(sim.Dialer(server), bcsim.PlayerConfig{Name: name})
		t.Cleanup(p.Close)
		at := []grid.Point{{X: 15, Y: 6}, {X: 13, Y: 8}, {X: 19, Y: 8}, {X: 22, Y: 3}}[i]
		for _, call := range []*bcsim.Call{p.Login(), p.Join("Veratown Square"), p.Place(at)} {
			must(t, call.Wait(t.Context()))
		}
		tn.players[name] = p
	}
	for _, line := range []string{
		`location add hall rect:1,1,5,5 name:"Town Hall"`, `location add baths rect:1,10,5,11 name:"Bath House"`,
		"door add store xy:23,9", "credits grant @" + baker + " 50",
	} {
		must(t, tn.players["Mayor"].Type("/bot "+line).Wait(t.Context()))
	}

	tokens, err := token.Open(cfg.Data, nil)
	must(t, err)
	for name, secret := range map[string]*string{token.Admin: &tn.admin, token.Auditor: &tn.auditor} {
		found, err := tokens.Get(name)
		must(t, err)
		*secret = found.Secret
	}
	tn.startProxy(t, bot.URL())
	return tn
}

func (tn *town) startProxy(t *testing.T, to string) {
	target, err := url.Parse(to)
	must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	proxy.ModifyResponse = func(r *http.Response) error {
		if !tn.rename.Load() || r.Request.URL.Path != "/api/v1/names" {
			return nil
		}
		defer r.Body.Close()
		body, err := io.ReadAll(r.Body)
		r.Header.Del("Content-Length")
		r.Body = io.NopCloser(bytes.NewReader(bytes.ReplaceAll(body, []byte("Mallory"), []byte(markup))))
		return err
	}
	tn.proxy = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if tn.down.Load() {
			http.Error(w, "down", http.StatusBadGateway)
			return
		}
		switch r.URL.Path {
		case "/api/v1/rooms/square":
			tn.readings.Add(1)
		case "/api/v1/stream":
			tn.resumed.Store(new(r.Header.Get("Last-Event-ID")))
			if tn.misplace.Swap(false) {
				r.Header.Set("Last-Event-ID", "1000000")
			}
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		tn.proxy.CloseClientConnections()
		tn.proxy.Close()
	})
}
