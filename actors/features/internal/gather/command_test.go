package gather_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// yard has a room of 3 by 2 with its door at 3,0, and a cell without one at 0,3.
const yard = `
	...O..........
	...#..........
	####..........
	.#...........@`

const (
	inside = "rect:0,0,2,1"
	order  = "map gather @2,@3,@4 to " + inside
)

type scene struct {
	*actortest.Town
	t *testing.T
}

// newScene has the admin in a corner, and #2, #3 and #4 ever further from the door.
func newScene(t *testing.T, sketch string) scene {
	s := scene{actortest.New(t, actortest.Options{Seed: 1, Map: parse(t, sketch)}), t}
	s.Join(1, 2, 3)
	s.Join(2, 8, 0)
	s.Join(3, 8, 1)
	s.Join(4, 8, 2)
	s.Obey(500 * time.Millisecond)
	return s
}

// told lets the gather end, and checks that n got just one whisper for each of want.
func (s scene) told(n bc.MemberNumber, want ...string) {
	s.t.Helper()
	s.Wait(time.Minute)
	if got := s.Replies(n); !slices.EqualFunc(got, want, strings.Contains) {
		s.t.Errorf("%s was told %q, want %q", n, got, want)
	}
}

func (s scene) steps(n bc.MemberNumber) (tiles []grid.Point) {
	for _, sent := range s.Sent() {
		if p, ok := sent.Teleport(); ok && sent.Target() == n {
			tiles = append(tiles, p)
		}
	}
	return tiles
}

func TestTheFarSideFillsFirst(t *testing.T) {
	s := newScene(t, yard)
	s.Command(1, order)
	s.told(1, "Gathering 3 members in "+inside, "Completed: gathered 3 members")
	s.told(3, "Member #1 is moving you, with others, to "+inside+". Type /bot stop to stay.")
	var goals []grid.Point
	for _, end := range actortest.Recorded[events.RouteStopped](s.Town) {
		goals = append(goals, end.At)
	}
	if want := []grid.Point{{X: 0, Y: 1}, {X: 0, Y: 0}, {X: 1, Y: 1}}; !slices.Equal(goals, want) {
		t.Errorf("routes ended at %v, want %v", goals, want)
	}
	s.Command(1, order)
	s.told(1, "already_satisfied")
}

func TestWhoIsLeftOutAtTheStart(t *testing.T) {
	s := newScene(t, yard)
	s.Join(5, 0, 3)
	s.Enter(6)
	s.Command(1, "map gather @2,@3,@4,@5,@6,@7,@2 to rect:0,0,0,1")
	const excuses = "\nLeft out [full]: Member #4: no tile is left.\nLeft out [no_route]: Member #5: there is no way there." +
		"\nLeft out [position_unknown]: Member #6: not seen on the map.\nLeft out [target_left]: #7: not in the room."
	s.told(1, excuses, "Gathered 2 of 6 members in rect:0,0,0,1."+excuses)
	s.told(4)
}

func TestTheLimitOnMoves(t *testing.T) {
	row, wall := strings.Repeat(".", 40)+"\n", strings.Repeat("#", 39)
	s := scene{actortest.New(t, actortest.Options{Map: parse(t, row+wall+".\n"+row+"."+wall+"\n"+row)}), t}
	s.Join(1, 0, 3) // 81 moves away
	s.Command(1, "map gather all to xy:0,0")
	s.told(1, "Left out [too_long]: Member #1: the way is over the limit of 80 moves.")
}

