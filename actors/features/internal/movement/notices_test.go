package movement_test

import (
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
)

// told counts the whispers to n, since the last call, that have text.
func (c client) told(n bc.MemberNumber, text string) int {
	return strings.Count(strings.Join(c.Replies(n), "\n"), text)
}

func TestAllAreToldOfAMoveThatIsCutShort(t *testing.T) {
	restart := func(c client) { c.Crash(); c.Start() }
	for order, line := range map[string]string{
		"walk": "map walk @2 to xy:30,5", "follow": "map follow @2 @1", "gather": "map gather @2,@3 to rect:30,5,31,6",
	} {
		for name, cut := range map[string]func(client){
			"a crash": restart,
			"two crashes": func(c client) {
				c.Crash()
				c.Pause(true)
				c.Start()
				c.Crash()
				c.Pause(false)
				c.Start()
			},
			"a stop":                  func(c client) { c.Stop(); c.Start() },
			"a lost link":             func(c client) { c.Drop() },
			"a lost link and a crash": func(c client) { c.Drop(); c.Wait(100 * time.Millisecond); restart(c) },
		} {
			t.Run(order+"/"+name, func(t *testing.T) {
				c := newClient(t, actortest.Options{})
				c.Join(3, 3, 6)
				c.Obey(500 * time.Millisecond)
				c.Command(1, line)
				c.Wait(time.Second)
				cut(c)
				c.Wait(10 * time.Second)
				restart(c)
				c.Wait(10 * time.Second)
				want := map[bc.MemberNumber]int{1: 1, 2: 1, 3: strings.Count(line, "@3")}
				for n, times := range want {
					if got := c.told(n, "Stopped ["); got != times {
						t.Errorf("%s was told %d times, want %d", n, got, times)
					}
				}
			})
		}
	}
}

func TestANoticeWaitsADayForAMemberWhoIsAway(t *testing.T) {
	c := newClient(t, actortest.Options{})
	c.Command(1, "map walk @2 to xy:30,5")
	c.Crash()
	c.Leave(1)
	c.Leave(2)
	c.Start()
	c.Join(1, 0, 0)
	if c.told(1, "Stopped [restarted]: I had to restart. #2 was last seen at 3,5") != 1 {
		t.Error("the admin was not told on coming back")
	}
	c.Stop()
	c.Wait(25 * time.Hour)
	c.Start()
	c.Join(2, 3, 5)
	if c.told(2, "Stopped") != 0 {
		t.Error("the member was told after more than a day")
	}
}

func TestAFinishedGatherOwesNoNotice(t *testing.T) {
	c := newClient(t, actortest.Options{})
	c.Obey(500 * time.Millisecond)
	c.Command(1, "map gather @2 to xy:5,5")
	c.Wait(10 * time.Second)
	c.Crash()
	c.Start()
	if c.told(1, "Stopped")+c.told(2, "Stopped") != 0 {
		t.Error("a gather that was over is reported as stopped")
	}
}

func TestANoticeNamesTheMember(t *testing.T) {
	c := newClient(t, actortest.Options{})
	c.Command(1, "map walk @2 to xy:30,5")
	c.Crash()
	c.Start()
	c.Hears(1, "I had to restart. Member #2 was last seen at 3,5")
}
