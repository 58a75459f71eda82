package connection

import (
	"cmp"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

const (
	defaultTimeout = 5 * time.Second
	// maxLingering bounds the actions that are watched after their end.
	maxLingering = 256
)

// A wait is an action that has been written and is looking for evidence. None
// outlives its link, so its evidence is always of the same epoch; nor does a
// watch outlive the witness's link.
type wait struct {
	*runtime.Ticket
	mark    uint64           // only a later sync is evidence
	watch   *directory.Watch // if set, only what it shows is evidence
	written time.Time
	timer   runtime.Timer
	over    bool // it has its outcome, and only lingers
	pinged  int  // the pings written before it
	fenced  bool // it has lingered, and only waits for a later ping's answer
}

// pings counts a link's EmailStatus queries, whoever asks. The server answers
// each once, and only after it has dealt with the packets before it. So the nth
// answer belongs to the nth query, and no answer to an earlier packet follows it.
type pings struct{ asked, answered int }

// wrote notes a written request, and returns the number of pings before it.
func (p *pings) wrote(q bc.Request) int {
	before := p.asked
	if query, ok := q.(bc.AccountQuery); ok && query.Query == bc.EmailStatus {
		p.asked++
	}
	return before
}

// read notes a sync, and reports whether it answers a ping.
func (p *pings) read(s bc.Sync) bool {
	r, ok := s.(bc.AccountQueryResult)
	if ok = ok && r.Query == bc.EmailStatus; ok {
		p.answered = min(p.answered+1, p.asked)
	}
	return ok
}

func (c *core) await(w *wait) {
	c.waits = append(c.waits, w)
	w.timer.Set(c.sh, cmp.Or(w.Timeout, defaultTimeout), func() {
		c.giveUp(w, feature.TimedOut)
		if c.link.read.Load() == w.mark {
			c.suspectSilence()
		}
		c.pump()
	})
}

// judge shows o to every action that was written before it was read.
func (c *core) judge(o bc.Observation) {
	pong := c.pings.read(o.Sync)
	for _, w := range slices.Clone(c.waits) {
		if w.watch != nil || o.Seq <= w.mark || pong && w.Fence && !c.passed(w) {
			continue
		}
		if pong && w.fenced {
			c.forget(w)
		}
		c.weigh(w, o)
	}
}

// weigh ends w if o, which is fresh, decides it.
func (c *core) weigh(w *wait, o bc.Observation) {
	v, err := c.match(w, o)
	if err != nil {
		v = feature.Verdict{Status: events.TimedOutUnobserved, Reason: feature.Restarted}
	}
	if v.Status == "" {
		return
	}
	c.forget(w)
	proof := events.Evidence{Sync: o.Sync.ServerEvent(), Epoch: o.Epoch, Seq: o.Seq, Shows: v.Shows}
	if w.watch != nil {
		proof.Witness = w.watch.Witness
	}
	if !w.over {
		c.finish(w.Ticket, feature.Outcome{
			Status: v.Status, Reason: v.Reason, Sent: true, Sync: o.Sync, Waited: c.sh.Now().Sub(w.written),
		}, &proof)
	} else if v.Status.Confirmed() {
		late := coreevent.ActionSightedLate{Action: w.ID, Evidence: proof}
		runtime.Report{Ticket: w.Ticket, Events: []events.Data{late}}.Send(c.Room)
	}
}

func (c *core) match(w *wait, o bc.Observation) (v feature.Verdict, err error) {
	defer c.contain(w.Ticket, &err)
	if v = w.Match(o); v.Status == events.Requested || v.Status == events.Dispatched {
		panic("a verdict must be a final status")
	}
	return v, nil
}

// giveUp ends w's wait without a verdict. Its packet may still take effect.
func (c *core) giveUp(w *wait, reason string) {
	w.over = true
	c.finish(w.Ticket, feature.Outcome{
		Status: events.TimedOutUnobserved, Reason: reason, Sent: true, Waited: c.sh.Now().Sub(w.written),
	}, nil)
	if w.Linger <= 0 && !w.Fence || len(c.waits) > maxLingering && w.Exclusive == "" {
		c.forget(w)
		return
	}
	w.timer.Set(c.sh, w.Linger, func() {
		if w.Fence && !c.passed(w) {
			c.fence(w)
			return
		}
		c.forget(w)
		c.pump()
	})
}

// passed reports whether the server has answered a ping that is no older than w.
func (c *core) passed(w *wait) bool { return c.pings.answered > w.pinged }

// fence pings the server until w has its answer, or is known to get none.
func (c *core) fence(w *wait) {
	w.fenced = true
	ping := c.question("session.fence", "ask whether an answer is still to come", func() bc.Request {
		return bc.AccountQuery{Query: bc.EmailStatus}
	}, func(s bc.Sync) (bool, string) {
		r, ok := s.(bc.AccountQueryResult)
		return ok && r.Query == bc.EmailStatus, ""
	})
	ping.Timeout = probeTime
	c.sh.Do(ping, func(feature.Outcome) {
		if slices.Contains(c.waits, w) {
			w.timer.Set(c.sh, time.Second, func() { c.fence(w) })
		}
	})
}

func (c *core) forget(w *wait) {
	w.timer.Stop()
	w.watch.End()
	c.waits = slices.DeleteFunc(c.waits, func(other *wait) bool { return other == w })
}
