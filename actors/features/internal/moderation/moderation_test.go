package moderation_test

import (
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/testkit/simtown"
)

func TestMeasuresByNameAndFromTheShell(t *testing.T) {
	tn := simtown.New(t, simtown.Options{Rooms: []simtown.Room{{Key: "plaza", Sketch: "@...."}}})
	admin, guest := tn.Join("Admin", "plaza", 2, 0), tn.Join("Guest", "plaza", 4, 0)
	name := "Guest " + guest.Number().String()
	tn.Do(admin.Type("/bot room ban @guest"))
	tn.Wait(time.Second)
	tn.Hears(admin.Number(), name+" is now banned.")

	for _, want := range []string{name + " is now off the ban list.", name + " is off the ban list already."} {
		got, err := tn.Actors().Do(t.Context(), actors.Request{Room: "plaza", Command: "room unban @Guest", Wait: time.Minute})
		if err != nil || got.Text != want {
			t.Errorf("got %q, %v, want %q", got.Text, err, want)
		}
	}
}

func TestWhomTheBotSpares(t *testing.T) {
	tn := actortest.New(t, actortest.Options{})
	tn.Join(1, 0, 0)
	tn.Join(2, 1, 0)
	tn.Join(3, 2, 0)
	tn.Set("Admin", []bc.MemberNumber{actortest.Bot, 1, 2})
	tn.Expect(2, "room kick @1000", "is me")
	tn.Expect(2, "room demote @1", "an admin by my configuration")
	tn.Expect(2, "room kick @9", "not in the room")

	tn.Pause(true)
	tn.Command(2, "room kick @3")
	tn.SetAdmins(actortest.Bot, 1)
	tn.Pause(false)
	tn.Hears(2, "no longer a room admin")
}
