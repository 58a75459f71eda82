package movement

import (
	"strconv"
	"testing"

	"github.com/veratown-bot/veratown/internal/errand"
)

func TestFullBookForgetsTheOldestThatIsOver(t *testing.T) {
	var b book
	b.Evolve(Submitted{Command: "open"})
	for i := range errand.MaxCommands {
		b.Evolve(Submitted{Command: strconv.Itoa(i)})
		b.Evolve(Progressed{Command: strconv.Itoa(i), State: errand.Finished})
	}
	if len(b.Commands) != errand.MaxCommands || b.byID("open") == nil || b.byID("0") != nil || b.byID("1") == nil {
		t.Errorf("it holds %d, beginning with %s and %s", len(b.Commands), b.Commands[0].Command, b.Commands[1].Command)
	}
}
