package doors_test

import (
	"strings"
	"testing"
	"time"
)

func TestADoorFiresForTheMemberWhoOpensIt(t *testing.T) {
	y := newYard(t, `rule add bell on:"door gate" do:"credits grant {member} 5"`, `rule add knock on:"command knock" do:"door open gate"`)
	fired := func() (n int) {
		for _, e := range y.Events() {
			if e.Type == "rule.fired" && strings.Contains(string(e.Data), `"bell"`) {
				n++
			}
		}
		return n
	}
	y.Do(y.guest.Type("/bot knock"))
	y.Wait(time.Second)
	y.shows(gate, open)
	y.Wait(time.Minute)
	if fired() != 0 {
		t.Error("it fired for a door that a rule had opened")
	}
	y.opens(secret)
	y.says(y.guest, "credits", "5 credits")
	if fired() != 1 {
		t.Errorf("it fired %d times", fired())
	}
}
