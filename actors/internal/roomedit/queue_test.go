package roomedit

import (
	"errors"
	"testing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

const door = 4000

var a, b = grid.Point{X: 1}, grid.Point{X: 2}

func floor() *bc.Room {
	m := grid.NewMap(grid.Always, grid.Cell{Tile: 100, Object: grid.NoObject})
	return bc.NewRoom(1, 7, bc.ChatRoomSync{Settings: bc.Settings{Name: "r", Admin: []bc.MemberNumber{7}, MapData: m.MapData()}})
}

// echo writes an action, and returns the sync that BC would send for it.
func echo(t *testing.T, action feature.Action, room *bc.Room) bc.Observation {
	t.Helper()
	request, err := action.Prepare(room)
	if err != nil {
		t.Fatal(err)
	}
	sync := bc.ChatRoomSyncRoomProperties{Settings: *request.(bc.ChatRoomAdmin).Room}
	return bc.Observation{Sync: sync, Before: room, Room: room.Apply(sync)}
}

func TestUnconfirmedWriteStandsUntilASync(t *testing.T) {
	q, room := &Queue{}, floor()
	echo(t, q.SetObject(a, door), room)
	if echo(t, q.SetObject(b, door), room).Room.Map.Cell(a).Object != door {
		t.Error("a write undid one that is on its way")
	}
	echo(t, q.SetObject(a, grid.NoObject), room) // it looks satisfied, but is in doubt

	s := room.Settings
	s.Description = "an admin's"
	got := echo(t, q.SetObject(a, door), room.Apply(bc.ChatRoomSyncRoomProperties{Settings: s})).Room
	if got.Map.Cell(b).Object != grid.NoObject || got.Settings.Description != s.Description {
		t.Error("an unconfirmed write outlived a sync")
	}
}

func TestOnlyASyncConfirms(t *testing.T) {
	q, room := &Queue{}, floor()
	action := q.SetObject(a, door)
	o := echo(t, action, room)
	if v := action.Match(bc.Observation{Sync: bc.ChatRoomUpdateResponse("Updated"), Room: room}); v.Status != "" {
		t.Errorf("the answer gave %v", v)
	}
	if v := action.Match(o); v.Status != events.Observed {
		t.Errorf("the sync gave %v", v)
	}
	if cells, ours := q.Own(o); !ours || len(cells) != 1 {
		t.Errorf("Own = %v, %v", cells, ours)
	}
	if _, ours := q.Own(echo(t, new(Queue).SetObject(b, door), room)); ours {
		t.Error("someone else's edit passed for ours")
	}
	action = q.SetObject(b, door)
	echo(t, action, o.Room)
	if v := action.Match(bc.Observation{Sync: bc.ChatRoomUpdateResponse("InvalidRoomData"), Room: o.Room}); v.Status != events.Failed {
		t.Errorf("a refusal gave %v", v)
	}
}

func TestHold(t *testing.T) {
	q := &Queue{}
	q.Hold(true)
	_, err := q.SetObject(a, door).Prepare(floor())
	if r, ok := errors.AsType[*feature.Refusal](err); !ok || r.Reason != Held {
		t.Errorf("got %v", err)
	}
	q.Hold(false)
	echo(t, q.SetObject(a, door), floor())
}
