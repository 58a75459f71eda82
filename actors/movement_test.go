package actors_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/events"
)

func sketched(t *testing.T, rows ...string) *grid.Map {
	t.Helper()
	m, err := grid.ParseSketch(strings.Join(rows, "\n"))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func teleportsSent(tn *actortest.Town) []actortest.Sent {
	return slices.DeleteFunc(tn.Sent(), func(s actortest.Sent) bool {
		_, ok := s.Teleport()
		return !ok
	})
}

// hasActor reports whether any member's actor runs. Each takes a turn when the
// room changes, and a turn can be made to panic.
func hasActor(tn *actortest.Town) bool {
	before := len(tn.Output())
	tn.Panic("member/")
	tn.Set("Description", tn.Now().String())
	tn.Panic("")
	return slices.ContainsFunc(tn.Output()[before:], func(line string) bool { return strings.Contains(line, "panicked") })
}

func TestTeleportPacket(t *testing.T) {
	tn := actortest.New(t, actortest.Options{})
	tn.Join(1, 0, 0)
	tn.Join(2, 3, 5)
	tn.Command(1, "map teleport @2 to xy:7,0")

	const packet = `{"Type":"Hidden","Content":"ChatRoomMapViewTeleport","Target":2,
		"Dictionary":[{"Tag":"MapViewTeleport","Position":{"X":7,"Y":0}}]}`
	sent := teleportsSent(tn)
	if len(sent) != 1 || sent[0].Event != "ChatRoomChat" {
		t.Fatalf("sent %v, want one ChatRoomChat", sent)
	}
	var got, want any
	if json.Unmarshal(sent[0].Payload, &got) != nil || json.Unmarshal([]byte(packet), &want) != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the packet is %s, want %s", sent[0].Payload, packet)
	}
}

func TestWalkOfAtMost80Moves(t *testing.T) {
	row, wall := strings.Repeat(".", 40), strings.Repeat("#", 39)
	tn := actortest.New(t, actortest.Options{Map: sketched(t, row, wall+".", row, "."+wall, row)})
	tn.Enter(1)
	tn.Join(2, 0, 0)
	tn.Obey(500 * time.Millisecond)

	tn.Expect(1, "map walk @2 to xy:0,3", "takes 81 moves, and the limit is 80")
	if sent := teleportsSent(tn); len(sent) > 0 {
		t.Fatalf("a refused walk sent %v", sent)
	}
	tn.Command(1, "map walk @2 to xy:0,2")
	tn.Wait(40 * time.Second)
	if got := tn.Replies(1); !slices.Contains(got, "Completed: Member #2 arrived at 0,2 after 80 steps.") {
		t.Errorf("after 80 times 500 ms, the replies are %q", got)
	}
}

func TestDoorsOpenByTheTargetsKeysAndRights(t *testing.T) {
	for _, tc := range []struct {
		name, door, key string
		admin, open     bool
	}{
		{name: "closed door", door: "+", open: true},
		{name: "admin door, guest", door: "A"},
		{name: "admin door, admin", door: "A", admin: true, open: true},
		{name: "key door, admin", door: "G", admin: true},
		{name: "key door, wrong key", door: "G", key: "HasKeySilver"},
		{name: "key door, right key", door: "G", key: "HasKeyGold", open: true},
		{name: "one-way door, its way", door: "D", open: true},
		{name: "one-way door, against it", door: "U", admin: true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			tn := actortest.New(t, actortest.Options{Map: sketched(t, ".", tc.door, ".", "#", "......")}) // the bot stands in the last row
			tn.Enter(1)
			tn.Enter(2)
			if tc.admin {
				tn.SetAdmins(actortest.Bot, 1, 2)
			}
			tn.Sync("ChatRoomSyncMapData", json.RawMessage(fmt.Sprintf(
				`{"MemberNumber":2,"MapData":{"Pos":{"X":0,"Y":0},"PrivateState":{%q:true}}}`, tc.key)))
			want := "no_route"
			if tc.open {
				want = "2 steps, simulated with teleports"
			}
			tn.Expect(1, "map walk @2 to xy:0,2", want)
		})
	}
}

func TestDoorIsCheckedAgainAtTheStep(t *testing.T) {
	tn := actortest.New(t, actortest.Options{Map: sketched(t, "..A.", "####", "...."), Admins: []bc.MemberNumber{actortest.Bot, 1, 2}})
	tn.Enter(1)
	tn.Join(2, 0, 0)
	tn.Join(3, 3, 2)
	tn.Expect(1, "map walk @2 to xy:2,0", "2 steps")
	tn.SetAdmins(actortest.Bot, 1)
	tn.Position(2, 1, 0)
	if ends := actortest.Recorded[events.RouteStopped](tn); len(ends) != 1 || ends[0].Reason != events.Obstructed {
		t.Errorf("the route ended %v, want obstructed", ends)
	}
}

