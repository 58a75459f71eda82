package bcsim_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/internal/testkit/fakeclock"
)

const ms = time.Millisecond

func xy(x, y int) grid.Point { return grid.Point{X: x, Y: y} }

func field(mode grid.Mode) *grid.Map {
	return grid.NewMap(mode, grid.Cell{Tile: 100, Object: grid.NoObject})
}

func sketch(t *testing.T, text string) *grid.Map {
	t.Helper()
	m, err := grid.ParseSketch(text)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func hidden(to bc.MemberNumber, content string, entry map[string]any) map[string]any {
	return map[string]any{"Type": "Hidden", "Content": content, "Target": to, "Dictionary": []any{entry}}
}

func teleportRaw(to bc.MemberNumber, position string) map[string]any {
	return hidden(to, "ChatRoomMapViewTeleport", map[string]any{"Tag": "MapViewTeleport", "Position": json.RawMessage(position)})
}

func teleport(to bc.MemberNumber, at grid.Point) map[string]any {
	return teleportRaw(to, fmt.Sprintf(`{"X":%d,"Y":%d}`, at.X, at.Y))
}

// A stage is a room with an admin at 0,0 and a guest on the spawn tile.
type stage struct {
	*testing.T
	clock       *fakeclock.Clock
	server      *bcsim.Server
	host, guest *bcsim.Player
	start       time.Time
	heard       []bc.Packet // by the host
	reports     []string    // the guest's, as "500ms 3,4"
}

func newStage(t *testing.T, m *grid.Map) *stage {
	s := &stage{T: t, clock: fakeclock.New(time.Unix(1e9, 0))}
	s.server = bcsim.NewServer(bcsim.Options{Clock: s.clock})
	s.host = s.player(bcsim.PlayerConfig{Name: "Host", OnPacket: s.hear})
	s.must(s.host.Create(bcsim.RoomSettings{Name: "Stage", MapData: m.MapData()}))
	s.must(s.host.Place(xy(0, 0)))
	s.guest = s.player(bcsim.PlayerConfig{Name: "Guest"})
	s.must(s.guest.Join("stage"))
	s.clock.Advance(2 * time.Second)
	s.start, s.heard, s.reports = s.clock.Now(), nil, nil
	return s
}

func (s *stage) player(cfg bcsim.PlayerConfig) *bcsim.Player {
	cfg.Clock = s.clock
	p := bcsim.NewPlayer(s.server.Dialer(origin), cfg)
	s.must(p.Register())
	return p
}

func (s *stage) hear(p bc.Packet) {
	s.heard = append(s.heard, p)
	var sync struct {
		MemberNumber bc.MemberNumber
		MapData      struct{ Pos struct{ X, Y int } }
	}
	if p.Event == "ChatRoomSyncMapData" && json.Unmarshal(p.Payload, &sync) == nil && sync.MemberNumber == s.guest.Number() {
		s.reports = append(s.reports, fmt.Sprint(s.clock.Now().Sub(s.start), " ", grid.Point(sync.MapData.Pos)))
	}
}

// finish advances the clock until c has ended.
func (s *stage) finish(c *bcsim.Call) error {
	for s.clock.Advance(0); errors.Is(c.Err(), bcsim.ErrPending); {
		s.clock.Advance(100 * ms)
	}
	return c.Err()
}

func (s *stage) must(c *bcsim.Call) {
	s.Helper()
	if err := s.finish(c); err != nil {
		s.Fatal(err)
	}
}

func (s *stage) wantErr(c *bcsim.Call, want error) {
	s.Helper()
	if err := s.finish(c); !errors.Is(err, want) {
		s.Errorf("got error %v, want %v", err, want)
	}
}

func (s *stage) teleport(x, y int) {
	s.must(s.host.Send("ChatRoomChat", teleport(s.guest.Number(), xy(x, y))))
}

func (s *stage) wantReports(want ...string) {
	s.Helper()
	s.clock.Advance(10 * time.Second)
	if !slices.Equal(s.reports, want) {
		s.Errorf("reports: got %q, want %q", s.reports, want)
	}
}

func (s *stage) wantAt(want grid.Point) {
	s.Helper()
	if at, ok := s.guest.Position(); !ok || at != want {
		s.Errorf("the guest is at %v (%v), want %v", at, ok, want)
	}
}

func (s *stage) wantMembers(want ...bc.MemberNumber) {
	s.Helper()
	if room, _ := s.server.Room("Stage"); !slices.Equal(room.Members, want) {
		s.Errorf("members: got %v, want %v", room.Members, want)
	}
}

func TestTeleportReports(t *testing.T) {
	for name, c := range map[string]struct {
		behaviour bcsim.Behaviour
		want      []string
		at        grid.Point
	}{
		"attentive":  {bcsim.Behaviour{}, []string{"500ms 6,0"}, xy(6, 0)},
		"slow":       {bcsim.Behaviour{ReportDelay: 6 * time.Second}, []string{"6s 6,0"}, xy(6, 0)},
		"background": {bcsim.Behaviour{Background: true}, []string{"1s 6,0"}, xy(6, 0)},
		"silent":     {bcsim.Behaviour{Silent: true}, nil, xy(6, 0)},
		"ignoring":   {bcsim.Behaviour{Ignores: []bc.MemberNumber{1}}, nil, xy(20, 20)},
		"led":        {bcsim.Behaviour{LedBy: 1}, []string{"0s 2,2", "500ms 2,0"}, xy(2, 0)},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, field(grid.Always))
			s.guest.Behave(c.behaviour)
			s.teleport(5, 0)
			s.clock.Advance(300 * ms)
			s.teleport(6, 0)
			s.wantReports(c.want...)
			s.wantAt(c.at)
			if n := s.guest.Teleports(); n != 2 {
				t.Errorf("counted %d teleports", n)
			}
		})
	}
}

