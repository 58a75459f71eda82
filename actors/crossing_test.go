package actors_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

func TestEveryUpdateRestoresACrossedEdit(t *testing.T) {
	wall := grid.Change{At: grid.Point{X: 9, Y: 9}, Tile: wallTile, Object: grid.NoObject}
	edits := map[string]map[string]any{
		`"Description":"theirs"`: {"Description": "theirs"},
		`"Ban":[77]`:             {"Ban": []int{77}},
		`"ImageFilter":"#00f"`:   {"Custom": map[string]any{"ImageFilter": "#00f"}},
	}
	for _, line := range []string{"map restore first", "room promote @900"} {
		for want, edit := range edits {
			t.Run(line+" "+want, func(t *testing.T) {
				w := newWorld(t, worldPlan{})
				admin := w.visitor("Ann")
				for _, line := range []string{"feature disable doors", "map save first"} {
					w.do(admin.Type("!" + line))
				}
				w.do(admin.EditMap(wall))
				w.Wait(6 * time.Second)

				// The bot writes its update while the admin's is on the way to it.
				w.Pause(true)
				admin.Type("!" + line)
				for w.clock.Step(w.Now()) {
				}
				w.server.Stall(simBot, 150*time.Millisecond)
				admin.Update(edit)
				w.Pause(false)
				w.Wait(3 * time.Second)

				room := w.room(actortest.Room)
				m, _ := grid.ParseMapData(room.MapData)
				ours := m.Cell(wall.At).Tile != wallTile || slices.Contains(room.Admin, bc.MemberNumber(900))
				if !ours || !strings.Contains(string(room.Properties), want) || len(roomUpdates(w.Town)) != 2 {
					t.Errorf("the command took effect: %v; %d updates; the room: %.300s", ours, len(roomUpdates(w.Town)), room.Properties)
				}
			})
		}
	}
}
