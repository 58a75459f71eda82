package connection

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
)

// Lend logs the account out and answers. The connection stays offline until a [Reclaim].
type Lend struct{ Reply runtime.Reply }

// Reclaim ends a [Lend].
type Reclaim struct{}

func (c *core) lend(msg Lend) {
	c.lent = true
	c.Gauges.Outage.Store(&directory.Setback{
		Detail: feature.Textf("The bot has stepped out to run the movement checks."),
		Fix:    feature.Textf("It comes back by itself."),
	})
	c.end(lentOut)
	c.sh.Answer(msg.Reply, true)
}

func (c *core) reclaim() {
	if c.lent && c.leave == nil {
		c.lent = false
		c.Gauges.Outage.Store(nil)
		c.dial()
	}
}
