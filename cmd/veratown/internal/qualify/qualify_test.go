package qualify

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/events"
)

const origin = "http://localhost"

// A world is a simulator in memory, on fake time.
type world struct {
	*testing.T
	server  *bcsim.Server
	cfg     *config.Config
	opts    Options
	created atomic.Int32
}

func inWorld(t *testing.T, f func(*world)) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{
		"secret.txt":    "Sesame",
		"veratown.yaml": "server: http://127.0.0.1:1\nrooms: [{name: Plaza, account: Bot, password_file: secret.txt}]",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	cfg, err := config.Load(filepath.Join(dir, "veratown.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		w := &world{T: t, cfg: cfg}
		w.server = bcsim.NewServer(bcsim.Options{AddressLimits: true, OnPacket: func(_ bc.MemberNumber, p bc.Packet) {
			if p.Event == "AccountCreate" {
				w.created.Add(1)
			}
		}})
		w.opts.Dialer = w.server.Dialer(origin)
		f(w)
		time.Sleep(2 * time.Second) // for the actor library's dead-letter throttle
	})
}

// withPeople runs the checks on two players who know only what they are told.
// The first one hears each line through first.
func (w *world) withPeople(ctx context.Context, first func(*bcsim.Player, bcsim.Line)) (events.MovementQualified, error) {
	if _, err := w.server.AddAccount("Bot", "Sesame"); err != nil {
		w.Fatal(err)
	}
	var people [2]*bcsim.Player
	var targets Targets
	for i, hear := range []func(*bcsim.Player, bcsim.Line){first, obey} {
		name := []string{"First", "Second"}[i]
		targets[i], _ = w.server.AddAccount(name, name)
		people[i] = bcsim.NewPlayer(w.opts.Dialer, bcsim.PlayerConfig{Name: name, OnSee: func(l bcsim.Line) { hear(people[i], l) }})
		defer people[i].Close()
	}
	w.opts.OnRoom = func(r Room) {
		room, _ := w.server.Room(r.Name)
		if slices.Contains(room.Visibility, "All") || slices.Contains(room.Access, "All") || !slices.Equal(room.Whitelist, targets[:]) {
			w.Errorf("the room is seen by %v and open to %v, with the whitelist %v", room.Visibility, room.Access, room.Whitelist)
		}
		for i, p := range people {
			p.Pause(time.Duration(i+1) * 20 * time.Second)
			p.Login()
			p.Send("AccountUpdate", map[string]any{"OnlineSharedSettings": map[string]string{"GameVersion": []string{"R133", "\x1b[2J"}[i]}})
			p.Join(r.Name)
		}
	}
	defer func() {
		if w.created.Load() > 0 {
			w.Error("a run with people created an account")
		}
	}()
	return WithPeople(ctx, w.cfg, targets, w.opts)
}

// verdicts returns a + or a - for each check, and all their details.
func verdicts(r events.MovementQualified) (signs, details string) {
	for _, c := range r.Checks {
		signs += map[bool]string{true: "+", false: "-"}[c.Passed]
		details += c.Detail + "\n"
	}
	return signs, details
}

func TestScripted(t *testing.T) {
	inWorld(t, func(w *world) {
		w.cfg.Rooms = nil
		var warnings strings.Builder
		w.opts.Logger = slog.New(slog.NewTextHandler(&warnings, &slog.HandlerOptions{Level: slog.LevelWarn}))
		start := time.Now()
		result, err := Scripted(w.Context(), w.cfg, w.opts)
		if signs, details := verdicts(result); err != nil || signs != "+++++" || !result.Passed || result.Proved != events.ProvedServer {
			w.Fatalf("got %s, proving the %s, and error %v:\n%s", signs, result.Proved, err, details)
		}
		if took := time.Since(start); took > 13*time.Second || w.created.Load() != 3 || w.server.RateLimited() > 0 {
			w.Errorf("took %s, %d accounts and %d rate limits", took, w.created.Load(), w.server.RateLimited())
		}
		if strings.Contains(warnings.String(), "dressed") {
			w.Errorf("the operator is asked to dress a throw-away account: %s", &warnings)
		}

		time.Sleep(time.Minute)
		if _, err = Scripted(w.Context(), w.cfg, w.opts); err == nil || !strings.Contains(err.Error(), "4 an hour") {
			w.Errorf("a second run within the hour: %v", err)
		}
	})
}

