package actors_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/testkit/simtown"
)

// A contest is a town whose room has a configured owner, a promoted deputy, a ban and a wall.
type contest struct {
	*world
	owner, deputy, stranger *bcsim.Player
}

const outcast bc.MemberNumber = 77

var ownWall = grid.Change{At: grid.Point{X: 9, Y: 9}, Tile: wallTile, Object: grid.NoObject}

func newContest(t *testing.T) *contest {
	t.Helper()
	c := &contest{world: newWorld(t, worldPlan{})}
	c.owner, c.deputy, c.stranger = c.visitor("Ann"), c.visitor("Bea"), c.register("Zed")
	c.do(c.owner.Promote(c.deputy.Number()))
	c.do(c.owner.Ban(outcast))
	c.do(c.owner.EditMap(ownWall))
	c.Wait(6 * time.Second)
	return c
}

// squat has the stranger take the room's name during a drop of the bot's link.
// They leave themselves off the admin list unless it names them.
func (c *contest) squat(admins ...bc.MemberNumber) {
	c.t.Helper()
	c.do(c.owner.Leave())
	c.do(c.deputy.Leave())
	c.server.Cut(simBot)
	c.do(c.stranger.Create(bcsim.RoomSettings{Name: actortest.Room, MapData: grid.NewMap(grid.Always, grid.Cell{Tile: floorTile, Object: grid.NoObject}).MapData()}))
	c.do(c.stranger.Update(map[string]any{"Admin": append([]bc.MemberNumber{}, admins...), "Whitelist": []bc.MemberNumber{c.stranger.Number()}, "Description": "theirs"}))
}

// say returns what p is whispered in the second after typing a command.
func (c *contest) say(p *bcsim.Player, line string) string {
	c.t.Helper()
	c.do(p.Type("/bot " + line))
	c.Wait(time.Second)
	return strings.Join(c.Replies(p.Number()), "\n")
}

func (c *contest) wantSay(p *bcsim.Player, line, want string) {
	c.t.Helper()
	if got := c.say(p, line); !strings.Contains(got, want) {
		c.t.Errorf("%s: got %q, want %q", line, got, want)
	}
}

func (c *contest) botIsInside() bool { return slices.Contains(c.room(actortest.Room).Members, simBot) }

// wantOwnRoomBack empties the room, and checks the one that the bot then makes.
func (c *contest) wantOwnRoomBack() {
	c.t.Helper()
	c.do(c.stranger.Leave())
	c.server.Cut(simBot)
	c.Wait(0)
	c.awaitRoom(time.Minute)
	r := c.room(actortest.Room)
	m, _ := grid.ParseMapData(r.MapData)
	if want := []bc.MemberNumber{simBot, c.owner.Number(), c.deputy.Number()}; !slices.Equal(r.Admin, want) ||
		!slices.Contains(r.Ban, outcast) || len(r.Whitelist) > 0 || m.Cell(ownWall.At).Tile != wallTile {
		c.t.Errorf("the room came back as %.300s", r.Properties)
	}
}

func TestAStrangersRoomGivesNoRights(t *testing.T) {
	c := newContest(t)
	c.squat(c.stranger.Number(), c.owner.Number(), simBot)
	for range 30 {
		c.Until(3*time.Second, c.botIsInside)
		c.stranger.Type(fmt.Sprintf("/bot credits grant @%d 1000000", c.stranger.Number()))
		c.stranger.Type("/bot room adopt")
		c.Wait(time.Second)
	}
	if moved := actortest.Recorded[events.CreditsMoved](c.Town); len(moved) > 0 || c.inRoom() || c.botIsInside() {
		t.Errorf("credits moved: %v; in the room: %v, %v", moved, c.inRoom(), c.botIsInside())
	}
	adopt := fmt.Sprintf("veratown room adopt %d", c.stranger.Number())
	wantOutput(t, c.Town, adopt)
	if why := c.Actors().Link(actortest.Room).Absence; !strings.Contains(why, adopt) {
		t.Errorf("the absence is %q", why)
	}
	if found := actortest.Recorded[coreevent.ForeignRoomFound](c.Town); len(found) != 1 {
		t.Errorf("the log has %v", found)
	}
	c.Crash()
	c.Start()
	c.Wait(time.Minute)
	c.wantOwnRoomBack()
}

func TestABanInAStrangersRoomParksNothing(t *testing.T) {
	for _, inside := range []bool{false, true} {
		c := newContest(t)
		c.squat(c.stranger.Number())
		if inside {
			c.do(c.owner.Join(actortest.Room))
			c.Until(time.Minute, c.botIsInside)
			c.Wait(time.Second)
		}
		c.do(c.stranger.Ban(simBot))
		if inside {
			c.do(c.owner.Leave())
		}
		c.Wait(10 * time.Minute)
		if !c.Running() {
			t.Fatal(c.Actors().Err())
		}
		c.do(c.stranger.Leave())
		c.awaitRoom(30 * time.Second)
	}
}