func TestInterruptions(t *testing.T) {
	for name, tc := range map[string]struct {
		happens func(scene)
		want    []string
	}{
		"a walker stops":  {func(s scene) { s.Command(2, "stop") }, []string{"2 of 3 members in " + inside + ".\nLeft out [cancelled]: Member #2"}},
		"a waiter stops":  {func(s scene) { s.Command(4, "stop") }, []string{"2 of 3 members in " + inside + ".\nLeft out [cancelled]: Member #4"}},
		"a walker leaves": {func(s scene) { s.Leave(2) }, []string{"2 of 3 members in " + inside + ".\nLeft out [target_left]: Member #2"}},
		"a waiter roams":  {func(s scene) { s.Position(4, 9, 2) }, []string{"Completed"}},
		"another order":   {func(s scene) { s.Command(1, "map teleport @4 to xy:12,0") }, []string{"Teleporting", "Completed: Member #4", "Left out [replaced]: Member #4"}},
		"a bad order":     {func(s scene) { s.Command(1, "map walk @4 to xy:0,3") }, []string{"no_route", "Completed: gathered 3"}},
		"another gather":  {func(s scene) { s.Command(1, "map gather @2,@3,@4 to rect:12,0,13,1") }, []string{"Gathering 3", "Left out [replaced]: Member #2, Member #3, Member #4", "Completed: gathered 3"}},
		"a bystander":     {func(s scene) { s.Join(5, 5, 0) }, []string{"Completed"}},
		"a tile is taken": {func(s scene) { s.Join(5, 0, 1) }, []string{"Completed"}},
		"a blocked door":  {func(s scene) { s.Join(5, 3, 0) }, []string{"Left out [blocked]: Member #2, Member #3, Member #4: Member #5 is in the way, at 3,0."}},
		"a door clears":   {func(s scene) { s.Join(5, 3, 0); s.Wait(8 * time.Second); s.Leave(5) }, []string{"Completed"}},
		"the door moves":  {func(s scene) { s.SetMap(parse(s.t, strings.NewReplacer("...O", "...#", "...#", "...O").Replace(yard))) }, []string{"Completed"}},
		"nobody obeys":    {func(s scene) { s.Obey(0) }, []string{"Left out [timed_out]: Member #2, Member #3, Member #4"}},
		"a demotion":      {func(s scene) { s.SetAdmins(actortest.Bot) }, []string{"Left out [unauthorized]: Member #2, Member #3, Member #4"}},
		"a lost link":     {func(s scene) { s.Drop() }, []string{"Stopped [disconnected]"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, yard)
			s.Command(1, order)
			s.Wait(200 * time.Millisecond)
			tc.happens(s)
			s.told(1, append([]string{"Gathering 3"}, tc.want...)...)
		})
	}
}

func TestAWaiterWhoStopsIsNeverMoved(t *testing.T) {
	s := newScene(t, yard)
	s.Command(1, order)
	s.Command(4, "stop")
	s.told(4, "is moving you", "cancelled")
	if steps := s.steps(4); steps != nil {
		t.Errorf("#4 was sent to %v", steps)
	}
}

func TestAGatherTakesOverAWalk(t *testing.T) {
	s := newScene(t, yard)
	s.Command(1, "map walk @2 to xy:11,0")
	s.Command(1, order)
	s.told(1, "Walking", "Gathering 3", "Stopped", "Completed: gathered 3")
}

func TestThoseOnOneTileAreParted(t *testing.T) {
	s := newScene(t, yard)
	for n := range bc.MemberNumber(3) {
		s.Position(n+2, 1, 0)
	}
	s.Command(1, order)
	s.told(1, "Gathering", "Completed: gathered 3")
}

func TestDisablingEndsAGather(t *testing.T) {
	s := newScene(t, yard)
	s.Command(1, order)
	s.Command(1, "feature disable movement")
	s.Command(1, "feature enable movement")
	s.Wait(time.Minute)
	if steps := slices.Concat(s.steps(2), s.steps(3), s.steps(4)); len(steps) > 1 {
		t.Errorf("steps went on: %v", steps)
	}
}

func TestTheBotInTheDoorIsNamed(t *testing.T) {
	s := newScene(t, yard)
	s.Position(actortest.Bot, 3, 0)
	s.Command(1, order)
	s.told(1, "Nothing was sent.\nLeft out [blocked]: Member #2, Member #3, Member #4: I am in the way, at 3,0.")
}

func TestAGatherOutlivesAWalkersActor(t *testing.T) {
	s := newScene(t, yard)
	s.Command(1, order)
	s.Wait(200 * time.Millisecond)
	s.Panic("member/plaza/2")
	s.Wait(time.Minute)
	if got := s.Replies(1); !strings.Contains(got[len(got)-1], "2 of 3 members in "+inside+".\nLeft out [restarted]: Member #2") {
		t.Errorf("the admin was told %q", got)
	}
}

func TestWithoutReplanningTheBlockedAreLeftOut(t *testing.T) {
	s := newScene(t, yard)
	s.Command(1, order+" noreplan")
	s.Join(5, 5, 0)
	s.told(1, "Gathering 3", "Left out [obstructed]: Member #2")
}

func TestWalksGoRoundWhatIsAvoided(t *testing.T) {
	s := newScene(t, yard)
	s.Command(1, "location add lawn rect:6,0,6,1")
	s.Command(1, "location mark lawn avoid")
	s.Wait(time.Second)
	s.Replies(1)
	s.Command(1, order)
	s.told(1, "Gathering 3", "Completed")
	steps := slices.Concat(s.steps(2), s.steps(3), s.steps(4))
	if slices.ContainsFunc(steps, func(p grid.Point) bool { return p.X == 6 && p.Y < 2 }) {
		t.Errorf("steps crossed the lawn: %v", steps)
	}
}
