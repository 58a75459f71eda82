package actors_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/testkit/simtown"
)

func wrongPassword() string { return "wrong" }

// frail returns a feature that can't start in the second room.
func frail() []func() feature.Feature {
	starts := 0
	f := feature.Feature{Name: "x-frail", Start: func(feature.Context) error {
		if starts++; starts == 2 {
			return errors.New("no luck")
		}
		return nil
	}}
	return []func() feature.Feature{func() feature.Feature { return f }}
}

func TestOneRoomsTroubleSparesTheOther(t *testing.T) {
	for name, tt := range map[string]struct {
		town   actortest.Options
		strike func(*simtown.Town)
		parked string
	}{
		"a wrong password": {parked: "password is wrong", town: actortest.Options{Configure: func(c *actors.Config) { c.Rooms[1].Password = wrongPassword }}},
		"a failed start":   {parked: "no luck", town: actortest.Options{Features: frail()}},
		"a ban":            {parked: "banned", strike: func(s *simtown.Town) { s.Do(s.Join("Deputy", "dock", 3, 3).Ban(s.Number("dock"))) }},
		"a kick":           {strike: func(s *simtown.Town) { s.Do(s.Join("Deputy", "dock", 3, 3).Kick(s.Number("dock"))) }},
		"panics": {strike: func(s *simtown.Town) {
			deputy := s.Join("Deputy", "dock", 3, 3)
			for _, stream := range []string{"room/dock", "command/dock", "connection/dock"} {
				s.Panic(stream)
				s.Command(deputy, "!help")
			}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			opts := guarded()
			opts.Town, opts.Unready = tt.town, true
			s := simtown.New(t, opts)
			s.Wait(5 * time.Second)
			admin := s.Join("Admin", "plaza", 3, 3)
			if tt.strike != nil {
				tt.strike(s)
			}
			s.Wait(30 * time.Second)

			if l := s.Actors().Link("plaza"); l.Parked != nil || l.Reconnects > 0 || s.Where("guard") != "plaza" {
				t.Errorf("the plaza's link is %+v, and the guard in %q", l, s.Where("guard"))
			}
			reply, dock := s.Command(admin, "!status"), s.Actors().Link("dock")
			if !strings.Contains(reply, "Up for") || strings.Contains(reply, "Parked: room dock") != (tt.parked != "") {
				t.Errorf("the status is %q", reply)
			}
			if tt.parked == "" {
				if dock.Parked != nil || s.Where("dock") != "dock" {
					t.Errorf("the dock's bot is not back: %+v", dock)
				}
				return
			}
			logged := slices.ContainsFunc(s.Output(), func(line string) bool {
				return strings.Contains(line, "room is parked") && strings.Contains(line, tt.parked)
			})
			if !logged || !strings.Contains(fmt.Sprint(dock.Parked), tt.parked) || dock.Connected || s.Where("dock") != "" {
				t.Errorf("the dock's link is %+v, and the output %q", dock, s.Output())
			}
		})
	}
}

func TestTownStopsWithItsLastRoom(t *testing.T) {
	opts := guarded()
	opts.Town.Configure = func(c *actors.Config) { c.Rooms[1].Password, c.Helpers[0].Password = wrongPassword, wrongPassword }
	opts.Unready = true
	s := simtown.New(t, opts)
	s.Wait(5 * time.Second)
	if why := s.Actors().Helpers()[0].Parked; !errors.Is(why, actors.ErrLogin) || !s.Running() {
		t.Fatalf("the guard is parked for %v; running: %v", why, s.Running())
	}
	s.Do(s.Join("Admin", "plaza", 3, 3).Ban(s.Number("plaza")))
	s.Wait(5 * time.Second)
	if err := s.Actors().Err(); s.Running() || !errors.Is(err, actors.ErrLogin) || !errors.Is(err, actors.ErrBanned) {
		t.Errorf("running: %v; the error is %v", s.Running(), err)
	}
}

