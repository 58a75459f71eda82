package doors_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

func TestWhoeverSendsACodeToOthersIsTold(t *testing.T) {
	y := newYard(t)
	y.Do(y.guest.Place(grid.Point{X: 3, Y: 4}))
	for _, prefix := range []string{"/bot ", "!", "*!"} {
		if got := y.Command(y.guest, prefix+"code "+secret); !strings.Contains(got, "Careful") {
			t.Errorf("after %scode the guest heard %q", prefix, got)
		}
		if got := y.Command(y.admin, prefix+"door code gate spare 99"); !strings.Contains(got, "Careful") {
			t.Errorf("after %sdoor code the admin heard %q", prefix, got)
		}
	}
}

// guess has five accounts try five codes each at the vault.
func (s *scene) guess() {
	for n := bc.MemberNumber(11); n <= 15; n++ {
		s.Join(n, 9, 11)
		for i := range 5 {
			s.Command(n, fmt.Sprint("code ", i))
		}
		s.Leave(n)
	}
}

func TestGuessesAreLimitedForEachDoor(t *testing.T) {
	s := newScene(t, "door add side xy:20,20", "door code side guest "+secret)
	s.guess()
	wrong := 0
	for n := bc.MemberNumber(11); n <= 15; n++ {
		wrong += strings.Count(strings.Join(s.Replies(n), "\n"), "Wrong code")
	}
	if wrong != 10 {
		t.Errorf("%d codes were tried, want 10", wrong)
	}
	s.Hears(admin, "10 wrong codes at door vault, from ", "#11, ", "#12. ")
	s.Leave(admin)
	s.Crash()
	s.Start()
	s.Wait(5 * time.Second)
	s.Join(admin, 0, 0)
	s.Hears(admin, "10 wrong codes at door vault")
	s.Expect(guest, "code "+secret, "Too many wrong codes at this door")

	s.Position(guest, 20, 21)
	s.Expect(guest, "code "+secret, "Door side is open")
	s.Position(guest, 10, 11)
	s.Wait(10 * time.Minute)
	s.Expect(guest, "code "+secret, "Door vault is open")
}

func TestGuessersLockOutNobodyWhoIsKnown(t *testing.T) {
	s := newScene(t, "door group staff add @3", "door access vault add group:staff", "door group night add @4", "door code vault late 88 for:group:night")
	s.guess()
	s.Join(other, 9, 11)
	s.Expect(other, "door open", "is open")
	s.Expect(other, "code "+secret, "is open")
	s.Expect(admin, "door open vault", "is open")
	s.Join(4, 11, 11)
	s.Expect(4, "code "+secret, "Too many wrong codes at this door")
	s.Expect(4, "code 88", "is open")

	s.Command(admin, "door code vault guest 5150")
	s.Expect(guest, "code 5150", "is open")
}

func TestAddNamesATileThatTheEditorKeeps(t *testing.T) {
	y := newYard(t)
	hidden := grid.Point{X: 8, Y: 4}
	y.says(y.admin, "door add side xy:8,4", "because a wall is directly south of it. This tile works: !door edit side xy:7,5")
	y.Do(y.admin.EditMap(grid.Change{At: grid.Point{X: 1, Y: 7}, Tile: 1030, Object: grid.NoObject}))
	y.Wait(6 * time.Second)
	y.shows(hidden, locked)
	y.Hears(y.admin.Number(), "so I lock it again")

	if got := y.Command(y.admin, "/bot door edit side xy:7,5"); strings.Contains(got, "Warning") {
		t.Errorf("the admin heard %q", got)
	}
	y.Command(y.admin, "/bot door pause")
	y.Do(y.admin.EditMap(grid.Change{At: grid.Point{X: 2, Y: 7}, Tile: 1030, Object: grid.NoObject}))
	y.Wait(6 * time.Second)
	y.shows(hidden, grid.NoObject)
	y.shows(grid.Point{X: 7, Y: 5}, locked)
}
