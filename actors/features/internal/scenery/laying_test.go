package scenery_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/features/internal/scenery"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

const openDoor = 4010

// hut returns a game of rules. Its piece, from 4,5 to 6,5, is a wall, a wall where the room has its
// tree, and a mat. "!open" turns the first wall into the room's own floor, and lays a mat at 9,9.
func hut() world.Game {
	return world.Game{
		Key: "hut", Name: "Hut", Version: "1.0.0", May: []string{"tile set", "tile reset"}, At: world.Offset{X: 4, Y: 5},
		Map: world.Layout{Legend: map[string]string{"m": "floor:Tatami"}, Rows: []string{"##m"}},
		Locations: []world.Location{
			{Key: "gap", Region: grid.RegionOf(grid.Point{})},
			{Key: "far", Region: grid.RegionOf(grid.Point{X: 5, Y: 4})},
		},
		Rules: []json.RawMessage{
			[]byte(`{"key": "open", "on": "command open", "do": ["tile set gap floor:OakWood", "tile set far floor:Tatami"]}`),
			[]byte(`{"key": "shut", "on": "command shut", "do": ["tile reset gap", "tile reset far"]}`),
		},
	}
}

// scripted is the hut with a script that opens the gap as it starts, and closes it on "!shut".
func scripted() world.Game {
	g := hut()
	g.Rules, g.Files = nil, map[string]string{"game.js": strings.ReplaceAll(`export default {
		on: { start(g) { g.do'tile set gap floor:OakWood'; g.do'tile set far floor:Tatami'; } },
		commands: { shut: { run(g) { g.do'tile reset gap'; g.do'tile reset far'; } } },
	}`, "'", "`")}
	return g
}

func withDoor(g world.Game) world.Game {
	g.Doors = []world.Door{{Key: "gate", Tile: grid.RegionOf(grid.Point{X: 1})}}
	return g
}

func (tn town) do(command string, args map[string]any) (actors.Result, error) {
	return tn.Actors().Do(tn.t.Context(), actors.Request{Room: actortest.Room, Command: command, Args: args, Wait: time.Minute})
}

func (tn town) try(g world.Game) (actors.Result, error) {
	return tn.do("game add", map[string]any{"game": g, "at": g.At})
}

func (tn town) add(g world.Game) string {
	tn.t.Helper()
	result, err := tn.try(g)
	if err != nil {
		tn.t.Fatal(err)
	}
	tn.Wait(2 * time.Second)
	return string(result.Value)
}

// changes lists how the map differs from the one that the town began with.
func (tn town) changes() string {
	cells, _ := grid.Diff(firstMap, tn.room().Map)
	var all []string
	for _, c := range cells {
		all = append(all, fmt.Sprintf("%s=%d/%d", c.At, c.Tile, c.Object))
	}
	return strings.Join(all, " ")
}

// What the map shows of the hut.
const (
	laid   = "4,5=1030/100 5,5=1030/100 6,5=108/100"
	opened = "5,5=1030/100 6,5=108/100 9,9=108/100"
)

func (tn town) shows(want string) {
	tn.t.Helper()
	if got := tn.changes(); got != want {
		tn.t.Errorf("the map has %q, want %q", got, want)
	}
}

// after has the admin give a command, and checks the map once that has had its effect.
func (tn town) after(line, want string) {
	tn.t.Helper()
	tn.Command(1, line)
	tn.Wait(3 * time.Second)
	if got := tn.changes(); got != want {
		tn.t.Errorf("after %s the map has %q, want %q; the admin heard %q", line, got, want, tn.Replies(1))
	}
}

func TestAGamesTilesComeAndGoWithIt(t *testing.T) {
	tn := newTown(t, actortest.Options{})
	tn.add(hut())
	tn.shows(laid)
	if n := tn.updates(); n != 1 {
		t.Errorf("the piece took %d updates", n)
	}
	if _, err := tn.do("undo", nil); err != nil {
		t.Fatal(err)
	}
	tn.Wait(time.Second)
	tn.shows("")
	tn.add(hut())
	for _, step := range [][2]string{
		{"open", opened}, {"shut", laid},
		{"open", opened}, {"game reset hut", laid},
		{"open", opened}, {"game disable hut", ""}, {"game enable hut", laid},
		{"open", opened}, {"game remove hut", ""}, {"undo", laid},
		{"open", opened},
	} {
		tn.after(step[0], step[1])
	}

	g, before := hut(), tn.updates()
	g.Version = "1.1.0"
	tn.add(g)
	tn.shows(opened)
	g.At.X++
	tn.add(g)
	tn.shows("5,5=1030/100 6,5=1030/100 7,5=108/100")
	g.Map.Rows = []string{"m"}
	tn.add(g)
	tn.shows("5,5=108/2040")
	if n := tn.updates() - before; n != 2 {
		t.Errorf("a move and a new piece took %d updates", n)
	}
	tn.after("game remove hut", "")
}

