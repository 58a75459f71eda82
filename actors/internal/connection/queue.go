package connection

import (
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
)

// control is the class of the session's own packets. It precedes all others.
const control feature.Class = -1

const (
	// laneDepth bounds the actions that wait for one member in one class.
	laneDepth = 64
	// roomLaneDepth bounds those that are for nobody in particular.
	roomLaneDepth = 512
	// One member gets at most promptShare prompt packets in any shareWindow. The
	// rest of the limiter's window stays free, so that a flood delays nobody else.
	promptShare = 8
	shareWindow = 1200 * time.Millisecond
)

// patience is how many packets of other classes a class lets pass before it
// takes a turn: control, prompt, step, bulk.
var patience = [4]int{0, 1 << 30, 3, 7}

// A queue orders the tickets that wait to be written.
type queue struct {
	classes [4]class
	length  int
	prompts []prompt // those sent in the last shareWindow
}

type class struct {
	lanes  []*lane // in the order of their turns
	passed int
}

type lane struct {
	member  bc.MemberNumber
	entries []*entry
}

type entry struct {
	*runtime.Ticket
	expiry runtime.Timer
}

type prompt struct {
	member bc.MemberNumber
	at     time.Time
}

func (q *queue) class(t *runtime.Ticket) *class {
	return &q.classes[min(max(t.Class, control), feature.Bulk)-control]
}

// laneOf gives the room's updates a lane of their own, so that a door never waits
// behind a backlog of messages to the whole room.
func laneOf(t *runtime.Ticket) bc.MemberNumber {
	if t.Lane == 0 && t.Fence {
		return -1
	}
	return t.Lane
}

func (c *class) find(member bc.MemberNumber) int {
	return slices.IndexFunc(c.lanes, func(l *lane) bool { return l.member == member })
}

// push adds t at the end of its lane, or returns nil if that is full.
func (q *queue) push(t *runtime.Ticket) *entry {
	c := q.class(t)
	i := c.find(laneOf(t))
	if i < 0 {
		i, c.lanes = len(c.lanes), append(c.lanes, &lane{member: laneOf(t)})
	}
	l := c.lanes[i]
	if n := len(l.entries); n >= roomLaneDepth || n >= laneDepth && t.Lane != 0 {
		return nil
	}
	e := &entry{Ticket: t}
	l.entries = append(l.entries, e)
	q.length++
	return e
}

// remove takes t out, and reports whether it was there.
func (q *queue) remove(t *runtime.Ticket) bool {
	c := q.class(t)
	i := c.find(laneOf(t))
	if i < 0 {
		return false
	}
	l := c.lanes[i]
	at := slices.IndexFunc(l.entries, func(e *entry) bool { return e.Ticket == t })
	if at < 0 {
		return false
	}
	l.entries[at].expiry.Stop()
	if l.entries = slices.Delete(l.entries, at, at+1); len(l.entries) == 0 {
		c.lanes = slices.Delete(c.lanes, i, i+1)
	}
	q.length--
	return true
}

// all returns every ticket.
func (q *queue) all() []*runtime.Ticket {
	var tickets []*runtime.Ticket
	for _, c := range q.classes {
		for _, l := range c.lanes {
			for _, e := range l.entries {
				tickets = append(tickets, e.Ticket)
			}
		}
	}
	return tickets
}

// next returns the ready ticket whose turn it is. If there is none, wait is how
// long until time alone may change that, or 0.
func (q *queue) next(now time.Time, ready func(*runtime.Ticket) bool) (t *runtime.Ticket, wait time.Duration) {
	q.prompts = slices.DeleteFunc(q.prompts, func(p prompt) bool { return now.Sub(p.at) >= shareWindow })
	for i := range q.classes {
		c := &q.classes[i]
		head := c.head(func(t *runtime.Ticket) bool {
			if !ready(t) {
				return false
			}
			if q.hasHadShare(t) {
				wait = q.prompts[0].at.Add(shareWindow).Sub(now)
				return false
			}
			return true
		})
		if head == nil {
			c.passed = 0
		} else if c.passed >= patience[i] {
			return head, 0
		} else if t == nil {
			t = head
		}
	}
	return t, wait
}

func (c *class) head(ready func(*runtime.Ticket) bool) *runtime.Ticket {
	for _, l := range c.lanes {
		for _, e := range l.entries {
			if ready(e.Ticket) {
				return e.Ticket
			}
		}
	}
	return nil
}

func (q *queue) hasHadShare(t *runtime.Ticket) bool {
	if t.Class != feature.Prompt || t.Lane == 0 {
		return false
	}
	n := 0
	for _, p := range q.prompts {
		if p.member == t.Lane {
			n++
		}
	}
	return n >= promptShare
}

// served notes that t, which has been removed, was written: its lane goes to
// the back, and the other classes have been passed once more.
func (q *queue) served(t *runtime.Ticket, now time.Time) {
	for i := range q.classes {
		q.classes[i].passed++
	}
	c := q.class(t)
	c.passed = 0
	if i := c.find(laneOf(t)); i >= 0 {
		l := c.lanes[i]
		c.lanes = append(slices.Delete(c.lanes, i, i+1), l)
	}
	if t.Class == feature.Prompt {
		q.prompts = append(q.prompts, prompt{t.Lane, now})
	}
}
