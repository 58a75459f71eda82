package actors_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/testkit/fakeclock"
)

const (
	simOrigin = "http://localhost"
	// simBot is the bot in a world: the first account.
	simBot bc.MemberNumber = 1
)

// A world is a town and a simulated server on one fake clock.
type world struct {
	*actortest.Town
	t      *testing.T
	server *bcsim.Server
	clock  *fakeclock.Clock
	dials  []time.Time
	// onPacket is shown each of the bot's packets as it reaches the server.
	onPacket func(bc.Packet)
}

// A worldPlan says how a world differs from an empty server.
type worldPlan struct {
	town actortest.Options
	sim  bcsim.Options
	// before sets the scene before the bot starts.
	before func(*world)
}

func newWorld(t *testing.T, plan worldPlan) *world {
	t.Helper()
	w := &world{t: t}
	if plan.town.Admins == nil {
		plan.town.Admins = []bc.MemberNumber{simBot + 1}
	}
	plan.town.Dialer = func(clock socket.Clock) socket.Dialer {
		w.clock = clock.(*fakeclock.Clock)
		plan.sim.Clock = clock
		plan.sim.OnPacket = func(from bc.MemberNumber, p bc.Packet) {
			if from == simBot && w.onPacket != nil {
				w.onPacket(p)
			}
		}
		w.server = bcsim.NewServer(plan.sim)
		if _, err := w.server.AddAccount(actortest.Account, actortest.Password); err != nil {
			t.Fatal(err)
		}
		if plan.before != nil {
			plan.before(w)
		}
		return w
	}
	w.Town = actortest.New(t, plan.town)
	t.Cleanup(func() { wantNoPassword(t, w.Town) })
	return w
}

func (w *world) Dial(h socket.Handler) socket.Conn {
	w.dials = append(w.dials, w.clock.Now())
	return sizedConn{w.server.Dialer(simOrigin).Dial(h)}
}

// A sizedConn refuses a packet that is too large, as a real socket's does.
type sizedConn struct{ socket.Conn }

func (c sizedConn) Send(p bc.Packet) error {
	if len(`42["",]`)+len(p.Event)+len(p.Payload) > bc.MaxPacketBytes {
		return socket.ErrTooLarge
	}
	return c.Conn.Send(p)
}

// do runs the world until a player's call has succeeded.
func (w *world) do(c *bcsim.Call) {
	w.t.Helper()
	ended := func() bool { return !errors.Is(c.Err(), bcsim.ErrPending) }
	if w.Town != nil {
		w.Until(time.Minute, ended)
		w.Wait(0)
	}
	for end := w.clock.Now().Add(time.Minute); !ended() && w.clock.Step(end); {
	}
	if err := c.Err(); err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) register(name string) *bcsim.Player {
	w.t.Helper()
	p := bcsim.NewPlayer(w.server.Dialer(simOrigin), bcsim.PlayerConfig{Name: name, Clock: w.clock})
	w.do(p.Register())
	return p
}

// visitor brings a new player into the room. The first is one of its admins.
func (w *world) visitor(name string) *bcsim.Player {
	w.t.Helper()
	p := w.register(name)
	w.do(p.Join(actortest.Room))
	return p
}

func (w *world) inRoom() bool { return w.Actors().Room(actortest.Room) != nil }

func (w *world) awaitRoom(limit time.Duration) {
	w.t.Helper()
	if !w.Until(limit, w.inRoom) {
		w.t.Fatalf("not in the room after %v; the output is %q", limit, w.Output())
	}
	w.Wait(0)
}

// room returns the server's own copy of a room.
func (w *world) room(name string) bcsim.RoomState {
	w.t.Helper()
	r, ok := w.server.Room(name)
	if !ok {
		w.t.Fatalf("the server has no room %q", name)
	}
	return r
}

func packetsOf(tn *actortest.Town, event string) []actortest.Sent {
	return slices.DeleteFunc(tn.Sent(), func(s actortest.Sent) bool { return s.Event != event })
}

func wantOutput(t *testing.T, tn *actortest.Town, part string) {
	t.Helper()
	if !strings.Contains(strings.Join(tn.Output(), "\n"), part) {
		t.Errorf("the output lacks %q: %q", part, tn.Output())
	}
}

func wantLosses(t *testing.T, tn *actortest.Town, reasons ...string) {
	t.Helper()
	var got []string
	for _, lost := range actortest.Recorded[coreevent.ConnectionLost](tn) {
		got = append(got, lost.Reason)
	}
	if !slices.Equal(got, reasons) {
		t.Errorf("links ended with %q, want %q", got, reasons)
	}
}

