package connection

import (
	"maps"
	"time"

	"github.com/veratown-bot/veratown/actors/internal/shell"
	"github.com/veratown-bot/veratown/bc"
)

// noticeEvery limits the one message that is sent without a record.
const noticeEvery = time.Minute

const logDownText = "I can't write my log just now, so I change nothing and take no orders but /bot stop, /bot outfit deny and /bot map cancel. " +
	"I will go on by myself when it is back."

// A Notice tells a member that the log is down, or every admin if To is 0.
type Notice struct{ To bc.MemberNumber }

// notices holds when each member was last told.
type notices map[bc.MemberNumber]time.Time

func (c *core) notify(n Notice) {
	if c.room == nil {
		return
	}
	if c.notices == nil {
		c.notices = notices{}
	}
	now := c.sh.Now()
	maps.DeleteFunc(c.notices, func(_ bc.MemberNumber, at time.Time) bool { return now.Sub(at) >= noticeEvery })
	for _, m := range c.room.Members {
		wanted := m.Number == n.To || n.To == 0 && c.room.IsAdmin(m.Number)
		if _, told := c.notices[m.Number]; !wanted || told || m.Number == c.self {
			continue
		}
		c.notices[m.Number] = now
		c.enqueue(&shell.Ticket{Action: shell.Whispers(m.Number, logDownText)[0], Lane: m.Number})
	}
}
