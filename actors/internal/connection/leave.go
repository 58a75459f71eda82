package connection

import (
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
)

// drainTime is how long a shutdown goes on sending last replies.
const drainTime = 2500 * time.Millisecond

func (c *core) beginLeaving() {
	if c.leave.Now || c.phase != present {
		c.finishLeaving()
		return
	}
	c.farewell.Set(c.sh, drainTime, c.finishLeaving)
}

// continueLeaving leaves the room once nothing else is left to send or await.
func (c *core) continueLeaving() {
	awaited := slices.ContainsFunc(c.waits, func(w *wait) bool { return !w.over })
	if c.leave == nil || c.link == nil || c.queue.length > 0 || awaited {
		return
	}
	if c.leaveBy != nil {
		c.finishLeaving()
		return
	}
	// Leaving needs no record first, so that it works while the log is down.
	c.leaveBy = &runtime.Ticket{Action: feature.Action{
		Class:   control,
		Prepare: func(*bc.Room) (bc.Request, error) { return bc.ChatRoomLeave(""), nil },
	}}
	c.enqueue(c.leaveBy)
	c.pumpNow()
}

func (c *core) finishLeaving() {
	c.farewell.Stop()
	c.hangUp(feature.Cancelled)
	c.sh.Answer(c.leave.Reply, true)
}