func wantNoPassword(t *testing.T, tn *actortest.Town) {
	t.Helper()
	text := fmt.Append(nil, tn.Output(), tn.Actors().Err())
	for _, e := range tn.Events() {
		text = append(text, e.Data...)
	}
	if strings.Contains(string(text), actortest.Password) {
		t.Error("the password is in an event or in the output")
	}
}

func wantMap(t *testing.T, room bcsim.RoomState, want *grid.Map) {
	t.Helper()
	got, err := grid.ParseMapData(room.MapData)
	if err != nil {
		t.Fatal(err)
	}
	if cells, other := grid.Diff(want, got); other || len(cells) > 0 {
		t.Errorf("the map differs in %d cells; in other fields: %v", len(cells), other)
	}
}

func TestFirstStartCreatesARoomWhereClientsCanDrawTheBot(t *testing.T) {
	w := newWorld(t, worldPlan{})
	var bot gjson.Result
	guest := bcsim.NewPlayer(w.server.Dialer(simOrigin), bcsim.PlayerConfig{Name: "Ann", Clock: w.clock, OnPacket: func(p bc.Packet) {
		if p.Event == "ChatRoomSync" {
			bot = gjson.GetBytes(p.Payload, "Character.0")
		}
	}})
	guest.Register()
	w.do(guest.Join(actortest.Room))
	w.Wait(2 * time.Second)

	if bot.Get("OnlineSharedSettings.GameVersion").Str == "" || !bot.Get("MapData.Pos.X").Exists() {
		t.Errorf("a joiner is told no version or no tile of the bot: %s", bot.Raw)
	}
	if room, stayed := guest.Room(); !stayed || !slices.Equal(room.Admin, []bc.MemberNumber{simBot, guest.Number()}) {
		t.Errorf("the guest stayed: %v; the admins are %v", stayed, room.Admin)
	}
	if at, _ := guest.Position(); at != (grid.Point{X: 20, Y: 20}) {
		t.Errorf("the guest was pushed from the spawn tile to %v", at)
	}
}

func TestLoginWaitsInTheQueue(t *testing.T) {
	w := newWorld(t, worldPlan{sim: bcsim.Options{LoginTime: 2 * time.Second}, before: func(w *world) {
		for i := range 20 {
			name := "Guest" + string(rune('a'+i))
			if _, err := w.server.AddAccount(name, name); err != nil {
				t.Fatal(err)
			}
			bcsim.NewPlayer(w.server.Dialer(simOrigin), bcsim.PlayerConfig{Name: name, Clock: w.clock}).Login()
		}
		w.clock.Advance(time.Second)
	}})
	w.awaitRoom(time.Minute)
	wantOutput(t, w.Town, "login queue")
	wantLosses(t, w.Town)
}

func TestWrongPasswordStopsTheTown(t *testing.T) {
	w := newWorld(t, worldPlan{town: actortest.Options{Unqualified: true, Configure: func(cfg *actors.Config) {
		cfg.Rooms[0].Password = func() string { return actortest.Password + "x" }
	}}})
	w.Wait(time.Hour)
	if err := w.Actors().Err(); w.Running() || !errors.Is(err, actors.ErrLogin) || !strings.Contains(err.Error(), "correct the password") {
		t.Errorf("running: %v; error: %v", w.Running(), err)
	}
	if len(w.dials) != 1 {
		t.Errorf("dialled %d times", len(w.dials))
	}
}

func (w *world) logInAsTheBot() *bcsim.Player {
	twin := bcsim.NewPlayer(w.server.Dialer(simOrigin), bcsim.PlayerConfig{
		Name: "Twin", Account: actortest.Account, Password: actortest.Password, Clock: w.clock,
	})
	w.do(twin.Login())
	return twin
}

func TestDuplicateLoginBacksOffAndSaysWhy(t *testing.T) {
	w := newWorld(t, worldPlan{})
	for least := 30 * time.Second; least <= 2*time.Minute; least *= 2 {
		w.logInAsTheBot()
		evicted := w.Now()
		w.awaitRoom(2 * least)
		if away := w.Now().Sub(evicted); away < least {
			t.Errorf("back after %v, want at least %v", away, least)
		}
	}
	wantOutput(t, w.Town, "logged in somewhere else")
	wantLosses(t, w.Town, "duplicate_login", "duplicate_login", "duplicate_login")
}

