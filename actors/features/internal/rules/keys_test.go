package rules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/testkit/simtown"
)

// A vault has a gold door at 3,3, and a rule that grants its key on the tile before it.
type vault struct {
	*simtown.Town
	t            *testing.T
	admin, guest *bcsim.Player
}

func newVault(t *testing.T) vault {
	const sketch = "............\n@...........\n............\n###G########\n......"
	v := vault{Town: simtown.New(t, simtown.Options{Rooms: []simtown.Room{{Key: "plaza", Sketch: sketch}}}), t: t}
	v.admin, v.guest = v.Join("Admin", "plaza", 11, 0), v.Join("Ann", "plaza", 2, 2)
	v.Command(v.admin, "!location add porch rect:3,2,5,2")
	v.Command(v.admin, "!rule add porch grant:gold")
	return v
}

func (v vault) endsAt(x, y int) {
	v.t.Helper()
	v.Wait(5 * time.Second)
	if at, _ := v.guest.Position(); at != (grid.Point{X: x, Y: y}) {
		v.t.Errorf("the guest is at %s, want %d,%d: %s", at, x, y, strings.Join(v.Replies(v.admin.Number()), "\n"))
	}
	confirmed := func(end coreevent.ActionFinished) bool {
		return end.Status == events.Observed && strings.Contains(end.Evidence.Shows, "keys")
	}
	if !slices.ContainsFunc(actortest.Recorded[coreevent.ActionFinished](v.Town.Town), confirmed) {
		v.t.Error("the grant was not confirmed")
	}
}

func TestAGrantedKeyOpensTheWay(t *testing.T) {
	for _, pause := range []time.Duration{500 * time.Millisecond, time.Minute} {
		v := newVault(t)
		v.Do(v.guest.Walk(grid.Point{X: 3, Y: 2}))
		v.Wait(pause)
		v.Do(v.admin.Type(fmt.Sprintf("!map walk @%d to xy:3,4", v.guest.Number())))
		v.endsAt(3, 4)
	}
}

func TestAGrantPullsNoWalkerBack(t *testing.T) {
	v := newVault(t)
	v.Do(v.guest.Walk(grid.Point{X: 11, Y: 2}))
	v.endsAt(11, 2)
	if slices.ContainsFunc(v.Sent(), func(p actortest.Sent) bool { _, is := p.Teleport(); return is }) {
		t.Error("a member who walked by themselves was teleported")
	}
}

func TestAGrantLeavesARouteAlone(t *testing.T) {
	v := newVault(t)
	v.Do(v.admin.Type(fmt.Sprintf("!map walk @%d to xy:8,2", v.guest.Number())))
	v.endsAt(8, 2)
}
