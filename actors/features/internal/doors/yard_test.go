package doors_test

import (
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/testkit/simtown"
)

const yardSketch = `
	@...........
	............
	............
	............
	........#.#.
	###+#####+##
	............
	............`

var gate = grid.Point{X: 3, Y: 5}

// A yard is a room on the simulator with the door "gate" in a wall, an admin far
// from it, and a guest three tiles north of it.
type yard struct {
	*simtown.Town
	t            *testing.T
	admin, guest *bcsim.Player
}

func newYard(t *testing.T, commands ...string) *yard {
	y := &yard{Town: simtown.New(t, simtown.Options{Rooms: []simtown.Room{{Key: "plaza", Sketch: yardSketch}}}), t: t}
	y.admin, y.guest = y.Join("Admin", "plaza", 11, 2), y.Join("Guest", "plaza", 3, 2)
	for _, line := range append([]string{"door add gate xy:3,5", "door code gate guest " + secret}, commands...) {
		y.Command(y.admin, "/bot "+line)
	}
	y.shows(gate, locked)
	return y
}

func (y *yard) shows(at grid.Point, want uint16) {
	y.t.Helper()
	room, _ := y.Server.Room("plaza")
	if m, err := grid.ParseMapData(room.MapData); err != nil || m.Cell(at).Object != want {
		y.t.Fatalf("%s has %d (%v), want %d\n%s", at, m.Cell(at).Object, err, want, strings.Join(y.Trace(), "\n"))
	}
}

// says has a player on the simulator type a command with /bot.
func (y *yard) says(p *bcsim.Player, line, want string) {
	y.t.Helper()
	y.Do(p.Type("/bot " + line))
	y.Wait(200 * time.Millisecond)
	y.Hears(p.Number(), want)
}

// opens has the guest open the gate from the tile north of it.
func (y *yard) opens(code string) {
	y.t.Helper()
	y.Do(y.guest.Place(grid.Point{X: 3, Y: 4}))
	y.says(y.guest, "code "+code, "is open")
	y.shows(gate, open)
}
