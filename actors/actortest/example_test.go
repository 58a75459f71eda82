package actortest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
)

// exampleT stands in for the *testing.T that a test would pass.
type exampleT struct{ testing.TB }

func (exampleT) Helper()                           {}
func (exampleT) Cleanup(func())                    {}
func (exampleT) Errorf(format string, args ...any) { fmt.Printf(format+"\n", args...) }

func Example() {
	town := actortest.New(exampleT{}, actortest.Options{})
	defer town.Stop()
	town.Join(1, 0, 0)
	town.Join(2, 3, 5)
	town.Obey(500 * time.Millisecond)

	town.Command(1, "map walk @2 to xy:5,5")
	town.Wait(time.Second)
	for _, line := range town.Trace() {
		fmt.Println(line)
	}
	// Output:
	// → 1: Walking Member #2 to 5,5: 2 steps, simulated with teleports.
	// → 2: Member #1 is moving you. Type /bot stop to stay.
	// → 2: teleport 4,5
	// → 2: teleport 5,5
	// route.stopped member=2 reason=completed steps=2 at=5,5 goal=5,5
	// → 1: Completed: Member #2 arrived at 5,5 after 2 steps.
}
