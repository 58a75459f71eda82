package scenery_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/bc/socket"
)

const oak, tatami, wall, tree, lockedDoor, empty = 100, 108, 1000, 2040, 4012, grid.NoObject

var spot = grid.Point{X: 5, Y: 5}

type town struct {
	*actortest.Town
	t *testing.T
}

// firstMap is an oak floor with a tree at 5,5.
var firstMap = grid.NewMap(grid.Always, grid.Cell{Tile: oak, Object: empty}).With(grid.Change{At: spot, Tile: oak, Object: tree})

// newTown has the admin 1, and the first map.
func newTown(t *testing.T, opts actortest.Options) town {
	opts.Map = firstMap
	tn := town{actortest.New(t, opts), t}
	tn.Join(1, 0, 0)
	return tn
}

func (tn town) room() *bc.Room { return tn.Actors().Room(actortest.Room) }

func (tn town) holds(x, y int, floor, object uint16) {
	tn.t.Helper()
	if got, want := tn.room().Map.Cell(grid.Point{X: x, Y: y}), (grid.Cell{Tile: floor, Object: object}); got != want {
		tn.t.Errorf("%d,%d holds %v, want %v", x, y, got, want)
	}
}

// paint is an admin's edit.
func (tn town) paint(x, y int, floor, object uint16) {
	tn.SetMap(tn.room().Map.With(grid.Change{At: grid.Point{X: x, Y: y}, Tile: floor, Object: object}))
}

func (tn town) updates() (n int) {
	for _, p := range tn.Sent() {
		if gjson.GetBytes(p.Payload, "Action").Str == "Update" {
			n++
		}
	}
	return n
}

func TestResetPutsBackWhatWasThereBeforeTheFirstSet(t *testing.T) {
	tn := newTown(t, actortest.Options{})
	tn.Expect(1, "location add cell rect:5,5,6,5", "Added")
	tn.Expect(1, "tile set cell floor:Tatami", "Changed 2 tiles")
	tn.holds(5, 5, tatami, tree)
	tn.Expect(1, "tile set 5,5 floor:Wall/MixedWood object:none", "Changed 1 tile")
	tn.holds(5, 5, wall, empty)
	tn.Expect(1, "tile set xy:5,5 object:none", "like that already")
	tn.Crash()
	tn.Start()
	tn.Expect(1, "location disable cell", "disabled")
	tn.Expect(1, "tile reset key:cell", "Put back 2 tiles")
	tn.holds(5, 5, oak, tree)
	tn.holds(6, 5, oak, empty)
	tn.Expect(1, "tile reset cell", "nothing to put back")
	if n := tn.updates(); n != 3 {
		t.Errorf("%d updates were sent, want 3", n)
	}
}

func TestACrashAtAnyEventLosesNoOriginal(t *testing.T) {
	for n := 1; n <= 6; n++ {
		tn := newTown(t, actortest.Options{})
		tn.Expect(1, "tile set 5,5 floor:Tatami", "Changed")
		tn.CrashAfter(n)
		tn.Command(1, "tile set 5,5 floor:1000 object:none")
		tn.Wait(time.Second)
		if tn.Running() {
			t.Fatalf("the town outlived event %d", n)
		}
		tn.Start()
		tn.Expect(1, "tile reset 5,5", "Put back 1 tile")
		tn.holds(5, 5, oak, tree)
	}
}

func TestAnAdminsLaterEditStays(t *testing.T) {
	tn := newTown(t, actortest.Options{})
	tn.Expect(1, "tile set rect:4,5,7,5 floor:Tatami object:OakTree", "Changed 4 tiles")
	tn.paint(4, 5, wall, empty)
	tn.paint(6, 5, wall, tree)
	tn.paint(7, 5, wall, tree)
	tn.Expect(1, "tile set 7,5 floor:Tatami", "Changed")
	tn.Expect(1, "tile reset rect:0,0,39,39", "Put back 3 tiles", "later edit of 2 tiles")
	tn.holds(4, 5, wall, empty)
	tn.holds(5, 5, oak, tree)
	tn.holds(6, 5, wall, empty)
	tn.holds(7, 5, wall, empty)

	// The reset has forgotten the tile, so even the look that the bot once gave it now stays.
	tn.paint(4, 5, tatami, tree)
	tn.Expect(1, "tile reset 4,5", "nothing to put back")
}

func TestAnEditWhileTheUpdateWaitsBecomesTheOriginal(t *testing.T) {
	tn := newTown(t, actortest.Options{})
	tn.Join(2, 1, 0)
	tn.Command(1, "room kick @2") // the stage ignores it, so the next update has to wait
	tn.Expect(1, "tile set 5,5 floor:Tatami")
	tn.paint(5, 5, wall, empty)
	tn.Wait(25 * time.Second)
	tn.Hears(1, "I can't tell whether I managed to kick Member #2.", "Changed 1 tile")
	tn.holds(5, 5, tatami, empty)
	tn.Expect(1, "tile reset 5,5", "Put back 1 tile")
	tn.holds(5, 5, wall, empty)
}