func TestPanicKeepsThePauseAfterADuplicateLogin(t *testing.T) {
	w := newWorld(t, worldPlan{})
	w.Panic("connection/")
	w.logInAsTheBot()
	w.Wait(29 * time.Second)
	if len(w.dials) != 1 {
		t.Error("the bot fought back at once")
	}
	w.awaitRoom(time.Minute)
}

func TestKickThenBan(t *testing.T) {
	w := newWorld(t, worldPlan{})
	admin := w.visitor("Ann")
	w.do(admin.Kick(simBot))
	w.Wait(9 * time.Second)
	if w.inRoom() {
		t.Error("back within 9 s of a kick")
	}
	w.awaitRoom(30 * time.Second)
	wantOutput(t, w.Town, "kicked")

	w.do(admin.Ban(simBot))
	w.Wait(time.Hour)
	if err := w.Actors().Err(); w.Running() || !errors.Is(err, actors.ErrBanned) || !strings.Contains(err.Error(), "unban") || len(w.dials) != 2 {
		t.Errorf("running: %v; dials: %d; error: %v", w.Running(), len(w.dials), err)
	}
	w.Start()
	w.Wait(time.Minute) // it can't see whose room bans it now, so it keeps trying
	wantOutput(t, w.Town, "unban member 1")
	w.do(admin.Unban(simBot))
	w.awaitRoom(90 * time.Second)
}

func TestKeepsTryingARoomThatIsShut(t *testing.T) {
	for answer, settings := range map[string]bcsim.RoomSettings{
		"RoomFull":   {Name: actortest.Room, Limit: 2},
		"RoomLocked": {Name: actortest.Room, Locked: true},
	} {
		t.Run(answer, func(t *testing.T) {
			var host *bcsim.Player
			w := newWorld(t, worldPlan{before: func(w *world) {
				host = w.register("Ann")
				w.do(host.Create(settings))
				if !settings.Locked {
					w.visitor("Bea")
				}
			}})
			w.Wait(10 * time.Minute)
			joins := append(packetsOf(w.Town, "ChatRoomJoin"), actortest.Sent{Time: w.Now()})
			for i, next := range joins[1:] {
				if gap := next.Time.Sub(joins[i].Time); gap > 30*time.Second {
					t.Errorf("%v passed without a try", gap)
				}
			}
			if len(joins) > 60 || len(w.dials) != 1 {
				t.Errorf("%d tries on %d links", len(joins), len(w.dials))
			}
			wantOutput(t, w.Town, answer)
			w.do(host.Update(map[string]any{"Limit": 10, "Access": []string{"All"}, "Locked": nil, "Private": nil}))
			w.awaitRoom(30 * time.Second)
		})
	}
}

func TestRedialsWithJitteredBackOff(t *testing.T) {
	w := newWorld(t, worldPlan{})
	w.server.Restart(5 * time.Minute)
	w.Wait(0)
	w.awaitRoom(6 * time.Minute)
	pauses, most := map[time.Duration]bool{}, time.Second
	for i, at := range w.dials[1:] {
		pause := at.Sub(w.dials[i])
		if pause < most/2 || pause > most || pauses[pause] {
			t.Errorf("pause %d is %v, want a new one of %v to %v", i, pause, most/2, most)
		}
		pauses[pause], most = true, min(2*most, 25*time.Second)
	}
}

func TestPanicsDoNotResetTheBackOff(t *testing.T) {
	w := newWorld(t, worldPlan{})
	w.onPacket = func(p bc.Packet) {
		if p.Event == "ChatRoomJoin" {
			w.Panic("connection/")
		}
	}
	w.server.Cut(simBot)
	w.Wait(2 * time.Minute)
	if len(w.dials) > 15 {
		t.Errorf("dialled %d times in 2 minutes", len(w.dials))
	}
	w.onPacket = nil
	w.awaitRoom(time.Minute)
}

func TestSilentPeer(t *testing.T) {
	w := newWorld(t, worldPlan{})
	w.Wait(10 * time.Minute)
	wantLosses(t, w.Town)

	w.server.Silence(simBot)
	if !w.Until(51*time.Second, func() bool { return !w.inRoom() }) {
		t.Fatal("the silence went unnoticed")
	}
	w.awaitRoom(time.Minute)
	wantLosses(t, w.Town, "silent_peer")
}

