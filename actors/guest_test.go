package actors_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/testkit/simtown"
)

// guarded returns a town of two rooms, with a guard at home in the plaza.
func guarded() simtown.Options {
	return simtown.Options{
		Rooms:   []simtown.Room{{Key: "plaza"}, {Key: "dock", Limit: 3}},
		Helpers: []simtown.Helper{{Key: "guard", Room: "plaza"}},
	}
}

func sendGuard(t *testing.T, s *simtown.Town, room string, entry *grid.Point, want directory.RoomChange) {
	t.Helper()
	got, err := s.Actors().ChangeRoom(t.Context(), "guard", directory.ChangeRoom{Room: room, Entry: entry})
	if err != nil || got != want {
		t.Fatalf("the change to %s ended %+v, %v; want %+v", room, got, err, want)
	}
}

func wantGuard(t *testing.T, s *simtown.Town, room string, at grid.Point) {
	t.Helper()
	if got, _ := s.Tile("guard"); s.Where("guard") != room || got != at {
		t.Fatalf("the guard is in %q at %v, want %q at %v", s.Where("guard"), got, room, at)
	}
}

func TestGuestChangesRoomAndStaysThere(t *testing.T) {
	s := simtown.New(t, guarded())
	entry := grid.Point{X: 5, Y: 5}
	sendGuard(t, s, "dock", &entry, directory.RoomChange{Outcome: directory.Entered, Room: "dock"})
	if at, _ := s.Actors().Room("dock").Tile(s.Number("guard")); at != entry {
		t.Errorf("the dock's bot sees the guard at %v when the answer comes", at)
	}
	s.Server.Cut(s.Number("guard"))
	s.Wait(5 * time.Second)
	wantGuard(t, s, "dock", entry)

	s.Crash()
	s.Wait(time.Second)
	s.Start()
	s.Ready()
	if h := s.Actors().Helpers()[0]; h.Room != "dock" || h.Home != "plaza" || h.Member != s.Number("guard") || !h.Connected {
		t.Errorf("after a restart the guard is %+v", h)
	}

	s.Join("Ann", "plaza", 5, 5)
	sendGuard(t, s, "plaza", &entry, directory.RoomChange{Outcome: directory.Entered, Room: "plaza"})
	if at, _ := s.Tile("guard"); at.Distance(entry) != 1 {
		t.Errorf("the guard appeared at %v, not beside its taken entry", at)
	}
	for _, p := range s.Sent() {
		if p.From == s.Number("guard") && p.Event == "ChatRoomCreate" {
			t.Error("the guard created a room")
		}
	}
	claims := actortest.Recorded[coreevent.TownClaimed](s.Town)
	if n := len(slices.DeleteFunc(claims, func(c coreevent.TownClaimed) bool { return c.Helper != "guard" })); n != 3 {
		t.Errorf("%d claims for the guard's three logins", n)
	}
	s.Stop()
	s.Wait(time.Second)
	if s.Where("guard") != "" || s.Actors().Err() != nil {
		t.Errorf("after the stop the guard is in %q, and the error is %v", s.Where("guard"), s.Actors().Err())
	}
}

func TestRefusedGuestKeepsItsTile(t *testing.T) {
	s := simtown.New(t, guarded())
	at, _ := s.Tile("guard")
	refused := func(room string, want directory.Outcome) {
		t.Helper()
		sendGuard(t, s, room, nil, directory.RoomChange{Outcome: want, Room: "plaza"})
		wantGuard(t, s, "plaza", at)
	}
	refused("attic", directory.Missing)
	admin, ann := s.Join("Admin", "dock", 3, 3), s.Join("Ann", "dock", 4, 4)
	refused("dock", directory.Full)
	s.Do(ann.Leave(), admin.Update(map[string]any{"Access": []string{"Admin"}}))
	refused("dock", directory.Locked)
	s.Do(admin.Update(map[string]any{"Access": []string{"All"}}), admin.Ban(s.Number("guard")))
	refused("dock", directory.Banned)
	s.Do(admin.Unban(s.Number("guard")))

	s.Server.Silence(s.Number("guard"))
	sendGuard(t, s, "dock", nil, directory.RoomChange{Outcome: directory.TimedOut, Room: "plaza"})
	sendGuard(t, s, "dock", nil, directory.RoomChange{Outcome: directory.Offline})
	s.Wait(5 * time.Second)
	wantGuard(t, s, "plaza", at)

	s.Do(admin.Kick(s.Number("dock")))
	refused("dock", directory.Missing) // without its bot, the room is not the town's
}

func TestBannedGuestGoesHomeOrIsParked(t *testing.T) {
	s := simtown.New(t, guarded())
	admin, deputy := s.Join("Admin", "dock", 3, 3), s.Join("Deputy", "plaza", 3, 3)
	sendGuard(t, s, "dock", nil, directory.RoomChange{Outcome: directory.Entered, Room: "dock"})
	s.Do(admin.Ban(s.Number("guard")))
	s.Wait(time.Second)
	if s.Where("guard") != "plaza" {
		t.Fatalf("the banned guard is in %q", s.Where("guard"))
	}
	s.Do(deputy.Ban(s.Number("guard")))
	s.Wait(time.Minute)
	if h := s.Actors().Helpers()[0]; !errors.Is(h.Parked, actors.ErrBanned) || h.Connected {
		t.Errorf("the guard is %+v", h)
	}
	if reply := s.Command(deputy, "!status"); !strings.Contains(reply, "Parked: helper guard") {
		t.Errorf("the status is %q", reply)
	}
}

func TestGuestSurvivesAPanicOnItsWay(t *testing.T) {
	s := simtown.New(t, guarded())
	at, _ := s.Tile("guard")
	s.Panic(coreevent.HelperConnectionStream("guard"))
	sendGuard(t, s, "dock", nil, directory.RoomChange{Outcome: directory.Offline})
	s.Wait(5 * time.Second)
	wantGuard(t, s, "plaza", at)
}