func TestAdminsAndGamesKeepToTheirOwnTiles(t *testing.T) {
	tn := newTown(t, actortest.Options{})
	tn.Expect(1, "tile set rect:6,5,7,5 floor:1000", "Changed 2")
	tn.add(hut())
	tn.after("game reset hut", laid+" 7,5=1000/100")
	tn.Expect(1, "tile set 4,5 floor:Tatami", "belong to game hut")
	tn.Expect(1, "tile reset rect:0,0,39,39", "Put back 1 tile", "games' tiles alone: hut")

	rival := world.Game{Key: "rival", Name: "Rival", Version: "1", May: hut().May, Files: map[string]string{"game.js": strings.ReplaceAll(`export default {
		on: { start(g) { g.do'tile set xy:5,5 floor:1000'; g.do'tile set xy:9,9 floor:1000'; g.do'tile reset rect:0,0,39,39'; },
			stop(g) { g.do'tile set xy:20,20 floor:1000'; } },
	}`, "'", "`")}}
	tn.add(rival)
	tn.shows(laid)
	tn.after("open", opened)
	tn.after("game reset rival", opened)
	tn.after("game disable rival", opened)
	tn.Expect(1, "game trace rival", "belong to game hut", "is off")

	tn.after("game disable hut", "6,5=1000/100")
	tn.after("tile reset 6,5", "")
}

func TestARulesLastStepsChangeNothingOnceItsGameIsOver(t *testing.T) {
	g := hut()
	g.Rules = []json.RawMessage{[]byte(`{"key": "last", "while": ["in:far"], "do": ["say In."], "finally": ["tile set xy:20,20 floor:Tatami"]}`)}
	tn := newTown(t, actortest.Options{})
	for _, line := range []string{"game disable hut", "game remove hut"} {
		tn.add(g)
		tn.Position(1, 9, 9)
		tn.after(line, "")
		tn.Position(1, 0, 0)
	}
}

func TestAnAdminsEditOfAPieceStays(t *testing.T) {
	tn := newTown(t, actortest.Options{})
	tn.add(hut())
	tn.paint(4, 5, wall, empty)
	tn.paint(6, 5, tatami, tree)
	tn.Crash()
	tn.Start()
	const edited = "4,5=1000/100 5,5=1030/100 6,5=108/2040"
	tn.after("shut", edited)
	tn.after("game reset hut", edited)
	tn.after("game disable hut", "4,5=1000/100 6,5=100/2040")
}

func TestAPieceOutlastsARestoredMap(t *testing.T) {
	tn := newTown(t, actortest.Options{})
	tn.Expect(1, "map save bare", "Saved")
	tn.add(hut())
	tn.Expect(1, "map save built", "Saved")
	tn.after("map restore bare", laid)
	tn.after("map restore built", laid)
	tn.after("game remove hut", "")
}

func TestAPieceWaitsUntilTheMapCanBeChanged(t *testing.T) {
	for name, c := range map[string]struct {
		block, free     func(town)
		warning, report string
	}{
		"no admin": {
			func(tn town) { tn.SetAdmins(1) }, func(tn town) { tn.SetAdmins(1, actortest.Bot) },
			"as an admin", "I am not a room admin",
		},
		"no map": {
			func(tn town) { tn.Set("MapData", map[string]string{"Type": "Never"}) }, func(tn town) { tn.SetMap(firstMap) },
			"this room has none", "no complete map",
		},
		"paused": {
			func(tn town) { tn.Expect(1, "door pause 1h") }, func(tn town) { tn.Expect(1, "door pause off") },
			"", "are paused",
		},
		"scenery off": {
			func(tn town) { tn.Expect(1, "feature disable scenery") }, func(tn town) { tn.Expect(1, "feature enable scenery") },
			"enable scenery", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			tn := newTown(t, actortest.Options{})
			c.block(tn)
			if offer := tn.add(hut()); !strings.Contains(offer, c.warning) {
				t.Errorf("the offer lacks %q: %s", c.warning, offer)
			}
			tn.Wait(10 * time.Minute)
			heard := tn.Hears(1, c.report)
			if n := len(actortest.Recorded[scenery.Changing](tn.Town)); n > 10 || strings.Count(heard, "game's map") > 1 || tn.updates() > 0 {
				t.Errorf("waiting took %d tries and %d updates, and the admin heard %q", n, tn.updates(), heard)
			}
			c.free(tn)
			tn.Wait(time.Second)
			tn.shows(laid)
		})
	}
}

func TestAnEndCountsThoughTheGameIsOnAgainBeforeTheUpdate(t *testing.T) {
	tn := newTown(t, actortest.Options{})
	tn.add(hut())
	tn.after("open", opened)
	for _, line := range []string{"door pause", "game disable hut", "game enable hut"} {
		tn.after(line, opened)
	}
	tn.after("door pause off", laid)
}

