package connection

import (
	"maps"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
)

// A noticeKind is a message that is sent without a record, and how often one member may get it.
type noticeKind struct {
	text  feature.Text
	every time.Duration
}

var takesNoOrders = feature.Textf("Until it is back I take no new orders but /bot stop, /bot outfit deny and /bot map cancel.")

// The bot learns of an outage only when a write fails. The commands that it has
// taken by then can't be undone, since that write may have reached the log.
var (
	outage = &noticeKind{feature.Textf("I can't write my log just now. If I have yet to answer an order of yours, it is on hold, so don't repeat it: "+
		"I go on with it when the log is back, unless I am stopped first. %s", takesNoOrders), time.Minute}
	refusal = &noticeKind{feature.Textf("I can't write my log just now, so that command is not carried out, now or later. %s", takesNoOrders), 5 * time.Second}
)

// In the log, this warning would mark a newcomer's first private command as theirs.
var overheard = &noticeKind{feature.Textf("Careful: /bot goes to everyone in the room, and a mod can show it. " +
	"Only a whisper or a beep reaches me alone. I won't say this again today."), 24 * time.Hour}

// Overheard warns a member who has given a private command by /bot.
type Overheard struct{ Member bc.MemberNumber }

// A Notice tells a member that their command was refused because the log is down.
// If To is 0, it tells of the outage: the admins, and all who wait for a reply.
type Notice struct{ To bc.MemberNumber }

// notices holds when each member last got each kind.
type notices map[told]time.Time

type told struct {
	member bc.MemberNumber
	kind   *noticeKind
}

func (c *core) notify(n Notice) {
	if c.room == nil {
		return
	}
	if n.To != 0 {
		c.tell(n.To, refusal)
		return
	}
	for _, m := range c.room.Members {
		if c.room.IsAdmin(m.Number) {
			c.tell(m.Number, outage)
		}
	}
	for _, t := range c.queue.all() {
		c.explainWait(t)
	}
}

// explainWait tells of an outage if it holds up t, and that is a reply.
func (c *core) explainWait(t *runtime.Ticket) {
	if t.Kind != "reply" || t.Path.Safeguard || !c.awaitsLog(t) || !c.sh.Env.LogDown.Load() {
		return
	}
	if t.Class == feature.Prompt {
		c.tell(t.Lane, outage) // it is in the lane of whoever typed the command
	} else {
		c.tell(t.Target, outage)
	}
}

func (c *core) tell(n bc.MemberNumber, kind *noticeKind) {
	now := c.sh.Now()
	maps.DeleteFunc(c.notices, func(t told, at time.Time) bool { return now.Sub(at) >= t.kind.every })
	if _, recent := c.notices[told{n, kind}]; recent || n == c.self || c.room.Member(n) == nil {
		return
	}
	if c.notices == nil {
		c.notices = notices{}
	}
	c.notices[told{n, kind}] = now
	c.enqueue(&runtime.Ticket{Action: runtime.Whispers(n, c.sh.RenderFor(n, kind.text))[0], Lane: n})
}
