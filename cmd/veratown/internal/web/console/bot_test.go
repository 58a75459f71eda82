package console_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/token"
	"github.com/veratown-bot/veratown/events"
)

// server is only a name: the bot reaches the simulator in memory.
const server = "http://localhost"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A bot is the real program, on a simulator of its own.
type bot struct {
	*app.App
	admin, auditor string // tokens

	sim   *bcsim.Server
	cfg   *config.Config
	kinds []feature.Kind
}

// squareMap is the map of the demo's town.
func squareMap(t testing.TB) *grid.Map {
	sketch, err := os.ReadFile("../../demo/town.txt")
	must(t, err)
	square, err := grid.ParseSketch(string(sketch))
	must(t, err)
	return square
}

// startBot starts a bot that may move members. The accounts of its rooms, and then of its helpers, get the first member numbers.
func startBot(t testing.TB, cfg config.Config, kinds ...feature.Kind) *bot {
	cfg.Server, cfg.Data, cfg.HTTP = server, t.TempDir(), "127.0.0.1:0"
	b := &bot{sim: bcsim.NewServer(bcsim.Options{}), cfg: &cfg, kinds: kinds}
	for _, room := range cfg.Rooms {
		b.addAccount(t, room.Account)
	}
	for _, helper := range cfg.Helpers {
		b.addAccount(t, helper.Account)
	}
	b.start(t)
	t.Cleanup(func() { must(t, b.Stop()) })
	must(t, b.Town().Qualify(t.Context(), events.ByCLI, events.MovementQualified{Server: server, Passed: true}))

	tokens, err := token.Open(cfg.Data, nil)
	must(t, err)
	for name, secret := range map[string]*string{token.Admin: &b.admin, token.Auditor: &b.auditor} {
		found, err := tokens.Get(name)
		must(t, err)
		*secret = found.Secret
	}
	return b
}

// start runs the program on the bot's data, and waits until it is in its rooms.
func (b *bot) start(t testing.TB) {
	entered := make(chan struct{}, 16)
	running, err := app.Start(t.Context(), b.cfg, app.Options{
		Version: "test", Dialer: b.sim.Dialer(server), Password: func(r config.Room) string { return r.Account },
		Features: []func() feature.Feature{func() feature.Feature {
			return feature.Feature{Name: "x-tours", Kinds: b.kinds, Observe: func(_ feature.Context, o bc.Observation) {
				if o.Before == nil && o.Room != nil {
					entered <- struct{}{}
				}
			}}
		}},
	})
	must(t, err)
	b.App = running
	for range b.cfg.Rooms {
		<-entered
	}
}

func (b *bot) addAccount(t testing.TB, name string) {
	_, err := b.sim.AddAccount(name, name)
	must(t, err)
}

// admit brings a player with the next member number into the first room. They report their moves without the game's delay.
func (b *bot) admit(t testing.TB, name string, x, y int) *bcsim.Player {
	b.addAccount(t, name)
	p := bcsim.NewPlayer(b.sim.Dialer(server), bcsim.PlayerConfig{Name: name, Behaviour: bcsim.Behaviour{ReportDelay: 20 * time.Millisecond}})
	t.Cleanup(p.Close)
	for _, call := range []*bcsim.Call{p.Login(), p.Join(b.cfg.Rooms[0].Name), p.Place(grid.Point{X: x, Y: y})} {
		must(t, call.Wait(t.Context()))
	}
	return p
}

// dawdle makes a player's walks last, so that a test can stop them halfway.
func dawdle(p *bcsim.Player) { p.Behave(bcsim.Behaviour{ReportDelay: time.Second}) }

// give gives a command in the square as someone else, waits for its end, and returns its text.
func (b *bot) give(t testing.TB, line string, args map[string]any) string {
	t.Helper()
	result, err := b.Town().Do(t.Context(), actors.Request{Room: "square", By: events.ByCLI, Command: line, Args: args, Wait: patience})
	must(t, err)
	return result.Text
}

// shows checks what a command's text says.
func (b *bot) shows(t testing.TB, line string, parts ...string) {
	t.Helper()
	text := b.give(t, line, nil)
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s says %q, without %q", line, text, part)
		}
	}
}
