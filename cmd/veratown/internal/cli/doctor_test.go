package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/control"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/doctor"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/dirlock"
	"github.com/veratown-bot/veratown/internal/testkit/esdbtest"
)

const patientPassword = "Quince4711"

// A patient is a town of one room and one helper, on a simulator in memory.
type patient struct {
	storedTown
	server          *bcsim.Server
	owner           *bcsim.Player
	bot             bc.MemberNumber
	noLogin         bool
	logins, creates atomic.Int32
	onLogin         func()
}

func newPatient(t *testing.T) *patient {
	p := &patient{storedTown: storedTown{T: t, dir: t.TempDir()}, onLogin: func() {}}
	p.server = bcsim.NewServer(bcsim.Options{OnPacket: func(from bc.MemberNumber, packet bc.Packet) {
		if packet.Event == "AccountLogin" {
			p.logins.Add(1)
			p.onLogin()
		} else if packet.Event == "ChatRoomCreate" && from != p.owner.Number() {
			p.creates.Add(1)
		}
	}})
	var err error
	p.bot, err = p.server.AddAccount("Bot", patientPassword)
	p.must(err)
	_, err = p.server.AddAccount("Guard", patientPassword)
	p.must(err)
	p.owner = bcsim.NewPlayer(p.server.Dialer("http://localhost"), bcsim.PlayerConfig{Name: "Owner"})
	t.Cleanup(p.owner.Close)
	p.must(p.owner.Register().Wait(t.Context()))

	p.write("bot.password", patientPassword)
	p.write("guard.password", patientPassword)
	p.cfg, err = config.Load(p.write("town.yaml", `{server: "http://127.0.0.1:1", http: off,
  rooms: [{name: Plaza, account: Bot, password_file: bot.password}],
  helpers: [{key: guard, account: Guard, password_file: guard.password}]}`))
	p.must(err)
	p.flag = "--config=" + filepath.Join(p.dir, "town.yaml")
	return p
}

