package maps_test

import (
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/grid"
)

const tree, lockedDoor = 2040, 4012

var (
	floor  = grid.NewMap(grid.Always, grid.Cell{Tile: 100, Object: grid.NoObject})
	spot   = grid.Point{X: 5, Y: 5}
	garden = floor.With(grid.Change{At: spot, Tile: 100, Object: tree}).MapData()
)

type args = map[string]any

type town struct {
	*actortest.Town
	t *testing.T
}

func newTown(t *testing.T) town {
	tn := town{actortest.New(t, actortest.Options{Map: floor}), t}
	tn.Join(1, 0, 0)
	return tn
}

// do gives a command from the shell, and returns its result's JSON, or the reason of its refusal.
func (tn town) do(command string, a args) string {
	tn.t.Helper()
	result, err := tn.Actors().Do(tn.t.Context(), actors.Request{Room: actortest.Room, Command: command, Args: a, Wait: 30 * time.Second})
	if r, refused := errors.AsType[*feature.Refusal](err); refused {
		return r.Reason
	} else if err != nil {
		tn.t.Fatal(err)
	}
	return string(result.Value)
}

func (tn town) gives(command string, a args, want string) {
	tn.t.Helper()
	if got := tn.do(command, a); got != want {
		tn.t.Errorf("%s gave %.200s, want %s", command, got, want)
	}
}

// has checks a tile of what "map get" returns for name, and returns that map.
func (tn town) has(name string, want uint16) json.RawMessage {
	tn.t.Helper()
	var got struct{ Map json.RawMessage }
	if err := json.Unmarshal([]byte(tn.do("map get", args{"name": name})), &got); err != nil {
		tn.t.Fatal(err)
	}
	if m, err := grid.ParseMapData(got.Map); err != nil || m.Cell(spot).Object != want {
		tn.t.Errorf("the map %q has %d (%v), want %d", name, m.Cell(spot).Object, err, want)
	}
	return got.Map
}

func TestImportStoresAndApplies(t *testing.T) {
	tn := newTown(t)
	tn.gives("map import", args{"map": args{"Type": "Always"}}, "no_map")
	tn.gives("map import", args{"map": "garden"}, feature.Mistake)
	tn.gives("map import", args{"map": garden}, `{"name":"map-1"}`)
	tn.has("map-1", tree)
	tn.has("", grid.NoObject)
	tn.gives("map get nowhere", nil, "unknown_revision")

	tn.SetAdmins(1)
	tn.gives("map import", args{"map": garden, "name": "Park", "apply": true}, "not_admin")
	tn.SetAdmins(1, actortest.Bot)
	tn.gives("map import", args{"map": garden, "name": "park", "apply": true}, `{"name":"park","kept":"replaced-3"}`)
	tn.has("", tree)

	tn.Expect(1, "map restore replaced-3", "The one before is kept as map-1.")
	tn.has("", grid.NoObject)
	tn.Expect(1, "map save park", "exists already")
	tn.Expect(1, "map remove park", "Removed")
	tn.Expect(1, "map list", "map-1: ", "replaced-3: ")
}

func TestSetWorksWhileTheFeatureIsOff(t *testing.T) {
	tn := newTown(t)
	tn.Command(1, "feature disable maps")
	tn.gives("map set", args{"map": garden}, `{"changed":true,"kept":"replaced-1"}`)
	tn.Stop()
	tn.Start()
	tn.gives("map set", args{"map": garden}, `{"changed":false}`)
	tn.has("", tree)
	tn.has("replaced-1", grid.NoObject)
}

func TestAnOpenDoorIsNoPartOfTheMap(t *testing.T) {
	tn := newTown(t)
	tn.Expect(1, "door add gate xy:5,5", "Added")
	tn.Expect(1, "door open gate", "is open")
	tn.gives("map set", args{"map": tn.has("", lockedDoor)}, `{"changed":false}`)
}
