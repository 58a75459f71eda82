package movement_test

import (
	"strconv"
	"testing"

	"github.com/veratown-bot/veratown/actors/actortest"
)

func TestAKeyOutlastsOtherCommands(t *testing.T) {
	c := newClient(t, actortest.Options{})
	first := c.submit(walkTo("xy:3,5"), "k")
	for i := range 4096 {
		c.submit(walkTo("key:nowhere"), strconv.Itoa(i))
	}
	c.Crash()
	c.Start()
	if again := c.submit(walkTo("xy:3,5"), "k"); again.ID != first.ID || !again.Repeat || c.routes() != 1 {
		t.Errorf("got %+v after %+v, and %d routes", again, first, c.routes())
	}
}
