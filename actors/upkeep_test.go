package actors_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

func roomUpdates(tn *actortest.Town) (sent []string) {
	for _, p := range tn.Sent() {
		if p.Event == "ChatRoomAdmin" {
			sent = append(sent, string(p.Payload))
		}
	}
	return sent
}

// masonTown has "!put OBJECT X,Y…", which writes cells after a dozen replies.
func masonTown(t *testing.T) (*actortest.Town, *[]feature.Outcome) {
	t.Helper()
	var outcomes []feature.Outcome
	put := func(ctx feature.Context, call feature.Call) error {
		for range 12 {
			ctx.Whisper(2, "wait")
		}
		for _, arg := range call.Args[1:] {
			at, _ := grid.ParsePoint(arg)
			if _, err := ctx.SetObject(at, call.Args[0], func(o feature.Outcome) { outcomes = append(outcomes, o) }); err != nil {
				return err
			}
		}
		return nil
	}
	tn := actortest.New(t, actortest.Options{Features: []func() feature.Feature{func() feature.Feature {
		return feature.Feature{Name: "x-mason", Commands: []feature.Command{{Name: "put", Run: put}}}
	}}})
	tn.Join(1, 0, 0)
	tn.Join(2, 1, 0)
	return tn, &outcomes
}

func TestUpkeepQueuedWritesUndoNothing(t *testing.T) {
	tn, outcomes := masonTown(t)
	tn.Set("Future", "kept")
	tn.Pause(true)
	tn.Command(1, "put woodopen 3,3 4,4 3,3")
	tn.Set("Ban", []int{77})
	tn.Pause(false)
	tn.Wait(5 * time.Second)

	var got []events.Status
	for _, o := range *outcomes {
		got = append(got, o.Status)
	}
	if want := []events.Status{events.Observed, events.Observed, events.AlreadySatisfied}; !slices.Equal(got, want) {
		t.Fatalf("outcomes %v, want %v", got, want)
	}
	m := tn.Actors().Room(actortest.Room).Map
	if m.Cell(grid.Point{X: 3, Y: 3}).Object == grid.NoObject || m.Cell(grid.Point{X: 4, Y: 4}).Object == grid.NoObject {
		t.Error("one write undid the other")
	}
	for _, p := range roomUpdates(tn) {
		if !strings.Contains(p, `"Ban":[77]`) || !strings.Contains(p, `"Future":"kept"`) || strings.Contains(p, `"Locked"`) {
			t.Errorf("update %.400s", p)
		}
	}
}

func TestUpkeepRefusesWrites(t *testing.T) {
	tn, outcomes := masonTown(t)
	tn.Expect(1, "put Stone 3,3", "Floor/Stone")
	for _, junk := range []string{`null`, `{"Type":"Always"}`, `{"Type":"Always","Tiles":"dd","Objects":"d"}`} {
		tn.Set("MapData", json.RawMessage(junk))
		tn.Command(1, "put WoodOpen 0,0")
		tn.Expect(1, "map save", "no complete map")
	}
	tn.SetAdmins(1)
	tn.Command(1, "put WoodOpen 0,0")
	tn.Expect(1, "room kick @2", "not a room admin")
	var reasons []string
	for _, o := range *outcomes {
		reasons = append(reasons, o.Reason)
	}
	if want := []string{"no_map", "no_map", "no_map", "not_admin"}; !slices.Equal(reasons, want) || roomUpdates(tn) != nil {
		t.Errorf("reasons %v, want %v; %d updates", reasons, want, len(roomUpdates(tn)))
	}
}

