package groups_test

import (
	"testing"

	"github.com/veratown-bot/veratown/actors/actortest"
)

func TestGroupsAreEditedWhileTheDoorsAreOff(t *testing.T) {
	tn := actortest.New(t, actortest.Options{})
	tn.Join(1, 0, 0)
	tn.Join(2, 1, 0)
	tn.Expect(1, "feature disable doors", "is off")
	tn.Expect(1, "feature disable groups", "always on")
	for _, step := range [][2]string{
		{"door group", "no groups yet"},
		{"door group vip remove @7", `no group has the key "vip"`},
		{"door group vip add", "members are missing"},
		{"door group vip add @8, @7 @8", "Group vip: #7, #8."},
		{"door group vip remove @7", "Group vip: #8."},
		{"door group vip delete @8", "Only add and remove"},
		{"group add staff me", "#1."},
		{"group edit staff @7 @9", "Changed group staff: #7, #9."},
		{"door group", "staff with 2 members\nvip with 1 member"},
		{"door group vip delete", "Deleted group vip."},
		{"undo", "added group vip"},
		{"group show vip", "Group vip: #8."},
	} {
		tn.Expect(1, step[0], step[1])
	}
	tn.Expect(2, "door group vip add me", "Only a room admin")
}
