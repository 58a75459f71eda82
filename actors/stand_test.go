package actors_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/testkit/simtown"
)

// A meadow is an open map with a sealed building near the spawn tile, a bot and a helper.
type meadow struct {
	*simtown.Town
	t       *testing.T
	terrain grid.Terrain
	admin   *bcsim.Player
}

func newMeadow(t *testing.T) meadow {
	rows := make([]string, grid.Size)
	for y := range rows {
		rows[y] = strings.Repeat(",", grid.Size)
	}
	for y, wall := range []string{"######", "#....#", "#....#", "#....#", "###L##"} {
		rows[14+y] = rows[14+y][:14] + wall + rows[14+y][20:]
	}
	sketch := strings.Join(rows, "\n")
	m := meadow{t: t, terrain: grid.Terrain{Map: sketched(t, sketch)}, Town: simtown.New(t, simtown.Options{
		Rooms: []simtown.Room{{Key: "plaza", Sketch: sketch}}, Helpers: []simtown.Helper{{Key: "guard", Room: "plaza"}},
	})}
	m.admin = m.Join("Admin", "plaza", 30, 30)
	return m
}

// nearby checks that both accounts are a short walk from the spawn tile, and outside the region.
func (m meadow) nearby(outside string) {
	m.t.Helper()
	m.Wait(5 * time.Second)
	region, _ := grid.ParseRegion(outside)
	for _, name := range []string{"plaza", "guard"} {
		at, _ := m.Tile(name)
		way, err := m.terrain.Plan(m.terrain.Map.Spawn(nil), grid.RegionOf(at))
		if err != nil || len(way) < 3 || len(way) > 12 || region.Contains(at) {
			m.t.Errorf("%s stands at %s, %d steps from the spawn tile: %v", name, at, len(way), err)
		}
	}
}

func (m meadow) stand(bot, guard string) {
	m.t.Helper()
	m.Wait(30 * time.Second)
	for name, want := range map[string]string{"plaza": bot, "guard": guard} {
		if at, _ := m.Tile(name); at.String() != want {
			m.t.Errorf("%s stands at %s, want %s", name, at, want)
		}
	}
}

func (m meadow) restart() {
	m.Crash()
	m.Start()
	m.Ready()
}

func TestOurAccountsStandWithinReachAndInNoLocation(t *testing.T) {
	m := newMeadow(t)
	m.nearby("rect:18,19,20,19")
	const square = "rect:14,14,25,25"
	m.Command(m.admin, "!location add square "+square)
	m.nearby(square)
	m.restart()
	m.nearby(square)
}

func TestAnAdminsTileOutlastsAReconnectAndARestart(t *testing.T) {
	m := newMeadow(t)
	m.Command(m.admin, "!location add office rect:15,15,18,17")
	m.Command(m.admin, fmt.Sprintf("!map teleport @%d to xy:16,16", m.Number("plaza")))
	m.Command(m.admin, "!helper task guard go xy:25,20")
	m.stand("16,16", "25,20")
	m.Server.Cut(m.Number("plaza"))
	m.stand("16,16", "25,20")

	// A patrol moves the helper only for the time being.
	m.Command(m.admin, "!patrol add rounds guard 28,20 dwell:1m 28,22")
	m.Command(m.admin, "!patrol start rounds")
	m.stand("16,16", "28,20")
	m.Command(m.admin, "!patrol stop rounds")
	m.restart()
	m.stand("16,16", "25,20")

	// A tile that is taken meanwhile is waited for.
	m.Crash()
	m.Do(m.admin.Place(grid.Point{X: 16, Y: 16}))
	m.Start()
	m.Ready()
	if at, _ := m.Tile("plaza"); at.String() == "16,16" {
		t.Error("the bot stands on the admin")
	}
	m.Do(m.admin.Place(grid.Point{X: 30, Y: 30}))
	m.stand("16,16", "25,20")
}