func TestTeleportDestinations(t *testing.T) {
	const plan = `
		.#..@#.
		###.###
		U#.L#G#`
	for position, want := range map[string]string{
		`{"X":4,"Y":0}`:   "4,0", // its own tile
		`{"X":4,"Y":1}`:   "",    // a wall: any of the two tiles beside it
		`{"X":0,"Y":2}`:   "0,2", // a one-way door
		`{"X":2,"Y":3}`:   "2,2",
		`{"X":0,"Y":0}`:   "",    // the host's tile: two away
		`{"X":5,"Y":2}`:   "5,2", // a key door with no way off
		`{"X":-1,"Y":0}`:  "4,0",
		`{"X":41,"Y":0}`:  "4,0",
		`{"X":2.5,"Y":0}`: "4,0",
		`{"X":2}`:         "4,0",
	} {
		s := newStage(t, sketch(t, plan))
		s.must(s.host.Send("ChatRoomChat", teleportRaw(s.guest.Number(), position)))
		if want == "" {
			at, _ := s.guest.Position()
			if !slices.Contains([]grid.Point{xy(4, 0), xy(3, 1), xy(2, 0), xy(0, 2)}, at) {
				t.Errorf("%s: stepped aside to %v", position, at)
			}
			want = at.String()
		}
		s.wantReports("500ms " + want)
	}
}

func TestPastTheEdgeAndUnknownCells(t *testing.T) {
	s := newStage(t, field(grid.Always).With(grid.Change{At: xy(39, 5), Tile: 9, Object: 9}))
	s.teleport(40, 5)
	s.wantReports("500ms 39,5")
}

func TestOnlyAdminsAreObeyed(t *testing.T) {
	s := newStage(t, field(grid.Always))
	s.must(s.guest.Send("ChatRoomChat", teleport(s.host.Number(), xy(5, 5))))
	if at, _ := s.host.Position(); at != xy(0, 0) {
		t.Errorf("a guest moved the host to %v", at)
	}
	s.wantErr(s.guest.Kick(s.host.Number()), bcsim.ErrNotAdmin)
}

func TestLateReports(t *testing.T) {
	for name, mode := range map[string]grid.Mode{"other screen": grid.Always, "hybrid": grid.Hybrid} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, field(mode))
			if mode == grid.Always {
				s.must(s.guest.SetView(bcsim.OtherScreen))
			}
			s.teleport(5, 5)
			s.clock.Advance(5 * time.Second)
			s.must(s.guest.SetView(bcsim.MapView))
			s.wantReports("5s 5,5")
		})
	}
}

func TestReportsAfterRoomSyncInAnyView(t *testing.T) {
	s := newStage(t, field(grid.Hybrid))
	s.must(s.host.Promote(s.guest.Number()))
	s.wantReports("0s 20,20")

	s = newStage(t, nil)
	s.must(s.host.Promote(s.guest.Number()))
	s.teleport(5, 5)
	s.wantReports()
}

func TestStepsAsideForAnotherReport(t *testing.T) {
	s := newStage(t, sketch(t, ".#@."))
	s.must(s.host.Place(xy(2, 0)))
	s.wantReports("0s 3,0")
}

