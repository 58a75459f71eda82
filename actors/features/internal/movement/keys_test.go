package movement_test

import (
	"strconv"
	"testing"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/internal/errand"
)

func TestAKeyOutlastsOtherCommands(t *testing.T) {
	c := newClient(t, actortest.Options{})
	first := c.submit(walkTo("xy:3,5"), "k")
	for i := range errand.MaxCommands {
		c.submit(walkTo("key:nowhere"), strconv.Itoa(i))
	}
	c.Crash()
	c.Start()
	if again := c.submit(walkTo("xy:3,5"), "k"); again.ID != first.ID || !again.Repeat || c.routes() != 1 {
		t.Errorf("got %+v after %+v, and %d routes", again, first, c.routes())
	}
}
