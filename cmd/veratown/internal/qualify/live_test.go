package qualify

import (
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/api"
)

func TestBesideARunningBot(t *testing.T) {
	inWorld(t, func(w *world) {
		_, _ = w.server.AddAccount("Bot", "Sesame")
		opts := app.Options{Dialer: w.opts.Dialer, Scratch: true}
		bot, err := app.Start(w.Context(), w.cfg, opts)
		if err != nil {
			w.Fatal(err)
		}
		defer bot.Stop() //nolint:errcheck // nothing of that town is kept
		town := bot.Town()
		checks := Beside(town, w.cfg, opts)
		after := func(d time.Duration, state string, inRoom, qualified bool) api.Qualification {
			w.Helper()
			time.Sleep(d)
			now := checks.Progress()
			if now.State != state || (town.Room("plaza") != nil) != inRoom || town.Qualified() != qualified {
				w.Fatalf("want %s, in the room %t and qualified %t; got %+v and %v", state, inRoom, qualified, now, town.Problems())
			}
			return now
		}
		targets := []bc.MemberNumber{2, 3}
		after(5*time.Second, api.Idle, true, false)

		if !checks.Start("token:admin", targets) || checks.Start("token:admin", targets) {
			w.Fatal("want one run at a time")
		}
		after(5*time.Minute, api.Gathering, false, false)
		if problem := town.Problems()[0].Detail; !strings.Contains(problem, "stepped out") {
			w.Errorf("the bot's absence is explained as %q", problem)
		}
		checks.Cancel()
		if now := after(10*time.Second, api.Stopped, true, false); !strings.Contains(now.Error, "cancelled") || checks.Cancel() {
			w.Errorf("after cancelling: %+v", now)
		}

		// One person plays both, so neither tab need be in front, and each answer takes a while.
		checks.Start("token:admin", targets)
		room := after(5*time.Second, api.Gathering, false, false).Room
		for i, name := range []string{"First", "Second"} {
			_, _ = w.server.AddAccount(name, name)
			var p *bcsim.Player
			p = bcsim.NewPlayer(w.opts.Dialer, bcsim.PlayerConfig{Name: name, Behaviour: bcsim.Behaviour{Background: true}, OnSee: func(l bcsim.Line) {
				if l.Type == "Whisper" {
					p.Pause(15 * time.Second)
					obey(p, l)
				}
			}})
			defer p.Close()
			p.Login()
			p.Join(room)
			if i == 0 {
				if now := after(time.Minute, api.Gathering, false, false); !strings.Contains(now.Waiting, "#2 is ready") {
					w.Errorf("with one player there: %+v", now)
				}
			}
		}
		after(5*time.Minute, api.Passed, true, true)
		if problems := town.Problems(); len(problems) > 0 {
			w.Errorf("problems are left: %v", problems)
		}

		checks.Start("token:admin", nil)
		after(8*time.Second, api.Checking, true, true)
		after(time.Minute, api.Passed, true, true)

		checks.Start("token:admin", targets)
		after(5*time.Second, api.Gathering, false, true)
		_ = checks.Close(w.Context())
		after(5*time.Second, api.Stopped, true, true)
	})
}
