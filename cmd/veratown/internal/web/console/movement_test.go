package console_test

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/desktop"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/qualify"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/starter"
)

// followRedirect opens the page that a first run gives the browser.
func followRedirect(b tab, page string) {
	b.do(chromedp.Navigate("file://"+filepath.ToSlash(page)), chromedp.WaitVisible(chromedp.CSS("#app")))
	b.faults.Lock()
	defer b.faults.Unlock()
	b.faults.list = slices.DeleteFunc(b.faults.list, func(fault string) bool { return strings.HasPrefix(fault, "a request for file:") })
}

func TestTurningMovementOn(t *testing.T) {
	shareBrowser(t)
	sim := bcsim.NewServer(bcsim.Options{})
	for _, name := range []string{"Veratown", "First", "Second"} {
		_, err := sim.AddAccount(name, name)
		must(t, err)
	}
	_, m, err := starter.Town()
	must(t, err)
	bot, err := app.Start(t.Context(), &config.Config{Server: server, Origin: server, Data: t.TempDir(), HTTP: "127.0.0.1:0", Rooms: []config.Room{
		{Key: "square", Name: "Square", Account: "Veratown", Settings: config.Settings{Map: m}},
	}}, app.Options{Dialer: sim.Dialer(server), Password: func(r config.Room) string { return r.Account }, Qualifier: qualify.Beside})
	must(t, err)
	t.Cleanup(func() { must(t, bot.Stop()) })
	link, err := bot.ConsoleLink()
	must(t, err)

	b := openTab(t, bot.URL())
	b.onDesk()
	page := filepath.Join(t.TempDir(), "console.html")
	must(t, desktop.WriteRedirect(page, link))
	followRedirect(b, page)
	b.step("leads from the problem and the first steps", func(b tab) {
		b.sees("#link", "Live")
		b.sees("#members", "Veratown")
		b.photograph("movement-off")
		b.click("#to-build")
		b.sees(`[data-key="movement"] a`, "Turn movement on")
		b.click(`#problems li a`)
		b.sees("#page-movement h2", "Movement is off")
		b.fill("#first-player", "#2")
		b.fill("#second-player", "me")
		b.click("#start-checks")
		b.sees("#movement-error", "digits")
		b.fill("#second-player", "3")
		b.photograph("movement-form")
	})
	b.step("shows each check, and turns movement on", func(b tab) {
		b.click("#start-checks")
		b.sees("#movement-guide", "!ready")
		b.photograph("movement-gathering")
		room := eval[string](b, `document.getElementById("checks-room").textContent`)
		var players []*bcsim.Player
		for _, name := range []string{"First", "Second"} {
			p := bcsim.NewPlayer(sim.Dialer(server), bcsim.PlayerConfig{Name: name, Behaviour: bcsim.Behaviour{ReportDelay: 20 * time.Millisecond}})
			b.Cleanup(p.Close)
			p.Login()
			p.Join(room)
			p.Type("!ready")
			players = append(players, p)
		}
		first, second := players[0], players[1]
		told := func(p *bcsim.Player, what string) {
			b.Helper()
			ctx, cancel := context.WithTimeout(b.Context(), patience)
			defer cancel()
			_, err := p.Await(ctx, what)
			must(b.TB, err)
		}

		b.sees("#movement-guide", "#2 to switch to the character view")
		b.sees(`#checks [data-key="admin teleport"] .badge`, "passed")
		b.sees(`#checks [data-key="clients and map modes"] .badge`, "running")
		b.photograph("movement-checking")
		first.SetView(bcsim.CharacterView)
		first.Type("!ready")
		told(first, "back to the map")
		first.SetView(bcsim.MapView)
		told(second, "reload")
		second.Disconnect()
		second.Reconnect()
		second.Type("!ready")
		b.sees("#movement-guide", "#2 to take one step")
		at, _ := first.Position()
		at.Y++
		first.Walk(at)

		b.sees("#page-movement h2", "Movement is on")
		b.until(`document.querySelectorAll("#checks .badge.good").length === 5`)
		b.onPhone()
		b.photograph("movement-on")
		if !bot.Town().Qualified() {
			b.Error("the town is not qualified")
		}
	})
}