func TestUpkeepSettings(t *testing.T) {
	tn := actortest.New(t, actortest.Options{Admins: []bc.MemberNumber{1}, Configure: func(cfg *actors.Config) {
		cfg.Rooms[0].Upkeep = actors.Upkeep{Description: new("ours"), Limit: new(12), Admins: []bc.MemberNumber{9}}
	}})
	before := tn.Actors().Room(actortest.Room).Map
	tn.Set("Limit", 5)
	tn.SetAdmins(1, actortest.Bot)
	tn.Wait(time.Second)
	room := tn.Actors().Room(actortest.Room)
	if s := room.Settings; s.Description != "ours" || s.Limit != 5 || !room.IsAdmin(1) || !room.IsAdmin(9) || !room.Map.SameWays(before) {
		t.Errorf("description %q, limit %d, admins %v", s.Description, s.Limit, s.Admin)
	}
	tn.Set("Description", "")
	tn.Drop()
	tn.Wait(time.Minute)
	if n := len(roomUpdates(tn)); n != 1 {
		t.Errorf("%d updates, want 1", n)
	}
}

func TestUpkeepRevisions(t *testing.T) {
	tn := actortest.New(t, actortest.Options{})
	tn.Join(1, 0, 0)
	first := tn.Actors().Room(actortest.Room).Map
	second := first.With(grid.Change{At: grid.Point{X: 9, Y: 9}, Tile: 1000, Object: grid.NoObject})
	tn.Expect(1, "map save Summer", "as summer")
	tn.SetMap(second)
	tn.Expect(1, "map save summer", "exists already")
	tn.Crash()
	tn.Start()
	tn.Wait(2 * time.Second)
	tn.Expect(1, "map restore SUMMER", "kept as replaced-2")
	if !tn.Actors().Room(actortest.Room).Map.SameWays(first) {
		t.Error("the map was not restored")
	}
	tn.Expect(1, "map remove summer", "Removed")
	tn.Expect(1, "map restore summer", "no revision")
	importMap := func(room, name string) error {
		args := map[string]any{"name": name, "map": second.MapData(), "apply": true}
		_, err := tn.Actors().Do(t.Context(), actors.Request{Room: room, Command: "map import", Args: args, Wait: time.Minute})
		return err
	}
	if err := importMap(actortest.Room, "winter"); err != nil || !tn.Actors().Room(actortest.Room).Map.SameWays(second) {
		t.Errorf("import: %v", err)
	}
	tn.Expect(1, "map list", "winter")
	if err := importMap("annex", "a"); err == nil || !strings.Contains(err.Error(), "saved as revision a") {
		t.Errorf("applying to a room that is not run: %v", err)
	}
}

func TestUpkeepUnconfirmedKick(t *testing.T) {
	tn, _ := masonTown(t)
	tn.Expect(1, "room ban @1000", "is me")
	tn.Expect(1, "room kick @5", "not in the room")
	tn.Command(1, "room kick @2") // the stage ignores it
	tn.Wait(7 * time.Second)
	tn.Hears(1, "has not confirmed")
}

func TestUpkeepModerationOnTheSimulator(t *testing.T) {
	tn, server, players := simulatedRoom(t, 3)
	const away bc.MemberNumber = 900
	b, c := players[1].Number(), players[2].Number()
	order := func(verb string, members ...bc.MemberNumber) {
		for _, n := range members {
			players[0].Type("!room " + verb + " " + n.String())
		}
		tn.Wait(3 * time.Second)
	}
	order("promote", b, away)
	order("ban", c, away+1)
	if r, _ := server.Room(actortest.Room); !slices.Contains(r.Admin, b) || !slices.Contains(r.Admin, away) || len(r.Ban) != 2 {
		t.Fatalf("admins %v, bans %v", r.Admin, r.Ban)
	}
	order("demote", b, away)
	order("unban", c, away+1)
	order("kick", b)
	if r, _ := server.Room(actortest.Room); len(r.Admin) != 2 || len(r.Ban) != 0 || len(r.Members) != 2 {
		t.Errorf("admins %v, bans %v, members %v", r.Admin, r.Ban, r.Members)
	}
	confirmed := 0
	for _, line := range players[0].Seen() {
		if strings.Contains(line.Text, " is now ") {
			confirmed++
		}
	}
	if confirmed != 9 {
		t.Errorf("%d confirmations, want 9: %v", confirmed, players[0].Seen())
	}
}