// A tapDialer keeps each link's handler.
type tapDialer struct {
	socket.Dialer
	handlers []socket.Handler
}

func (d *tapDialer) Dial(h socket.Handler) socket.Conn {
	d.handlers = append(d.handlers, h)
	return d.Dialer.Dial(h)
}

func TestFloodIsShedInItsOwnRoom(t *testing.T) {
	opts, tap := guarded(), &tapDialer{}
	opts.Town.Configure = func(c *actors.Config) { tap.Dialer, c.Dialer = c.Dialer, tap }
	s := simtown.New(t, opts)
	admin := s.Join("Admin", "plaza", 3, 3)
	chat := func(link int, text string) {
		payload := fmt.Appendf(nil, `{"Sender":%d,"Type":"Chat","Content":%q}`, admin.Number(), text)
		tap.handlers[link].Receive(bc.Packet{Event: "ChatRoomMessage", Payload: payload})
	}
	for range 5300 {
		chat(1, "la")
	}
	chat(0, "!help")
	s.Wait(time.Second)
	if plaza, dock := s.Actors().Link("plaza"), s.Actors().Link("dock"); plaza.Shed > 0 || dock.Shed == 0 || len(s.Replies(admin.Number())) == 0 {
		t.Errorf("the plaza shed %d and the dock %d, or the command got no reply", plaza.Shed, dock.Shed)
	}
}

func TestDialsAreStaggered(t *testing.T) {
	// The last in line waits longer than a greeting may take.
	opts := simtown.Options{Rooms: []simtown.Room{{Key: "plaza"}, {Key: "dock"}}, Server: bcsim.Options{AddressLimits: true}}
	for i := range 22 {
		opts.Helpers = append(opts.Helpers, simtown.Helper{Key: "guard" + string(rune('a'+i)), Room: opts.Rooms[i%2].Key})
	}
	s := simtown.New(t, opts)
	check := func(reconnects int64) {
		t.Helper()
		for _, h := range s.Actors().Helpers() {
			if h.Reconnects != reconnects || s.Server.RateLimited() > 0 {
				t.Fatalf("%s reconnected %d times, and the server refused %d", h.Key, h.Reconnects, s.Server.RateLimited())
			}
		}
	}
	check(0)
	s.Server.Restart(0)
	s.Wait(time.Second)
	s.Ready()
	check(1)

	s.Server.Restart(0)
	s.Wait(2 * time.Second)
	began := s.Now()
	s.Stop()
	took, sent := s.Now().Sub(began), len(s.Sent())
	s.Wait(time.Minute)
	if took > time.Second || len(s.Sent()) > sent {
		t.Errorf("the stop took %v, and %d packets followed it", took, len(s.Sent())-sent)
	}
}

func TestAccountsAreChecked(t *testing.T) {
	town := func(server string, gate *socket.Gate, helpers ...actors.Helper) error {
		tn, err := actors.Start(t.Context(), actors.Config{
			Log: memlog.New(), Server: server, Gate: gate, Dialer: bcsim.NewServer(bcsim.Options{}).Dialer(simOrigin), Helpers: helpers,
			Rooms: []actors.Room{{Key: "plaza", Account: "bot", Password: wrongPassword, Settings: bc.Settings{Name: "Plaza"}}},
		})
		if err == nil {
			tn.Stop()
			<-tn.Done()
		}
		return err
	}
	helper := func(key, account, room string) actors.Helper {
		return actors.Helper{Key: key, Account: account, Password: wrongPassword, Room: room}
	}
	full := &socket.Gate{}
	full.Reserve(socket.MaxLinks)
	for want, err := range map[string]error{
		"both use the account":     town("", nil, helper("guard", "BOT", "plaza")),
		"none of the town's rooms": town("", nil, helper("guard", "a", "dock")),
		"must be unique":           town("", nil, helper("guard", "a", "plaza"), helper("Guard", "b", "plaza")),
		"allows one address 64":    town("https://sim.invalid", full),
		"<nil>":                    town("http://127.0.0.1:1", full),
	} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if total, _ := full.Reserve(0); total != socket.MaxLinks {
		t.Errorf("%d links are reserved after the towns have gone", total)
	}
}