func TestNoStepOfTheSessionHangs(t *testing.T) {
	for _, event := range []string{"ChatRoomJoin", "ChatRoomCreate"} {
		for name, fault := range map[string]func(*bcsim.Server, bc.MemberNumber) bool{
			"cut": (*bcsim.Server).Cut, "silent": (*bcsim.Server).Silence,
		} {
			t.Run(event+"/"+name, func(t *testing.T) {
				w := newWorld(t, worldPlan{})
				w.onPacket = func(p bc.Packet) {
					if p.Event == event {
						w.onPacket = nil
						fault(w.server, simBot)
					}
				}
				w.server.Cut(simBot)
				w.Wait(0)
				w.awaitRoom(20 * time.Second)
				if len(w.dials) != 3 {
					t.Errorf("dialled %d times, want 3", len(w.dials))
				}
			})
		}
	}
}

func TestLogDownWhileJoining(t *testing.T) {
	w := newWorld(t, worldPlan{})
	w.onPacket = func(bc.Packet) {
		w.onPacket = nil
		w.LogDown(true)
	}
	w.server.Cut(simBot)
	w.Wait(5 * time.Minute)
	if w.inRoom() || len(w.dials) != 2 {
		t.Errorf("with the log down: in the room: %v; dials: %d", w.inRoom(), len(w.dials))
	}
	w.LogDown(false)
	w.awaitRoom(2 * time.Second)
	wantLosses(t, w.Town, "dropped", "log_down")
}

func TestServerRestartRecreatesTheRoomFromTheLog(t *testing.T) {
	for _, crash := range []bool{false, true} {
		t.Run(fmt.Sprint("crash=", crash), func(t *testing.T) {
			w := newWorld(t, worldPlan{})
			admin := w.visitor("Ann")
			edited := w.Actors().Room(actortest.Room).Map.With(grid.Change{At: grid.Point{X: 7, Y: 7}, Tile: 1030, Object: grid.NoObject})
			w.do(admin.Update(map[string]any{
				"Visibility": []string{"Admin"}, "Access": []string{"Admin", "Whitelist"}, "Private": nil, "Locked": nil,
				"Description": "<ours> & yours", "Ban": []int{77}, "Whitelist": []int{88}, "MapData": edited.MapData(),
			}))
			w.Wait(time.Second)
			before := w.room(actortest.Room)
			if crash {
				w.Crash()
			}
			w.server.Restart(10 * time.Second)
			w.Wait(0)
			if crash {
				w.Start()
			}
			w.awaitRoom(time.Minute)

			after := w.room(actortest.Room)
			wantMap(t, after, edited)
			for _, key := range []string{"Visibility", "Access", "Private", "Locked", "Description", "Admin", "Ban", "Whitelist", "Language"} {
				if was, is := gjson.GetBytes(before.Properties, key), gjson.GetBytes(after.Properties, key); was.String() != is.String() {
					t.Errorf("%s was %v, and is %v", key, was, is)
				}
			}
			if !gjson.GetBytes(after.Properties, "Private").Bool() || !gjson.GetBytes(after.Properties, "Locked").Bool() {
				t.Error("the room is not private and locked")
			}
			for _, create := range packetsOf(w.Town, "ChatRoomCreate") {
				if old := gjson.GetManyBytes(create.Payload, "Private", "Locked"); old[0].Exists() || old[1].Exists() {
					t.Error("the old access fields were sent beside the new")
				}
			}
		})
	}
}

func TestSettingsTooLargeToSendFallBackToTheConfiguration(t *testing.T) {
	w := newWorld(t, worldPlan{})
	w.do(w.visitor("Ann").Send("ChatRoomAdmin", map[string]any{"MemberNumber": 0, "Action": "Update", "Room": map[string]any{
		"Name": actortest.Room, "Description": "", "Background": "", "Language": "EN", "Admin": []int{1, 2}, "Ban": []int{},
		"MapData": map[string]any{"Type": "Never", "Note": strings.Repeat("x", bc.MaxPacketBytes-250)},
	}}))
	w.Wait(time.Second)
	if len(w.room(actortest.Room).MapData) < 100_000 {
		t.Fatal("the update did not arrive")
	}
	w.server.Restart(0)
	w.Wait(0)
	w.awaitRoom(5 * time.Second)
	wantOutput(t, w.Town, "using the configuration's")
}

func TestFollowsARenamedRoom(t *testing.T) {
	w := newWorld(t, worldPlan{})
	w.do(w.visitor("Ann").Update(map[string]any{"Name": "Piazza"}))
	w.Wait(time.Second)
	for _, upset := range []func(){func() { w.server.Cut(simBot) }, func() { w.server.Restart(0) }} {
		upset()
		w.Wait(0)
		w.awaitRoom(10 * time.Second)
		if _, twin := w.server.Room(actortest.Room); twin || !slices.Contains(w.room("Piazza").Members, simBot) {
			t.Error("the bot went back to the old name")
		}
	}
}

