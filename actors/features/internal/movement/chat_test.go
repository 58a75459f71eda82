package movement_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/events"
)

func TestOrdersAsPeopleTypeThem(t *testing.T) {
	c := newClient(t, actortest.Options{})
	c.Expect(1, `location add dock xy:6,5 name:"Old Dock"`, "Added")
	for _, tc := range [][2]string{
		{"@2 to key:dock", "Member #2 would go from 3,5 to 6,5 in 3 steps"},
		{"me xy:1,0", "Member #1 would go from 0,0 to 1,0"},
		{"walk replan @2 to name:old dock via xy:3,6,xy:4,6", "in 5 steps"},
		{"@2 via xy:3,6 xy:4,6 to name:old dock no-replan", "in 5 steps"},
		{"teleport @2 here", "to 0,0 in 1 step"},
		{"step @2 to N", "to 3,4"},
		{"step @2 east replan", "to 4,5"},
		{"route @2 xy:3,5 4, 5; xy:4,6", "to 4,6 in 2 steps"},
		{"follow @2 me for 10 minutes", "Member #2 would go"},
		{"follow @2 replan @1 90s", "Member #2 would go"},
		{"back @2", "I have not moved Member #2"},
		{"route @2 3,5 4,5 map:1", "planned on map generation 1"},
		{"route @2 3,5 4", "Bad tile number 2"},
		{"step @2 up", "no direction"},
		{"follow @2 @1 for 2h", "at most 60 minutes"},
		{"follow @2 @1 for ever", "no length of time"},
		{"@2 to key:dock replan noreplan", "once"},
		{"@2 to key:dock via" + strings.Repeat(" xy:1,1", 9), "at most 8 waypoints"},
		{"@Member to key:dock", "could be any of"},
		{"gather all to key:dock", "has no preview"},
	} {
		c.Expect(1, "map preview "+tc[0], tc[1])
	}
	c.Expect(1, "map gather all,@2 to key:dock", "Say whom to gather")
	if c.routes() != 0 {
		t.Error("a route began")
	}
}

func TestStatusStopAndAudit(t *testing.T) {
	c := newClient(t, actortest.Options{})
	c.Obey(500 * time.Millisecond)
	c.Expect(1, "audit @2", "no order to move Member #2")
	c.Expect(1, "map walk @2 to xy:30,5", "Walking Member #2 to 30,5")
	c.Hears(2, "Member #1 is moving you")
	c.Expect(2, "map status", "Routes under way: 1.\nMember #2 is at")
	c.Expect(1, "audit @2", "Member #1 ordered a walk from 3,5 to 30,5: still under way")
	c.Expect(2, "stop now please", "Stopped [cancelled]")
	c.Expect(2, "stop", "You are not being moved.")
	c.Expect(2, "map status me", "The last one, to 30,5, ended cancelled")
	c.Expect(1, "audit @2", "to 30,5: cancelled at")
}

func TestReplanIsASettingThatUndoTakesBack(t *testing.T) {
	c := newClient(t, actortest.Options{})
	c.Expect(1, "map replan on", "Replanning is on")
	c.Crash()
	c.Start()
	c.Expect(1, "map replan off", "Replanning is off")
	c.Expect(1, "undo")
	c.Expect(1, "map replan", "Replanning is on")
}

func (c client) do(r actors.Request) (actors.Result, error) {
	r.Room, r.By = actortest.Room, planner
	return c.Actors().Do(c.t.Context(), r)
}

func TestAnOrderEndsWithItsRoute(t *testing.T) {
	for line, want := range map[string]string{
		"map walk @2 to xy:5,5":      `"member":2,"reason":"completed","steps":2,"at":[5,5]`,
		"map gather @2,@7 to xy:5,5": `{"inside":[2],"left_out":[{"member":7,"reason":"target_left"}]}`,
	} {
		c := newClient(t, actortest.Options{})
		c.Obey(500 * time.Millisecond)
		begun, err := c.do(actors.Request{Command: line})
		if err != nil || begun.Done {
			t.Fatalf("%s began with %+v, %v", line, begun, err)
		}
		r, err := c.do(actors.Request{ID: begun.ID, Wait: time.Minute})
		if err != nil || !r.Done || !strings.Contains(string(r.Value), want) || r.Text == "" {
			t.Errorf("%s ended with %q, %s, %v", line, r.Text, r.Value, err)
		}
	}
}

func TestARefusedOrderTellsAProgramWhy(t *testing.T) {
	c := newClient(t, actortest.Options{})
	_, err := c.do(actors.Request{Command: "map route", Args: map[string]any{"member": 2, "tiles": [][2]int{{3, 5}, {5, 5}}}, Wait: time.Minute})
	if r, ok := errors.AsType[*feature.Refusal](err); !ok || r.Reason != "not_adjacent" || r.Details["index"] != 1 {
		t.Errorf("got %#v", err)
	}
}

// The second order waits for the first one's step when the member's actor panics.
func TestAPanicEndsEveryOrderAtOnce(t *testing.T) {
	c := newClient(t, actortest.Options{})
	running, queued := c.submit(walkTo("xy:9,5"), ""), c.submit(walkTo("xy:4,7"), "")
	c.Panic("member/plaza/2")
	c.Position(1, 0, 1)
	c.wantState(running.ID, "finished", events.Restarted)
	c.wantState(queued.ID, "cancelled")
}
