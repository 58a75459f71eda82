package keys_test

import (
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/testkit/simtown"
)

type scene struct {
	*simtown.Town
	t          *testing.T
	admin, ann *bcsim.Player
}

func newScene(t *testing.T) scene {
	s := scene{Town: simtown.New(t, simtown.Options{Rooms: []simtown.Room{{Key: "plaza"}}}), t: t}
	s.admin, s.ann = s.Join("Admin", "plaza", 11, 0), s.Join("Ann", "plaza", 0, 2)
	return s
}

// expect has the admin give a command, and checks what they hear within d.
func (s scene) expect(line string, d time.Duration, want string) {
	s.t.Helper()
	s.Do(s.admin.Type(line))
	s.Wait(d)
	s.Hears(s.admin.Number(), want)
}

func (s scene) annHas(keys grid.Keys, x, y int) {
	s.t.Helper()
	if at, _ := s.ann.Position(); s.ann.Keys() != keys || at != (grid.Point{X: x, Y: y}) {
		s.t.Errorf("Ann is at %s with %q, want %d,%d with %q", at, s.ann.Keys(), x, y, keys)
	}
}

func TestAKeyIsConfirmedByTheMembersReport(t *testing.T) {
	s := newScene(t)
	if got := s.Command(s.admin, "!key give @Ann Gold"); got != "" {
		t.Errorf("the admin heard %q before the report", got)
	}
	s.Wait(2 * time.Second)
	s.Hears(s.admin.Number(), "has the gold key")
	s.annHas(grid.Gold, 0, 2)
	s.expect("!key take @Ann gold", 3*time.Second, "has no gold key")
	s.annHas(0, 0, 2)
}

func TestAKeyThatIsHeldAlreadyNeedsNoReport(t *testing.T) {
	s := newScene(t)
	s.expect("!key give @Ann gold", 3*time.Second, "has the gold key")
	s.ann.Behave(bcsim.Behaviour{Silent: true})
	s.expect("!key give @Ann gold", 100*time.Millisecond, "has the gold key")
}

func TestAChangeThatIsNotReportedFails(t *testing.T) {
	s := newScene(t)
	s.ann.Behave(bcsim.Behaviour{Silent: true})
	s.expect("!key give @Ann gold", 10*time.Second, "did not confirm")
	s.Do(s.admin.Type("!key give @Ann silver"))
	s.Do(s.ann.Leave())
	s.Hears(s.admin.Number(), "has left")
}

func TestARouteGoesOn(t *testing.T) {
	s := newScene(t)
	s.Command(s.admin, "!map walk @Ann to xy:10,2")
	s.expect("!key give @Ann bronze,silver", 2*time.Second, "has the bronze,silver key")
	s.Wait(10 * time.Second)
	s.annHas(grid.Bronze|grid.Silver, 10, 2)
	if n := s.ann.Teleports(); n != 10 {
		t.Errorf("Ann got %d teleports for 10 steps", n)
	}
}

func TestRefusals(t *testing.T) {
	town := actortest.New(t, actortest.Options{})
	town.Join(1, 0, 0)
	town.Join(2, 5, 5)
	town.Expect(2, "key give @2 gold", "Only a room admin")
	town.Expect(1, "key give @2 iron", "choose from bronze, silver, gold")
	town.Expect(1, `key give @2 ","`, "Name a key")
	town.Expect(1, "key give @77 gold", "not in this room")
	town.Expect(1, "key give @1000 gold", "own accounts")
	town.Expect(1, `rule add lock on:"command lock" do:"key take {member} iron"`, "choose from bronze")
	town.SetAdmins(1)
	town.Expect(1, "key give @2 gold", "I am not a room admin")
	town.SetMap(grid.NewMap(grid.Never, grid.Cell{Tile: 100, Object: grid.NoObject}))
	town.Expect(1, "key give @2 gold", "no map")
	for _, p := range town.Sent() {
		if strings.Contains(string(p.Payload), "ChangeKey") {
			t.Errorf("sent %s", p)
		}
	}
}

func TestARuleTakesBackAKeyThatIsNotReported(t *testing.T) {
	s := newScene(t)
	s.expect(`!rule add buy on:"command buy" do:"key give {member} gold"`, time.Second, "Added")
	s.ann.Behave(bcsim.Behaviour{Silent: true})
	s.Do(s.ann.Type("!buy"))
	s.Wait(time.Second)
	s.annHas(grid.Gold, 0, 2)
	s.Wait(20 * time.Second)
	s.annHas(0, 0, 2)
}