func TestALostLinkAtAnyMomentLosesNoTile(t *testing.T) {
	tn := newTown(t, actortest.Options{})
	tn.add(hut())
	for steps := range 6 {
		for _, c := range [][2]string{{"game disable hut", ""}, {"game enable hut", laid}} {
			tn.Command(1, c[0])
			n := 0
			tn.Until(time.Second, func() bool { n++; return n > steps })
			tn.Drop()
			tn.Wait(30 * time.Second)
			tn.shows(c[1])
		}
	}
}

func TestAGamesDoorIsPartOfItsPiece(t *testing.T) {
	const shut = "4,5=1030/100 5,5=1030/4012 6,5=108/100"
	for _, had := range []uint16{tree, openDoor, lockedDoor} {
		tn := newTown(t, actortest.Options{})
		tn.paint(5, 5, oak, had)
		room := tn.changes()
		tn.add(withDoor(hut()))
		tn.shows(shut)
		if n := tn.updates(); n != 1 {
			t.Errorf("the piece and its door took %d updates", n)
		}
		tn.after("game disable hut", room)
		tn.after("game enable hut", shut)
		tn.after("door open hut.gate", strings.Replace(shut, "4012", "4010", 1))
		tn.Join(2, 5, 5)
		tn.after("game remove hut", room)
		tn.Leave(2)
		tn.Wait(time.Minute)
		tn.shows(room)
		if heard := tn.Hears(1); strings.Contains(heard, "Something else") || strings.Contains(heard, "unlocked") {
			t.Errorf("the admin heard %q", heard)
		}
	}
}

func TestAScriptStartsOnItsPiece(t *testing.T) {
	tn := newTown(t, actortest.Options{})
	tn.Obey(100 * time.Millisecond)
	g := hut()
	g.Map.Rows, g.May, g.Rules = []string{"#."}, []string{"map teleport"}, nil
	g.Locations = []world.Location{{Key: "inside", Region: grid.RegionOf(grid.Point{X: 1})}}
	g.Files = map[string]string{"game.js": "export default { on: { start(g) { g.do`map teleport ${1} to key:inside`; } } }"}
	tn.add(g)
	sent := tn.Sent()
	teleport := slices.IndexFunc(sent, func(p actortest.Sent) bool { _, is := p.Teleport(); return is })
	update := slices.IndexFunc(sent, func(p actortest.Sent) bool { return p.Event == "ChatRoomAdmin" })
	if at, _ := tn.room().Tile(1); at != spot || teleport < update {
		t.Errorf("the member is at %s; the piece is packet %d, and the teleport %d", at, update, teleport)
	}
}

func TestTheBotStepsOutOfAWall(t *testing.T) {
	tn := newTown(t, actortest.Options{})
	was, _ := tn.room().Tile(actortest.Bot)
	tn.add(world.Game{Key: "wall", Name: "Wall", Version: "1", At: world.Offset(was), Map: world.Layout{Rows: []string{"#"}}})
	tn.Wait(3 * time.Second)
	if now, _ := tn.room().Tile(actortest.Bot); now == was {
		t.Errorf("the bot is still at %s", now)
	}
}

// A crash before a commit is the one that may lose the news of an update that has landed.
func TestACrashAtAnyCommitLeavesNoTileWrong(t *testing.T) {
	g := withDoor(scripted())
	shut, open := strings.Replace(laid, "5,5=1030/100", "5,5=1030/4012", 1), strings.Replace(opened, "1030/100", "1030/4012", 1)
	tn := newTown(t, actortest.Options{})
	for _, c := range []struct{ before, line, was, want string }{
		{"", "install", "", open},
		{"", "shut", open, shut},
		{"door open hut.gate", "game disable hut", open, ""},
		{"", "game remove hut", open, ""},
	} {
		for n, crashed := 1, true; crashed; n++ {
			if c.line != "install" {
				tn.add(g)
			}
			if c.before != "" {
				tn.Expect(1, c.before, "is open")
			}
			since := len(tn.Events())
			tn.CrashBefore(n)
			if c.line == "install" {
				_, _ = tn.try(g) // the crash may cut it short
			} else {
				tn.Command(1, c.line)
			}
			tn.Wait(3 * time.Second)
			crashed = !tn.Running()
			tn.CrashBefore(0)
			if crashed {
				tn.Start()
				tn.Wait(3 * time.Second)
			}
			want := c.want
			if !tn.took(c.line, since) {
				want = c.was
			}
			if got := tn.changes(); got != want {
				t.Errorf("%s, commit %d: the map has %q, want %q", c.line, n, got, want)
			}
			tn.after("game remove hut", "")
		}
	}
}

// took reports whether the log has the command's decision, after so many events.
func (tn town) took(line string, since int) bool {
	switch list := tn.Expect(1, "game list"); line {
	case "install":
		return strings.Contains(list, "hut")
	case "shut":
		return slices.ContainsFunc(tn.Events()[since:], func(e events.Event) bool {
			return e.Type == "game.called" && strings.Contains(string(e.Data), "shut")
		})
	default:
		return !strings.Contains(list, "hut") || strings.Contains(list, "disabled")
	}
}