func TestKeys(t *testing.T) {
	s := newStage(t, sketch(t, ".#@gG.B>>."))
	s.teleport(3, 0)
	if s.guest.Keys() != 0 {
		t.Error("a teleport picked up a key")
	}
	s.wantErr(s.guest.Walk(xy(5, 0)), grid.ErrNoRoute)
	for _, x := range []int{2, 3, 5} {
		s.must(s.guest.Walk(xy(x, 0)))
	}
	s.must(s.host.Send("ChatRoomChat", hidden(s.guest.Number(), "ChatRoomMapViewChangeKey",
		map[string]any{"Tag": "MapViewChangeKey", "Key": "bronze", "Bool": true})))
	s.must(s.guest.Walk(xy(7, 0)))
	s.clock.Advance(2 * time.Second)
	s.wantAt(xy(9, 0)) // by the conveyor
	if last := string(s.heard[len(s.heard)-1].Payload); !strings.Contains(last, `{"HasKeyBronze":true,"HasKeyGold":true}`) {
		t.Errorf("the last report is %s", last)
	}
	s.must(s.guest.Reconnect())
	if s.guest.Keys() != 0 {
		t.Error("keys survived leaving")
	}
}

func TestLeaving(t *testing.T) {
	s := newStage(t, field(grid.Always))
	s.guest.Behave(bcsim.Behaviour{LeaveAtTeleport: 2})
	s.teleport(1, 1)
	s.wantMembers(1, 2)
	s.teleport(1, 2)
	s.wantMembers(1)
	s.wantReports()

	s.must(s.guest.Join("Stage"))
	s.must(s.host.Update(map[string]any{"Language": nil}))
	s.wantMembers()
}

func TestWhatIsSeen(t *testing.T) {
	superPowers := []any{map[string]any{"SourceCharacter": 1, "HasSuperPowers": true}}
	for _, c := range []struct {
		distance   int
		kind, text string
		dictionary any
		want       string
	}{
		{1, "Whisper", "hello", nil, "Whisper from Host: hello"},
		{2, "Whisper", "hello", nil, ""},
		{9, "Whisper", "(two\nlines <b>", nil, "Whisper from Host: (two\nlines <b>"},
		{9, "Whisper", "(Walking to (5,5): 2 steps", nil, "Whisper from Host: (Walking to (5,5)"},
		{9, "Whisper", "SourceCharacter calls", superPowers, "Whisper from Host: Host calls"},
		{7, "Chat", "hello", nil, "Host: hello"},
		{8, "Chat", "a (b) c (d", nil, "Host: (b) (d"},
		{1, "Chat", "cat", []any{map[string]any{"Tag": "c.", "Text": "ho"}, map[string]any{"Tag": "hot", "Text": "$1"}}, "Host: $1"},
		{1, "Emote", "waves", nil, "*Host waves*"},
		{1, "Emote", "*A bell rings", nil, "*A bell rings*"},
		{8, "Action", "Bell", nil, ""},
		{8, "Action", "(Bell", nil, ""},
		{8, "Activity", "(Bell", nil, ""},
		{1, "Hidden", "(x", nil, ""},
	} {
		s := newStage(t, field(grid.Always))
		s.must(s.guest.Place(xy(c.distance, c.distance)))
		before := len(s.guest.Seen())
		s.must(s.host.Send("ChatRoomChat", map[string]any{"Type": c.kind, "Content": c.text, "Dictionary": c.dictionary}))
		got := ""
		if seen := s.guest.Seen(); len(seen) > before {
			got = seen[before].String()
		}
		if got != c.want {
			t.Errorf("%s %q from %d away shows %q, want %q", c.kind, c.text, c.distance, got, c.want)
		}
	}
}

func TestTyping(t *testing.T) {
	s := newStage(t, field(grid.Always))
	s.wantErr(s.guest.Whisper(1, "(far"), bcsim.ErrOutOfRange)
	if err := s.finish(s.guest.Type("/dance")); err == nil || len(s.heard) > 0 {
		t.Errorf("got %v, and the host heard %d packets", err, len(s.heard))
	}
	s.must(s.guest.Place(xy(1, 1)))
	for typed, want := range map[string]string{
		"/bot map walk @1": "Hidden ChatRoomBot  map walk @1",
		"(!map status":     "Chat (!map status)",
		"*!map status":     "Emote !map status",
		"/me waves":        "Emote waves",
		"/w 1 “hi”":        "Whisper “hi”",
	} {
		s.must(s.guest.Type(typed))
		var m struct{ Type, Content string }
		if err := json.Unmarshal(s.heard[len(s.heard)-1].Payload, &m); err != nil || m.Type+" "+m.Content != want {
			t.Errorf("typing %q sent %+v (%v), want %s", typed, m, err, want)
		}
	}
}