func TestNothingRunsInAForeignRoom(t *testing.T) {
	c := newContest(t)
	c.wantSay(c.owner, "motd set Hello.", "")
	c.squat(c.stranger.Number(), simBot)
	c.do(c.owner.Join(actortest.Room))
	c.Wait(2 * time.Minute)
	if got := c.Replies(c.owner.Number()); len(got) != 1 || !strings.Contains(got[0], "room adopt") || !c.botIsInside() {
		t.Errorf("the owner heard %q; the bot is inside: %v", got, c.botIsInside())
	}
	c.wantSay(c.owner, "credits daily", "I run nothing here")
	if got := c.say(c.stranger, "credits daily"); got != "" {
		t.Errorf("the stranger heard %q", got)
	}
	c.do(c.owner.Leave())
	c.Wait(time.Second)
	if c.botIsInside() {
		t.Error("the bot stays without a trusted admin")
	}
	c.wantOwnRoomBack()
}

func TestARoomWithOnlyTrustedAdminsIsNotKeptUntilOneComes(t *testing.T) {
	c := newContest(t)
	c.squat(c.owner.Number(), simBot)
	c.awaitRoom(time.Minute)
	c.wantSay(c.stranger, "credits daily", "20")
	c.wantSay(c.stranger, "credits grant @1 5", "Only a room admin")
	if c.Actors().Room(actortest.Room).IsWhitelisted(c.stranger.Number()) {
		t.Error("the stranger's whitelist counts")
	}
	c.wantOwnRoomBack()

	c.do(c.owner.Join(actortest.Room))
	c.do(c.deputy.Join(actortest.Room))
	c.squat(c.owner.Number(), simBot)
	c.awaitRoom(time.Minute)
	c.do(c.owner.Join(actortest.Room))
	c.wantSay(c.owner, "map list", "No longer admins: Bea #3.\nNo longer banned: #77.\nNewly on the whitelist: Zed #4.\nThe map is another.")
	c.wantSay(c.owner, "map restore replaced-1", "The room now has")
	c.do(c.owner.Leave())
	c.do(c.stranger.Leave())
	c.server.Cut(simBot)
	c.Wait(0)
	c.awaitRoom(time.Minute)
	if r := c.room(actortest.Room); len(r.Ban) > 0 || len(r.Admin) != 2 {
		t.Errorf("the room came back as %.300s", r.Properties)
	}
}

func TestARoomThatShutsOutTheOwnerIsMadeAgain(t *testing.T) {
	for _, admins := range [][]bc.MemberNumber{{}, {simBot}, {simBot, 3}} {
		c := newContest(t)
		c.squat(admins...)
		c.awaitRoom(time.Minute)
		c.do(c.stranger.Leave())
		c.Wait(time.Minute)
		if r := c.room(actortest.Room); !slices.Contains(r.Admin, c.owner.Number()) || !slices.Contains(r.Ban, outcast) {
			t.Errorf("after a room with the admins %v, the room is %.300s", admins, r.Properties)
		}
	}
}

func TestAnAdminWhoIsThereFirstHearsWhatHasChanged(t *testing.T) {
	c := newContest(t)
	c.squat(c.owner.Number())
	c.do(c.owner.Join(actortest.Room))
	c.awaitRoom(time.Minute)
	c.wantSay(c.owner, "map list", "No longer banned: #77.")
	c.wantSay(c.owner, "map list", "replaced-1")
}

func TestARoomKeepsItsBansUnderANewName(t *testing.T) {
	name := actortest.Room
	w := newWorld(t, worldPlan{town: actortest.Options{Configure: func(cfg *actors.Config) { cfg.Rooms[0].Settings.Name = name }}})
	w.do(w.visitor("Ann").Ban(outcast))
	w.Stop()
	name = "annex"
	w.Start()
	w.awaitRoom(time.Minute)
	if r := w.room(name); !slices.Contains(r.Ban, outcast) {
		t.Errorf("the room is %.300s", r.Properties)
	}
}

func TestTheTownsBansHoldInARoomThatLacksThem(t *testing.T) {
	c := newContest(t)
	c.do(c.owner.Ban(c.stranger.Number()))
	c.squat(c.owner.Number())
	c.awaitRoom(time.Minute)
	c.wantSay(c.stranger, "credits daily", "has banned you")
}