func TestScriptedIsForLoopbackOnly(t *testing.T) {
	inWorld(t, func(w *world) {
		// The dialer is the simulator's, so these are only names.
		for _, server := range []string{"https://game.invalid", "http://localhost.invalid", "http://127.0.0.1.invalid", "http://192.0.2.1", ""} {
			w.cfg.Server = server
			if _, err := Scripted(w.Context(), w.cfg, w.opts); !errors.Is(err, ErrNotLoopback) || w.created.Load() > 0 {
				w.Errorf("%q: error %v, and %d accounts", server, err, w.created.Load())
			}
		}
	})
}

func TestPeople(t *testing.T) {
	behaving := func(b bcsim.Behaviour) func(*bcsim.Player, bcsim.Line) {
		return func(p *bcsim.Player, l bcsim.Line) { p.Behave(b); obey(p, l) }
	}
	instead := func(instruction string, f func(*bcsim.Player)) func(*bcsim.Player, bcsim.Line) {
		return func(p *bcsim.Player, l bcsim.Line) {
			if strings.Contains(l.Text, instruction) {
				f(p)
			} else {
				obey(p, l)
			}
		}
	}
	for _, tt := range []struct {
		name          string
		first         func(*bcsim.Player, bcsim.Line)
		signs, detail string
	}{
		{"attentive", obey, "+++++", "#2 runs R133, #3 names no version"},
		{"slow to read", func(p *bcsim.Player, l bcsim.Line) { p.Pause(30 * time.Second); obey(p, l) }, "+++++", "only on returning"},
		{"background tab", behaving(bcsim.Behaviour{Background: true}), "+++++", "landed at 3,5"},
		{"slow client", behaving(bcsim.Behaviour{ReportDelay: 4500 * time.Millisecond}), "++++-", "raise movement.step_timeout"},
		{"dialog open", instead(askWelcome, func(p *bcsim.Player) {
			p.Pause(time.Minute - time.Second)
			p.SetView(bcsim.OtherScreen)
			p.Type("!READY")
		}), "-----", "#2 did not report 2,2 within 5s"},
		{"walks out", instead(askMapView, func(p *bcsim.Player) { p.Leave() }), "+---+", "target left"},
		{"never steps", instead(askStep, func(*bcsim.Player) {}), "+++-+", "for #2 to take one step"},
		{"obeys anyone, in silence", instead(askStep, func(p *bcsim.Player) { p.Place(home[0]) }), "+++-+", "when it was no admin"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				result, err := w.withPeople(w.Context(), tt.first)
				signs, details := verdicts(result)
				if err != nil || signs != tt.signs || !strings.Contains(details, tt.detail) {
					w.Errorf("got %s and error %v, want %s and %q in:\n%s", signs, err, tt.signs, tt.detail, details)
				}
				if result.Passed != (tt.signs == "+++++") || result.Proved != events.ProvedClients {
					w.Errorf("passed: %v, proving the %s", result.Passed, result.Proved)
				}
			})
		})
	}
}

func TestUnfinishedRunsHaveNoResult(t *testing.T) {
	for want, trouble := range map[string]func(w *world, interrupt func()){
		"context canceled":    func(_ *world, interrupt func()) { interrupt() },
		"lost its connection": func(w *world, _ func()) { w.server.Cut(1) },
	} {
		inWorld(t, func(w *world) {
			ctx, cancel := context.WithCancel(w.Context())
			defer cancel()
			w.opts.OnCheck = func(events.Check) { trouble(w, cancel) }
			if result, err := w.withPeople(ctx, obey); err == nil || !strings.Contains(err.Error(), want) || result.Checks != nil {
				w.Errorf("got %d checks and error %v, want none and %q", len(result.Checks), err, want)
			}
		})
	}
	inWorld(t, func(w *world) {
		if _, err := w.withPeople(w.Context(), func(*bcsim.Player, bcsim.Line) {}); err == nil || !strings.Contains(err.Error(), "for #2 to join") {
			w.Errorf("with a target who is never ready: %v", err)
		}
	})
	inWorld(t, func(w *world) {
		if _, err := WithPeople(w.Context(), w.cfg, Targets{1, 2}, w.opts); err == nil || !strings.Contains(err.Error(), "password is wrong") {
			w.Errorf("with no such account: %v", err)
		}
		_, _ = w.server.AddAccount("Bot", "Sesame")
		if _, err := WithPeople(w.Context(), w.cfg, Targets{1, 2}, w.opts); err == nil || !strings.Contains(err.Error(), "the bot itself") {
			w.Errorf("with the bot as a target: %v", err)
		}
	})
}