func TestOwnAccountsAreNoMembers(t *testing.T) {
	opts, tap := guarded(), &tapDialer{}
	opts.Town.Configure = func(c *actors.Config) { tap.Dialer, c.Dialer = c.Dialer, tap }
	s := simtown.New(t, opts)
	admin, guard := s.Join("Admin", "plaza", 3, 3), s.Number("guard")
	if reply := s.Command(admin, "!status"); strings.Count(reply, "Up for") != 1 {
		t.Errorf("with a helper in the room, the status is %q", reply)
	}
	s.Command(admin, "!location add all rect:0,0,11,11")
	s.Command(admin, "!map gather all to rect:6,6,9,9")
	s.Wait(20 * time.Second)
	if reply := s.Command(admin, fmt.Sprintf("!credits give %d 1", guard)); !strings.Contains(reply, "helpers") {
		t.Errorf("a gift to the guard: %q", reply)
	}
	tap.handlers[0].Receive(bc.Packet{Event: "ChatRoomMessage", Payload: fmt.Appendf(nil, `{"Sender":%d,"Type":"Chat","Content":"!help"}`, guard)})
	s.Wait(time.Second)
	if replies := s.Replies(guard); len(replies) > 0 {
		t.Errorf("the guard was told %q", replies)
	}
	seen := map[string]bool{}
	for _, e := range s.Events() {
		seen[e.Type] = true
		entered := e.Type == "location.entered" && strings.Contains(string(e.Data), fmt.Sprintf(`"member":%d`, guard))
		if entered || e.Type == "route.started" && e.Stream == coreevent.MemberStream("plaza", guard) {
			t.Errorf("the guard was the subject of %s", e.Type)
		}
	}
	if !seen["location.entered"] || !seen["route.started"] {
		t.Errorf("the admin was not, either:\n%s", strings.Join(s.Trace(), "\n"))
	}
}

func TestTwoBotsDoNotRunOneRoom(t *testing.T) {
	opts := guarded()
	opts.Town.Configure = func(c *actors.Config) { c.Rooms[1].Settings.Name = "PLAZA" }
	opts.Unready = true
	s := simtown.New(t, opts)
	s.Wait(5 * time.Second)
	admin := s.Join("Admin", "plaza", 3, 3)
	if reply := s.Command(admin, "!status"); strings.Count(reply, "Up for") != 1 || s.Actors().Room("dock") != nil {
		t.Errorf("the status is %q", reply)
	}
	if !strings.Contains(strings.Join(s.Output(), "\n"), "rename one of the two") {
		t.Errorf("the operator is not told: %q", s.Output())
	}
}

func TestHelperLeavesADoorway(t *testing.T) {
	s := simtown.New(t, simtown.Options{
		Rooms:   []simtown.Room{{Key: "plaza", Sketch: simSketch}},
		Helpers: []simtown.Helper{{Key: "guard", Room: "plaza"}},
	})
	admin, guard, doorway := s.Join("Admin", "plaza", 0, 0), s.Number("guard"), grid.Point{X: 3, Y: 5}
	for _, line := range []string{"door add gate xy:3,5", "door open gate", fmt.Sprintf("map teleport @%d to xy:3,5", guard)} {
		s.Command(admin, "!"+line)
	}
	s.Wait(20 * time.Second)
	if at, _ := s.Tile("guard"); at != doorway {
		t.Fatalf("the helper is at %s, not in the doorway", at)
	}
	s.Wait(time.Minute)
	if object := s.Actors().Room("plaza").Map.Cell(doorway).Object; object != lockedDoor {
		t.Errorf("the doorway has object %d, not the locked door", object)
	}
}