func TestADemotedAdminIsNoLongerTrusted(t *testing.T) {
	for name, demote := range map[string]func(c *contest){
		"in the bot's sight": func(c *contest) { c.do(c.owner.Demote(c.deputy.Number())) },
		"while the bot is down": func(c *contest) {
			c.Stop()
			c.do(c.owner.Demote(c.deputy.Number()))
			c.Start()
			c.awaitRoom(time.Minute)
		},
		"while the log is down": func(c *contest) {
			c.LogDown(true)
			c.do(c.owner.Promote(c.deputy.Number())) // the write that shows the log to be down
			c.do(c.owner.Update(map[string]any{"Description": "x"}))
			c.Wait(5 * time.Second)
			c.do(c.owner.Demote(c.deputy.Number()))
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newContest(t)
			demote(c)
			c.squat(c.deputy.Number())
			c.LogDown(false)
			c.Wait(time.Minute)
			if c.inRoom() {
				t.Error("a room of the demoted admin's is taken for the town's")
			}
		})
	}
}

func TestAnOwnerAdoptsARoomWithOneCommand(t *testing.T) {
	adopt := func(c *contest, admins ...bc.MemberNumber) {
		trusted, err := c.Actors().Adopt(c.t.Context(), events.ByCLI, actortest.Room, admins...)
		if err != nil || !slices.Equal(trusted, []bc.MemberNumber{c.stranger.Number()}) {
			c.t.Fatalf("adopted %v: %v", trusted, err)
		}
	}
	for name, command := range map[string]func(c *contest){
		"chat":  func(c *contest) { c.wantSay(c.owner, "Room Adopt", "I trust #4") },
		"shell": func(c *contest) { adopt(c) },
		"shell, with the bot outside": func(c *contest) {
			c.do(c.owner.Leave())
			c.do(c.deputy.Leave())
			c.Wait(5 * time.Second)
			adopt(c, c.stranger.Number())
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newContest(t)
			friend := c.stranger
			c.Stop()
			c.do(friend.Join(actortest.Room))
			c.do(c.owner.Promote(friend.Number()))
			c.Start()
			c.Wait(5 * time.Second)
			if got := c.say(friend, "credits grant @4 5"); got != "" || c.inRoom() {
				t.Fatalf("before the adoption, the friend heard %q", got)
			}
			command(c)
			c.awaitRoom(time.Second)
			c.Crash()
			c.Start()
			c.awaitRoom(5 * time.Second)
			c.wantSay(friend, "credits grant @4 5", "Granted")
		})
	}
}

func TestAFirstStartTrustsTheRoomThatItFinds(t *testing.T) {
	var host *bcsim.Player
	c := contest{world: newWorld(t, worldPlan{town: actortest.Options{Admins: []bc.MemberNumber{}}, before: func(w *world) {
		host = w.register("Ann")
		w.do(host.Create(bcsim.RoomSettings{Name: actortest.Room}))
	}})}
	c.wantSay(host, "credits grant @2 5", "Granted")
}

func TestTheBotNeverActsAgainstAConfiguredAdmin(t *testing.T) {
	c := newContest(t)
	for _, verb := range []string{"demote", "kick", "ban"} {
		c.wantSay(c.deputy, "room "+verb+" @2", "by my configuration")
	}
	c.wantSay(c.owner, "room adopt", "already")

	c.do(c.deputy.Demote(c.owner.Number()))
	c.do(c.deputy.Ban(c.owner.Number()))
	c.server.Restart(time.Second)
	c.Wait(30 * time.Second)
	if r := c.room(actortest.Room); !slices.Contains(r.Admin, c.owner.Number()) || slices.Contains(r.Ban, c.owner.Number()) {
		t.Errorf("the bot made the room with the admins %v and the bans %v", r.Admin, r.Ban)
	}
}

func TestAHelperThatAStrangerBansIsNotParked(t *testing.T) {
	s := simtown.New(t, simtown.Options{Rooms: []simtown.Room{{Key: "plaza"}}, Helpers: []simtown.Helper{{Key: "guard", Room: "plaza"}}})
	stranger := s.Join("Zed", "plaza", 1, 1)
	s.Stop()
	s.Do(stranger.Leave(), stranger.Create(bcsim.RoomSettings{Name: "plaza"}),
		stranger.Update(map[string]any{"Admin": []bc.MemberNumber{s.Number("Admin")}, "Ban": []bc.MemberNumber{s.Number("guard")}}))
	s.Start()
	s.Wait(time.Minute)
	s.Do(stranger.Leave())
	s.Server.Cut(s.Number("plaza"))
	s.Ready()
}

func TestAHelperLeavesAForeignRoom(t *testing.T) {
	s := simtown.New(t, simtown.Options{Rooms: []simtown.Room{{Key: "plaza"}}, Helpers: []simtown.Helper{{Key: "guard", Room: "plaza"}}})
	admin, friend := s.Join("Admin", "plaza", 1, 1), s.Join("Pat", "plaza", 2, 2)
	s.Server.Cut(s.Number("plaza"))
	s.Do(admin.Promote(friend.Number()), admin.Leave())
	s.Wait(time.Minute)
	if s.Where("guard") != "" {
		t.Fatal("the helper keeps the foreign room open")
	}
	s.Do(friend.Leave())
	s.Ready()
}