func TestMembersShareTheTilesAtATeleporter(t *testing.T) {
	m := sketched(t, "......", "#T####", "######", "......")
	tn := actortest.New(t, actortest.Options{Map: m})
	tn.Join(1, 1, 0)
	tn.Join(2, 0, 0)
	tn.Expect(1, "map walk @2 to xy:2,0", "no_route")

	pad := `{"CellData":{"41":{"Type":"Teleporter","Destination":{"X":30,"Y":30}}},`
	tn.Set("MapData", json.RawMessage(pad+string(m.MapData()[1:])))
	tn.Obey(500 * time.Millisecond)
	tn.Command(1, "map walk @2 to xy:2,0")
	tn.Wait(time.Second)
	if got := tn.Replies(1); !slices.Contains(got, "Completed: Member #2 arrived at 2,0 after 2 steps.") {
		t.Errorf("the replies are %q", got)
	}
}

func TestActorsRetireWithTheirMembers(t *testing.T) {
	tn := actortest.New(t, actortest.Options{})
	tn.Join(1, 0, 0)
	for n := range 10 {
		tn.Command(1, fmt.Sprint("map status @", 100+n))
	}
	if hasActor(tn) {
		t.Error("a member who was never here has an actor")
	}
	tn.Join(2, 3, 5)
	tn.Command(1, "map walk @2 to xy:9,5")
	if !hasActor(tn) {
		t.Error("a member who walks has no actor")
	}
	tn.Command(1, "map walk @2 to xy:9,5")
	tn.Leave(2)
	if hasActor(tn) {
		t.Error("a member who has left has an actor")
	}
	tn.Join(2, 3, 5)
	tn.Expect(1, "map status @2", "ended target_left")
}

// simulatedRoom returns a town with n simulated players in column 1, a row
// each. The first is an admin.
func simulatedRoom(t *testing.T, n int) (*actortest.Town, *bcsim.Server, []*bcsim.Player) {
	t.Helper()
	const origin = "http://players.invalid"
	var server *bcsim.Server
	var clock socket.Clock
	tn := actortest.New(t, actortest.Options{
		Admins:    []bc.MemberNumber{2}, // the bot is member 1
		Configure: func(cfg *actors.Config) { cfg.Rooms[0].Settings.Limit = 20 },
		Dialer: func(c socket.Clock) socket.Dialer {
			clock, server = c, bcsim.NewServer(bcsim.Options{Clock: c})
			if _, err := server.AddAccount(actortest.Account, actortest.Password); err != nil {
				t.Fatal(err)
			}
			return server.Dialer(origin)
		},
	})
	tn.Wait(2 * time.Second)
	var players []*bcsim.Player
	for i := range n {
		p := bcsim.NewPlayer(server.Dialer(origin), bcsim.PlayerConfig{Name: "Player " + string(rune('A'+i)), Clock: clock})
		p.Register()
		p.Join(actortest.Room)
		placed := p.Place(grid.Point{X: 1, Y: i})
		tn.Wait(time.Second)
		if placed.Err() != nil {
			t.Fatal(placed.Err())
		}
		players = append(players, p)
	}
	return tn, server, players
}

func timesSeen(p *bcsim.Player, text string) (n int) {
	for _, line := range p.Seen() {
		if strings.Contains(line.Text, text) {
			n++
		}
	}
	return n
}

func TestFullRoomWalksAtOnce(t *testing.T) {
	tn, server, players := simulatedRoom(t, 19)
	admin, asker := players[0], players[18]
	for i, p := range players {
		admin.Type(fmt.Sprintf("(!map walk @%d to xy:11,%d", p.Number(), i))
	}
	tn.Wait(8 * time.Second)
	asker.Type("*!map status")
	if !tn.Until(1300*time.Millisecond, func() bool { return timesSeen(asker, "Routes under way: 19.") == 1 }) {
		t.Errorf("no status within 1.3 s: %v", asker.Seen())
	}
	tn.Wait(20 * time.Second)

	for i, p := range players {
		if at, _ := p.Position(); at != (grid.Point{X: 11, Y: i}) || p.Teleports() != 10 {
			t.Errorf("%s is at %s after %d teleports", p.Number(), at, p.Teleports())
		}
		if timesSeen(p, "Type /bot stop to stay.") != 1 || timesSeen(admin, fmt.Sprintf("%s arrived at 11,%d after 10 steps.", p.Number(), i)) != 1 {
			t.Errorf("%s or the admin was not told once: %v", p.Number(), p.Seen())
		}
		if p != admin && timesSeen(p, "simulated with teleports") > 0 {
			t.Errorf("%s saw a reply to the admin", p.Number())
		}
	}
	if n := server.RateLimited(); n > 0 {
		t.Errorf("the server closed %d sockets", n)
	}
}

func TestReplyNamesWhereAClientSteppedAsideTo(t *testing.T) {
	tn, _, players := simulatedRoom(t, 2)
	admin, guest := players[0], players[1]
	admin.Place(grid.Point{X: 9, Y: 9})
	admin.Type(fmt.Sprintf("/bot map teleport @%d to here", guest.Number()))
	tn.Wait(3 * time.Second)
	if at, _ := guest.Position(); timesSeen(admin, "that tile is occupied") != 1 || timesSeen(admin, "landed at "+at.String()) != 1 {
		t.Errorf("the guest is at %s, and the admin saw %v", at, admin.Seen())
	}
}
