package runtime

import (
	"testing"
	"time"

	"github.com/veratown-bot/veratown/events"
)

func TestAClockThatIsSetBackLeavesAllowancesAsTheyWere(t *testing.T) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	ahead := now.AddDate(1, 0, 0)
	var a Allowances
	a.remember("little", 2)
	a.remember("much", 3)
	a.Charge([]events.Event{{Correlation: "little", Time: ahead}, {Correlation: "much", Time: ahead, Data: make([]byte, AllowanceBurst)}})
	if spent, _ := a.Spent(2, now); spent {
		t.Error("one command has used up an allowance")
	}
	if spent, _ := a.Spent(3, now); !spent {
		t.Error("an allowance that was used up is back at once")
	}
	if spent, _ := a.Spent(3, now.Add(time.Hour)); spent {
		t.Error("an hour has earned nothing back")
	}
}
