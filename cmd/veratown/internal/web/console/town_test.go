package console_test

import (
	"bytes"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
)

const markup = "<img src=x onerror=alert(1)>"

// The members' numbers follow the order in which they enter.
const (
	mayor   = "3"
	visitor = "4"
	baker   = "5"
	mallory = "6"
)

// A town is a real bot in two simulated rooms, behind a proxy that can fail.
type town struct {
	*bot
	players   map[string]*bcsim.Player
	firstWalk string // its position in the log

	proxy *httptest.Server
	// target is where the bot listens.
	target atomic.Pointer[url.URL]
	down   atomic.Bool
	// misplace makes the next stream ask for a position that the log lacks.
	misplace atomic.Bool
	// resumed is the position from which the last stream was asked for.
	resumed atomic.Pointer[string]
	// rename gives Mallory a name that neither the game nor the town would let through.
	rename atomic.Bool
	// readings counts the requests for the square.
	readings atomic.Int64
}

// startEmptyTown starts a town in which nothing is built.
func startEmptyTown(t *testing.T) *town {
	yard, err := grid.ParseSketch("#########\n#@.bsg.T#\n#>>^!~?*#\n#B#S#G#U#")
	must(t, err)
	tn := &town{players: map[string]*bcsim.Player{}, bot: startBot(t, config.Config{Rooms: []config.Room{
		{Key: "square", Name: "Veratown Square", Account: "Veratown", Settings: config.Settings{Admins: []bc.MemberNumber{3}, Map: squareMap(t)}},
		{Key: "yard", Name: "The Yard", Account: "Porter", Settings: config.Settings{Map: yard}},
	}})}
	for i, name := range []string{"Mayor", "Visitor", "Baker", "Mallory"} {
		at := []grid.Point{{X: 15, Y: 6}, {X: 13, Y: 8}, {X: 19, Y: 8}, {X: 22, Y: 3}}[i]
		tn.players[name] = tn.admit(t, name, at.X, at.Y)
	}
	tn.aimProxy(t)
	tn.startProxy(t)
	return tn
}

func startTown(t *testing.T) *town {
	tn := startEmptyTown(t)
	for _, line := range []string{
		`location add hall rect:1,1,5,5 name:"Town Hall"`, `location add baths rect:1,10,5,11 name:"Bath House"`,
		"door add store xy:23,9", "credits grant @" + baker + " 50",
	} {
		must(t, tn.players["Mayor"].Type("/bot "+line).Wait(t.Context()))
	}
	return tn
}

func (tn *town) aimProxy(t testing.TB) {
	target, err := url.Parse(tn.URL())
	must(t, err)
	tn.target.Store(target)
}

func (tn *town) startProxy(t *testing.T) {
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(tn.target.Load())
		r.Out.Host = r.In.Host
	}}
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