func TestExistingRoomIsLeftAsItIs(t *testing.T) {
	theirs := sketched(t, "@......\n.......\n...~~..")
	w := newWorld(t, worldPlan{before: func(w *world) {
		w.do(w.register("Ann").Create(bcsim.RoomSettings{Name: actortest.Room, Admins: []bc.MemberNumber{simBot}, MapData: theirs.MapData()}))
	}})
	w.awaitRoom(time.Second)
	w.Wait(time.Minute)
	wantMap(t, w.room(actortest.Room), theirs)
	if sent := append(packetsOf(w.Town, "ChatRoomAdmin"), packetsOf(w.Town, "ChatRoomCreate")...); len(sent) > 0 {
		t.Errorf("sent %v", sent)
	}
}

func TestBotStandsOutOfTheWay(t *testing.T) {
	for name, sketch := range map[string]string{
		"a hall":            "......\n..@...\n......",
		"a corridor":        "@.######..\n..........",
		"doors on all ends": "#L###+#\n#.....#\n#..@..#\nB.....O\n#######",
		"one big room":      "@" + strings.Repeat(strings.Repeat(".", 30)+"\n", 30),
	} {
		t.Run(name, func(t *testing.T) {
			m := sketched(t, sketch)
			w := newWorld(t, worldPlan{town: actortest.Options{Map: m}})
			at, placed := w.room(actortest.Room).Positions[simBot]
			if !placed || !(grid.Terrain{Map: m}).Passable(at) || at.Distance(m.Spawn(nil)) < 3 {
				t.Fatalf("the bot is at %v; placed: %v", at, placed)
			}
			// Every other tile, doors included, must still be in reach.
			free := grid.Terrain{Map: m, Walker: grid.Walker{Admin: true, Keys: grid.Bronze}}
			with := free
			with.Occupied.Add(at)
			if all, left := reachable(free, m.Spawn(nil)), reachable(with, m.Spawn(nil)); left != all-1 {
				t.Errorf("at %v the bot leaves %d of %d tiles in reach", at, left, all)
			}
		})
	}
}

func reachable(t grid.Terrain, from grid.Point) int {
	seen, tiles := grid.RegionOf(from), []grid.Point{from}
	for i := 0; i < len(tiles); i++ {
		for _, d := range []grid.Point{{X: 1}, {X: -1}, {Y: 1}, {Y: -1}} {
			if p := (grid.Point{X: tiles[i].X + d.X, Y: tiles[i].Y + d.Y}); p.InBounds() && !seen.Contains(p) && t.CanStep(tiles[i], p) {
				seen.Add(p)
				tiles = append(tiles, p)
			}
		}
	}
	return len(tiles)
}

func TestBotMovesWhenItIsInTheWay(t *testing.T) {
	const hall = "######\n#....#\n#.@..#\n#....#\n######"
	corner := grid.Point{X: 4, Y: 1}
	for name, change := range map[string]func(*actortest.Town){
		"built over":   func(tn *actortest.Town) { tn.SetMap(sketched(t, strings.Replace(hall, "....", "...#", 1))) },
		"a door built": func(tn *actortest.Town) { tn.SetMap(sketched(t, strings.Replace(hall, "....#", "....L", 1))) },
		"stepped on":   func(tn *actortest.Town) { tn.Join(2, corner.X, corner.Y) },
	} {
		t.Run(name, func(t *testing.T) {
			tn := actortest.New(t, actortest.Options{Map: sketched(t, hall)})
			if at, _ := tn.Actors().Room(actortest.Room).Tile(actortest.Bot); at != corner {
				t.Fatalf("the bot began at %v", at)
			}
			change(tn)
			tn.Wait(time.Minute)
			at, _ := tn.Actors().Room(actortest.Room).Tile(actortest.Bot)
			if moves := len(packetsOf(tn, "ChatRoomCharacterMapDataUpdate")); at != (grid.Point{X: 4, Y: 3}) || moves != 2 {
				t.Errorf("the bot is at %v after %d reports", at, moves)
			}
		})
	}
}

func TestJunkLeavesThePositionUnknown(t *testing.T) {
	w := newWorld(t, worldPlan{})
	guest := w.visitor("Ann")
	w.Wait(time.Second)
	w.do(guest.SendJunk())
	w.Wait(100 * time.Millisecond)
	if at, placed := w.Actors().Room(actortest.Room).Tile(guest.Number()); placed || !w.inRoom() {
		t.Errorf("after junk the guest is at %v; the bot is in the room: %v", at, w.inRoom())
	}
	wantLosses(t, w.Town)
}