func TestAnUpdateFromBeforeAPanicIsNoAdminsEdit(t *testing.T) {
	var server *bcsim.Server
	tn := town{t: t, Town: actortest.New(t, actortest.Options{Map: firstMap, Dialer: func(c socket.Clock) socket.Dialer {
		server = bcsim.NewServer(bcsim.Options{Clock: c})
		if _, err := server.AddAccount(actortest.Account, actortest.Password); err != nil {
			t.Fatal(err)
		}
		return server.Dialer("http://players.invalid")
	}})}
	order := func(command string, wait time.Duration) {
		_, _ = tn.Actors().Do(t.Context(), actors.Request{Room: actortest.Room, Command: command}) // the map shows the outcome
		tn.Wait(wait)
	}
	tn.Wait(2 * time.Second)
	server.Stall(tn.room().Self, 6*time.Second)
	order("tile set 5,5 floor:Tatami", time.Second)
	tn.Panic("feature/plaza/scenery")
	order("tile reset 9,9", time.Second)
	order("tile set 5,5 floor:Tatami", 30*time.Second)
	tn.holds(5, 5, tatami, tree)
	order("tile reset 5,5", time.Second)
	tn.holds(5, 5, oak, tree)
}

func TestChangesThatWaitTogetherAreOneUpdate(t *testing.T) {
	tn := newTown(t, actortest.Options{})
	for _, line := range []string{"set 1,9 floor:Tatami", "set 2,9 floor:Tatami", "set 1,9 object:OakTree", "reset 2,9"} {
		tn.Command(1, "tile "+line)
	}
	tn.Wait(2 * time.Second)
	tn.holds(1, 9, tatami, tree)
	tn.holds(2, 9, oak, empty)
	if n := tn.updates(); n != 1 {
		t.Errorf("%d updates were sent, want 1", n)
	}
}

func TestDoorsAreNeitherTouchedNorStarved(t *testing.T) {
	tn := newTown(t, actortest.Options{})
	tn.Expect(1, "door add gate xy:8,8", "Added")
	tn.Expect(1, "tile set 8,8 object:none", "tile of door gate")
	tn.Expect(1, "tile set rect:7,8,9,8 floor:Tatami object:none", "Changed 2 tiles", "alone: gate")
	tn.holds(8, 8, oak, lockedDoor)

	tn.Expect(1, `rule add blink on:"command blink" again:queue do:"tile set 1,9 floor:Tatami" do:"tile reset 1,9"`, "Added")
	for n := range 10 {
		tn.Join(bc.MemberNumber(n+2), n, 20)
		tn.Command(bc.MemberNumber(n+2), "blink")
		tn.Command(bc.MemberNumber(n+2), "blink")
	}
	before := tn.updates()
	tn.Expect(1, "door open gate", "is open")
	tn.Wait(15 * time.Second)
	tn.holds(8, 8, oak, lockedDoor)
	tn.holds(1, 9, oak, empty)
	if n := tn.updates() - before; n < 4 || n > 6 {
		t.Errorf("40 steps and a door took %d updates, want 4 to 6", n)
	}
}

func TestAWalkOutlastsAChangeBesideItsWay(t *testing.T) {
	tn := newTown(t, actortest.Options{})
	tn.Join(2, 0, 9)
	tn.Obey(500 * time.Millisecond)
	tn.Expect(1, "map walk @2 to xy:8,9", "Walking")
	tn.Expect(1, "tile set 20,20 floor:1000", "Changed")
	tn.Wait(10 * time.Second)
	tn.Hears(1, "Completed")
}

func TestRefusals(t *testing.T) {
	tn := newTown(t, actortest.Options{})
	tn.Join(2, 1, 0)
	tn.Expect(2, "tile set 5,5 floor:Tatami", "Only a room admin")
	for _, c := range [][2]string{
		{"5,5", "Say what to put there"},
		{"attic floor:Tatami", "no location has the key"},
		{"40,5 floor:Tatami", "Bad tiles"},
		{"5,5 floor:Lino", "no floor or wall"},
		{"5,5 floor:OakTree", "only objects"},
		{"5,5 floor:Stone", "Wall/Stone"},
		{"5,5 object:Tatami", "only tiles"},
	} {
		tn.Expect(1, "tile set "+c[0], c[1])
		tn.Expect(1, fmt.Sprintf(`rule add r on:"command r" do:"tile set %s"`, c[0]), c[1])
	}
	tn.Expect(1, "door pause", "I change nothing")
	tn.Expect(1, "tile set 5,5 floor:Tatami", "paused")
	tn.Expect(1, "door pause off", "working")
	if n := tn.updates(); n != 0 {
		t.Errorf("%d updates were sent", n)
	}
	// The update was never sent, so this floor is the admin's.
	tn.paint(5, 5, tatami, tree)
	tn.Expect(1, "tile reset 5,5", "nothing to put back")
}
