package credits_test

import (
	"testing"
	"time"
)

func TestRepeatedChangesAreToldAsTheirSum(t *testing.T) {
	town := newTown(t)
	hears := func(after time.Duration, want string) {
		t.Helper()
		town.Wait(after)
		if got := town.Hears(2); got != want {
			t.Errorf("the member heard %q, want %q", got, want)
		}
	}
	hears(time.Minute, "Member #1 granted you 7 credits.")
	grants := func(amounts ...string) {
		for _, amount := range amounts {
			town.Command(1, "credits grant @2 "+amount)
		}
	}
	grants("1", "2", "2", "3", "4")
	hears(time.Minute, "Member #1 granted you 1 credit.\nMember #1 granted you 11 credits.")

	grants("5", "6")
	town.Command(1, "credits forfeit @2 3")
	hears(time.Second, "Member #1 granted you 5 credits.\nMember #1 took 3 credits from you.")
	town.Command(1, "feature disable credits")
	hears(time.Second, "Member #1 granted you 6 credits.")
	hears(time.Minute, "")
}