func TestMapEditsWaitAndCanBeLost(t *testing.T) {
	s := newStage(t, field(grid.Always))
	edit := grid.Change{At: xy(3, 3), Tile: 1000, Object: grid.NoObject}
	edited := func() bool {
		room, _ := s.server.Room("Stage")
		m, err := grid.ParseMapData(room.MapData)
		return err == nil && m.Cell(edit.At).Tile == edit.Tile
	}
	s.must(s.host.EditMap(edit))
	s.must(s.host.Promote(s.guest.Number()))
	s.clock.Advance(time.Minute)
	if edited() {
		t.Error("an edit survived a change to the room")
	}
	s.must(s.host.EditMap(edit))
	s.clock.Advance(4999 * ms)
	if edited() {
		t.Error("the edit went out early")
	}
	s.clock.Advance(ms)
	if !edited() {
		t.Error("the edit never went out")
	}
}

func TestAdminActions(t *testing.T) {
	s := newStage(t, nil)
	s.must(s.host.Kick(2))
	s.wantErr(s.guest.Type("hello"), bcsim.ErrNoRoom)
	s.must(s.guest.Join("Stage"))
	s.must(s.host.Ban(2))
	s.wantErr(s.guest.Join("Stage"), bcsim.RefusedError("RoomBanned"))
	s.must(s.host.Unban(2))
	s.wantErr(s.host.Promote(2), bcsim.ErrNoAnswer)
	s.must(s.guest.Join("Stage"))
	s.must(s.host.Promote(2))
	s.must(s.guest.Demote(1))
	s.wantErr(s.host.Update(nil), bcsim.ErrNotAdmin)
}

func TestJunkIsRelayedWithinTheRateLimit(t *testing.T) {
	s := newStage(t, field(grid.Always))
	s.guest.SendJunk()
	s.must(s.guest.SendJunk())
	s.guest.Behave(bcsim.Behaviour{Junk: true})
	s.teleport(3, 3)
	s.clock.Advance(5 * time.Second)
	room, _ := s.server.Room("Stage")
	if at, ok := room.Positions[2]; ok || len(s.heard) != 43 || s.server.RateLimited() != 0 {
		t.Errorf("position %v (%v), %d packets, %d disconnects", at, ok, len(s.heard), s.server.RateLimited())
	}
}

func TestReconnectsAfterRestart(t *testing.T) {
	s := newStage(t, field(grid.Always))
	s.guest.Behave(bcsim.Behaviour{Reconnects: true})
	s.server.Restart(10 * time.Second)
	s.clock.Advance(0)
	s.wantErr(s.host.Login(), bcsim.ErrOffline)
	s.clock.Advance(20 * time.Second)
	s.wantErr(s.host.Reconnect(), bcsim.RefusedError("CannotFindRoom"))
	s.must(s.host.Create(bcsim.RoomSettings{Name: "Stage"}))
	s.clock.Advance(3 * time.Second)
	s.wantMembers(1, 2)

	twin := bcsim.NewPlayer(s.server.Dialer(origin), bcsim.PlayerConfig{Name: "Guest", Clock: s.clock})
	s.must(twin.Login())
	s.clock.Advance(time.Minute)
	s.wantMembers(1)
}

func TestSameSeedSameRun(t *testing.T) {
	run := func() string {
		s := newStage(t, field(grid.Always))
		for _, name := range []string{"A", "B", "C"} {
			s.player(bcsim.PlayerConfig{Name: name, Behaviour: bcsim.Behaviour{Wander: 200 * ms}}).Join("Stage")
		}
		s.clock.Advance(30 * time.Second)
		return fmt.Sprintf("%s", s.heard)
	}
	if first := run(); first != run() || strings.Count(first, "ChatRoomSyncMapData") < 100 {
		t.Error("the runs differ, or nobody wandered")
	}
}

func TestBlockingUseInABubble(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := bcsim.NewServer(bcsim.Options{AddressLimits: true})
		dialer := new(socket.Gate).Dialer(server.Dialer(origin))
		var calls []*bcsim.Call
		for i := range 20 {
			name := fmt.Sprint("p", i)
			if _, err := server.AddAccount(name, name); err != nil {
				t.Fatal(err)
			}
			p := bcsim.NewPlayer(dialer, bcsim.PlayerConfig{Name: name})
			defer p.Close()
			p.Login()
			if i == 0 {
				p.Create(bcsim.RoomSettings{Name: "Full", MapData: field(grid.Always).MapData()})
			} else {
				p.Join("Full")
			}
			calls = append(calls, p.Pause(5*time.Second))
		}
		for _, c := range calls {
			if err := c.Wait(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
		room, _ := server.Room("Full")
		var tiles grid.Region
		for _, at := range room.Positions {
			tiles.Add(at)
		}
		// Stepping aside reaches 12 tiles. The rest of a crowd shares the spawn tile.
		if len(room.Members) != 20 || tiles.Len() < 13 || server.RateLimited() != 0 {
			t.Errorf("%d members on %d tiles, %d disconnects", len(room.Members), tiles.Len(), server.RateLimited())
		}
	})
}