func (p *patient) write(name, text string) string {
	path := filepath.Join(p.dir, name)
	p.must(os.MkdirAll(filepath.Dir(path), 0o700))
	p.must(os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (p *patient) open(s bcsim.RoomSettings) {
	s.Name = "Plaza"
	p.must(p.owner.Create(s).Wait(p.Context()))
}

// run starts the town's bot, and returns once it is settled.
func (p *patient) run(settled func(control.Condition) bool) *app.App {
	a, err := app.Start(p.Context(), p.cfg, app.Options{Dialer: p.server.Dialer("http://localhost")})
	p.must(err)
	p.Cleanup(func() { _ = a.Stop() })
	ctx, cancel := context.WithTimeout(p.Context(), time.Minute)
	defer cancel()
	for range time.Tick(50 * time.Millisecond) {
		c, err := control.Checkup.Ask(ctx, p.cfg.Data, struct{}{})
		p.must(err)
		if settled(c) {
			break
		}
	}
	return a
}

// finds examines the town, and wants that many logins and each of the findings.
func (p *patient) finds(logins int32, want ...string) {
	p.Helper()
	var report strings.Builder
	before, creates := p.logins.Load(), p.creates.Load()
	p.must(doctor.Examine(p.Context(), p.cfg, doctor.Options{Dialer: p.server.Dialer("http://localhost"), NoLogin: p.noLogin, Report: func(f doctor.Finding) {
		fmt.Fprintf(&report, "%s %s: %s %s\n", f.Status, strings.TrimSpace(f.Check+" "+f.Subject), f.Detail, f.Fix)
		if (f.Status == doctor.Fail || f.Status == doctor.Warn) && f.Fix == "" {
			p.Errorf("no fix for %+v", f)
		}
	}}))
	got := report.String()
	for _, finding := range want {
		if !strings.Contains(got, finding) {
			p.Errorf("no %q in\n%s", finding, got)
		}
	}
	// A running bot may try to create its room meanwhile. The doctor can't, unless it has logged in.
	if n := p.logins.Load() - before; n != logins || n > 0 && p.creates.Load() != creates || strings.Contains(got, patientPassword) {
		p.Errorf("logged in %d times for %d, created a room, or showed the password:\n%s", n, logins, got)
	}
	if strings.Contains("\n"+got, "\nfail") && !strings.Contains(strings.Join(want, ""), "fail ") {
		p.Errorf("a check failed:\n%s", got)
	}
}

func TestDoctor(t *testing.T) {
	t.Setenv(config.KeyEnv, "")
	var scenarios sync.WaitGroup // Setenv rules out t.Parallel
	defer scenarios.Wait()
	for name, scenario := range map[string]func(*patient){
		"a new town, claimed before each login": func(p *patient) {
			p.onLogin = func() {
				out, _ := runAudit(p.T, 0, "", "events", "--json", "--data", p.cfg.Data)
				if lines := strings.Split(strings.TrimSpace(out), "\n"); !strings.Contains(lines[len(lines)-1], "town.claimed") {
					p.Errorf("a login followed %s", out)
				}
			}
			p.finds(2, "ok log:", "ok projections", "ok town key: There is none", "ok server", "ok login room plaza", "ok login helper guard",
				`ok room room plaza: "Plaza" is not open`, "warn qualification", "warn outfit room plaza: The account has never been dressed")
		},
		"all is well": func(p *patient) {
			p.open(bcsim.RoomSettings{Admins: []bc.MemberNumber{p.bot}})
			_, err := control.Qualify.Do(p.Context(), app.Target(p.cfg), events.MovementQualified{Server: p.cfg.Server, Passed: true})
			p.must(err)
			p.cfg.HTTP = "127.0.0.1:0"
			p.finds(2, "ok admin room plaza", "ok admin helper guard", "It has no map", "ok qualification", "is free")
		},
		"rights in the room": func(p *patient) {
			p.cfg.Helpers = nil
			p.open(bcsim.RoomSettings{})
			p.finds(1, "warn admin room plaza", fmt.Sprintf("/promote %d", p.bot))
			p.must(p.owner.Ban(p.bot).Wait(p.Context()))
			p.finds(1, "fail room room plaza: The account is banned")
		},
		"a locked room": func(p *patient) {
			p.open(bcsim.RoomSettings{Locked: true})
			p.finds(2, `fail room room plaza: "Plaza" is locked`, "fail room helper guard")
		},
		"a full room": func(p *patient) {
			p.open(bcsim.RoomSettings{Limit: 2})
			guest := bcsim.NewPlayer(p.server.Dialer("http://localhost"), bcsim.PlayerConfig{Name: "Guest"})
			defer guest.Close()
			guest.Register()
			p.must(guest.Join("Plaza").Wait(p.Context()))
			p.finds(2, `warn room room plaza: "Plaza" is full`)
		},
		"passwords": func(p *patient) {
			p.write("bot.password", "wrong")
			p.write("guard.password", "")
			p.finds(1, "fail login room plaza: The server refused", "fail password helper guard", "skip login helper guard")
		},
		"a server that is down": func(p *patient) {
			p.server.Restart(time.Hour)
			p.finds(0, "fail server", "skip login")
		},
		"a taken port, and damaged files": func(p *patient) {
			l, err := net.Listen("tcp", "127.0.0.1:0")
			p.must(err)
			defer l.Close()
			p.cfg.HTTP = l.Addr().String()
			p.write("data/town.key", "short")
			p.write("data/tokens.json", "{")
			p.finds(0, "fail http: can't serve", "tokens.json", "fail town key", "skip login room plaza: What has the HTTP port")
		},
		"a lost key": func(p *patient) {
			p.says(0, "import door vault", "import-peer", "../peer/testdata/veratownLocations.json")
			p.noLogin = true
			p.finds(0, "ok town key: Its ID", "skip login")
			p.write("data/town.key", events.NewKeyText())
			p.finds(0, "fail town key: The log holds secrets")
		},
		"no data directory": func(p *patient) {
			p.write("data", "a file")
			p.finds(0, "fail log:", "warn projections", "skip qualification")
		},
		"a bot without a socket": func(p *patient) {
			held, err := dirlock.Take(p.cfg.Data)
			p.must(err)
			p.finds(0, "warn log: Nothing answers")
			p.must(held.Unlock())
		},
		"a running bot": func(p *patient) {
			p.write("guard.password", "wrong")
			p.run(func(c control.Condition) bool { return c.Rooms["plaza"].Room != "" && c.Helpers["guard"].Parked != "" })
			p.finds(0, "ok log: A running bot", "ok admin room plaza", "warn outfit room plaza", "fail login helper guard: Its account's name or password is wrong")
			p.write("bot.password", "")
			p.must(os.Remove(p.cfg.KeyPath()))
			changed := *p.cfg
			p.cfg, changed.Helpers, changed.Server = &changed, nil, "http://127.0.0.1:2"
			changed.Rooms = []config.Room{{Key: "new", Account: "Other", Password: changed.Rooms[0].Password}}
			p.finds(0, "warn password room new", "warn town key", "warn login room new", "warn qualification: The running bot uses another server", "fail login helper guard")
		},
		"a running bot that is locked out": func(p *patient) {
			p.cfg.Helpers = nil
			p.open(bcsim.RoomSettings{Locked: true})
			p.run(func(c control.Condition) bool { return c.Rooms["plaza"].Absence != "" })
			p.finds(0, "fail room room plaza: The room is locked")
		},
		"a foreign room, and its adoption": func(p *patient) {
			p.cfg.Helpers = nil
			p.must(p.run(func(c control.Condition) bool { return c.Rooms["plaza"].Room != "" }).Stop())
			p.open(bcsim.RoomSettings{Admins: []bc.MemberNumber{p.bot, 900}})
			p.finds(1, "fail admin room plaza", "veratown room adopt --room plaza 3 900")
			p.says(1, "name the admins", "room", "adopt")
			p.says(2, "zero", "room", "adopt", "zero")
			p.says(0, "#900", "room", "adopt", "#900")
			p.run(func(c control.Condition) bool { return c.Rooms["plaza"].Absence != "" })
			p.finds(0, "fail room room plaza", "veratown room adopt 3")
			p.says(0, "admins of room plaza: #3.", "room", "adopt")
		},
		"a bot on another node": func(p *patient) {
			p.cfg.Log, p.cfg.Town, p.cfg.Helpers = esdbtest.URL(p.T), fmt.Sprint("doctor-", time.Now().UnixNano()), nil
			bot := p.run(func(c control.Condition) bool { return c.Rooms["plaza"].Room != "" })
			here := *p.cfg
			p.cfg, here.Data = &here, p.TempDir()
			p.finds(0, "warn log:", "another data directory", "skip login room plaza")
			p.must(bot.Stop()) // a claim of the doctor's would have fenced it
			p.finds(1, "ok login room plaza")
		},
	} {
		scenarios.Go(func() { t.Run(name, func(t *testing.T) { scenario(newPatient(t)) }) })
	}
}

func TestDoctorCommand(t *testing.T) {
	t.Parallel()
	p := newPatient(t)
	listener, err := p.server.Listen("127.0.0.1:0")
	p.must(err)
	defer listener.Close()
	p.says(0, "WARN  qualification: Movement is off", "doctor", "--no-login", "--server", listener.URL())
	p.says(2, "--server", "doctor", "--server=nowhere")

	p.flag = "--config=" + filepath.Dir(p.write("towns/east.yaml", "sever: x"))
	var f struct{ Town, Status, Check, Detail, Fix string }
	p.must(json.Unmarshal([]byte(p.says(1, `did you mean`, "doctor", "--json")), &f))
	if f.Town != "east" || f.Status != "fail" || f.Check != "configuration" || f.Fix == "" {
		t.Errorf("found %+v", f)
	}
}
